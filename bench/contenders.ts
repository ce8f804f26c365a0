// Each tool behind one interface, by the route that suits it best.
import fs from 'node:fs';
import path from 'node:path';
import { findBrowser } from '../host/src/install/browsers.ts';
import { type Args, foundIn, overStdio, type Program, refIn } from '../test/support/agent.ts';
import { launch, QUIET_FLAGS } from '../test/support/browser.ts';
import { installOnDemand } from '../test/support/on-demand.ts';
import { scratch, start } from '../test/support/processes.ts';
import { type User, userOf } from '../test/support/user.ts';

/** All that an agent must read to see the page after an action, and of that the part which is not in a linked file. */
export interface Reply {
  text: string;
  unlinked?: string;
}

/** A target is what `refOf` or `targetOf` gave. */
export interface Contender {
  user: User;
  open(url: string): Promise<string>;
  snapshot(): Promise<string>;
  refOf(page: string, buttonName: string): string;
  targetOf(selector: string): Promise<string>;
  click(target: string): Promise<Reply>;
  /** Replaces the field's text. */
  type(target: string, text: string, submit: boolean): Promise<Reply>;
  evaluate(expression: string): Promise<string>;
  screenshot(): Promise<string>;
  stop(): Promise<unknown>;
}

const PEER_VERSIONS = {
  '@playwright/mcp': '0.0.86',
  'chrome-devtools-mcp': '1.13.0',
  'agent-browser': '0.41.2',
};
/** The client would otherwise hang up on a peer's snapshot of the largest page. */
const WHOLE_PAGE_BYTES = 256 * 2 ** 20;
const PATIENT = { timeout: 300_000 };

export function browserProgram(): string {
  const program = findBrowser();
  if (!program) throw new Error('There is no Chromium on this machine.');
  return program;
}

const peerFile = (name: string) => path.join(installOnDemand('peers', PEER_VERSIONS), name);
const asItIs = async (selector: string) => selector;

/** A peer's server, attached to a browser like the one that `tabwire launch` starts. */
async function startPeer(commandFor: (port: string) => Program) {
  const home = scratch('peer');
  const profile = path.join(home, 'profile');
  const flags = ['--headless', '--window-size=1280,900', '--no-first-run', `--user-data-dir=${profile}`];
  if (process.getuid?.() === 0) flags.push('--no-sandbox');
  const browser = start(browserProgram(), [...flags, ...QUIET_FLAGS, 'about:blank']);
  const [, port = ''] = await browser.printed(/listening on ws:\/\/127\.0\.0\.1:(\d+)/);
  const { env, ...command } = commandFor(port);
  const agent = await overStdio({
    ...command,
    cwd: home,
    stderr: 'ignore',
    maxBufferSize: WHOLE_PAGE_BYTES,
    env: { HOME: home, ...env },
  });
  const user = await userOf(profile);
  return {
    home,
    user,
    call: (tool: string, args?: Args) => agent.call(tool, args, PATIENT),
    async stop() {
      user.leaves();
      await agent.close();
      await browser.stop();
    },
  };
}

function refOnLine(page: string, words: string, pattern: RegExp): string {
  return foundIn(page.split('\n').find((line) => line.includes(words)) ?? '', pattern, words);
}

async function tabwire(): Promise<Contender> {
  const browser = await launch();
  const { call } = await browser.agent();
  await call('open_tab', { url: 'about:blank' });
  const act = async (tool: string, target: string, args?: Args) => ({
    text: await call(tool, { [/^e\d+$/.test(target) ? 'ref' : 'selector']: target, ...args }),
  });
  return {
    user: browser.user,
    open: (url) => call('navigate', { url }),
    snapshot: () => call('snapshot'),
    refOf: (page, name) => refIn(page, name),
    targetOf: asItIs,
    click: (target) => act('click', target),
    type: (target, text, submit) => act('type', target, { text, submit, clear: true }),
    evaluate: (expression) => call('evaluate', { expression }),
    screenshot: () => call('screenshot'),
    stop: browser.stop,
  };
}

