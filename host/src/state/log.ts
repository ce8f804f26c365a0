import fs from 'node:fs';
import path from 'node:path';
import { KiB } from '../../../protocol/limits.ts';
import { homePath, makePrivateFolder } from './home.ts';

const ROTATE_BYTES = 256 * KiB;

export function logFile(): string {
  return homePath('logs', 'host.log');
}

/** For the host's life events only: never pass a secret, a tool's arguments or anything from a page. */
export function log(event: string): void {
  try {
    const file = logFile();
    makePrivateFolder(path.dirname(file));
    const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size > ROTATE_BYTES) fs.renameSync(file, `${file}.1`);
    const line = event.replace(/\s+/g, ' ').slice(0, 2000);
    fs.appendFileSync(file, `${new Date().toISOString()} [${process.pid}] ${line}\n`, { mode: 0o600 });
  } catch {
    // A full disk must not take the bridge down.
  }
}
