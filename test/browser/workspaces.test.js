import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { TOOL_NAMES, tools } from '../../protocol/tools.ts';
import { overHttp, overStdio, refIn, tabIdIn, tabwireMcp } from '../support/agent.ts';
import { launch } from '../support/browser.ts';
import { useBrowser } from '../support/fixture.js';
import { CLI, freshUser, scratch, startCli } from '../support/processes.ts';
import { freePort } from '../support/site.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
    cwd,
    stdio: 'ignore',
  });

function repository(name = 'project') {
  const folder = scratch(name);
  git(folder, 'init');
  git(folder, 'commit', '--allow-empty', '-m', 'Start');
  return folder;
}

test('eight agents in eight worktrees work at once, and the user keeps their tab', { timeout: 120_000 }, async () => {
  const main = repository();
  const usersTab = await t.user.opens(t.site.page('mine'));
  const url = t.site.page(
    `<input><button onclick="one('p').textContent=location.search+' '+one('input').value">Go</button><p></p>`,
  );
  const work = async (index) => {
    const folder = path.join(scratch(), index < 2 ? 'same name' : `größe 日本 ${index}`);
    git(main, 'worktree', 'add', '--detach', folder);
    fs.mkdirSync(path.join(folder, 'src'));
    const agent = await t.browser.agentIn(path.join(folder, 'src'));
    const tabId = tabIdIn(await agent.call('navigate', { url: `${url}?agent${index}` }));
    for (let round = 0; round < 5; round++) {
      expect(tabIdIn(await agent.call('type', { selector: 'input', text: `${round}`, clear: true }))).toBe(tabId);
      expect(await agent.call('click', { selector: 'button' })).toMatch(new RegExp(`[+~] \\?agent${index} ${round}$`));
    }
    expect(await agent.call('list_tabs')).toMatch(
      new RegExp(`^tab ${tabId} .* group "${path.basename(folder)}" current$`),
    );
    await agent.call('close_tab', { tabId });
    await agent.close();
  };
  await Promise.all(Array.from({ length: 8 }, (_, index) => work(index)));
  expect(await t.user.activeTab()).toBe(usersTab);
});

test("no tool reaches another scope's tab, ref, request or forward", async () => {
  const [owner, stranger] = await Promise.all([
    t.browser.agentIn(scratch('owner')),
    t.browser.agentIn(scratch('stranger')),
  ]);
  const page = await owner.call('open_tab', {
    url: t.site.page(`<title>Private</title><button onclick="note('hit')">Private</button>`),
  });
  const forward = /^f\w+/.exec(await owner.call('create_forward', { browserPort: await freePort(), targetPort: 1 }))[0];
  expect(await stranger.refused('snapshot')).toMatch(/Workspace "stranger" has no tabs.*"owner"/);
  await stranger.call('open_tab', { url: t.site.page('<button>Own</button>') });

  const required = {
    url: 'about:blank',
    text: 'x',
    values: [],
    paths: ['a'],
    path: 'a.mp4',
    key: 'a',
    accept: true,
    expression: '1',
    steps: [{ tool: 'snapshot' }],
    code: 'page.content()',
    kind: 'performance',
  };
  const foreign = { tabId: tabIdIn(page), ref: refIn(page, 'Private'), toRef: refIn(page, 'Private') };
  const unknown = { tabId: 2_000_000_000, ref: 'e999999', toRef: 'e999999' };
  const checked = new Set();
  for (const name of TOOL_NAMES) {
    const { shape } = tools[name].input;
    const base = Object.fromEntries(
      Object.entries(required).filter(([key]) => shape[key] && !shape[key].safeParse(undefined).success),
    );
    if (shape.steps) base.steps = required.steps;
    for (const key of Object.keys(foreign).filter((each) => each in shape)) {
      const refusal = async (value) => (await stranger.refused(name, { ...base, [key]: value })).replaceAll(value, 'X');
      expect(await refusal(foreign[key]), `${name} with ${key}`).toBe(await refusal(unknown[key]));
      expect(await refusal(foreign[key])).toMatch(/There is no (?:tab|element) X/);
      checked.add(name);
    }
  }
  // A new tool lands here until it is shown to keep to its scope.
  expect(TOOL_NAMES.filter((name) => !checked.has(name))).toEqual([
    'list_tabs',
    'open_tab',
    'read_report',
    'create_forward',
    'list_forwards',
    'stop_forward',
  ]);
  expect(await stranger.call('list_tabs')).not.toContain('Private');
  expect(await stranger.call('list_forwards')).not.toContain(forward);
  expect(await stranger.refused('stop_forward', { id: forward })).toMatch(/no running forward/);
  expect(await stranger.refused('network', { id: /r\d+/.exec(page.split('requests:')[1])[0] })).toMatch(
    /There is no request/,
  );
  expect(await owner.value('seen')).toEqual([]);
});

