// The policies of a managed browser that keep Tabwire from working. Those that come from the cloud cannot be seen here.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { outputOf } from '../processes.ts';
import { readText } from '../state/files.ts';

const FORBIDDING = [
  { name: 'NativeMessagingUserLevelHosts', value: 0, effect: "keeps the browser from starting Tabwire's host" },
  { name: 'DeveloperToolsAvailability', value: 2, effect: 'forbids the debugging by which agents work in tabs' },
  { name: 'DisableScreenshots', value: 1, effect: 'forbids pictures, and in some browsers all work in tabs' },
  { name: 'ExtensionDeveloperModeSettings', value: 1, effect: 'forbids the developer mode that "Load unpacked" needs' },
  { name: 'RemoteDebuggingAllowed', value: 0, effect: 'keeps "tabwire launch" from starting that browser' },
];

const VENDORS = [
  { linux: '/etc/opt/chrome', darwin: 'com.google.Chrome', win32: 'Google\\Chrome' },
  { linux: '/etc/chromium', darwin: 'org.chromium.Chromium', win32: 'Chromium' },
  { linux: '/etc/opt/edge', darwin: 'com.microsoft.Edge', win32: 'Microsoft\\Edge' },
  { linux: '/etc/brave', darwin: 'com.brave.Browser', win32: 'BraveSoftware\\Brave' },
];

export const POLICY_FIX = "Ask the browser's administrator to allow it, or use a browser that is not managed.";

function sourcesOf({ linux, darwin, win32 }: (typeof VENDORS)[number]): string[] {
  if (process.platform === 'win32') return ['HKLM', 'HKCU'].map((hive) => `${hive}\\Software\\Policies\\${win32}`);
  if (process.platform === 'darwin') {
    const files = ['', os.userInfo().username].map((user) =>
      path.join('/Library/Managed Preferences', user, `${darwin}.plist`),
    );
    return files.filter(fs.existsSync);
  }
  const folder = path.join(linux, 'policies', 'managed');
  try {
    return fs.readdirSync(folder).map((name) => path.join(folder, name));
  } catch {
    return [];
  }
}

async function policiesIn(source: string): Promise<Record<string, unknown>> {
  if (process.platform === 'darwin')
    return JSON.parse(await outputOf('plutil', ['-convert', 'json', '-o', '-', source]));
  if (process.platform !== 'win32') return Object(JSON.parse(readText(source)));
  const values = (await outputOf('reg', ['query', source])).matchAll(/(\w+) +REG_DWORD +(0x\w+)/g);
  return Object.fromEntries([...values].map(([, name, value]) => [name, value]));
}

/** Gives a sentence for each such policy that is set. */
export async function forbiddingPolicies(): Promise<string[]> {
  const found = VENDORS.flatMap(sourcesOf).map(async (source) => {
    const policies = await policiesIn(source).catch((): Record<string, unknown> => ({}));
    return FORBIDDING.filter(({ name, value }) => Number(policies[name] ?? Number.NaN) === value).map(
      ({ name, effect }) => `The policy ${name}, set in ${source}, ${effect}.`,
    );
  });
  return (await Promise.all(found)).flat();
}
