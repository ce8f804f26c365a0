import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { lookup } from 'mrmime';
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { MAX_UPLOAD_BYTES, MiB } from '../../../protocol/limits.ts';
import type { Upload } from '../../../protocol/wire.ts';

const MAX_FOLDER_FILES = 500;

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

async function allowedFolders(ownFolder: string | undefined, added: string[]): Promise<string[]> {
  const own = ownFolder && !(await isTooWide(ownFolder)) ? [ownFolder] : [];
  const expanded = added.map((folder) => folder.replace(/^~(?=[/\\]|$)/, () => os.homedir()));
  const real = await Promise.all([...own, ...expanded].map((folder) => fs.realpath(folder).catch(ignore)));
  return real.filter((folder) => folder !== undefined);
}

/** A relative path means the agent's own folder, or else the first allowed one that has such a file. */
async function resolve(
  given: string,
  ownFolder: string | undefined,
  folders: string[],
): Promise<{ absolute: string; real?: string }> {
  for (const folder of folders) {
    const absolute = path.resolve(folder, given);
    const real = await fs.realpath(absolute).catch(ignore);
    if (real) return { absolute, real };
  }
  const absolute = path.resolve(ownFolder ?? folders[0] ?? '', given);
  return { absolute, real: await fs.realpath(absolute).catch(ignore) };
}

async function locate(given: string, ownFolder: string | undefined, folders: string[]): Promise<string> {
  const { absolute, real } = await resolve(given, ownFolder, folders);
  // Checked before existence, so that a refusal says nothing about files elsewhere.
  const ways = folders.map((folder) => stepsBelow(folder, real ?? absolute)).filter((steps) => steps !== undefined);
  const name = JSON.stringify(given);
  if (ways.length === 0) {
    const allowed = folders.length
      ? `only from ${folders.join(', ')}. Copy the file there, or ask`
      : 'from no folder yet. Ask';
    throw new TabwireError(
      `${name} is outside the allowed folders: you may upload ${allowed} the user to add its folder in Tabwire's options.`,
    );
  }
  if (ways.every((steps) => steps.some((step) => step.startsWith('.')))) {
    throw new TabwireError(`${name} is a dot-file or lies in a dot-folder. Those hold secrets and are never uploaded.`);
  }
  if (!real) throw new TabwireError(`There is no file ${name} (looked for ${absolute}). Check the path.`);
  return real;
}

interface Found {
  name: string;
  real: string;
  relativePath?: string;
}

/** Links could lead out of the allowed folders, and dot-files are never uploaded. */
async function* filesIn(folder: string, shownAs: string): AsyncGenerator<Found> {
  for (const entry of await fs.readdir(folder, { withFileTypes: true })) {
    if (entry.name.startsWith('.')) continue;
    const [real, relativePath] = [path.join(folder, entry.name), `${shownAs}/${entry.name}`];
    if (entry.isDirectory()) yield* filesIn(real, relativePath);
    else if (entry.isFile()) yield { name: entry.name, real, relativePath };
  }
}

async function filesAt(given: string, real: string, isOnlyPath: boolean): Promise<Found[]> {
  const stats = await fs.stat(real);
  const name = JSON.stringify(given);
  if (stats.isFile()) return [{ name: path.basename(given), real }];
  if (!stats.isDirectory() || !isOnlyPath) throw new TabwireError(`${name} is not a file. Name the files one by one.`);
  const files: Found[] = [];
  for await (const file of filesIn(real, path.basename(real))) {
    if (files.push(file) > MAX_FOLDER_FILES)
      throw new TabwireError(`${name} holds over ${MAX_FOLDER_FILES} files. Upload a smaller folder.`);
  }
  if (files.length === 0) throw new TabwireError(`The folder ${name} holds no file that may be uploaded.`);
  return files;
}

/** Reads the files that an agent asked to upload, if it may. */
export async function readUploads(
  paths: string[],
  ownFolder: string | undefined,
  addedFolders: string[],
): Promise<Upload[]> {
  const folders = await allowedFolders(ownFolder, addedFolders);
  const found: Found[] = [];
  for (const given of paths)
    found.push(...(await filesAt(given, await locate(given, ownFolder, folders), paths.length === 1)));
  const files = await Promise.all(found.map(async (file) => ({ ...file, stats: await fs.stat(file.real) })));
  const total = files.reduce((sum, { stats }) => sum + stats.size, 0);
  if (total > MAX_UPLOAD_BYTES)
    throw new TabwireError(`The files are over ${MAX_UPLOAD_BYTES / MiB} MB together. Upload smaller ones.`);
  return Promise.all(
    files.map(async ({ name, real, relativePath, stats }) => ({
      name,
      relativePath,
      lastModified: Math.floor(stats.mtimeMs),
      type: lookup(name) ?? '',
      base64: await fs.readFile(real, 'base64'),
    })),
  );
}
