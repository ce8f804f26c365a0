// Each tool behind one interface, by the route that suits it best. `click` gives all that an agent must read to see
// the page afterwards.
import fs from 'node:fs';
import path from 'node:path';
import { importSource } from '../scripts/import-source.mjs';
import { overStdio, refIn } from '../test/support/agent.ts';
import { launch, QUIET_FLAGS } from '../test/support/browser.ts';
import { installOnDemand } from '../test/support/on-demand.ts';
import { scratch, start } from '../test/support/processes.ts';

const PEER_VERSIONS = {
  '@playwright/mcp': '0.0.86',
  'chrome-devtools-mcp': '1.13.0',
  'agent-browser': '0.41.2',
};
/** The client would otherwise hang up on a peer's snapshot of the largest page. */
const WHOLE_PAGE_BYTES = 256 * 2 ** 20;
const PATIENT = { timeout: 300_000 };

export const { findBrowser } = await importSource('host/src/install/browsers.ts');
const peerFile = (name) => path.join(installOnDemand('peers', PEER_VERSIONS), name);

/** A peer's server, attached to a browser like the one that `tabwire launch` starts. */
async function startPeer(commandFor) {
  const home = scratch('peer');
  const flags = ['--headless', '--window-size=1280,900', '--no-first-run', `--user-data-dir=${home}/profile`];
  if (process.getuid?.() === 0) flags.push('--no-sandbox');
  const browser = start(findBrowser(), [...flags, ...QUIET_FLAGS, 'about:blank']);
  const [, port] = await browser.printed(/listening on ws:\/\/127\.0\.0\.1:(\d+)/);
  const { env, ...command } = commandFor(port);
  const agent = await overStdio({
    ...command,
    cwd: home,
    stderr: 'ignore',
    maxBufferSize: WHOLE_PAGE_BYTES,
    env: { HOME: home, ...env },
  });
  return {
    home,
    call: (tool, args) => agent.call(tool, args, PATIENT),
    async stop() {
      await agent.close();
      await browser.stop();
    },
  };
}

function refOnLine(page, name, pattern) {
  const line = page.split('\n').find((each) => each.includes(`button "${name}"`));
  if (!line) throw new Error(`There is no button "${name}" in:\n${page.slice(0, 1000)}`);
  return pattern.exec(line)[1];
}

async function tabwire() {
  const browser = await launch();
  const { call } = await browser.agent();
  await call('open_tab', { url: 'about:blank' });
  return {
    open: (url) => call('navigate', { url }),
    snapshot: () => call('snapshot'),
    refOf: (page, name) => refIn(page, name),
    click: (ref) => call('click', { ref }),
    evaluate: (expression) => call('evaluate', { expression }),
    screenshot: () => call('screenshot'),
    stop: browser.stop,
  };
}

async function playwright() {
  const script = peerFile('@playwright/mcp/cli.js');
  const { call, stop, home } = await startPeer((port) => ({
    args: [script, '--cdp-endpoint', `http://127.0.0.1:${port}`],
  }));
  const withLinkedPage = (reply) =>
    reply.replace(/\[Snapshot\]\((.+?)\)/, (_, file) => fs.readFileSync(path.resolve(home, file), 'utf8'));
  return {
    open: (url) => call('browser_navigate', { url }),
    snapshot: () => call('browser_snapshot').then(withLinkedPage),
    refOf: (page, name) => refOnLine(page, name, /\[ref=(\w+)\]/),
    click: (target) => call('browser_click', { target }).then(withLinkedPage),
    evaluate: (expression) => call('browser_evaluate', { function: `() => ${expression}` }),
    screenshot: () => call('browser_take_screenshot'),
    stop,
  };
}

async function devtools() {
  const script = peerFile('.bin/chrome-devtools-mcp');
  const peer = await startPeer((port) => ({
    args: [script, '--browserUrl', `http://127.0.0.1:${port}`, '--no-performance-crux', '--no-usage-statistics'],
    env: { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1', CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' },
  }));
  await peer.call('list_pages');
  const call = (tool, args) => peer.call(tool, { pageId: 1, ...args });
  return {
    open: (url) => call('navigate_page', { url, timeout: PATIENT.timeout }),
    snapshot: () => call('take_snapshot'),
    refOf: (page, name) => refOnLine(page, name, /uid=(\S+)/),
    click: (uid) => call('click', { uid, includeSnapshot: true }),
    evaluate: (expression) => call('evaluate_script', { function: `() => ${expression}` }),
    screenshot: () => call('take_screenshot'),
    stop: peer.stop,
  };
}

async function agentBrowser() {
  const command = peerFile(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  fs.chmodSync(command, 0o755);
  const { call, stop } = await startPeer((port) => ({
    command,
    args: ['mcp', '--tools', 'all'],
    env: { AGENT_BROWSER_CDP: port, DO_NOT_TRACK: '1' },
  }));
  const snapshot = () => call('agent_browser_snapshot', { interactive: false });
  return {
    open: (url) => call('agent_browser_open', { url }),
    snapshot,
    refOf: (page, name) => refOnLine(page, name, /ref=(\w+)/),
    click: async (ref) => (await call('agent_browser_click', { selector: `@${ref}` })) + (await snapshot()),
    evaluate: (script) => call('agent_browser_eval', { script }),
    screenshot: () => call('agent_browser_screenshot'),
    stop: () => call('agent_browser_close').finally(stop),
  };
}

export const CONTENDERS = {
  Tabwire: tabwire,
  'Playwright MCP': playwright,
  'chrome-devtools-mcp': devtools,
  'agent-browser': agentBrowser,
};
