// Reads the files that an agent asks to upload, from the folders that it may use.
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { lookup } from 'mrmime';
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { MAX_FOLDER_FILES, MAX_UPLOAD_BYTES, MiB } from '../../../protocol/limits.ts';
import type { Upload } from '../../../protocol/wire.ts';
import { expandHome, type ProjectFolder, realPathOf, whyBarred } from './paths.ts';

export interface UploadSources {
  folder: ProjectFolder;
  /** The upload folders that the user has added in the options. */
  added: string[];
  /** An agent with no folder may still upload a file that a tool wrote for it. */
  wasWrittenByAgent(real: string): boolean;
}

/** A relative path means the first folder that has such a file. */
async function resolve(given: string, folders: string[]): Promise<string> {
  const candidates = folders.map((folder) => path.resolve(folder, expandHome(given)));
  return realPathOf(candidates.find(existsSync) ?? candidates[0] ?? path.resolve(expandHome(given)));
}

async function locate(given: string, { folder, added, wasWrittenByAgent }: UploadSources): Promise<string> {
  const others = await Promise.all(added.map((each) => fs.realpath(expandHome(each)).catch(ignore)));
  const folders = [...('root' in folder ? [folder.root] : []), ...others.filter((each) => each !== undefined)];
  const real = await resolve(given, folders);
  // Checked before existence, so that a refusal says nothing about files elsewhere.
  const barred = whyBarred(real, folders);
  const name = JSON.stringify(given);
  if (barred && wasWrittenByAgent(real)) return real;
  if (barred === 'outside') {
    const allowed = folders.length
      ? `only from ${folders.join(', ')}. Copy the file there, or ask`
      : 'from no folder yet. Ask';
    const why = 'missing' in folder ? ` ${folder.missing}` : '';
    throw new TabwireError(
      `${name} is outside the allowed folders: you may upload ${allowed} the user to add its folder in Tabwire's options.${why}`,
    );
  }
  if (barred)
    throw new TabwireError(`${name} is a dot-file or lies in a dot-folder. Those hold secrets and are never uploaded.`);
  if (!existsSync(real)) throw new TabwireError(`There is no file ${name} (looked for ${real}). Check the path.`);
  return real;
}

interface UploadedFile {
  name: string;
  real: string;
  relativePath?: string;
}

/** Links could lead out of the allowed folders, and dot-files are never uploaded. */
async function* filesIn(folder: string, shownAs: string): AsyncGenerator<UploadedFile> {
  for (const entry of await fs.readdir(folder, { withFileTypes: true })) {
    if (entry.name.startsWith('.')) continue;
    const [real, relativePath] = [path.join(folder, entry.name), `${shownAs}/${entry.name}`];
    if (entry.isDirectory()) yield* filesIn(real, relativePath);
    else if (entry.isFile()) yield { name: entry.name, real, relativePath };
  }
}

async function filesAt(given: string, real: string, isOnlyPath: boolean): Promise<UploadedFile[]> {
  const stats = await fs.stat(real);
  const name = JSON.stringify(given);
  if (stats.isFile()) return [{ name: path.basename(given), real }];
  if (!stats.isDirectory() || !isOnlyPath) throw new TabwireError(`${name} is not a file. Name the files one by one.`);
  const files: UploadedFile[] = [];
  for await (const file of filesIn(real, path.basename(real))) {
    if (files.push(file) > MAX_FOLDER_FILES)
      throw new TabwireError(`${name} holds over ${MAX_FOLDER_FILES} files. Upload a smaller folder.`);
  }
  if (files.length === 0) throw new TabwireError(`The folder ${name} holds no file that may be uploaded.`);
  return files;
}

/** Reads the files that an agent asked to upload, if it may. */
export async function readUploads(paths: string[], sources: UploadSources): Promise<Upload[]> {
  const found: UploadedFile[] = [];
  for (const given of paths) found.push(...(await filesAt(given, await locate(given, sources), paths.length === 1)));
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
