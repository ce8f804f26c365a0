// What the benchmark asks of each tool, and how a peer is started.
import path from 'node:path';
import { findBrowser } from '../../host/src/install/browsers.ts';
import { type Args, foundIn, overStdio, type Program } from '../../test/support/agent.ts';
import { QUIET_FLAGS } from '../../test/support/browser.ts';
import { installOnDemand } from '../../test/support/on-demand.ts';
import { scratch, start } from '../../test/support/processes.ts';
import { type User, userOf } from '../../test/support/user.ts';
import type { Step } from '../apps/app.ts';

export interface Reply {
  /** All that an agent must read to see the page after an action. */
  text: string;
  /** The part that is not in a linked file, if the tool links to one. */
  unlinked?: string;
  /** It tells the agent to call again, since work is still running. */
  isUnfinished?: boolean;
}

export interface ScriptRun {
  /** What its steps have read, in their order. */
  values: string[];
  calls: { code: string; reply: string }[];
}

/** A target is what `refOf` or `targetOf` gave. */
export interface Contender {
  user: User;
  /** Where it writes files. */
  folder: string;
  call(tool: string, args?: Args): Promise<string>;
  open(url: string): Promise<string>;
  snapshot(): Promise<string>;
  refOf(page: string, buttonName: string): string;
  targetOf(selector: string): Promise<string>;
  click(target: string): Promise<Reply>;
  /** Replaces the field's text. */
  type(target: string, text: string, submit: boolean): Promise<Reply>;
  /** The second call, after a reply that was not enough. */
  waitFor(text: string, after: Reply): Promise<Reply>;
  /** Takes all the steps in as few calls as the tool allows. */
  script(steps: Step[]): Promise<ScriptRun>;
  evaluate(expression: string): Promise<string>;
  screenshot(): Promise<string>;
  stop(): Promise<unknown>;
}

export const PEER_VERSIONS = {
  '@playwright/mcp': '0.0.86',
  'chrome-devtools-mcp': '1.13.0',
  'agent-browser': '0.41.2',
};

export function browserProgram(): string {
  const program = findBrowser();
  if (!program) throw new Error('There is no Chromium on this machine.');
  return program;
}

export const peerFile = (name: string): string => path.join(installOnDemand('peers', PEER_VERSIONS), name);

/** A peer's server, attached to a browser like the one that `tabwire launch` starts. */
export async function startPeer(commandFor: (port: string) => Program) {
  const folder = scratch('peer');
  const profile = path.join(folder, 'profile');
  const flags = ['--headless', '--window-size=1280,900', '--no-first-run', `--user-data-dir=${profile}`];
  if (process.getuid?.() === 0) flags.push('--no-sandbox');
  const browser = start(browserProgram(), [...flags, ...QUIET_FLAGS, 'about:blank']);
  const [, port = ''] = await browser.printed(/listening on ws:\/\/127\.0\.0\.1:(\d+)/);
  const { env, ...command } = commandFor(port);
  const agent = await overStdio({ ...command, cwd: folder, stderr: 'ignore', env: { HOME: folder, ...env } });
  const user = await userOf(profile);
  return {
    folder,
    user,
    call: agent.call,
    async stop() {
      user.leaves();
      await agent.close();
      await browser.stop();
    },
  };
}

export function refOnLine(page: string, words: string, pattern: RegExp): string {
  return foundIn(page.split('\n').find((line) => line.includes(words)) ?? '', pattern, words);
}

/** A script's value, where a reply has it as JSON on a line of its own. */
export function valuesIn(reply: string): string[] {
  return JSON.parse(foundIn(reply, /^(\[(?:".*")?\])$/m, 'list of values'));
}

export const quote = (text: string): string => JSON.stringify(text);
