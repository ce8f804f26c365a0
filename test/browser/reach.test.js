import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { PNG } from 'pngjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { scratch } from '../support/processes.ts';
import { EXTENSION } from '../support/user.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const OPTIONS = `${EXTENSION}/options.html`;

async function expectUnknown(tabId) {
  expect(await t.call('list_tabs')).not.toContain(`tab ${tabId} `);
  for (const tool of ['snapshot', 'screenshot', 'console_logs', 'close_tab'])
    expect(await t.refused(tool, { tabId })).toMatch(/^There is no tab \d+ among yours/);
}

describe("Tabwire's own pages", () => {
  test('are not listed, opened or reached as the active tab', async () => {
    await expectUnknown(await t.user.opens(OPTIONS));
    for (const url of [OPTIONS, `view-source:${OPTIONS}`])
      expect(await t.refused('open_tab', { url })).toMatch(/out of reach/);
    expect(await (await t.browser.agent()).refused('evaluate', { expression: 'chrome.runtime.id' })).toMatch(
      /active tab is out of reach/,
    );
  });

  test('are not reached through the history of a tab, or by the user going there', async () => {
    // Another tab shows the options too.
    const options = `${OPTIONS}?history`;
    const tabId = await t.user.opens(options);
    const url = t.site.page('');
    await t.user.evaluate(options, `void (location = '${url}')`);
    await until('the page', async () => (await t.call('list_tabs')).includes(url));
    expect(await t.refused('navigate', { tabId, action: 'back' })).toMatch(/out of reach/);
    await t.raw('evaluate', { tabId, expression: 'history.back()' });
    await until('the options page', async () => !(await t.call('list_tabs')).includes(url));
    await expectUnknown(tabId);
  });
});

test('a browser page can only be left or closed, and script addresses are refused', async () => {
  const tabId = await t.user.opens('chrome://version/');
  expect(await t.refused('snapshot', { tabId })).toMatch(/cannot use chrome: pages\. Navigate to/);
  expect(await t.call('navigate', { tabId, url: t.site.page('<h1>Out</h1>') })).toContain('heading "Out"');
  for (const url of ['javascript:alert(1)', 'data:text/html,x', 'chrome://settings'])
    expect(await t.refused('navigate', { url })).toMatch(/cannot use/);
  await t.call('close_tab', { tabId: await t.user.opens('chrome://version/') });
});

test('file: pages need the permission of the user', async () => {
  const file = path.join(scratch(), 'page.html');
  fs.writeFileSync(file, '<h1>Local</h1>');
  const url = pathToFileURL(file).href;
  expect(await t.refused('open_tab', { url })).toMatch(/file: pages are off/);
  await t.user.sets({ allowFiles: true });
  const reply = await t.call('open_tab', { url });
  expect(reply).toContain('heading "Local"');
  await t.user.sets({ allowFiles: false });
  await expectUnknown(tabIdIn(reply));
});

