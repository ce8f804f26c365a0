// The one rule for the paths that agents read and write: below a folder by their real path, and in no dot-folder.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { ignore } from '../../../protocol/async.ts';
import { MAC_PRIVACY_SETTINGS } from '../system-errors.ts';

export const BLOCKED_BY_MACOS = `macOS keeps Tabwire from that folder. Ask the user to allow it in ${MAC_PRIVACY_SETTINGS}, under Files & Folders`;

/** The names that lead from `folder` down to `file`, or undefined if the file is not below it. */
export function segmentsBelow(folder: string, file: string): string[] | undefined {
  const relative = path.relative(folder, file);
  const segments = relative.split(path.sep);
  return path.isAbsolute(relative) || segments[0] === '..' ? undefined : segments;
}

/** The home folder and those above it hold everything, so being started there grants nothing. */
export async function isHomeOrAbove(folder: string): Promise<boolean> {
  const home = await fs.realpath(os.homedir()).catch(() => os.homedir());
  return path.dirname(folder) === folder || segmentsBelow(folder, home) !== undefined;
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
  const routes = folders.map((folder) => segmentsBelow(folder, real)).filter((segments) => segments !== undefined);
  if (routes.length === 0) return 'outside';
  return routes.every((segments) => segments.some((segment) => segment.startsWith('.'))) ? 'dot' : undefined;
}

/** Where an agent's files are, or a sentence on why it has no such place and how it gets one. */
export type ProjectFolder = { root: string } | { missing: string };

const NO_FOLDER: ProjectFolder = {
  missing: 'You have no folder: an agent gets one when "tabwire mcp" is started in a project.',
};

export function folderAt(root: string | undefined): ProjectFolder {
  return root ? { root } : NO_FOLDER;
}

/** The folder with its links resolved. One that is gone, or is the home folder or above it, counts as missing. */
export async function checkedFolder(folder: ProjectFolder): Promise<ProjectFolder> {
  if ('missing' in folder) return folder;
  const root = await fs.realpath(folder.root).catch(ignore);
  if (!root) return { missing: `Your folder, ${folder.root}, is gone.` };
  return (await isHomeOrAbove(root)) ? NO_FOLDER : { root };
}
