// The user's way in, step by step: setup, the toggle, the copied config, and what goes wrong along it.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { overHttp, overStdio, tabIdIn } from '../support/agent.ts';
import { pasted, startOwnBrowser } from '../support/own-browser.js';
import { agree } from '../support/popup.ts';
import { cli, freshUser, ROOT, scratch } from '../support/processes.ts';
import { startSite } from '../support/site.ts';
import { until } from '../support/wait.ts';

// Below the system's range for outgoing connections, so that the ten stay free.
const FIRST_PORT = 21_000 + (process.pid % 900) * 10;
const env = freshUser({ TABWIRE_PORT: `${FIRST_PORT}` });
const profile = scratch('profile');
const inHome = (...parts) => path.join(env.TABWIRE_HOME, ...parts);
let [browser, page, site] = [];

const toggle = () => page.getByLabel('Let agents use this browser').click();
const running = (port) => page.getByText(`Running at http://127.0.0.1:${port}/mcp`).waitFor();
const problem = (text) => page.getByRole('alert').filter({ hasText: text }).waitFor();
const isClosed = (port) =>
  fetch(`http://127.0.0.1:${port}/`).then(
    () => false,
    () => true,
  );
const doctor = async () => JSON.parse((await cli(['doctor', '--json'], { env })).stdout);

async function copyFor(client) {
  await page.bringToFront();
  // What the last copy said would pass for this one's.
  await page.locator('#done').evaluate((report) => report.replaceChildren());
  await page.getByRole('button', { name: `Copy for ${client}` }).click();
  await page.getByText(`Copied the entry for ${client}`).waitFor();
  return JSON.parse(await pasted(page)).mcpServers.tabwire;
}

async function switchOff() {
  await toggle();
  await until('the host to end', () => fs.readdirSync(inHome('hosts')).length === 0);
}

