// The user data folders of this user's browsers, whether or not `setup` has been there.
import fs from 'node:fs';
import path from 'node:path';
import { EXTENSION_ID } from '../../../protocol/release.ts';
import { shellQuote } from '../../../protocol/shell-quote.ts';
import { type UserProcess, userProcesses } from '../processes.ts';
import { isUnreadable } from '../system-errors.ts';
import {
  BROWSER_NAMES,
  type BrowserName,
  findProgram,
  isUsedByBrowser,
  thisSystem,
  userDataFolders,
} from './browsers.ts';

/** Electron apps take `--user-data-dir` too, so the program must be a browser. */
const BROWSER_PROGRAM = /(?:^|\/)(?:[\w -]*chrom(?:e|ium)|msedge|microsoft.edge|brave|vivaldi|opera|arc)[\w -]*$/i;

export interface BrowserFolder {
  folder: string;
  /** Missing for a folder that was given with `--user-data-dir`. */
  browser?: BrowserName;
}

export function usualBrowserFolders(): BrowserFolder[] {
  return BROWSER_NAMES.flatMap((browser) =>
    userDataFolders(browser, thisSystem()).map((folder) => ({ folder, browser })),
  );
}

export function browserFolderAt(folder: string): BrowserFolder {
  return usualBrowserFolders().find((place) => place.folder === folder) ?? { folder };
}

/** The command that registers the host there. */
export function setupCommandFor({ folder, browser }: BrowserFolder): string {
  return `tabwire setup ${browser ? `--browser ${browser}` : `--profile ${shellQuote(folder)}`}`;
}

function workingFolder(pid: number): string | undefined {
  try {
    return fs.readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return undefined;
  }
}

function userDataFlagOf({ pid, command }: UserProcess): string | undefined {
  const [program = '', ...flags] = command.split(' --');
  const given = flags.findLast((flag) => flag.startsWith('user-data-dir='))?.replace(/^[^=]*=/, '');
  if (!given || !BROWSER_PROGRAM.test(program) || flags.some((flag) => flag.startsWith('type='))) return undefined;
  const base = path.isAbsolute(given) ? '/' : workingFolder(pid);
  // `ps` prints no quotes, so what follows a space may be more of the path or the next argument.
  const words = given.split(' ');
  const readings = words.map((_, index) => words.slice(0, index + 1).join(' '));
  return base && readings.map((each) => path.resolve(base, each)).findLast((folder) => fs.existsSync(folder));
}

/** The folders of installed browsers, and of those that are running with `--user-data-dir`. */
export async function browserFoldersInUse(): Promise<BrowserFolder[]> {
  const system = thisSystem();
  const isInstalled = ({ folder, browser }: BrowserFolder) =>
    isUsedByBrowser(folder) ||
    (browser && folder === userDataFolders(browser, system)[0] && findProgram(browser, system));
  const usual = usualBrowserFolders().filter(isInstalled);
  const given = (await userProcesses()).flatMap((each) => userDataFlagOf(each) ?? []);
  return [...new Set([...given, ...usual.map(({ folder }) => folder)])].map(browserFolderAt);
}

/** The browser makes the extension's storage when it first runs, and deletes it with the extension. */
export function hasExtension({ folder }: BrowserFolder, storeIds: string[]): boolean {
  if (!fs.existsSync(folder) || isUnreadable(folder)) return false;
  return ['.', ...fs.readdirSync(folder)].some((profile) =>
    [EXTENSION_ID, ...storeIds].some((id) => fs.existsSync(path.join(folder, profile, 'Local Extension Settings', id))),
  );
}
