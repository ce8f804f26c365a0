// Starts a browser with a debugging pipe, and quits it.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { ignore, within } from '../../../protocol/async.ts';
import { writePrivateFile } from '../state/files.ts';
import { DebuggingPipe } from './debugging-pipe.ts';

const QUIT_MS = 2500;
const HEADLESS_FLAGS = [
  '--headless',
  '--window-size=1280,900',
  // Parts of Chrome's own window, which nobody sees. They would take half the time of a start, and some of each load.
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,OptimizationHints,Translate,MediaRouter,LensOverlay',
];

export interface RunningBrowser {
  pipe: DebuggingPipe;
  /** Resolves with the end of what it printed. */
  exited: Promise<string>;
  quit(): Promise<void>;
}

/** Without developer mode, Chrome disables an unpacked extension when it reloads. */
function seedPreferences(profile: string): void {
  const file = path.join(profile, 'Default', 'Preferences');
  if (!fs.existsSync(file)) writePrivateFile(file, JSON.stringify({ extensions: { ui: { developer_mode: true } } }));
}

export function startBrowser(
  program: string,
  profile: string,
  headless: boolean,
  flags: string[],
  env?: NodeJS.ProcessEnv,
): RunningBrowser {
  seedPreferences(profile);
  const args = [
    `--user-data-dir=${profile}`,
    // Branded Chrome ignores --load-extension, but loads one over the pipe.
    '--remote-debugging-pipe',
    '--enable-unsafe-extension-debugging',
    // On Windows, Chrome in an administrator's terminal, and sometimes Edge, would start itself anew without the pipe.
    '--do-not-de-elevate',
    '--edge-skip-compat-layer-relaunch',
    '--no-first-run',
    '--no-default-browser-check',
    ...(headless ? HEADLESS_FLAGS : []),
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...flags,
    'about:blank',
  ];
  const child = spawn(program, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
  });
  let printed = '';
  child.stderr?.on('data', (text) => {
    printed = `${printed}${text}`.slice(-1500);
  });
  const exited = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(error.message));
    child.once('exit', () => resolve(printed.trim()));
  });
  const pipe = new DebuggingPipe(child.stdio[3] as Writable, child.stdio[4] as Readable);
  return {
    pipe,
    exited,
    async quit() {
      pipe.send('Browser.close').catch(ignore);
      if ((await within(QUIT_MS, exited)) === undefined) child.kill('SIGKILL');
      await exited;
    },
  };
}
