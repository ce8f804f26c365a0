// The host's two logs: one of its starts and stops, and one of faults in the extension's code.
import fs from 'node:fs';
import path from 'node:path';
import { KiB } from '../../../protocol/limits.ts';
import { VERSION } from '../../../protocol/release.ts';
import type { Fault } from '../../../protocol/wire.ts';
import { homePath, makePrivateFolder } from './home.ts';

const ROTATE_BYTES = 256 * KiB;
const MAX_ENTRY_CHARS = 2000;

export function hostLogFile(): string {
  return homePath('logs', 'host.log');
}

export function faultLogFile(): string {
  return homePath('logs', 'faults.log');
}

function append(file: string, entry: string): void {
  try {
    makePrivateFolder(path.dirname(file));
    const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size > ROTATE_BYTES) fs.renameSync(file, `${file}.1`);
    const line = entry.replace(/[\s\p{Cc}]+/gu, ' ').slice(0, MAX_ENTRY_CHARS);
    fs.appendFileSync(file, `${new Date().toISOString()} [${process.pid}] ${line}\n`, { mode: 0o600 });
  } catch {
    // A full disk must not take the bridge down.
  }
}

/** Only for events such as starting and stopping: never pass a secret, a tool's arguments or anything from a page. */
export function log(event: string): void {
  append(hostLogFile(), event);
}

/** The version tells which build the stack's positions belong to. */
export function logFault({ during, name, stack }: Fault): void {
  append(faultLogFile(), `Tabwire ${VERSION}: ${name} during ${during} ${stack.join(' ')}`);
}

export function lastFaultAt(): Date | undefined {
  const stats = fs.statSync(faultLogFile(), { throwIfNoEntry: false });
  return stats?.size ? stats.mtime : undefined;
}
