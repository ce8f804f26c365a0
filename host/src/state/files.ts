import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { TabwireError } from '../../../protocol/errors.ts';
import { errorCode } from '../processes.ts';
import { makePrivateFolder } from './home.ts';

/** Raising this needs a tested migration from every earlier format. */
const FORMAT = 1;

export function writePrivateFile(file: string, content: string | Buffer, mode = 0o600): void {
  makePrivateFolder(path.dirname(file));
  writeFileAtomic.sync(file, content, { mode });
}

export function writeState(file: string, state: object): void {
  writePrivateFile(file, `${JSON.stringify({ format: FORMAT, ...state }, null, 2)}\n`);
}

/** Undefined if there is no such file. One that cannot be read is an error, so that it is never overwritten. */
export function readState<T>(file: string, schema: z.ZodType<T>): T | undefined {
  try {
    const stored: unknown = JSON.parse(new TextDecoder().decode(fs.readFileSync(file)));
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
