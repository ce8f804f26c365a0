// After each fault the caller gets a true answer, and the next call works.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { refIn, tabIdIn } from '../support/agent.ts';
import { launch } from '../support/browser.ts';
import { useBrowser } from '../support/fixture.js';
import { scratch } from '../support/processes.ts';
import { EXTENSION } from '../support/user.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
let pages = 0;

/** Opens a page on a site of its own, so that its process is no other test's. */
async function openAlone(html, agent = t.agent) {
  const url = t.site.page(html, { host: `site${++pages}.example` });
  const reply = await agent.call('open_tab', { url, background: true });
  return { url, reply, tabId: tabIdIn(reply) };
}

/** Starts a click that stays unfinished, and resolves once the page has had it. */
async function midClick(agent = t.agent) {
  const opened = await openAlone(`<button onclick="note('click');fetch('/hang')">Go</button>`, agent);
  const outcome = agent.raw('click', { selector: 'button' });
  await until('the click', () => t.site.hits.includes(`site${pages}.example/hang`));
  return { ...opened, outcome };
}

describe('a tab in mid-call', () => {
  test('crashes', async () => {
    const { url, outcome } = await midClick();
    void t.user.within(url, (send) => send('Page.crash')).catch(() => {});
    expect(await outcome).toMatchObject({ isError: true, text: expect.stringMatching(/has crashed.*reload/) });
    expect(await t.call('navigate', { action: 'reload' })).toContain('button "Go"');
  });

  test('is closed', async () => {
    const { tabId, outcome } = await midClick();
    await t.user.inWorker((id) => chrome.tabs.remove(id), tabId);
    expect((await outcome).text).toMatch(/clicked .* closed/);
  });

  test('is discarded', async () => {
    const { url, tabId, outcome } = await midClick();
    await t.user.inWorker((id) => chrome.tabs.discard(id), tabId);
    expect((await outcome).text).toMatch(/clicked|unknown/);
    const line = (await t.call('list_tabs')).split('\n').find((each) => each.includes(url));
    expect(await t.call('snapshot', { tabId: tabIdIn(line) })).toContain('button "Go"');
  });

  test.each(['click', 'navigate'])('was unloaded before %s, and works without keeping the screen', async (first) => {
    const url = t.site.page(`<button onclick="say('Woken')">Go</button>`, { host: `site${++pages}.example` });
    const [slept, usersTab] = [await t.user.opens(url), await t.user.opens(t.site.page('Mine'))];
    const { id: tabId } = await t.user.inWorker((id) => chrome.tabs.discard(id), slept);
    if (first === 'navigate') await t.call('navigate', { tabId, url });
    expect(await t.call('click', { tabId, selector: 'button' })).toContain('Woken');
    expect(await t.call('screenshot')).toMatch(/[1-9]\d+x[1-9]\d+ CSS px/);
    expect(await t.user.activeTab()).toBe(usersTab);
  });

  test('is frozen', async () => {
    const { url } = await openAlone(`<button onclick="setTimeout(()=>say('Thawed'),50)">Go</button>`);
    await t.user.within(url, (send) => send('Page.setWebLifecycleState', { state: 'frozen' }));
    expect(await t.call('click', { selector: 'button' })).toContain('Thawed');
  });
});

describe('a page that', () => {
  test.concurrent('loops for ever is reported, not clicked again, and got back', async () => {
    const agent = await t.browser.agent();
    const field = '<b draggable=true>Card</b><p ondragover="return false">Pile</p><input>';
    await openAlone(`${field}<button onclick="for(;;);">Spin</button>`, agent);
    // The agent's own keys and drops do not make the tab the user's.
    await agent.call('type', { selector: 'input', text: 'mine' });
    await agent.call('drag', { selector: 'b', toSelector: 'p' });
    expect(await agent.refused('click', { selector: 'button' })).toMatch(/stopped answering.*unknown.*not repeated/);
    expect(await agent.refused('snapshot')).toMatch(/does not answer.*navigate/);
    expect(await agent.call('navigate', { action: 'reload' })).toContain('button "Spin"');
  });

  test.concurrent('keeps reloading still gets answers', async () => {
    const agent = await t.browser.agent();
    const { reply, tabId } = await openAlone(
      '<h1>Again</h1><script>setTimeout(()=>location.reload(),150)</script>',
      agent,
    );
    expect(reply).toContain('stopped waiting');
    await until('a reload', async () => /the page reloaded[\s\S]*Again/.test(await agent.call('snapshot')));
    expect(await agent.call('navigate', { url: t.site.page('<h1>Calm</h1>') })).toContain('Calm');
    await agent.call('close_tab', { tabId });
  });

  test.concurrent('keeps asking can be left', async () => {
    const agent = await t.browser.agent();
    await openAlone(`<button onclick="for(;;)confirm('Again?')">Go</button>`, agent);
    await agent.call('click', { selector: 'button' });
    expect(await agent.refused('navigate', { url: 'about:blank' })).toMatch(/dialog is open/);
    expect(await agent.call('handle_dialog', { accept: true })).toContain('dialog open: confirm "Again?"');
    expect(await agent.call('navigate', { url: t.site.page('<h1>Calm</h1>') })).toContain('Calm');
  });

  test('showed a dialog before the agent came is explained and got back', async () => {
    const url = t.site.page('<h1>Behind</h1>', { host: 'early.example' });
    const tabId = await t.user.opens(url);
    await t.user.inWorker(
      (id) =>
        void chrome.scripting.executeScript({
          target: { tabId: id },
          func: () => navigator.sendBeacon('/text') && alert('Early'),
        }),
      tabId,
    );
    await until('the dialog', () => t.site.hits.includes('early.example/text'));
    expect(await t.refused('snapshot', { tabId })).toMatch(/a dialog from before you came.*navigate/);
    expect(await t.call('navigate', { action: 'reload', force: true })).toContain('Behind');
  });

  test('has megabytes of text and very deep nesting is read within the limits', async () => {
    const deep = `let at=document.body;for(let i=0;i<1500;i++)at=at.appendChild(document.createElement('div'));at.innerHTML='<button onclick="say(1)">Deep</button>'`;
    const { reply, tabId } = await openAlone(`<script>${deep};say('word '.repeat(400000))</script>`);
    expect(reply.length).toBeLessThan(25_000);
    expect(await t.call('click', { ref: refIn(reply, 'Deep') })).toContain('+ 1');
    expect(await t.call('read_page')).toMatch(/more characters; go on with offset/);
    await t.call('close_tab', { tabId });
  });

  test('floods the console and the network keeps its journals bounded', async () => {
    const { tabId } = await openAlone('');
    await t.call('evaluate', {
      expression: `for (let i = 0; i < 1000; i++) console.log('line', { i }); await Promise.all(Array.from({ length: 1100 }, (_, i) => fetch('/text?say=' + i))); 0`,
    });
    expect(await t.call('console_logs')).toMatch(/\{i: 999\}[\s\S]*older messages dropped/);
    expect(await t.call('network')).toMatch(/older requests dropped/);
    await t.call('close_tab', { tabId });
  });
});

