// Reads and writes the state folder's files, which only their owner may read.
import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { TabwireError } from '../../../protocol/errors.ts';
import { errorCode } from '../system-errors.ts';
import { makePrivateFolder, writingTo } from './home.ts';

/** Raising this needs a tested migration from every earlier format. */
const FORMAT = 1;
export const MAX_SECRET_BYTES = 16_384;

export function writePrivateFile(file: string, content: string | Buffer, mode = 0o600): void {
  makePrivateFolder(path.dirname(file));
  writingTo(path.dirname(file), () => writeFileAtomic.sync(file, content, { mode }));
}

export function writeState(file: string, state: object): void {
  writePrivateFile(file, `${JSON.stringify({ format: FORMAT, ...state }, null, 2)}\n`);
}

export function readText(file: string | number): string {
  return new TextDecoder().decode(fs.readFileSync(file));
}

/** For a secret that the user hands over as a file. */
export function readPrivateFile(file: string): string {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new TabwireError(`There is no file ${file}. Check the path.`);
  if (process.platform !== 'win32' && stats.mode & 0o077) {
    throw new TabwireError(
      `${file} has mode ${(stats.mode & 0o777).toString(8)}, so others may have read it. It must be 0600: make a new one, or run chmod 600 on it.`,
    );
  }
  if (stats.size > MAX_SECRET_BYTES)
    throw new TabwireError(`${file} is too large to be a Tabwire secret. Check the path.`);
  return readText(file);
}

/** Undefined if there is no such file. One that cannot be read is an error, so that it is never overwritten. */
export function readState<T>(file: string, schema: z.ZodType<T>): T | undefined {
  try {
    const stored: unknown = JSON.parse(readText(file));
    if (z.object({ format: z.int() }).parse(stored).format > FORMAT) {
      throw new TabwireError(`${file} was written by a newer Tabwire. Update Tabwire and run "tabwire setup".`);
    }
    return schema.parse(stored);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    if (!(error instanceof SyntaxError || error instanceof z.ZodError)) throw error;
    throw new TabwireError(`${file} is damaged or is not a Tabwire file. Restore it, or delete it to start afresh.`);
  }
}

/** The files that can be read: one profile's damaged file is no reason to stop another. */
export function readEachState<T>(files: string[], schema: z.ZodType<T>): T[] {
  return files.flatMap((file) => {
    try {
      return readState(file, schema) ?? [];
    } catch {
      return [];
    }
  });
}
