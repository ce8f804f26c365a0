// The user data folders of this user's browsers, whether or not `setup` has been there.
import fs from 'node:fs';
import path from 'node:path';
import { EXTENSION_ID } from '../../../protocol/release.ts';
import { shellQuote } from '../../../protocol/shell-quote.ts';
import { type OwnProcess, ownProcesses } from '../processes.ts';
import { mayNotRead } from '../state/access.ts';
import {
  BROWSER_NAMES,
  type BrowserName,
  findProgram,
  isBrowsersFolder,
  thisSystem,
  userDataFolders,
} from './browsers.ts';

/** Electron apps take the same flag. */
const BROWSER_PROGRAM = /(?:^|\/)(?:[\w -]*chrom(?:e|ium)|msedge|microsoft.edge|brave|vivaldi|opera|arc)[\w -]*$/i;

export interface Place {
  folder: string;
  /** Missing for a folder that was given with `--user-data-dir`. */
  browser?: BrowserName;
}

export function usualPlaces(): Place[] {
  return BROWSER_NAMES.flatMap((browser) =>
    userDataFolders(browser, thisSystem()).map((folder) => ({ folder, browser })),
  );
}

export function placeAt(folder: string): Place {
  return usualPlaces().find((place) => place.folder === folder) ?? { folder };
}

/** The command that registers the host there. */
export function setupFor({ folder, browser }: Place): string {
  return `tabwire setup ${browser ? `--browser ${browser}` : `--profile ${shellQuote(folder)}`}`;
}

function workingFolder(pid: number): string | undefined {
  try {
    return fs.readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return undefined;
  }
}

function givenFolder({ pid, command }: OwnProcess): string | undefined {
  const [program = '', ...flags] = command.split(' --');
  const given = flags.findLast((flag) => flag.startsWith('user-data-dir='))?.replace(/^[^=]*=/, '');
  if (!given || !BROWSER_PROGRAM.test(program) || flags.some((flag) => flag.startsWith('type='))) return undefined;
  const base = path.isAbsolute(given) ? '/' : workingFolder(pid);
  // The list has no quotes, so an address may follow the path after a space, as may the rest of the path.
  const words = given.split(' ');
  const readings = words.map((_, index) => words.slice(0, index + 1).join(' '));
  return base && readings.map((each) => path.resolve(base, each)).findLast((folder) => fs.existsSync(folder));
}

/** Those of the browsers that are installed, and of those that are running with a folder of their own. */
export async function placesInUse(): Promise<Place[]> {
  const system = thisSystem();
  const isInstalled = ({ folder, browser }: Place) =>
    isBrowsersFolder(folder) ||
    (browser && folder === userDataFolders(browser, system)[0] && findProgram(browser, system));
  const usual = usualPlaces().filter(isInstalled);
  const given = (await ownProcesses()).flatMap((each) => givenFolder(each) ?? []);
  return [...new Set([...given, ...usual.map(({ folder }) => folder)])].map(placeAt);
}

/** The browser makes the extension's storage when it first runs, and deletes it with the extension. */
export function hasExtension({ folder }: Place, storeIds: string[]): boolean {
  if (!fs.existsSync(folder) || mayNotRead(folder)) return false;
  return ['.', ...fs.readdirSync(folder)].some((profile) =>
    [EXTENSION_ID, ...storeIds].some((id) => fs.existsSync(path.join(folder, profile, 'Local Extension Settings', id))),
  );
}
