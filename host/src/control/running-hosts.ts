// The hosts that are running for this state folder. Each leaves a note of where its control socket is.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { newSecret } from '../crypto.ts';
import { isRunning, userProcesses } from '../processes.ts';
import { readEachState, writeState } from '../state/files.ts';
import { homePath, listHome, makePrivateFolder } from '../state/home.ts';

/** The kernel's limit on a socket's path is about this. */
const MAX_SOCKET_PATH = 100;

const runningHostSchema = z.object({
  pid: z.int(),
  /** Only older commands need this. They skip a note without it, and then could not report that the versions differ. */
  profileId: z.string(),
  name: z.string(),
  url: z.string(),
  socket: z.string(),
  /** Windows' named pipes have no owner-only mode, so a caller also proves that it can read this note. */
  secret: z.string(),
  startedAt: z.number(),
});
export type RunningHost = z.infer<typeof runningHostSchema>;

/** The earliest first. */
export function runningHosts(): RunningHost[] {
  const notes = readEachState(listHome('hosts', '.json'), runningHostSchema);
  return notes.filter(({ pid }) => isRunning(pid)).sort((a, b) => a.startedAt - b.startedAt);
}

/** Also finds an installed host whose note went when the state folder was deleted. */
export async function hostPids(): Promise<number[]> {
  const started = ` ${homePath('app', 'host', 'tabwire.cjs')} native-host`;
  const unnoted = (await userProcesses()).filter(({ command }) => command.includes(started));
  return [...new Set([...runningHosts(), ...unnoted].map(({ pid }) => pid))];
}

export function newSocketPath(): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\tabwire-${newSecret()}`;
  const inHome = path.join(makePrivateFolder(homePath('hosts')), `${process.pid}.sock`);
  fs.rmSync(inHome, { force: true });
  if (Buffer.byteLength(inHome) <= MAX_SOCKET_PATH) return inHome;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tabwire-'));
  process.once('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  return path.join(folder, 'host.sock');
}

export function announceHost(host: RunningHost): void {
  const file = homePath('hosts', `${host.pid}.json`);
  writeState(file, host);
  process.once('exit', () => {
    for (const own of [file, homePath('hosts', `${host.pid}.sock`)]) fs.rmSync(own, { force: true });
  });
}

/** Removes what hosts and `run` commands left when they were killed. Each such file is named after its process. */
export function sweepLeftovers(): void {
  for (const file of [...listHome('hosts'), ...listHome('runs')]) {
    const pid = Number.parseInt(path.basename(file), 10);
    if (pid && !isRunning(pid)) fs.rmSync(file, { force: true });
  }
}
