// Runs other programs, lists processes, and hears signals.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { MiB } from '../../protocol/limits.ts';

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** What a program prints. No shell is involved. */
export async function outputOf(program: string, args: string[], cwd?: string): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, maxBuffer: 64 * MiB, windowsHide: true });
  return stdout;
}

export interface UserProcess {
  pid: number;
  /** Its words, joined by spaces. */
  command: string;
}

/** This user's processes. The list is empty where `ps` is missing, as on Windows. */
export async function userProcesses(): Promise<UserProcess[]> {
  const uid = process.getuid?.();
  const list =
    uid === undefined ? '' : await outputOf('ps', ['-ww', '-U', `${uid}`, '-o', 'pid=', '-o', 'args=']).catch(() => '');
  return [...list.matchAll(/^ *(\d+) +(.*)/gm)].map(([, pid, command = '']) => ({ pid: Number(pid), command }));
}

/** Resolves when the user, or whatever started this process, asks it to stop. */
export function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}
