// Editors and shells as they really connect: roots, the newest revision, size limits, and a host that restarts.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client as NewestClient } from '@modelcontextprotocol/client';
import { StdioClientTransport as NewestStdio } from '@modelcontextprotocol/client/stdio';
import { encode } from 'gpt-tokenizer';
import { beforeAll, expect, test } from 'vitest';
import { overHttp, tabIdIn, tabwireMcp } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { agree, openPopup } from '../support/popup.ts';
import { CLI, scratch } from '../support/processes.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const UPLOAD = { selector: 'input', paths: ['note.txt'] };

function project(name) {
  const folder = scratch(name);
  fs.writeFileSync(path.join(folder, 'note.txt'), name);
  return folder;
}

const rootsOf = (...folders) => folders.map((folder) => ({ uri: pathToFileURL(folder).href }));
const editor = (args, roots) => tabwireMcp(args, { cwd: t.browser.env.HOME, env: t.browser.env }, 'editor', roots);

const longCall = new AbortController();
let progress;

// It runs beside the tests, since its first progress takes seconds.
beforeAll(async () => {
  const agent = await t.browser.agent();
  await agent.call('open_tab', { url: t.site.page(''), background: true });
  progress = new Promise((onprogress) => {
    agent
      .call('wait_for', { text: 'never', timeoutMs: 120_000 }, { onprogress, signal: longCall.signal })
      .catch(onprogress);
  });
});

test('editors that start in the home folder are told apart by their roots, and follow them', async () => {
  const [one, two] = [project('one'), project('two (é)')];
  let open = [{ uri: 'vscode-remote://box/app' }, ...rootsOf(t.browser.env.HOME, two)];
  // biome-ignore lint/suspicious/noTemplateCurlyInString: as an editor with no folder open leaves it.
  const unexpanded = ['--workspace', '${workspaceFolder}'];
  const agents = await Promise.all([editor([], () => rootsOf(one)), editor(unexpanded, () => open), editor([])]);
  const [first, second, rootless] = agents;
  const url = t.site.page('<input type=file>');
  await first.call('open_tab', { url });
  expect(await first.call('upload_file', UPLOAD)).toContain('note.txt');
  expect(await second.call('list_tabs')).not.toContain(url);
  expect(await rootless.call('list_tabs')).toMatch(/named no project.*--workspace/);
  expect(await rootless.call('list_tabs')).not.toContain('named no project');

  open = rootsOf(one);
  await second.client.sendRootsListChanged();
  expect(await second.call('list_tabs')).toContain(url);
  await Promise.all(agents.map((agent) => agent.close()));
});

test('stdio speaks 2026-07-28, where roots are asked for within a call', async () => {
  const folder = project('newest');
  const options = { capabilities: { roots: {} }, versionNegotiation: { mode: { pin: '2026-07-28' } } };
  const client = new NewestClient({ name: 'newest', version: '1' }, options);
  client.setRequestHandler('roots/list', () => ({ roots: rootsOf(folder) }));
  const { env } = t.browser;
  await client.connect(new NewestStdio({ command: process.execPath, args: [CLI, 'mcp', '--all-tabs'], cwd: '/', env }));
  await client.callTool({ name: 'open_tab', arguments: { url: t.site.page('<input type=file>'), background: true } });
  const { content, isError } = await client.callTool({ name: 'upload_file', arguments: UPLOAD });
  expect([content[0].text, isError]).toEqual([expect.stringContaining('note.txt'), undefined]);
  await client.close();
});

test('no reply is over 25,000 tokens in any script, and it says how to go on', async () => {
  await t.show(`<script>
    const word = (n) => String.fromCodePoint(...Array.from({ length: 30 }, (_, i) => 0xac00 + (n * 31 + i * 977) % 11000));
    for (let n = 0; n < 1500; n++) document.write('<p>' + word(n));
  </script>`);
  for (const [tool, args, advice] of [
    ['read_page', {}, /offset: \d+$/],
    ['snapshot', {}, /offset: \d+/],
    ['evaluate', { expression: 'document.body.innerText' }, /more characters/],
  ]) {
    const reply = await t.call(tool, args);
    expect(encode(reply).length).toBeLessThan(25_000);
    expect(reply).toMatch(advice);
  }
  expect((await t.call('read_page', { maxChars: 45_000 })).length).toBeGreaterThan(35_000);
});