async function occupy(port) {
  const server = net.createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

beforeAll(async () => {
  site = await startSite();
  browser = await startOwnBrowser(profile, env, path.join(ROOT, 'dist', 'extension'));
  page = await browser.optionsPage();
});
afterAll(async () => {
  await browser?.stop();
  site.close();
});

test('Tabwire is off on install, and without setup the page says what to run', async () => {
  expect(await page.getByLabel('Let agents use this browser').isChecked()).toBe(false);
  await toggle();
  await problem(/not registered.*Run "tabwire setup"/);
  expect((await cli(['config', 'cursor'], { env })).stderr).toMatch(/no token yet/);
});

test('doctor finds the browser that runs with a folder of its own, where setup has not been', async () => {
  await cli(['setup', '--browser', 'chrome'], { env });
  const faults = (await doctor()).checks.filter(({ status }) => status === 'broken');
  expect(faults.map(({ fix }) => fix)).toContain(`Run "tabwire setup --profile ${profile}".`);
  expect(JSON.stringify(faults)).not.toContain('Load unpacked');
});

test('after setup it connects by itself, and the copied config works', async () => {
  const { stdout } = await cli(['setup', '--profile', profile, '--agent', 'cursor'], { env });
  expect(stdout).toContain(`wrote ${path.join(profile, 'NativeMessagingHosts', 'dev.tabwire.host.json')}`);
  await running(FIRST_PORT);
  const entry = await copyFor('Windsurf');
  const token = entry.headers.Authorization.slice('Bearer '.length);
  expect(await page.content()).not.toContain(token);
  expect(JSON.parse((await cli(['config', 'windsurf'], { env })).stdout).mcpServers.tabwire).toEqual(entry);
  const agent = await overHttp({ url: entry.serverUrl, headers: entry.headers });
  expect(await agent.call('open_tab', { url: site.page('<h1>Hello</h1>'), background: true })).toContain(
    'heading "Hello"',
  );
  await page.getByText('1 agent connected').waitFor();
  await agent.close();
  expect(fs.readFileSync(inHome('logs', 'host.log'), 'utf8')).not.toMatch(new RegExp(`${token}|Hello`));
});

test('the entry that setup wrote works, and the state folder is private', async () => {
  const entry = JSON.parse(fs.readFileSync(path.join(env.HOME, '.cursor', 'mcp.json'), 'utf8')).mcpServers.tabwire;
  const agent = await overStdio({ ...entry, env: { HOME: env.HOME, PATH: '' } });
  expect(await agent.call('list_tabs')).toMatch(/^tab \d+ "Test"/);
  await agent.close();
  const modes = fs.readdirSync(inHome(), { recursive: true }).map((name) => fs.statSync(inHome(name)).mode & 0o077);
  expect(new Set(modes)).toEqual(new Set([0]));
  expect(await doctor()).toMatchObject({ ok: true });
});

test("Claude Code's command and the links for Cursor and VS Code start a server, and hold no token", async () => {
  await page.getByRole('button', { name: 'Copy command' }).click();
  await page.getByText('Run it in a terminal').waitFor();
  const href = (name) => page.getByRole('link', { name }).getAttribute('href');
  const cursor = JSON.parse(atob(new URL(await href('Add to Cursor')).searchParams.get('config')));
  const vscode = JSON.parse(decodeURIComponent(new URL(await href('Add to VS Code')).search.slice(1)));
  const words = [inHome('bin', 'tabwire'), 'mcp', '--all-tabs', '--browser', expect.any(String)];
  expect((await pasted(page)).split(' ')).toEqual([...'claude mcp add --scope user tabwire --'.split(' '), ...words]);
  expect(vscode).toEqual({ name: 'tabwire', type: 'stdio', command: words[0], args: words.slice(1) });
  expect(Object.keys(cursor)).toEqual(['command', 'args']);
  const agent = await overStdio({ ...cursor, env: { HOME: env.HOME } });
  expect(await agent.call('list_tabs')).toMatch(/^tab \d+ "Test"/);
  await agent.close();
});

test('New token cuts off a running call and the old token, which doctor then finds in a config', async () => {
  const old = await copyFor('Cursor');
  const agent = await overHttp(old);
  await agent.call('open_tab', { url: site.page(''), background: true });
  const waiting = agent.refused('evaluate', { expression: `fetch('/hang')` });
  await until('the call to run', () => site.hits.includes('127.0.0.1/hang'));
  await page.getByRole('button', { name: 'New token' }).click();
  expect(await waiting).toMatch(/withdrew the token/);
  await expect(overHttp(old)).rejects.toMatchObject({ code: 401 });
  fs.mkdirSync(path.join(env.HOME, '.gemini'));
  fs.writeFileSync(path.join(env.HOME, '.gemini', 'settings.json'), JSON.stringify({ mcpServers: { tabwire: old } }));
  expect((await doctor()).checks).toContainEqual(
    expect.objectContaining({ status: 'broken', detail: expect.stringContaining('an old token') }),
  );
});

test('switching off closes the port and lets go of every tab; the token is kept', async () => {
  const entry = await copyFor('Cursor');
  const agent = await overHttp(entry);
  const tabId = tabIdIn(await agent.call('open_tab', { url: site.page(''), background: true }));
  await switchOff();
  expect(await isClosed(FIRST_PORT)).toBe(true);
  const isAttached = (id) =>
    chrome.debugger.sendCommand({ tabId: id }, 'Runtime.getIsolateId').then(
      () => true,
      () => false,
    );
  await until('the debugger to go', async () => !(await page.evaluate(isAttached, tabId)));
  await toggle();
  await running(FIRST_PORT);
  expect(await copyFor('Cursor')).toEqual(entry);
});

test('a busy port moves it on with a new token, and with all ten busy it says so', async () => {
  const before = await copyFor('Cursor');
  await switchOff();
  await until('the port to close', () => isClosed(FIRST_PORT));
  const squatters = await Promise.all(Array.from({ length: 10 }, (_, index) => occupy(FIRST_PORT + index)));
  await toggle();
  await problem(/There is no free port.*all in use/);
  expect((await doctor()).checks).toContainEqual(expect.objectContaining({ check: 'port', status: 'broken' }));
  squatters[3].close();
  await page.getByRole('button', { name: 'Try again' }).click();
  await running(FIRST_PORT + 3);
  await page.getByText('The port has moved').waitFor();
  const after = await copyFor('Cursor');
  expect(after.headers).not.toEqual(before.headers);
  await (await overHttp(after)).close();
  await page.getByText('The port has moved').waitFor({ state: 'hidden' });
  for (const squatter of squatters) squatter.close();
  await switchOff();
  await toggle();
  await running(FIRST_PORT + 3);
});

test('a host that exits, or is of another version, is named with its fix', async () => {
  const script = inHome('app', 'host', 'cli.cjs');
  const { version } = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
  const source = fs.readFileSync(script, 'utf8');
  await switchOff();
  fs.writeFileSync(script, 'process.exit(1)');
  await toggle();
  await problem(/host has exited.*tabwire doctor/);
  fs.writeFileSync(script, source.replaceAll(`"${version}"`, '"0.0.1"'));
  await problem(/versions differ.*Update the host/);
  expect((await doctor()).checks).toContainEqual(expect.objectContaining({ check: 'versions', status: 'broken' }));
  await cli(['setup', '--profile', profile], { env });
  await page
    .getByRole('button', { name: 'Try again' })
    .click({ timeout: 1000 })
    .catch(() => {});
  await running(FIRST_PORT + 3);
});

test('site rules and folders are taken as meant, by keyboard too, and nonsense is refused beside the field', async () => {
  const add = async (label, text) => {
    await page.getByLabel(label).fill(text);
    await page.keyboard.press('Enter');
  };
  for (const typed of ['Bank.Example', 'https://bank.example/', '*.mail.example']) await add('Blocked sites', typed);
  await page.getByRole('button', { name: 'Remove mail.example' }).waitFor();
  await add('Blocked sites', 'not a site!');
  await page.locator('#blockedSites').getByText('is not a site').waitFor();
  await add('Upload folders', 'pictures');
  await page.locator('#uploadFolders').getByText('Give the whole path').waitFor();
  await page.getByRole('button', { name: 'Remove mail.example' }).press('Enter');
  await agree(page);
  await page.getByLabel('Reload on save').press('Space');
  await page.getByLabel('Links from').selectOption('None');
  await expect
    .poll(() => page.evaluate(() => chrome.storage.local.get()))
    .toMatchObject({ format: 1, blockedSites: ['bank.example'], reloadOnSave: true, links: 'none' });
});

test('a pasted page blocks its site, says so first, and a stored www rule can be widened', async () => {
  const [form, input] = [page.locator('#blockedSites'), page.getByLabel('Blocked sites')];
  const stored = () => page.evaluate(async () => (await chrome.storage.local.get()).blockedSites);
  await page.evaluate(() => chrome.storage.local.set({ blockedSites: ['bank.example', 'www.shop.example'] }));
  await input.fill('bank');
  await input.press('Enter');
  await form.getByText('is only a word').waitFor();
  await input.fill('https://login.broker.example/signin?scope=a,b.read localhost:8200');
  await form.getByText('Will block broker.example and all its subdomains; port 8200 on this machine').waitFor();
  expect(await stored()).toEqual(['bank.example', 'www.shop.example']);
  await input.press('Enter');
  await form.getByText('Will block').waitFor({ state: 'hidden' });
  await form.getByRole('button', { name: 'Cover all of shop.example' }).click();
  await expect.poll(stored).toEqual(['bank.example', 'shop.example', 'broker.example', 'localhost:8200']);
});

test('the host ends with the browser, and after a restart the same config works again', async () => {
  const entry = await copyFor('Cursor');
  await browser.stop();
  await until('the port to close', () => isClosed(FIRST_PORT + 3));
  browser = await startOwnBrowser(profile, env, path.join(ROOT, 'dist', 'extension'));
  const agent = await until('the host', () => overHttp(entry).catch(() => undefined));
  expect(await agent.refused('open_tab', { url: site.page('', { host: 'bank.example' }) })).toMatch(/blocked/);
  await agent.close();
});
