import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { lookup } from 'mrmime';
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { MAX_UPLOAD_BYTES, MiB } from '../../../protocol/limits.ts';
import type { Scope, Upload } from '../../../protocol/wire.ts';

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

async function allowedFolders(scope: Scope, added: string[]): Promise<string[]> {
  const own = scope.kind === 'workspace' && !(await isTooWide(scope.root)) ? [scope.root] : [];
  const expanded = added.map((folder) => folder.replace(/^~(?=[/\\]|$)/, () => os.homedir()));
  const real = await Promise.all([...own, ...expanded].map((folder) => fs.realpath(folder).catch(ignore)));
  return real.filter((folder) => folder !== undefined);
}

async function locate(given: string, scope: Scope, folders: string[]): Promise<string> {
  const absolute = path.resolve(scope.kind === 'workspace' ? scope.root : (folders[0] ?? ''), given);
  const real = await fs.realpath(absolute).catch(ignore);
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

/** Reads the files that an agent asked to upload, if it may. */
export async function readUploads(paths: string[], scope: Scope, addedFolders: string[]): Promise<Upload[]> {
  const folders = await allowedFolders(scope, addedFolders);
  const files: { name: string; real: string }[] = [];
  let total = 0;
  for (const given of paths) {
    const real = await locate(given, scope, folders);
    const stats = await fs.stat(real);
    if (!stats.isFile()) throw new TabwireError(`${JSON.stringify(given)} is not a file. Name the files one by one.`);
    total += stats.size;
    files.push({ name: path.basename(given), real });
  }
  if (total > MAX_UPLOAD_BYTES)
    throw new TabwireError(`The files are over ${MAX_UPLOAD_BYTES / MiB} MB together. Upload smaller ones.`);
  return Promise.all(
    files.map(async ({ name, real }) => ({
      name,
      type: lookup(name) ?? '',
      base64: await fs.readFile(real, 'base64'),
    })),
  );
}