test("a popup stays in its opener's workspace, keeps its opener and gives the screen back", async () => {
  const usersTab = await t.user.opens(t.site.page('mine'));
  const agent = await t.browser.agentIn(scratch());
  await agent.call('open_tab', {
    url: t.site.page(`<button onclick="window.open('${t.site.page('popup')}')">Go</button>`),
  });
  const tabId = Number(/opened tab (\d+)/.exec(await agent.call('click', { selector: 'button' }))[1]);
  expect(await agent.value('!!opener', { tabId })).toBe(true);
  expect(await t.user.activeTab()).toBe(usersTab);
});

test("a tab that leaves its group is the user's again, but not one that is pinned, unloaded or moved with it", async () => {
  const agent = await t.browser.agentIn(scratch());
  const tabIds = [];
  for (const name of ['pinned', 'unloaded', 'stays', 'ungrouped', 'regrouped'])
    tabIds.push(tabIdIn(await agent.call('open_tab', { url: t.site.page('', { pathname: `/${name}` }) })));
  await t.user.inWorker(async ([pinned, unloaded, stays, ungrouped, regrouped]) => {
    await chrome.tabs.update(pinned, { pinned: true });
    await chrome.tabs.discard(unloaded);
    const { id: windowId } = await chrome.windows.create({ focused: false });
    await chrome.tabGroups.move((await chrome.tabs.get(stays)).groupId, { windowId, index: -1 });
    await chrome.tabs.ungroup(ungrouped);
    await chrome.tabs.group({ tabIds: regrouped });
  }, tabIds);
  const held = async () => (await agent.call('list_tabs')).match(/(?<=:\d+\/)\w+/g).sort();
  await expect.poll(held).toEqual(['pinned', 'stays', 'unloaded']);
  expect((await t.user.inWorker((id) => chrome.tabs.get(id), tabIds[4])).groupId).not.toBe(-1);
});

test('a group, which Chrome would save at quitting, is there only while its agents are, and the tabs stay theirs', async () => {
  onTestFinished(() => t.user.sets({ tabGroups: true }));
  const folder = scratch('grouped');
  const groups = () => t.user.inWorker(async () => (await chrome.tabGroups.query({ title: 'grouped' })).length);
  const hasGroups = (count) => until(`${count} groups`, async () => (await groups()) === count);
  const first = await t.browser.agentIn(folder);
  const tabId = tabIdIn(await first.call('open_tab', { url: t.site.page('Kept') }));
  await hasGroups(1);
  await first.close();
  await hasGroups(0);
  const second = await t.browser.agentIn(folder);
  expect(await second.call('snapshot', { tabId })).toContain('Kept');
  await hasGroups(1);
  await t.user.sets({ tabGroups: false });
  await hasGroups(0);
  await second.call('open_tab', { url: t.site.page('') });
  expect([await groups(), (await second.call('list_tabs')).match(/^tab /gm).length]).toEqual([0, 2]);
});

