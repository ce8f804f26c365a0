// The Windows host under Wine, joined to the real extension in this machine's Chromium.
// Wine cannot show Chrome for Windows, PowerShell, npm's shims, access rights, or a connection that Node opens.
// Nor a `%` in a path, which its cmd expands once too often.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { shellQuote } from '../../protocol/shell-quote.ts';
import { overHttp, overStdio } from '../support/agent.ts';
import { launch } from '../support/browser.ts';
import { ROOT } from '../support/processes.ts';
import { startSite } from '../support/site.ts';
import { until } from '../support/wait.ts';
import { startWine } from './wine.js';

const KEY = 'HKCU\\Software\\Google\\Chrome\\NativeMessagingHosts\\dev.tabwire.host';
let [wine, site] = [];

beforeAll(async () => {
  [wine, site] = await Promise.all([startWine(), startSite()]);
});
afterAll(() => {
  wine?.stop();
  site?.close();
});

/** A user with a clone, a project and a Node of their own, all in their home folder. */
function newUser(name) {
  const home = `C:\\users\\${name}`;
  const at = (...parts) => [home, ...parts].join('\\');
  const env = { USERPROFILE: home, APPDATA: at('AppData\\Roaming'), LOCALAPPDATA: at('AppData\\Local') };
  fs.rmSync(wine.onLinux(home), { recursive: true, force: true });
  fs.cpSync(path.join(ROOT, 'dist'), wine.onLinux(at('clone', 'dist')), { recursive: true });
  fs.mkdirSync(wine.onLinux(at('project')));
  fs.linkSync(wine.node, wine.onLinux(at('node.exe')));
  const options = { env: { ...env, TABWIRE_PORT: '0' }, cwd: at('project') };
  return {
    at,
    options,
    read: (...parts) => fs.readFileSync(wine.onLinux(at(...parts)), 'utf8'),
    tabwire: (...args) => wine.run(at('node.exe'), [at('clone\\dist\\host\\tabwire.cjs'), ...args], options),
    /** A line as it is typed into cmd. */
    type: (line) => wine.run('cmd', [`/d /s /c "${line}"`], { ...options, windowsVerbatimArguments: true }),
  };
}

const isRegistered = async () => (await wine.run('reg', ['query', KEY, '/ve'])).code === 0;

/** Has the browser start the host that Windows' registry names, in place of its own. */
async function joinBrowser(browser, env) {
  const relay = [process.execPath, ...wine.relayArgs({ kind: 'startHost', env })].map(shellQuote).join(' ');
  fs.writeFileSync(path.join(browser.profile, 'Tabwire', 'tabwire-host'), `#!/bin/sh\nexec ${relay}\n`);
  process.kill(browser.hosts()[0].pid);
}

function hostNotes(user) {
  const folder = wine.onLinux(user.at('.tabwire', 'hosts'));
  return fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
}

describe.each(['Ann Lee', 'R&D (work)', 'José 王'])('as the user %s', (name) => {
  test('setup, stdio, HTTP, cmd, files and uninstall work', async () => {
    const user = newUser(name);
    const setup = await user.tabwire('setup', '--browser', 'chrome', '--agent', 'cursor', '--workspaces');
    expect(setup).toMatchObject({ code: 0, stderr: '' });
    const browser = await launch();
    try {
      await joinBrowser(browser, user.options.env);
      await until('the Windows host to serve', () => hostNotes(user).length > 0, 60_000);

      // As Cursor starts it: in the home folder, with its variable filled in.
      const { command, args } = JSON.parse(user.read('.cursor', 'mcp.json')).mcpServers.tabwire;
      const filled = args.map((arg) => arg.replace(/^\$\{workspaceFolder\}$/, () => user.at('project')));
      const request = { kind: 'startServer', command, args: filled, env: user.options.env, cwd: user.at() };
      const editor = await overStdio({ args: wine.relayArgs(request) });
      const url = site.page('<input type=file onchange="this.files[0].text().then((text) => this.after(text))">');
      fs.writeFileSync(wine.onLinux(user.at('project', 'note.txt')), 'from Windows');
      await editor.call('open_tab', { url });
      await editor.call('upload_file', { selector: 'input', paths: ['note.txt'] });
      await editor.call('wait_for', { text: 'from Windows' });
      expect(await editor.call('screenshot', { path: 'shots\\page.png' })).toContain(
        user.at('project\\shots\\page.png'),
      );
      await editor.close();

      const shell = await user.type('..\\.tabwire\\bin\\tabwire.cmd call evaluate expression=6*7');
      expect(shell).toMatchObject({ code: 0, stdout: expect.stringMatching(/^42$/m) });

      const config = JSON.parse((await user.tabwire('config', 'claude-code')).stdout);
      const agent = await overHttp(config.mcpServers.tabwire);
      expect(await agent.call('list_tabs')).toContain(url);
      await agent.close();
    } finally {
      await browser.stop();
    }
    await until('the host to leave with the browser', () => hostNotes(user).length === 0, 60_000);
    expect((await user.tabwire('uninstall')).code).toBe(0);
    expect(await isRegistered()).toBe(false);
  });
});

test('launch needs no setup, starts its own host where there is one, and leaves the registry as it was', async () => {
  const user = newUser('new');
  // cmd stands in for the browser. It notes what a browser would find, and quits.
  const notes = ['@echo off', `reg query ${KEY} /ve > seen.txt`, 'set TABWIRE_LAUNCH>> seen.txt', ''];
  fs.writeFileSync(wine.onLinux(user.at('project', 'browser.cmd')), notes.join('\r\n'));
  const launchIt = () => user.tabwire('launch', '--browser', 'cmd', '--', '/c', 'browser.cmd');
  await launchIt();
  expect(user.read('project', 'seen.txt')).toContain(user.at('.tabwire\\launch-profile\\NativeMessagingHosts'));
  expect(await isRegistered()).toBe(false);

  const other = newUser('installed');
  await other.tabwire('setup', '--browser', 'chrome');
  await launchIt();
  const seen = user.read('project', 'seen.txt');
  expect(seen).toContain(other.at('.tabwire\\app'));
  expect(await isRegistered()).toBe(true);
  const env = Object.fromEntries([...seen.matchAll(/^(TABWIRE_\w+)=(.*)$/gm)].map((match) => match.slice(1)));
  expect(env.TABWIRE_LAUNCH_HOME).toBe(user.at('.tabwire'));
  const browser = await launch();
  try {
    await joinBrowser(browser, { ...env, TABWIRE_PORT: '0' });
    await until("the launched browser's own host to serve", () => hostNotes(user).length > 0, 60_000);
    expect(hostNotes(other)).toEqual([]);
  } finally {
    await browser.stop();
  }
});

test('setup names a policy that forbids the host', async () => {
  const policy = ['/v', 'NativeMessagingUserLevelHosts', '/t', 'REG_DWORD', '/d', '0', '/f'];
  await wine.run('reg', ['add', 'HKCU\\Software\\Policies\\Google\\Chrome', ...policy]);
  const { stdout } = await newUser('managed').tabwire('setup', '--browser', 'chrome');
  expect(stdout).toMatch(/policy NativeMessagingUserLevelHosts.*administrator/);
});
