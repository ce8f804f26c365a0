// The one rule for the paths that agents read and write: below a folder by their real path, and in no dot-folder.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { ignore } from '../../../protocol/async.ts';
import { MAC_PRIVACY_SETTINGS } from '../state/access.ts';

export const KEPT_BY_MACOS = `macOS keeps Tabwire from that folder. Ask the user to allow it in ${MAC_PRIVACY_SETTINGS}, under Files & Folders`;

/** The names that lead from `folder` down to `file`, or undefined if the file is not below it. */
export function stepsBelow(folder: string, file: string): string[] | undefined {
  const relative = path.relative(folder, file);
  const steps = relative.split(path.sep);
  return path.isAbsolute(relative) || steps[0] === '..' ? undefined : steps;
}

/** The home folder and those above it hold everything, so being started there grants nothing. */
export async function isTooWide(folder: string): Promise<boolean> {
  const home = await fs.realpath(os.homedir()).catch(() => os.homedir());
  return path.dirname(folder) === folder || stepsBelow(folder, home) !== undefined;
}

export function expandHome(given: string): string {
  return given.replace(/^~(?=[/\\]|$)/, () => os.homedir());
}

/** Follows links as far as the path exists. */
export async function realPathOf(absolute: string): Promise<string> {
  const parent = path.dirname(absolute);
  if (parent === absolute) return absolute;
  return (await fs.realpath(absolute).catch(ignore)) ?? path.join(await realPathOf(parent), path.basename(absolute));
}

export function whyBarred(real: string, folders: string[]): 'outside' | 'dot' | undefined {
  const ways = folders.map((folder) => stepsBelow(folder, real)).filter((steps) => steps !== undefined);
  if (ways.length === 0) return 'outside';
  return ways.every((steps) => steps.some((step) => step.startsWith('.'))) ? 'dot' : undefined;
}

/** Where an agent's files are, or a sentence on why it has no such place and how it gets one. */
export type Folder = { root: string } | { missing: string };

const NO_FOLDER: Folder = {
  missing: 'You have no folder: an agent gets one when "tabwire mcp" is started in a project.',
};

export function folderAt(root: string | undefined): Folder {
  return root ? { root } : NO_FOLDER;
}

/** With its real path, if it is fit to be an agent's. */
export async function vetted(folder: Folder): Promise<Folder> {
  if ('missing' in folder) return folder;
  const root = await fs.realpath(folder.root).catch(ignore);
  if (!root) return { missing: `Your folder, ${folder.root}, is gone.` };
  return (await isTooWide(root)) ? NO_FOLDER : { root };
}