describe('uploads', () => {
  const READ = `async function got(files) { for (const file of files) note(file.name, file.type, file.size < 99 ? await file.text() : file.size) }`;
  async function uploader(html) {
    const folder = scratch();
    fs.writeFileSync(path.join(folder, 'a b.txt'), 'hello');
    const agent = await t.browser.agentIn(folder);
    await agent.call('open_tab', { url: t.site.page(`${html}<script>${READ}</script>`) });
    return { folder, agent };
  }

  test.each([
    ['an input', '<input id=t type=file hidden onchange="got(this.files)">'],
    [
      'a button that opens the chooser',
      `<button id=t onclick="const i=document.createElement('input');i.type='file';i.onchange=()=>got(i.files);i.click()">Attach</button>`,
    ],
    [
      'a drop zone',
      '<div id=t ondragover="event.preventDefault()" ondrop="event.preventDefault();got(event.dataTransfer.files)">Drop</div>',
    ],
  ])('reach %s', async (_, html) => {
    const { agent } = await uploader(html);
    await agent.call('upload_file', { selector: '#t', paths: ['a b.txt'] });
    expect(await agent.value('seen')).toEqual(['a b.txt text/plain hello']);
    await agent.close();
  });

  test('come from the working folder also with all tabs, unless that is the home folder', async () => {
    const url = t.site.page(`<input type=file onchange="got(this.files)"><script>${READ}</script>`);
    const upload = async (folder) => {
      fs.writeFileSync(path.join(folder, 'a.txt'), 'hello');
      const agent = await t.browser.agentIn(folder, ['--all-tabs']);
      await agent.call('open_tab', { url, background: true });
      const { text, isError } = await agent.raw('upload_file', { selector: 'input', paths: ['a.txt'] });
      return isError ? text : agent.value('seen');
    };
    expect(await upload(scratch())).toEqual(['a.txt text/plain hello']);
    expect(await upload(t.browser.env.HOME)).toMatch(/outside the allowed folders/);
  });

  test('come only from the workspace and the added folders, without dot-files, up to 50 MB', async () => {
    const { folder, agent } = await uploader('<input type=file onchange="got(this.files)">');
    const outside = path.join(scratch(), 'outside.txt');
    fs.writeFileSync(outside, 'out');
    fs.symlinkSync(outside, path.join(folder, 'link.txt'));
    fs.writeFileSync(path.join(folder, '.env'), 'KEY=1');
    fs.writeFileSync(path.join(folder, 'big.bin'), Buffer.alloc(50 * 2 ** 20));
    fs.writeFileSync(path.join(folder, 'in pieces.bin'), Buffer.alloc(7 * 2 ** 20));
    const upload = (...paths) => ['upload_file', { selector: 'input', paths }];
    for (const file of [outside, 'link.txt', '../x'])
      expect(await agent.refused(...upload(file))).toMatch(/outside the allowed folders/);
    expect(await agent.refused(...upload('.env'))).toMatch(/dot-file/);
    expect(await agent.refused(...upload('none.txt'))).toMatch(/There is no file/);
    expect(await agent.refused(...upload('big.bin', 'a b.txt'))).toMatch(/over 50 MB/);
    await agent.call(...upload('in pieces.bin'));
    await t.user.sets({ uploadFolders: [path.dirname(outside)] });
    await agent.call(...upload(outside));
    expect(await agent.value('seen')).toEqual([
      'in pieces.bin application/octet-stream 7340032',
      'outside.txt text/plain out',
    ]);
  });
});

