import { type SpawnOptionsWithoutStdio, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** The tests have packages of their own. */
export const TESTS = path.join(ROOT, 'test');
export const CLI = path.join(ROOT, 'dist', 'host', 'tabwire.cjs');

export type Env = Record<string, string | undefined>;
export type StartOptions = SpawnOptionsWithoutStdio & { input?: string };
export type Started = ReturnType<typeof start>;

/** The test run removes the folder around all of these at its end. */
export function scratch(name = 'folder'): string {
  const base = process.env.TABWIRE_SCRATCH ?? os.tmpdir();
  const folder = path.join(fs.realpathSync(fs.mkdtempSync(path.join(base, 't-'))), name);
  fs.mkdirSync(folder);
  return folder;
}

/** Starts a program. `printed(pattern)` resolves with the match once its output has one. */
export function start(program: string, args: string[], { input, ...options }: StartOptions = {}) {
  const child = spawn(program, args, options);
  const output = { stdout: '', stderr: '' };
  const watchers = new Set<() => void>();
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
      for (const look of watchers) look();
    });
  }
  child.stdin.on('error', () => {});
  if (input !== undefined) child.stdin.end(input);
  const ended = new Promise<typeof output & { code: number | null }>((resolve, reject) => {
    child.once('error', reject).once('close', (code) => resolve({ code, ...output }));
  });
  const printed = (pattern: RegExp) =>
    new Promise<RegExpExecArray>((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(`${output.stdout}\n${output.stderr}`);
        if (match) resolve(match);
      };
      watchers.add(look);
      look();
      ended.then(
        () => reject(new Error(`It ended without printing ${pattern}:\n${output.stdout}${output.stderr}`)),
        reject,
      );
    });
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return ended;
  };
  return { child, output, ended, printed, stop };
}

export function startCli(args: string[], options?: StartOptions): Started {
  return start(process.execPath, [CLI, ...args], options);
}

export function cli(args: string[], options?: StartOptions): Started['ended'] {
  return startCli(args, { input: '', ...options }).ended;
}

/** The environment of a user with an empty home folder. */
export function freshUser(extra?: Env): Env & { HOME: string; TABWIRE_HOME: string } {
  const HOME = scratch('home');
  return {
    PATH: process.env.PATH,
    HOME,
    TABWIRE_HOME: path.join(HOME, '.tabwire'),
    TABWIRE_PORT: '0',
    TABWIRE_BROWSER: process.env.TABWIRE_BROWSER,
    ...extra,
  };
}