test('pictures that would be over 1 MB become JPEGs, and smaller ones only where they must', async () => {
  await t.show(`<canvas width=1200 height=2400></canvas><script>
    const context = document.querySelector('canvas').getContext('2d'), noise = context.createImageData(1200, 2400);
    noise.data.forEach((_, i) => { noise.data[i] = i % 4 === 3 ? 255 : Math.random() * 255 });
    context.putImageData(noise, 0, 0);
  </script>`);
  // As in Chrome 140, the oldest that the manifest allows.
  await t.user.inWorker(() => delete Blob.prototype.bytes);
  for (const fullPage of [false, true]) {
    const result = await t.agent.client.callTool({ name: 'screenshot', arguments: { fullPage } });
    const [{ text }, picture] = result.content;
    expect(JSON.stringify(result).length).toBeLessThan(1e6);
    expect([picture.mimeType, picture.data.slice(0, 4), /shrunk/.test(text)]).toEqual(['image/jpeg', '/9j/', fullPage]);
  }
});

test('a shell gives inputs as name=value, read by the declaration, and gets help', async () => {
  const cwd = project('shell');
  const call = (...args) => t.browser.cli(['call', ...args], { cwd });
  const url = t.site.page('<input><select multiple><option>1<option>a=b</select>');
  expect((await call('open_tab', `url=${url}`, 'background=true')).code).toBe(0);
  expect((await call('type', 'selector=input', 'text=007')).stdout).toContain('"007"');
  expect((await call('select_option', 'selector=select', 'values=1', 'values=a=b')).stdout).toMatch(/"1".*"a=b"/);
  const [list, help, unknown, unquoted, wrong] = await Promise.all([
    call(),
    call('click', '--help'),
    call('clack'),
    call('open_tab', "'{url::4310}'"),
    call('click', 'count=many'),
  ]);
  expect(list).toMatchObject({ code: 0, stdout: expect.stringMatching(/^ {2}open_tab +Open a tab/m) });
  expect(help).toMatchObject({ code: 0, stdout: expect.stringMatching(/^ {2}count +1 to 3$/m) });
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('click') });
  expect(unquoted).toMatchObject({ code: 2, stderr: expect.stringContaining('name=value') });
  expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining('count: expected number') });
});

test('a long call sends progress', async () => {
  expect(await progress).toMatchObject({ progress: 5, message: expect.stringContaining('wait_for') });
  longCall.abort();
});

test('over HTTP a client outlasts the host, and its root counts while the user approves it', async () => {
  const folder = project('approved');
  const agent = await overHttp(t.browser, 'Windsurf', () => rootsOf(folder));
  const tabless = await t.browser.agent();
  await tabless.call('list_tabs');
  const faults = [];
  agent.client.onerror = (error) => faults.push(error.message);
  const tabId = tabIdIn(await agent.call('open_tab', { url: t.site.page('<input type=file>'), background: true }));
  const usersTab = await t.user.opens(t.site.page('Private'));
  const [{ pid }] = t.browser.hosts();
  process.kill(pid);
  // By name, since the old host's note may go while it is read.
  const notes = () => fs.readdirSync(path.join(t.browser.env.TABWIRE_HOME, 'hosts'));
  await until('a new host', () => notes().some((name) => name.endsWith('.json') && name !== `${pid}.json`));

  expect(tabIdIn(await agent.call('snapshot'))).toBe(tabId);
  expect(faults).toEqual([]);
  expect(tabIdIn(await tabless.call('snapshot'))).toBe(usersTab);

  expect(await agent.refused('upload_file', UPLOAD)).toContain('approve it in the Tabwire popup');
  const popup = await openPopup(t.user, await t.user.playwright());
  await popup.getByText(`Windsurf asks to read and write files in ${folder}`).waitFor();
  const [approve, withdraw] = ['Approve', 'Withdraw'].map((verb) => popup.getByLabel(`${verb} ${folder}`));
  await approve.click();
  await agree(popup);
  await withdraw.waitFor();
  expect(await agent.call('upload_file', UPLOAD)).toContain('note.txt');
  expect(await agent.call('screenshot', { path: 'page.png' })).toContain(path.join(folder, 'page.png'));
  await withdraw.click();
  await withdraw.waitFor({ state: 'detached' });
  expect(await agent.refused('upload_file', UPLOAD)).toContain('approve it');
  await agent.close();
});
