import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readEntry } from '../../host/src/clients/entries.ts';
import { encodeMessage } from '../../host/src/net/length-prefixed.ts';
import { CLIENT_NAMES } from '../../protocol/clients.ts';
import { VERSION } from '../../protocol/release.ts';
import { overHttp } from '../support/agent.ts';
import { launch } from '../support/browser.ts';
import { startOwnBrowser } from '../support/own-browser.js';
import { cli, freshUser, ROOT, scratch, start } from '../support/processes.ts';
import { EXTENSION } from '../support/user.ts';
import { until } from '../support/wait.ts';

const filesIn = (folder) => fs.readdirSync(folder, { recursive: true }).sort();

test('installed from the tarball, it outlives its folder and the Node that set it up', {
  timeout: 120_000,
}, async () => {
  const [release, prefix, profile, env] = [scratch(), scratch(), scratch(), freshUser()];
  const { stdout } = await start(process.execPath, ['--import', 'tsx', 'scripts/package.ts', release], { cwd: ROOT })
    .ended;
  const [tarball, zip] = stdout.match(/^\/.*\.(?:tgz|zip)$/gm);
  expect(fs.readFileSync(zip).includes('manifest.json')).toBe(true);
  execFileSync('npm', ['install', '--global', '--offline', '--prefix', prefix, tarball], { stdio: 'pipe' });
  const node = path.join(prefix, 'node');
  fs.copyFileSync(process.execPath, node);
  const storeId = 'a'.repeat(32);
  expect(
    (
      await start(
        node,
        [path.join(prefix, 'bin', 'tabwire'), 'setup', '--profile', profile, '--extension-id', storeId],
        { env },
      ).ended
    ).code,
  ).toBe(0);
  expect(fs.readFileSync(path.join(profile, 'NativeMessagingHosts', 'dev.tabwire.host.json'), 'utf8')).toContain(
    `chrome-extension://${storeId}/`,
  );
  fs.rmSync(prefix, { recursive: true });

  const tabwire = (...args) => start(path.join(env.TABWIRE_HOME, 'bin', 'tabwire'), args, { env }).ended;
  const browser = await startOwnBrowser(profile, env);
  try {
    await (await browser.optionsPage()).getByLabel('Let agents use this browser').click();
    const config = await until('the token', async () => (await tabwire('config', 'cursor')).stdout);
    const agent = await overHttp(JSON.parse(config).mcpServers.tabwire);
    await agent.call('open_tab', { url: 'about:blank' });
    await agent.close();
    expect(await tabwire('doctor')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/warning +node +The Node that ran setup is gone/),
    });
  } finally {
    await browser.stop();
  }
});

test('setup for every client is safe to repeat, and uninstall leaves the home folder as it was', async () => {
  const env = freshUser();
  fs.writeFileSync(path.join(env.HOME, '.claude.json'), '{ "theme": "dark" }');
  const setup = (...more) =>
    cli(['setup', '--browser', 'chrome', ...CLIENT_NAMES.flatMap((name) => ['--agent', name]), ...more], { env });
  expect((await setup()).code).toBe(0);
  expect(JSON.parse(fs.readFileSync(path.join(env.HOME, '.claude.json'), 'utf8')).mcpServers.tabwire.args).toEqual([
    'mcp',
    '--all-tabs',
  ]);
  await setup('--workspaces');
  expect(fs.readFileSync(path.join(env.HOME, '.codex', 'config.toml'), 'utf8')).toMatch(
    /^\[mcp_servers\.tabwire\]\ncommand = ".*"\nargs = \["mcp"\]\n$/,
  );
  expect((await cli(['uninstall'], { env })).code).toBe(0);
  expect([filesIn(env.HOME), fs.readFileSync(path.join(env.HOME, '.claude.json'), 'utf8')]).toEqual([
    ['.claude.json'],
    '{ "theme": "dark" }',
  ]);
});

