// Where Chromium-family browsers keep their programs and look for native hosts.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import which from 'which';
import { isPermissionError } from '../system-errors.ts';

interface BrowserPaths {
  /** User data folders, below the system's folder for settings. */
  linux: string[];
  darwin: string[];
  win32: string[];
  /** Below HKCU\Software. */
  registryKey: string;
  /** Names on PATH, the macOS app, and the path below Program Files. */
  programs?: { path: string[]; app: string; exe: string };
}

const chromeChannel = (linux: string, darwin: string[], win32: string): BrowserPaths => ({
  linux: [linux],
  darwin,
  win32: [`Google/${win32}/User Data`],
  registryKey: 'Google\\Chrome',
});

const browserTable = {
  chromium: {
    linux: ['chromium'],
    darwin: ['Chromium'],
    win32: ['Chromium/User Data'],
    registryKey: 'Chromium',
    programs: { path: ['chromium', 'chromium-browser'], app: 'Chromium', exe: 'Chromium/Application/chrome.exe' },
  },
  chrome: {
    ...chromeChannel('google-chrome', ['Google/Chrome'], 'Chrome'),
    programs: {
      path: ['google-chrome', 'google-chrome-stable'],
      app: 'Google Chrome',
      exe: 'Google/Chrome/Application/chrome.exe',
    },
  },
  'chrome-beta': chromeChannel('google-chrome-beta', ['Google/Chrome Beta'], 'Chrome Beta'),
  'chrome-dev': chromeChannel('google-chrome-unstable', ['Google/Chrome Dev'], 'Chrome Dev'),
  'chrome-canary': chromeChannel('google-chrome-canary', ['Google/Chrome Canary'], 'Chrome SxS'),
  'chrome-for-testing': chromeChannel(
    'google-chrome-for-testing',
    ['Google/ChromeForTesting', 'Google/Chrome for Testing'],
    'Chrome for Testing',
  ),
  edge: {
    linux: ['microsoft-edge', 'microsoft-edge-beta', 'microsoft-edge-dev'],
    darwin: ['Microsoft Edge', 'Microsoft Edge Beta', 'Microsoft Edge Dev', 'Microsoft Edge Canary'],
    win32: ['Microsoft/Edge/User Data'],
    registryKey: 'Microsoft\\Edge',
    programs: {
      path: ['microsoft-edge', 'microsoft-edge-stable'],
      app: 'Microsoft Edge',
      exe: 'Microsoft/Edge/Application/msedge.exe',
    },
  },
  brave: {
    linux: ['BraveSoftware/Brave-Browser'],
    darwin: ['BraveSoftware/Brave-Browser'],
    win32: ['BraveSoftware/Brave-Browser/User Data'],
    registryKey: 'Google\\Chrome',
    programs: {
      path: ['brave-browser', 'brave'],
      app: 'Brave Browser',
      exe: 'BraveSoftware/Brave-Browser/Application/brave.exe',
    },
  },
  vivaldi: {
    linux: ['vivaldi'],
    darwin: ['Vivaldi'],
    win32: ['Vivaldi/User Data'],
    registryKey: 'Google\\Chrome',
    programs: { path: ['vivaldi', 'vivaldi-stable'], app: 'Vivaldi', exe: 'Vivaldi/Application/vivaldi.exe' },
  },
  arc: {
    linux: [],
    darwin: ['Arc/User Data'],
    win32: ['Packages/TheBrowserCompany.Arc_ttt1ap7aakyb4/LocalCache/Local/Arc/User Data'],
    registryKey: 'Google\\Chrome',
  },
  opera: {
    linux: ['opera'],
    darwin: ['com.operasoftware.Opera'],
    win32: ['../Roaming/Opera Software/Opera Stable'],
    registryKey: 'Google\\Chrome',
  },
} satisfies Record<string, BrowserPaths>;

export type BrowserName = keyof typeof browserTable;
export const browsers: Record<BrowserName, BrowserPaths> = browserTable;
export const BROWSER_NAMES = Object.keys(browsers) as BrowserName[];

export interface System {
  platform: NodeJS.Platform;
  home: string;
  env: NodeJS.ProcessEnv;
}