test('another debugger, as DevTools is, may be attached at the same time', async () => {
  const { url } = await openAlone(`<button onclick="say('Done')">Go</button>`);
  await t.user.within(url, async (send) => {
    for (const domain of ['Runtime', 'Debugger', 'Network', 'DOM']) await send(`${domain}.enable`);
    expect(await t.call('click', { selector: 'button' })).toContain('Done');
  });
});

test('60 tabs are listed in one reply', async () => {
  const ids = await t.user.inWorker(async (url) => {
    const tabs = [];
    for (let index = 0; index < 60; index++) {
      const { id } = await chrome.tabs.create({ url, active: false });
      tabs.push(id);
    }
    return tabs;
  }, t.site.at('/text?status=204'));
  const list = await t.call('list_tabs');
  expect(ids.filter((id) => !list.includes(`tab ${id} `))).toEqual([]);
  expect((await openAlone('<h1>One more</h1>')).reply).toContain('One more');
  await t.user.inWorker((tabIds) => chrome.tabs.remove(tabIds), ids);
});

describe('an agent on stdio outlives', () => {
  let agent;
  beforeAll(async () => {
    agent = await t.browser.agentIn(scratch());
  });

  async function survives(fault) {
    const { tabId, outcome, reply } = await midClick(agent);
    await fault();
    expect(await outcome).toMatchObject({
      isError: true,
      text: expect.stringMatching(/unknown whether it took effect.*not repeated/),
    });
    const page = await until(
      'the next call to work',
      () => agent.call('snapshot', { tabId }).catch(() => undefined),
      45_000,
    );
    expect(await agent.value('seen')).toEqual(['click']);
    const [before, after] = [reply, page].map((text) => Number(refIn(text, 'Go').slice(1)));
    expect(after).toBeGreaterThanOrEqual(before);
  }

  test('a killed host', () => survives(() => process.kill(t.browser.hosts()[0].pid, 'SIGKILL')));

  test('a stopped worker', () =>
    survives(async () => {
      await t.user.send('Target.closeTarget', {
        targetId: (await t.user.target(`${EXTENSION}/background.js`)).targetId,
      });
    }));

  test('a reloaded extension, also with tabs that are in no group', async () => {
    await t.user.sets({ tabGroups: false });
    await survives(() => t.user.inWorker(() => void setTimeout(() => chrome.runtime.reload(), 50)));
  });
});

test("another extension's frame, as a password manager adds, does not keep agents out", async () => {
  const manager = scratch('manager');
  const manifest = {
    manifest_version: 3,
    name: 'Manager',
    version: '1',
    content_scripts: [{ matches: ['<all_urls>'], js: ['add.js'] }],
    web_accessible_resources: [{ matches: ['<all_urls>'], resources: ['menu.html'] }],
  };
  const add = `const add = () => document.body.appendChild(document.createElement('div')).attachShadow({ mode: 'closed' }).append(Object.assign(document.createElement('iframe'), { src: chrome.runtime.getURL('menu.html') }));
    add(); addEventListener('focusin', add);`;
  for (const [name, text] of [
    ['manifest.json', JSON.stringify(manifest)],
    ['add.js', add],
    ['menu.html', 'Your passwords'],
  ])
    fs.writeFileSync(path.join(manager, name), text);
  const browser = await launch({ flags: [`--load-extension=${manager}`] });
  try {
    const agent = await browser.agent();
    const url = t.site.page(`<input><button onclick="say('Hi '+one('input').value)">Go</button>`);
    const tabId = await browser.user.opens(url);
    await browser.user.target('menu.html');
    for (const arrive of [
      ['snapshot', { tabId }],
      ['navigate', { url }],
    ]) {
      expect(await agent.call(...arrive)).not.toContain('passwords');
      await agent.call('type', { selector: 'input', text: 'Ann', clear: true });
      expect(await agent.call('click', { selector: 'button' })).toContain('Hi Ann');
    }
  } finally {
    await browser.stop();
  }
});