test("repeating setup widens an entry only on request, and keeps the user's keys and options", async () => {
  const env = freshUser();
  const files = {
    gemini: path.join(env.HOME, '.gemini', 'settings.json'),
    codex: path.join(env.HOME, '.codex', 'config.toml'),
  };
  const setup = (...more) => cli(['setup', '--browser', 'chrome', '--agent', 'gemini', 'codex', ...more], { env });
  const entries = () => Object.entries(files).map(([client, file]) => readEntry(client, file));
  const edit = (file, from, to) => fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(from, to));
  const both = (entry) => [entry, entry];
  await setup('--workspaces');
  for (const file of Object.values(files)) edit(file, '"mcp"', '"mcp", "--browser", "edge", "--workspace", "/app"');
  edit(files.gemini, '"command"', '"env": { "A": "b" }, "command"');
  fs.appendFileSync(files.codex, 'env = { A = "b" }\n');

  expect((await setup()).stdout).toContain('only the tabs of their own workspace');
  expect(entries()).toMatchObject(both({ args: ['mcp', '--browser', 'edge', '--workspace', '/app'], env: { A: 'b' } }));
  await setup('--all-tabs');
  await setup();
  expect(entries()).toMatchObject(both({ args: ['mcp', '--all-tabs', '--browser', 'edge'], env: { A: 'b' } }));
  await setup('--workspaces');
  for (const file of Object.values(files)) fs.rmSync(file);
  await setup();
  expect(entries()).toMatchObject(both({ args: ['mcp'] }));

  edit(files.gemini, '"mcp"', '"mcp", "--remote", "remote.json"');
  expect(await setup('--all-tabs')).toMatchObject({ code: 1, stderr: expect.stringContaining('with --remote') });
  expect((await setup('--workspaces', '--all-tabs')).code).toBe(2);
  for (const flag of ['--workspaces', '--all-tabs'])
    expect(await cli(['setup', flag], { env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--agent NAME'),
    });
});

test('open refuses a mistyped address instead of handing it to the system', async () => {
  // With an empty PATH there is no opener to hand it to.
  const env = freshUser({ PATH: scratch() });
  for (const address of ['admin:hunter2@localhost:3000', 'localhost:undefined/?token=hunter2']) {
    const { stderr } = await cli(['open', address], { env });
    expect([stderr.includes('not a valid address'), stderr.includes('hunter2')]).toEqual([true, false]);
  }
});

test('only the options page carries the list of public suffixes', () => {
  const dist = path.join(ROOT, 'dist');
  const carriers = filesIn(dist).filter(
    (name) => /\.c?js$/.test(name) && fs.readFileSync(path.join(dist, name), 'utf8').includes('allowPrivateDomains'),
  );
  expect(carriers).toEqual([path.join('extension', 'options.js')]);
});

test('wrong usage exits 2, and a failure exits 1 with its remedy', async () => {
  const env = freshUser();
  for (const args of [['fly'], ['config', 'emacs'], ['forward'], ['mcp', '--all-tabs', '--remote', 'file']])
    expect((await cli(args, { env })).code).toBe(2);
  expect(await cli(['launch', '--browser', '/no/such/browser'], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/did not start/),
  });
});

describe.concurrent('doctor names the fix when', () => {
  const inHome = ({ env }, ...parts) => path.join(env.TABWIRE_HOME, ...parts);
  const edit = (file, from, to) => fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll(from, to));

  test.each([
    ['nothing is set up', 'setup', /tabwire setup/, (user) => fs.rmSync(inHome(user), { recursive: true })],
    ['no extension has connected', 'extension', /Load unpacked/, () => {}],
    ['the launcher is missing', 'launcher', /tabwire setup/, (user) => fs.rmSync(inHome(user, 'bin', 'tabwire-host'))],
    [
      'the launcher is not executable',
      'launcher',
      /tabwire setup/,
      (user) => fs.chmodSync(inHome(user, 'bin', 'tabwire-host'), 0o600),
    ],
    ['the manifest is missing', 'manifest', /tabwire setup/, ({ manifest }) => fs.rmSync(manifest)],
    [
      'the manifest allows another extension',
      'manifest',
      /tabwire setup/,
      ({ manifest }) => edit(manifest, 'igob', 'aaaa'),
    ],
    [
      "the extension's files are gone",
      'extension',
      /reload the extension/,
      (user) => fs.rmSync(inHome(user, 'app', 'extension'), { recursive: true }),
    ],
    [
      'the extension is of another version',
      'versions',
      /newest Tabwire/,
      (user) => edit(inHome(user, 'app', 'extension', 'manifest.json'), '"version_name": "', '"version_name": "9'),
    ],
    [
      'a client starts a program that is gone',
      'client',
      /setup --agent cursor/,
      ({ cursor }) => edit(cursor, '/bin/', '/gone/'),
    ],
    ["a client's file is broken", 'client', /line \d/, ({ cursor }) => edit(cursor, '"args"', 'args')],
    [
      'the only browser is a Snap',
      'browser',
      /not sandboxed/,
      ({ env }) => fs.mkdirSync(path.join(env.HOME, 'snap', 'chromium'), { recursive: true }),
    ],
    [
      'the only browser is a Flatpak',
      'browser',
      /not sandboxed/,
      ({ env }) => fs.mkdirSync(path.join(env.HOME, '.var', 'app', 'com.google.Chrome'), { recursive: true }),
    ],
  ])('%s', async (_, check, fix, damage) => {
    const [env, profile] = [freshUser({ PATH: scratch() }), scratch()];
    await cli(['setup', '--profile', profile, '--agent', 'cursor'], { env });
    damage({
      env,
      manifest: path.join(profile, 'NativeMessagingHosts', 'dev.tabwire.host.json'),
      cursor: path.join(env.HOME, '.cursor', 'mcp.json'),
    });
    const { code, stdout } = await cli(['doctor', '--json'], { env });
    expect(code).toBe(1);
    expect(JSON.parse(stdout).checks).toContainEqual(
      expect.objectContaining({
        check,
        status: expect.stringMatching(/broken|warning/),
        fix: expect.stringMatching(fix),
      }),
    );
  });
});

