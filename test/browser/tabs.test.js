import { describe, expect, test } from 'vitest';
import { tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { freePort } from '../support/site.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const UNSAVED = '<input><script>onbeforeunload=(event)=>event.preventDefault()</script>';
const lineOf = async (tabId) =>
  (await t.call('list_tabs')).split('\n').find((line) => line.startsWith(`tab ${tabId} `));

describe('navigate', () => {
  test('goes to short addresses, back, forward and again', async () => {
    t.site.page('<h1>One</h1>', { pathname: '/one' });
    expect(await t.call('open_tab', { url: `:${t.site.port}/one` })).toContain(`http://localhost:${t.site.port}/one`);
    expect(await t.refused('navigate', { action: 'back' })).toMatch(/no page to go back to/);
    await t.show('<h1>Two</h1>');
    expect(await t.call('navigate', { action: 'back' })).toContain('heading "One"');
    expect(await t.call('navigate', { action: 'forward' })).toContain('heading "Two"');
    await t.call('evaluate', { expression: 'note("old")' });
    expect(await t.call('navigate', { action: 'reload' })).toContain('heading "Two"');
    expect(await t.seen()).toEqual([]);
  });

  test('keeps the history of a tab that shows an alert', async () => {
    const alerting = '<button onclick="alert(1)">First</button>';
    await t.call('open_tab', { url: t.site.page(alerting) });
    await t.show('<h1>Second</h1>');
    await t.call('navigate', { action: 'back' });
    await t.call('click', { selector: 'button' });
    expect(await t.refused('navigate', { action: 'back' })).toMatch(/^tab \d+ "Test"[\s\S]*no page to go back to/);
    expect(await t.call('navigate', { action: 'forward' })).toContain('heading "Second"');
  });

  test('stays in the document for an anchor and for a router', async () => {
    const url = t.site.page('<h1>Routed</h1><script>onpopstate=()=>say(location.hash||"start")</script>');
    await t.go(url);
    expect(await t.go(`${url}#b`)).toContain('+ #b');
    expect(await t.call('navigate', { action: 'back' })).toContain('+ start');
  });

  test('says why a load failed, and the tab stays usable', async () => {
    expect(await t.refused('navigate', { url: `127.0.0.1:${await freePort()}` })).toMatch(
      /ERR_CONNECTION_REFUSED.*Start the server/,
    );
    await t.call('snapshot');
    expect(await t.refused('navigate', { action: 'reload' })).toMatch(/ERR_CONNECTION_REFUSED/);
    const loop = t.site.route('/loop', (_, response) => response.writeHead(302, { location: '/loop' }).end());
    expect(await t.refused('navigate', { url: loop })).toMatch(/redirects in a loop[\s\S]*GET \/loop 302/);
    expect(await t.go(t.site.at('/missing'))).toMatch(/GET \/missing 404[\s\S]*no such page/);
  });

  test('leaves a server that does not answer', async () => {
    await t.show('<h1>Here</h1>');
    await t.call('evaluate', { expression: 'void setTimeout(() => location = "/hang")' });
    expect(await t.show('<h1>There</h1>')).toContain('heading "There"');
  });

  test('asks before leaving unsaved work', async () => {
    await t.show(UNSAVED);
    await t.call('type', { selector: 'input', text: 'draft' });
    const away = t.site.page('<h1>Away</h1>');
    expect(await t.go(away)).toContain('dialog open: beforeunload');
    await t.call('handle_dialog', { accept: false });
    expect(await t.value('one("input").value')).toBe('draft');
    await t.go(away);
    expect(await t.call('handle_dialog', { accept: true })).toContain('heading "Away"');
  });
});

describe('the tab that a call means', () => {
  test('is at first the active one, and stays so for every tool when the user moves on', async () => {
    const agent = await t.browser.agent();
    const first = await t.user.opens(t.site.page('<input autofocus>'));
    expect(tabIdIn(await agent.call('snapshot'))).toBe(first);
    const second = await t.user.opens(t.site.page('<input autofocus>'));
    const reply = await agent.call('type', { selector: 'input', text: 'hi' });
    expect([tabIdIn(reply), reply.includes(`the user has moved to tab ${second}`)]).toEqual([first, true]);
    const calls = [
      ['evaluate', { expression: '1' }],
      ['screenshot'],
      ['press_key', { key: 'a' }],
      ['network', { reload: true, seconds: 0 }],
      ['snapshot'],
    ];
    for (const call of calls) expect(tabIdIn(await agent.call(...call))).toBe(first);
  });

  test("is a new one for an agent's first navigate, unless the active tab is empty", async () => {
    const users = await t.user.opens(t.site.page('theirs'));
    const navigates = async () => tabIdIn(await (await t.browser.agent()).call('navigate', { url: t.site.page('') }));
    expect(await navigates()).not.toBe(users);
    const empty = await t.user.opens('about:blank');
    expect(await navigates()).toBe(empty);
  });

  test("is never the user's tab just because the agent's own has gone", async () => {
    const agent = await t.browser.agent();
    const own = tabIdIn(await agent.call('open_tab', { url: t.site.page('mine') }));
    const users = await t.user.opens(t.site.page('theirs'));
    await t.user.inWorker((tabId) => chrome.tabs.remove(tabId), own);
    expect(await agent.refused('press_key', { key: 'a' })).toMatch(/has been closed/);
    expect(await agent.refused('press_key', { key: 'a' })).toMatch(/no current tab/);
    expect(await agent.refused('evaluate', { expression: '1' })).toMatch(/no current tab/);
    expect(tabIdIn(await agent.call('navigate', { url: t.site.page('new') }))).not.toBe(users);
  });
});

describe('tabs', () => {
  test('are listed with their marks, activated and closed', async () => {
    const tabId = tabIdIn(await t.call('open_tab', { url: t.site.page(''), background: true }));
    expect(await lineOf(tabId)).toMatch(/^tab \d+ "Test" http\S+ window \d+ current$/);
    await t.call('activate_tab', { tabId });
    expect(await lineOf(tabId)).toMatch(/ active current$/);
    expect(await t.call('close_tab', { tabId })).toBe(`closed tab ${tabId}`);
    expect(await t.refused('snapshot', { tabId })).toMatch(/There is no tab \d+ .* list_tabs/);
  });

  test('with unsaved work close only when that is accepted', async () => {
    const tabId = tabIdIn(await t.call('open_tab', { url: t.site.page(UNSAVED) }));
    await t.call('type', { selector: 'input', text: 'draft' });
    expect(await t.call('close_tab', { tabId })).toContain('dialog open: beforeunload');
    await t.call('handle_dialog', { accept: true });
    expect(await lineOf(tabId)).toBeUndefined();
  });

  test('that are pinned are unloaded instead, and load again when used', async () => {
    const tabId = tabIdIn(
      await t.call('open_tab', { url: t.site.page(`<h1>Pinned</h1>${UNSAVED}`), background: true }),
    );
    await t.user.inWorker((id) => chrome.tabs.update(id, { pinned: true }), tabId);
    expect(await t.call('close_tab', { tabId })).toContain('dialog open: beforeunload');
    await t.call('handle_dialog', { accept: true });
    const line = (await t.call('list_tabs')).split('\n').find((each) => each.includes('pinned'));
    expect(line).toContain('unloaded');
    expect(await t.call('snapshot', { tabId: tabIdIn(line) })).toContain('heading "Pinned"');
  });
});

test('wrong arguments are named, with what the tool takes', async () => {
  expect(await t.refused('click', { ref: '#save' })).toMatch(/ref: a ref looks like e12/);
  expect(await t.refused('type', { txt: 'a' })).toMatch(/text: .*required.*"txt".*It takes/);
  expect(await t.refused('navigate')).toMatch(/either a url, or an action/);
  await expect(t.raw('fly')).rejects.toThrow(/no tool "fly"/);
});

test("a click in the tab in front, which closes Tabwire's popup, leaves the user time to reach Pause", async () => {
  const tabId = await t.user.opens(t.site.page('<button onclick="note(Date.now())">Go</button>'));
  await t.call('snapshot', { tabId });
  const openedAt = Date.now();
  await t.user.inWorker(() => chrome.action.openPopup());
  await until('the popup', () => t.user.evaluate('popup.html', `document.querySelector('#pause')?.hidden === false`));
  await t.call('click', { selector: 'button' });
  expect((await t.seen())[0] - openedAt).toBeGreaterThan(3000);
});