describe('a blocked site', () => {
  let bank;
  beforeAll(async () => {
    bank = t.site.page(
      '<body style="background:red;margin:0"><input autofocus><button>Balance 1234</button><script>console.error("Balance 1234")</script>',
      { host: 'www.bank.example', pathname: '/account' },
    );
    await t.user.sets({ blockedSites: ['bank.example'] });
  });

  test('is not listed or opened', async () => {
    await expectUnknown(await t.user.opens(bank));
    expect(await t.refused('open_tab', { url: bank })).toMatch(/has blocked that site/);
  });

  test('is not even asked for through a redirect, a link or a script', async () => {
    await t.call('open_tab', { url: t.site.page(`<a href="/redirect?to=${bank}">Go</a>`) });
    t.site.hits.length = 0;
    expect(await t.refused('navigate', { url: t.site.at(`/redirect?to=${bank}`) })).toMatch(
      /redirects out of reach.*blocked/,
    );
    expect(await t.call('click', { selector: 'a' })).toMatch(/a navigation was stopped: .*blocked/);
    await t.raw('evaluate', { expression: `location = '${bank}'; await pause(100)` });
    expect(t.site.hits).not.toContain('www.bank.example/account');
  });

  test('is not reached through a popup', async () => {
    await t.show(`<button onclick="window.open('${bank}')">Go</button>`);
    expect(await t.call('click', { selector: 'button' })).toMatch(/a new tab was closed again: .*blocked/);
  });

  test('shows nothing and takes nothing as a frame', async () => {
    const page = await t.show(`<body style="margin:0"><iframe style="border:0" src="${bank}"></iframe>`);
    expect(page).toContain('(out of reach)');
    const reads = await Promise.all(
      [['read_page'], ['console_logs'], ['network'], ['snapshot', { find: 'Balance' }]].map(([tool, args]) =>
        t.call(tool, args),
      ),
    );
    expect([page, ...reads].join()).not.toMatch(/1234|GET http:\/\/www/);
    expect(await t.refused('click', { x: 20, y: 10 })).toMatch(/blocked/);
    expect(await t.refused('click', { selector: 'iframe' })).toMatch(/blocked/);
    expect(await t.refused('press_key', { key: 'Tab', count: 3 })).toMatch(/blocked/);
    const { data, width } = PNG.sync.read((await t.raw('screenshot')).images[0]);
    expect([...data.subarray((100 * width + 100) * 4).subarray(0, 3)]).toEqual([136, 136, 136]);
  });

  test('stays open to the user in a tab that an agent has used', async () => {
    const url = t.site.page('<a href=#>x</a>');
    const tabId = tabIdIn(await t.go(url));
    await t.user.inWorker((id, address) => chrome.tabs.update(id, { url: address }), tabId, bank);
    await until('the bank', () =>
      t.user.inWorker(async (id) => (await chrome.tabs.get(id)).url.includes('bank'), tabId),
    );
    await expectUnknown(tabId);
  });
});

test('with local addresses only, other sites are out of reach', async () => {
  const outside = t.site.page('', { host: 'news.example' });
  const tabId = await t.user.opens(outside);
  await t.user.sets({ localOnly: true });
  await expectUnknown(tabId);
  expect(await t.refused('open_tab', { url: outside })).toMatch(/limited agents to local addresses/);
  await t.call('open_tab', { url: t.site.page('', { host: 'app.test' }) });
  await t.user.sets({ localOnly: false });
});

test('with the extension allowed in incognito and barred from files, incognito tabs stay hidden and uploads work', async () => {
  const [host] = t.browser.hosts();
  await t.user.opens('chrome://extensions/');
  const change = { extensionId: new URL(EXTENSION).host, incognitoAccess: true, fileAccess: false };
  await t.user.evaluate(
    'chrome://extensions',
    `chrome.developerPrivate.updateExtensionConfiguration(${JSON.stringify(change)})`,
  );
  await until('the extension to restart', () => t.browser.hosts().some(({ pid }) => pid !== host.pid));
  const folder = scratch();
  const agent = await t.browser.agentIn(folder, ['--all-tabs']);
  const url = t.site.page('<input type=file onchange="say(this.files[0].size)">');
  const [{ id: tabId, incognito }] = (
    await t.user.inWorker((address) => chrome.windows.create({ url: address, incognito: true }), url)
  ).tabs;
  expect([incognito, await t.user.inWorker(() => chrome.extension.isAllowedFileSchemeAccess())]).toEqual([true, false]);
  expect(await agent.call('list_tabs')).not.toContain(`tab ${tabId} `);
  expect(await agent.refused('snapshot', { tabId })).toMatch(/There is no tab/);
  expect(await agent.refused('snapshot')).toMatch(/out of reach/);
  fs.writeFileSync(path.join(folder, 'a.txt'), 'hello');
  await t.user.sets({ uploadFolders: [folder] });
  await agent.call('open_tab', { url });
  expect(await agent.call('upload_file', { selector: 'input', paths: ['a.txt'] })).toContain('+ 5');
});
