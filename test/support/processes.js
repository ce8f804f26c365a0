import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = path.join(ROOT, 'dist', 'host', 'tabwire.cjs');

/** The test run removes the folder around all of these at its end. */
export function scratch(name = 'folder') {
  const base = process.env.TABWIRE_SCRATCH ?? os.tmpdir();
  const folder = path.join(fs.realpathSync(fs.mkdtempSync(path.join(base, 't-'))), name);
  fs.mkdirSync(folder);
  return folder;
}

/** Starts a program. `printed(pattern)` resolves with the match once its output has one. */
export function start(program, args, { input, ...options } = {}) {
  const child = spawn(program, args, options);
  const output = { stdout: '', stderr: '' };
  const watchers = new Set();
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
      for (const look of watchers) look();
    });
  }
  child.stdin.on('error', () => {});
  if (input !== undefined) child.stdin.end(input);
  const ended = new Promise((resolve, reject) => {
    child.once('error', reject).once('close', (code) => resolve({ code, ...output }));
  });
  const printed = (pattern) =>
    new Promise((resolve, reject) => {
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
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return ended;
  };
  return { child, output, ended, printed, stop };
}

export function startCli(args, options) {
  return start(process.execPath, [CLI, ...args], options);
}

export function cli(args, options) {
  return startCli(args, { input: '', ...options }).ended;
}

/** The environment of a user with an empty home folder. */
export function freshUser(extra) {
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