async function playwright(): Promise<Contender> {
  const script = peerFile('@playwright/mcp/cli.js');
  const { call, stop, home, user } = await startPeer((port) => ({
    args: [script, '--cdp-endpoint', `http://127.0.0.1:${port}`],
  }));
  const LINK = /\[Snapshot\]\((.+?)\)/;
  const withLinkedPage = (reply: string) =>
    reply.replace(LINK, (_, file) => fs.readFileSync(path.resolve(home, file), 'utf8'));
  const snapshot = () => call('browser_snapshot').then(withLinkedPage);
  const act = async (tool: string, args: Args) => {
    const unlinked = await call(tool, args);
    // Typing without Enter links to no snapshot.
    return { unlinked, text: LINK.test(unlinked) ? withLinkedPage(unlinked) : unlinked + (await snapshot()) };
  };
  return {
    user,
    open: (url) => call('browser_navigate', { url }),
    snapshot,
    refOf: (page, name) => refOnLine(page, `button "${name}"`, /\[ref=(\w+)\]/),
    targetOf: asItIs,
    click: (target) => act('browser_click', { target }),
    type: (target, text, submit) => act('browser_type', { target, text, submit }),
    evaluate: (expression) => call('browser_evaluate', { function: `() => ${expression}` }),
    screenshot: () => call('browser_take_screenshot'),
    stop,
  };
}

async function devtools(): Promise<Contender> {
  const script = peerFile('.bin/chrome-devtools-mcp');
  const peer = await startPeer((port) => ({
    args: [script, '--browserUrl', `http://127.0.0.1:${port}`, '--no-performance-crux', '--no-usage-statistics'],
    env: { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1', CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' },
  }));
  await peer.call('list_pages');
  const call = (tool: string, args?: Args) => peer.call(tool, { pageId: 1, ...args });
  const evaluate = (expression: string) => call('evaluate_script', { function: `() => ${expression}` });
  const UID = /uid=(\S+)/;
  return {
    user: peer.user,
    open: (url) => call('navigate_page', { url, timeout: PATIENT.timeout }),
    snapshot: () => call('take_snapshot'),
    refOf: (page, name) => refOnLine(page, `button "${name}"`, UID),
    /** It takes no selector, so the element is marked for one snapshot. */
    async targetOf(selector) {
      const element = `document.querySelector(${JSON.stringify(selector)})`;
      await evaluate(`${element}.setAttribute('aria-roledescription', 'next target')`);
      const page = await call('take_snapshot', { verbose: true });
      await evaluate(`${element}.removeAttribute('aria-roledescription')`);
      return refOnLine(page, 'next target', UID);
    },
    click: async (uid) => ({ text: await call('click', { uid, includeSnapshot: true }) }),
    async type(uid, value, submit) {
      const text = await call('fill', { uid, value, includeSnapshot: !submit });
      return { text: submit ? text + (await call('press_key', { key: 'Enter', includeSnapshot: true })) : text };
    },
    evaluate,
    screenshot: () => call('take_screenshot'),
    stop: peer.stop,
  };
}

async function agentBrowser(): Promise<Contender> {
  const command = peerFile(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  fs.chmodSync(command, 0o755);
  const { call, stop, user } = await startPeer((port) => ({
    command,
    args: ['mcp', '--tools', 'all'],
    env: { AGENT_BROWSER_CDP: port, DO_NOT_TRACK: '1' },
  }));
  const snapshot = () => call('agent_browser_snapshot', { interactive: false });
  return {
    user,
    open: (url) => call('agent_browser_open', { url }),
    snapshot,
    refOf: (page, name) => `@${refOnLine(page, `button "${name}"`, /ref=(\w+)/)}`,
    targetOf: asItIs,
    click: async (selector) => ({ text: (await call('agent_browser_click', { selector })) + (await snapshot()) }),
    async type(selector, text, submit) {
      const filled = await call('agent_browser_fill', { selector, text });
      const pressed = submit ? await call('agent_browser_press', { key: 'Enter' }) : '';
      return { text: filled + pressed + (await snapshot()) };
    },
    evaluate: (script) => call('agent_browser_eval', { script }),
    screenshot: () => call('agent_browser_screenshot'),
    stop: () => call('agent_browser_close').finally(stop),
  };
}

export const CONTENDERS: Record<string, () => Promise<Contender>> = {
  Tabwire: tabwire,
  'Playwright MCP': playwright,
  'chrome-devtools-mcp': devtools,
  'agent-browser': agentBrowser,
};
