// Writes the files that an agent asks for. Each is written whole or not at all, and replaces a file of the user's only
// with `overwrite`.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import type { Output } from '../../../protocol/wire.ts';
import { homePath, makePrivateFolder } from '../state/home.ts';
import { errorCode, isMacPrivacyRefusal } from '../system-errors.ts';
import { BLOCKED_BY_MACOS, expandHome, type ProjectFolder, realPathOf, whyBarred } from './paths.ts';

/** On Windows a colon names a hidden stream of another file, and these names are devices. */
const INVALID_NAME =
  process.platform === 'win32' ? /[\p{Cc}<>:"|?*]|^(?:con|prn|aux|nul|(?:com|lpt)\d)(?:\.|$)/iu : /\p{Cc}/u;

const TEMPORARY = `.tabwire-${randomUUID().slice(0, 8)}.tmp`;

/** Whether this is the temporary file of a write, by this process or another. */
export const isTemporary = (file: string): boolean => /^\.tabwire-\w{8}\.tmp$/.test(path.basename(file));

const NO_ROOM = 'the disk is full. Make room, and call again';
const NO_PERMISSION = 'its folder may not be written to. Choose another';
const NO_FOLDER = 'a part of its path is not a folder. Choose another';
const CAUSES: Record<string, string> = {
  ENOSPC: NO_ROOM,
  EDQUOT: NO_ROOM,
  EACCES: NO_PERMISSION,
  EPERM: NO_PERMISSION,
  EROFS: NO_PERMISSION,
  ENOTDIR: NO_FOLDER,
  ENAMETOOLONG: 'its name is too long. Choose a shorter one',
};

function cannotWrite(given: string, error: unknown): TabwireError {
  if (error instanceof TabwireError) return error;
  const cause = isMacPrivacyRefusal(error) ? BLOCKED_BY_MACOS : (CAUSES[errorCode(error) ?? ''] ?? messageOf(error));
  return new TabwireError(`${JSON.stringify(given)} was not written: ${cause}.`);
}

/** The file's real path, if the agent may write there. An agent with no folder writes to the state folder. */
export async function resolveOutputPath(given: string, folder: ProjectFolder): Promise<string> {
  const name = JSON.stringify(given);
  const root = 'root' in folder ? folder.root : await realPathOf(makePrivateFolder(homePath('files')));
  const absolute = path.resolve(root, expandHome(given));
  const real = path.join(await realPathOf(path.dirname(absolute)), path.basename(absolute));
  const barred = whyBarred(real, [root]);
  if (barred === 'outside') {
    const how = real === absolute ? 'is' : 'leads through a link to a place';
    throw new TabwireError(
      'root' in folder
        ? `${name} ${how} outside your folder, ${root}. Give a path inside it.`
        : `${name} cannot be written. ${folder.missing} Until then, give a relative path, and the file goes to ${root}.`,
    );
  }
  if (barred)
    throw new TabwireError(
      `${name} is a dot-file or lies in a dot-folder. Those are never written: choose another path.`,
    );
  if (
    path
      .relative(root, real)
      .split(path.sep)
      .some((segment) => INVALID_NAME.test(segment))
  )
    throw new TabwireError(`${name} is not a name that a file can have. Choose a plain one.`);
  return real;
}

const versionOf = ({ ino, size, mtimeMs }: fs.Stats): string => `${ino} ${size} ${mtimeMs}`;

function mustBeCreatable(file: string): void {
  let folder = path.dirname(file);
  while (!fs.lstatSync(folder, { throwIfNoEntry: false })) folder = path.dirname(folder);
  // The path has been resolved, so a link that is still in it is a broken one.
  if (!fs.lstatSync(folder).isDirectory()) throw Object.assign(new Error(), { code: 'ENOTDIR' });
  fs.accessSync(folder, fs.constants.W_OK);
}

/** From the innermost to `outermost`, as far as they are empty. */
function removeEmptyFolders(innermost: string, outermost: string): void {
  try {
    for (let folder = innermost; folder.length >= outermost.length; folder = path.dirname(folder)) fs.rmdirSync(folder);
  } catch {
    // Someone else has put a file there.
  }
}

/** Does not use write-file-atomic, which on a full disk treats a partial write as a whole one. */
function writeAtomically(file: string, bytes: Buffer): void {
  const temporary = path.join(path.dirname(file), TEMPORARY);
  try {
    fs.writeFileSync(temporary, bytes, { flag: 'wx', flush: true });
    fs.renameSync(temporary, file);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/** One agent's files. All of this is synchronous, so no other call comes between a check and its write. */
export class Outputs {
  readonly #versions = new Map<string, string>();

  /** Once someone else has changed a file, it is no longer the agent's. */
  wasWrittenByAgent(real: string): boolean {
    const stats = this.#versions.has(real) && fs.lstatSync(real, { throwIfNoEntry: false });
    return !!stats && this.#versions.get(real) === versionOf(stats);
  }

  check(real: string, { path: given, overwrite }: Output): void {
    const name = JSON.stringify(given);
    try {
      mustBeCreatable(real);
      const stats = fs.lstatSync(real, { throwIfNoEntry: false });
      if (stats && !stats.isFile())
        throw new TabwireError(
          `${name} is a ${stats.isSymbolicLink() ? 'link' : 'folder or device'}. Choose another path.`,
        );
      if (stats && !overwrite && !this.wasWrittenByAgent(real))
        throw new TabwireError(
          `${name} exists, and you did not write it as it is now. Choose another path, or give overwrite: true.`,
        );
    } catch (error) {
      throw cannotWrite(given, error);
    }
  }

  write(real: string, output: Output, bytes: Buffer): void {
    this.check(real, output);
    let firstMade: string | undefined;
    try {
      firstMade = fs.mkdirSync(path.dirname(real), { recursive: true });
      writeAtomically(real, bytes);
      this.#versions.set(real, versionOf(fs.lstatSync(real)));
    } catch (error) {
      if (firstMade) removeEmptyFolders(path.dirname(real), firstMade);
      throw cannotWrite(output.path, error);
    }
  }
}