export function thisSystem(): System {
  return { platform: process.platform, home: os.homedir(), env: process.env };
}

export function userDataFolders(name: BrowserName, { platform, home, env }: System): string[] {
  const below = (base: string, folders: string[]) => folders.map((folder) => path.join(base, folder));
  if (platform === 'darwin') return below(path.join(home, 'Library', 'Application Support'), browsers[name].darwin);
  if (platform === 'win32') return below(env.LOCALAPPDATA ?? path.join(home, 'AppData', 'Local'), browsers[name].win32);
  return below(env.CHROME_CONFIG_HOME || env.XDG_CONFIG_HOME || path.join(home, '.config'), browsers[name].linux);
}

export function findProgram(name: BrowserName, { platform, home, env }: System): string | undefined {
  const { programs } = browsers[name];
  if (!programs) return undefined;
  const onPath = programs.path.map((program) => which.sync(program, { nothrow: true, path: env.PATH }));
  const bases = platform === 'win32' ? [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA] : ['/', home];
  const below = platform === 'win32' ? programs.exe : `Applications/${programs.app}.app/Contents/MacOS/${programs.app}`;
  const installed = bases.map((base) => base && path.join(base, below));
  return [...onPath, ...installed].find((file): file is string => !!file && fs.existsSync(file) && !isSnap(file));
}

/** Ubuntu's /usr/bin/chromium-browser is a script that starts the Snap. */
function isSnap(program: string): boolean {
  return program.startsWith('/snap/') || (program.endsWith('/chromium-browser') && fs.existsSync('/snap/bin/chromium'));
}

/**
 * `setup --browser` makes the folder even of a browser that is not installed, so one with only our manifest does not
 * count. One that the system does not let us list does.
 */
export function isUsedByBrowser(folder: string): boolean {
  try {
    return fs.readdirSync(folder).join() !== 'NativeMessagingHosts';
  } catch (error) {
    return isPermissionError(error);
  }
}

export function installedBrowsers(system: System): BrowserName[] {
  return BROWSER_NAMES.filter(
    (name) => userDataFolders(name, system).some(isUsedByBrowser) || findProgram(name, system),
  );
}

const SANDBOXED = {
  'Chromium (Snap)': 'snap/chromium',
  'Brave (Snap)': 'snap/brave',
  'Opera (Snap)': 'snap/opera',
  'Vivaldi (Snap)': 'snap/vivaldi',
  'Chromium (Flatpak)': '.var/app/org.chromium.Chromium',
  'Chrome (Flatpak)': '.var/app/com.google.Chrome',
  'Brave (Flatpak)': '.var/app/com.brave.Browser',
  'Edge (Flatpak)': '.var/app/com.microsoft.Edge',
  'Vivaldi (Flatpak)': '.var/app/com.vivaldi.Vivaldi',
};

/** Browsers whose sandbox keeps them from starting a native host. */
export function sandboxedBrowsers({ home }: System): string[] {
  return Object.entries(SANDBOXED).flatMap(([label, folder]) => (fs.existsSync(path.join(home, folder)) ? label : []));
}

export function installBrowserCommand({ platform }: System): string {
  if (platform === 'darwin') return 'brew install --cask google-chrome';
  if (platform === 'win32') return 'winget install Google.Chrome';
  if (fs.existsSync('/etc/fedora-release')) return 'sudo dnf install chromium';
  if (fs.existsSync('/etc/arch-release')) return 'sudo pacman -S chromium';
  // Ubuntu's own Chromium is a Snap, which cannot start the host.
  if (fs.existsSync('/etc/lsb-release')) {
    return 'curl -Lo /tmp/chrome.deb https://dl.google.com/linux/direct/google-chrome-stable_current_amd64.deb && sudo apt-get install /tmp/chrome.deb';
  }
  return 'sudo apt-get install chromium';
}

/** The browser to launch: `TABWIRE_BROWSER` if set, else the first one found. */
export function findBrowser(system: System = thisSystem()): string | undefined {
  return system.env.TABWIRE_BROWSER || BROWSER_NAMES.map((name) => findProgram(name, system)).find(Boolean);
}