describe('the command line', () => {
  test('call keeps one agent for a workspace, and writes pictures to files', async () => {
    const cwd = scratch();
    const call = (tool, args = {}) => t.browser.cli(['call', tool, JSON.stringify(args)], { cwd });
    const { stdout } = await call('open_tab', { url: t.site.page(`<button onclick="say('Done')">Go</button>`) });
    expect((await call('click', { ref: refIn(stdout, 'Go') })).stdout).toContain('+ Done');
    expect(
      fs
        .readFileSync((await call('screenshot')).stdout.trim().split('\n').at(-1))
        .subarray(1, 4)
        .toString(),
    ).toBe('PNG');
    expect(await call('click', { ref: 'e999999' })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no element'),
    });
    expect((await t.browser.cli(['call', 'click', '{'], { cwd })).code).toBe(2);
  });

  test('run gives a command its own scope, file and token, which end with it', async () => {
    const cwd = scratch();
    const script =
      'console.log(JSON.stringify([process.env.TABWIRE_WORKSPACE, process.env.TABWIRE_MCP_CONFIG])); process.stdin.resume().on("end", () => process.exit(7))';
    const running = startCli(['run', '--', process.execPath, '-e', script], { cwd, env: t.browser.env });
    const [workspace, file] = JSON.parse((await running.printed(/^\[.*\]$/m))[0]);
    const entry = JSON.parse(fs.readFileSync(file, 'utf8')).mcpServers.tabwire;
    expect([workspace, fs.statSync(file).mode & 0o777]).toEqual([cwd, 0o600]);
    const agent = await overHttp(entry);
    const tabId = tabIdIn(await agent.call('open_tab', { url: 'about:blank' }));
    const inside = await t.browser.cli(['call', 'list_tabs'], {
      env: { ...t.browser.env, TABWIRE_WORKSPACE: workspace, TABWIRE_MCP_CONFIG: file },
    });
    expect(tabIdIn(inside.stdout)).toBe(tabId);
    expect((await t.browser.cli(['call', 'list_tabs'], { cwd })).stdout).toContain('has no tabs');
    await expect(overHttp({ url: t.browser.url, headers: entry.headers })).rejects.toMatchObject({ code: 401 });
    await expect(overHttp({ url: entry.url, token: t.browser.token })).rejects.toMatchObject({ code: 401 });
    running.child.stdin.end();
    expect([(await running.ended).code, fs.existsSync(file)]).toEqual([7, false]);
    await expect(overHttp(entry)).rejects.toMatchObject({ code: 401 });
  });

  test('run confines an all-tabs entry, also where the client passes no variables on', async () => {
    const entry = [process.execPath, CLI, 'mcp', '--all-tabs'];
    const client = `const { TABWIRE_WORKSPACE, TABWIRE_MCP_CONFIG, ...env } = process.env;
      require('child_process').spawn(process.argv[1], process.argv.slice(2), { env, stdio: 'inherit' })`;
    for (const command of [entry, [process.execPath, '-e', client, ...entry]]) {
      const agent = await overStdio({ args: [CLI, 'run', '--', ...command], cwd: scratch(), env: t.browser.env });
      expect(await agent.call('list_tabs')).toMatch(/Workspace .* has no tabs/);
      await agent.close();
    }
  });

  test('run hands claude its config, and with Tabwire off only runs the command', async () => {
    const claude = path.join(scratch(), 'claude');
    fs.writeFileSync(claude, '#!/bin/sh\necho "$* [$TABWIRE_WORKSPACE]"', { mode: 0o755 });
    expect((await t.browser.cli(['run', '--', claude, '-p', 'hi'])).stdout).toMatch(
      /^-p hi --mcp-config \S+\.json \[.+\]/,
    );
    expect(await t.browser.cli(['run', '--', claude, '-p', 'hi'], { env: freshUser() })).toMatchObject({
      stdout: '-p hi []\n',
      stderr: '',
    });
  });

  test('open follows the link policy', async () => {
    const [cwd, bin] = [scratch(), scratch()];
    const opened = path.join(bin, 'opened');
    for (const name of ['xdg-open', 'open'])
      fs.writeFileSync(path.join(bin, name), `#!/bin/sh\necho "$1" >> ${opened}`, { mode: 0o755 });
    const open = (address) =>
      t.browser.cli(['open', address], { cwd, env: { ...t.browser.env, PATH: `${bin}:${process.env.PATH}` } });
    const [local, outer] = [t.site.page(''), t.site.page('', { host: 'news.example' })];
    for (const address of [local, outer, 'mailto:a@b.example']) await open(address);
    await t.user.sets({ links: 'all' });
    await open(`${outer}?all`);
    await t.user.sets({ links: 'none' });
    await open(`${local}?none`);
    expect(fs.readFileSync(opened, 'utf8').trim().split('\n')).toEqual([outer, 'mailto:a@b.example', `${local}?none`]);
    expect((await t.browser.cli(['call', 'list_tabs'], { cwd })).stdout.match(/http\S+/g)).toEqual([
      local,
      `${outer}?all`,
    ]);
  });

  test('mcp lists tools with the browser closed, works once it opens, and keeps to its profile', async () => {
    const [env, cwd] = [freshUser(), scratch()];
    const agent = await tabwireMcp([], { cwd, env });
    expect((await agent.client.listTools()).tools).toHaveLength(TOOL_NAMES.length);
    expect(await agent.refused('list_tabs')).toMatch(/No browser is connected/);
    const first = await launch({ env });
    const second = await launch({ env });
    try {
      await agent.call('open_tab', { url: t.site.page('') });
      const other = await second.agentIn(cwd, ['--browser', second.hosts().find(({ url }) => url === second.url).name]);
      expect(await other.call('list_tabs')).toContain('has no tabs');
      expect(first.token).not.toBe(second.token);
      await first.stop();
      expect(await agent.refused('list_tabs')).toMatch(/is not running Tabwire now.*--browser/);
    } finally {
      await Promise.all([agent.close(), first.stop(), second.stop()]);
    }
  });

  test.runIf(process.platform === 'linux')('mcp on a machine with no browser points to remote use', async () => {
    const agent = await tabwireMcp([], { cwd: scratch(), env: freshUser({ PATH: scratch() }) });
    expect(await agent.refused('snapshot')).toMatch(/no browser on this machine.*--remote/);
    await agent.close();
  });
});

test('reload on save reloads once for a burst, and not for what git ignores or an agent saves', async () => {
  const folder = repository();
  fs.writeFileSync(path.join(folder, '.gitignore'), '*.log\n');
  const agent = await t.browser.agentIn(folder);
  const loads = () => t.site.hits.filter((hit) => hit.endsWith('/watched')).length;
  await agent.call('open_tab', { url: t.site.page('', { pathname: '/watched' }) });
  await t.user.sets({ reloadOnSave: true });
  const save = (name) => fs.writeFileSync(path.join(folder, name), `${Math.random()}`);
  const quiet = () => agent.raw('wait_for', { text: 'never', timeoutMs: 700 });
  await until('the watcher', async () => {
    save('first.js');
    await quiet();
    return loads() > 1;
  });
  const before = loads();
  save('debug.log');
  await agent.call('screenshot', { path: 'shots/page.png' });
  await quiet();
  expect(loads()).toBe(before);
  for (const name of ['a.js', 'b.js', 'c.js']) save(name);
  await until('the reload', () => loads() > before);
  await quiet();
  expect(loads()).toBe(before + 1);
});