test("the extension's faults get a private, rotated log, to which doctor points while they are recent", async () => {
  const env = freshUser();
  const file = path.join(env.TABWIRE_HOME, 'logs', 'faults.log');
  const fault = {
    during: 'click',
    name: 'TypeError',
    stack: ['at a (background.js:1:2)', 'at b\n(background.js:3:4)'],
  };
  const input = encodeMessage(JSON.stringify({ type: 'request', id: 1, method: 'logFault', body: { fault } }));
  const findings = async () =>
    JSON.parse((await cli(['doctor', '--json'], { env })).stdout).checks.filter(({ check }) => check === 'faults');
  expect(await findings()).toEqual([]);
  await cli(['native-host'], { env, input });
  expect(fs.readFileSync(file, 'utf8').split('] ')[1]).toBe(
    `Tabwire ${VERSION}: TypeError during click at a (background.js:1:2) at b (background.js:3:4)\n`,
  );
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect(await findings()).toMatchObject([{ status: 'warning', detail: expect.stringContaining(file) }]);

  fs.appendFileSync(file, 'x'.repeat(300_000));
  await cli(['native-host'], { env, input });
  expect([fs.statSync(file).size < 1000, fs.existsSync(`${file}.1`)]).toEqual([true, true]);
  const lastWeek = new Date(Date.now() - 7 * 24 * 3600_000);
  fs.utimesSync(file, lastWeek, lastWeek);
  expect(await findings()).toEqual([]);
});

test('stored state survives a restart, stale files are swept, and a newer format is not overwritten', async () => {
  const [env, profile] = [freshUser(), scratch()];
  const first = await launch({ env, profile });
  await first.cli(['remote', 'add', 'box']);
  await first.stop();
  const stale = path.join(env.TABWIRE_HOME, 'runs', `${first.running.child.pid}-abc.json`);
  fs.mkdirSync(path.dirname(stale));
  fs.writeFileSync(stale, '{}');
  const second = await launch({ env, profile });
  const remotes = (await second.cli(['remote', 'list'])).stdout;
  await second.stop();
  expect([second.token, remotes.includes('"box"'), fs.existsSync(stale)]).toEqual([first.token, true, false]);

  const folder = path.join(env.TABWIRE_HOME, 'profiles');
  const file = path.join(folder, filesIn(folder)[0]);
  fs.writeFileSync(file, '{"format":99}');
  await expect(launch({ env, profile })).rejects.toThrow(/written by a newer Tabwire/);
  expect(fs.readFileSync(file, 'utf8')).toBe('{"format":99}');
});

test("the extension leaves a newer format's state as it is, says so and stays off", async () => {
  const [env, profile] = [freshUser(), scratch()];
  const newer = { format: 2, enabled: true, blockedSites: { v: 2 }, holdings: {}, refs: 'x', forwardedPorts: [1] };
  expect((await cli(['setup', '--profile', profile], { env })).code).toBe(0);
  const first = await startOwnBrowser(profile, env);
  await first.optionsPage();
  const stored = await first.user.sets(newer);
  await first.stop();
  const second = await startOwnBrowser(profile, env);
  try {
    // Chrome installs a sideloaded extension at each start, and it would take over a blank tab of ours.
    const page = await second.optionsPage();
    await page.getByText('saved by a newer Tabwire').waitFor();
    await page.locator('#enabled').click();
    await page.getByText('Nothing was saved').waitFor();
    expect(await page.locator('#enabled').isChecked()).toBe(false);
    await second.user.inWorker(() => chrome.commands.onCommand.dispatch('toggle-pause'));
    await page.goto(`${EXTENSION}/popup.html`);
    await page.getByText('saved by a newer Tabwire').waitFor();
    expect(await second.user.sets({})).toEqual(stored);
  } finally {
    await second.stop();
  }
});
