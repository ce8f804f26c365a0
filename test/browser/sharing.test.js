// A person uses the same browser: nothing of theirs is lost, and no input lands in a wrong place.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { refIn, tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { until } from '../support/wait.ts';

const t = useBrowser();
let sites = 0;
/** On a site of its own, so that its process is no other test's. */
const alone = (html) => t.site.page(html, { host: `own${++sites}.example` });
const heard = (url) => until('the page', () => t.site.hits.includes(`${new URL(url).hostname}/text`));
const lineOf = async (tabId) =>
  (await t.call('list_tabs')).split('\n').find((line) => line.startsWith(`tab ${tabId} `));

describe("the user's draft", () => {
  const DRAFT = `<textarea></textarea><button onclick="alert('Not saved')">Save</button>
    <script>onbeforeunload=(event)=>one('textarea').value&&event.preventDefault()||undefined;
    busy=(ms)=>setTimeout(()=>{navigator.sendBeacon('/text');for(const end=Date.now()+ms;Date.now()<end;);})</script>`;
  async function drafted(open = (url) => t.user.opens(url)) {
    const [url, agent] = [alone(DRAFT), await t.browser.agent()];
    const tabId = await open(url, agent);
    await t.user.clicks(url, 'textarea');
    await t.user.types(url, 'draft');
    const busy = (ms) => t.user.evaluate(url, `busy(${ms})`).then(() => heard(url));
    return { url, agent, tabId, busy };
  }
  const LEAVING = [
    ['navigate', { url: 'about:blank' }, false],
    ['close_tab', {}, false],
    ['close_tab', {}, true],
  ];

  test.each(LEAVING)('is asked about by %s %j on a busy page (pinned: %s)', async (tool, args, pinned) => {
    const { url, agent, tabId, busy } = await drafted();
    await t.user.inWorker((id, change) => chrome.tabs.update(id, change), tabId, { pinned });
    await busy(1500);
    expect(await agent.call(tool, { tabId, ...args })).toContain('dialog open: beforeunload');
    await agent.call('handle_dialog', { accept: false });
    expect(await t.user.evaluate(url, 'one("textarea").value')).toBe('draft');
  });

  test.each(LEAVING.slice(0, 2))('is asked about by %s after an alert', async (tool, args) => {
    const { agent, tabId } = await drafted();
    await agent.call('click', { tabId, selector: 'button' });
    expect(await agent.call(tool, { tabId, ...args })).toContain('dialog open: beforeunload');
    await agent.call('handle_dialog', { accept: false });
  });

  test('in a stuck tab goes only with force, also if an agent opened the tab', async () => {
    const { url, agent, tabId } = await drafted(async (address, opener) =>
      tabIdIn(await opener.call('open_tab', { url: address })),
    );
    // Chrome may tell of the alert before it gives the script's result.
    await agent.raw('evaluate', { expression: 'void setTimeout(() => { for (;;) alert(1) })' });
    expect(await agent.refused('navigate', { url: 'about:blank' })).toMatch(/unsaved work may be lost.*force: true/);
    expect(await lineOf(tabId)).toContain(url);
    await agent.call('close_tab', { tabId, force: true });
    expect(await lineOf(tabId)).toBeUndefined();
  });
});

describe('typing', () => {
  const CHAT = `<input type=password aria-label=Password><form onsubmit="note('sent');return false"><input id=chat aria-label=Chat></form>`;

  test('stops when the user clicks another field, and says how far it got', async () => {
    const url = t.site.page(CHAT);
    await t.go(url);
    const typing = t.refused('type', { selector: '[type=password]', text: 'x'.repeat(100), delayMs: 20, submit: true });
    await until('the first keys', () => t.user.evaluate(url, 'one("input").value.length > 2'));
    await t.user.clicks(url, '#chat');
    const [, typed] =
      /focus moved to e\d+ textbox "Chat".*\ntyped (\d+) of 100 characters into e\d+ textbox "Password",/.exec(
        await typing,
      );
    expect(await t.value('[one("input").value.length, chat.value, seen]')).toEqual([Number(typed), '', []]);
  });

  test("leaves the user's keys alone in the pause between two slow keys", async () => {
    const url = t.site.page(CHAT);
    await t.go(url);
    const typing = t.refused('type', { selector: '[type=password]', text: `a${'b'.repeat(30)}`, delayMs: 1000 });
    await until('the first key', () => t.user.evaluate(url, 'one("input").value'));
    await t.user.clicks(url, '#chat');
    await t.user.types(url, 'b');
    expect(await typing).toContain('focus moved');
    expect(await t.value('chat.value')).toBe('b');
  });

  test.each([
    ['after a key', `oninput="this.value.length==2&&one('dialog').showModal()"`, 2],
    ['while a key is on its way', `onkeydown="event.key==' '&&one('dialog').showModal()"`, 2],
  ])('does not press the button of a dialog that takes the focus %s', async (_, handler, typed) => {
    await t.show(`<input ${handler}><dialog><button onclick="note('deleted')">Delete</button></dialog>`);
    expect(await t.refused('type', { selector: 'input', text: 'ab c', submit: true })).toMatch(
      new RegExp(`moved to e\\d+ button "Delete".*\\ntyped ${typed} of 4 characters[\\s\\S]*\\+ e\\d+ dialog`),
    );
    expect(await t.seen()).toEqual([]);
  });

  test('counts an Enter that moves the focus as sent, and keeps it from the element that gets the focus', async () => {
    await t.show(`<input onkeydown="if(event.key=='Enter'){note('saved '+this.value);one('button').focus()}">
      <button onclick="note('deleted')">Delete</button>`);
    await t.call('type', { selector: 'input', text: 'ab', submit: true });
    expect(await t.seen()).toEqual(['saved ab']);
  });

  test.each([
    [
      'the boxes of a card number',
      '<input maxlength=4 oninput="this.value.length==4&&this.nextSibling.focus()"><input maxlength=4>',
      '1234,5678',
    ],
    [
      'a field that is drawn again',
      `<p><input name=q></p><script>oninput=({target:old})=>{const next=old.cloneNode();old.replaceWith(next);next.focus();next.setSelectionRange(9,9)}</script>`,
      '12345678',
    ],
  ])('goes on through %s', async (_, html, values) => {
    await t.show(html);
    await t.call('type', { selector: 'input:first-of-type', text: '12345678' });
    expect(await t.value('[...document.querySelectorAll("input")].map(({ value }) => value).join()')).toBe(values);
  });

  test('waits until the user has stopped typing in the tab', async () => {
    const url = t.site.page(CHAT);
    await t.go(url);
    await t.user.clicks(url, '#chat');
    await Promise.all([
      t.user.types(url, 'my own words'),
      t.call('type', { selector: '[type=password]', text: 'abc' }),
    ]);
    expect(await t.value('[one("input").value.length, chat.value]')).toEqual([3, 'my own words']);
  });

  test('without an element is refused once the user has moved the focus', async () => {
    const url = t.site.page(CHAT);
    await t.go(url);
    await t.call('click', { selector: '[type=password]' });
    await t.user.clicks(url, '#chat');
    expect(await t.refused('type', { text: 'abc' })).toMatch(/moved the focus to e\d+ textbox "Chat", so no key/);
    expect(await t.refused('press_key', { key: 'Enter' })).toMatch(/moved the focus/);
    expect(await t.value('[chat.value, seen]')).toEqual(['', []]);
  });

  test('without an element follows a focus that the page has moved', async () => {
    const url = t.site.page('<button>New</button><input id=fresh>');
    await t.go(url);
    await t.user.clicks(url, 'button');
    await t.user.evaluate(url, 'fresh.focus()');
    await t.call('type', { text: 'ls' });
    expect(await t.value('fresh.value')).toBe('ls');
  });
});

describe('a call that is stopped says what it had sent', () => {
  const clicks = Array(20).fill({ tool: 'click', args: { selector: 'button' } });
  async function midBatch(options) {
    const [url, agent] = [
      alone(`<button onclick="note(1);fetch('/text?ms=200')">Add</button>`),
      await t.browser.agent(),
    ];
    await agent.call('open_tab', { url });
    const outcome = agent.raw('batch', { steps: clicks }, options);
    await until('two clicks', () => t.user.evaluate(url, 'seen.length > 1'));
    return { agent, outcome, landed: () => t.user.evaluate(url, 'seen.length') };
  }
  const clicksIn = (text) => text.match(/clicked e\d+ button "Add"/g).length;

  test('at a pause', async () => {
    const { outcome, landed } = await midBatch();
    await t.user.sets({ paused: true });
    const { text } = await outcome;
    await t.user.sets({ paused: false });
    expect([/paused all agents/.test(text), clicksIn(text)]).toEqual([true, await landed()]);
  });

  test('in the next reply, if it was cancelled', async () => {
    const cancel = new AbortController();
    const { agent, outcome, landed } = await midBatch({ signal: cancel.signal });
    cancel.abort();
    await outcome.catch(() => {});
    const told = await until(
      'the news',
      async () => /cancelled or cut off[\s\S]*/.exec(await agent.call('list_tabs'))?.[0],
    );
    expect(clicksIn(told)).toBe(await landed());
  });
});

test("one agent does not use up another's changes", async () => {
  const other = await t.browser.agent();
  const tabId = tabIdIn(await t.show(`<button onclick="say('Added')">Add</button><p>Filler</p>`));
  await other.call('click', { tabId, selector: 'button' });
  expect(await t.call('wait_for', { text: 'Added' })).toContain('+ Added');
});

test('when a popup closes, the agent is back in its opener and sees the outcome there', async () => {
  const popup = t.site.page(`<button onclick="opener.postMessage(1);window.close()">Allow</button>`);
  const page = await t.show(
    `<button onclick="window.open('${popup}')">Sign in</button><script>onmessage=async()=>say(await (await fetch('/text?say=Welcome&ms=200')).text())</script>`,
  );
  const tabId = Number(/opened tab (\d+)/.exec(await t.call('click', { ref: refIn(page, 'Sign in') }))[1]);
  const reply = await t.call('click', { tabId, selector: 'button' });
  expect(reply).toMatch(new RegExp(`^tab ${tabIdIn(page)} [\\s\\S]*then tab ${tabId} closed[\\s\\S]*\\+ Welcome`));
  expect(tabIdIn(await t.call('press_key', { key: 'a' }))).toBe(tabIdIn(page));
});

test("the user's file chooser and new tab are theirs while an agent waits", async () => {
  const url = t.site.page(`<input type=file><a target=_blank href="${t.site.page('theirs')}">More</a>`);
  await t.go(url);
  const waiting = t.call('wait_for', { text: 'Done' });
  await t.user.within(url, async (send) => {
    // A headless browser has no chooser to show.
    await send('Page.enable');
    await send('Page.setInterceptFileChooserDialog', { enabled: true });
    await t.user.clicks(url, 'input');
  });
  await t.user.clicks(url, 'a');
  const theirs = await until('their tab', async () =>
    (await t.call('list_tabs')).split('\n').find((line) => / active$/.test(line)),
  );
  await t.user.evaluate(url, 'say("Done")');
  expect(await waiting).not.toContain('asked for a file');
  expect(await t.user.activeTab()).toBe(tabIdIn(theirs));
});

test("a blocked frame's dialog is neither read nor answered", async () => {
  await t.user.sets({ blockedSites: ['bank.example'] });
  const frame = t.site.page(`<script>onmessage=()=>confirm('Pay 1234?')</script>`, { host: 'bank.example' });
  await t.call('open_tab', {
    url: t.site.page(`<iframe src="${frame}"></iframe><button onclick="frames[0].postMessage(1,'*')">Go</button>`),
  });
  await t.call('click', { selector: 'button' });
  const refusal = await until(
    'the dialog',
    async () => /A dialog is open.*/.exec((await t.raw('handle_dialog', { accept: true })).text)?.[0],
  );
  expect(refusal).toMatch(/confirm from a frame that is out of reach\. Ask the user/);
  await t.show('<p>Elsewhere');
  await t.user.sets({ blockedSites: [] });
});

test('with several agents, parallel calls, batches and a user, every key and click lands once where it was meant', async () => {
  const NAMES = ['a', 'b', 'c'];
  const form = (name) => `<p><input id=${name}><button id=${name}-go onclick="note('${name}')">${name}</button>`;
  const urls = [alone(NAMES.map(form).join('')), alone(NAMES.map(form).join(''))];
  const usersUrl = alone(form('user'));
  const tabIds = [];
  for (const url of [...urls, usersUrl]) tabIds.push(await t.user.opens(url));
  const word = fc.stringMatching(/^[a-z]{2,5}$/);
  const job = fc.record({ kind: fc.constantFrom('type', 'click', 'batch'), tab: fc.nat(1), word, named: fc.boolean() });
  const [{ plans, user }] = fc.sample(
    fc.record({
      plans: fc.tuple(...NAMES.map(() => fc.array(fc.tuple(job, job), { minLength: 5, maxLength: 5 }))),
      user: fc.array(fc.record({ word, tab: fc.nat(2), inShared: fc.boolean() }), { minLength: 12, maxLength: 12 }),
    }),
    1,
  );
  /** By tab and field: the words or clicks that the replies say were sent. */
  const sent = urls.map(() => Object.fromEntries(NAMES.map((name) => [name, { keys: '', clicks: 0 }])));

  async function work(name, rounds) {
    const agent = await t.browser.agent(name);
    const run = async ({ kind, tab, word: text, named }) => {
      const [field, button, tabId] = [{ selector: `#${name}` }, { selector: `#${name}-go` }, tabIds[tab]];
      const steps = [
        { tool: 'click', args: button },
        { tool: 'click', args: field },
        { tool: 'type', args: { ...(named && field), text } },
      ];
      const args = { type: { ...field, text }, click: button, batch: { steps } }[kind];
      const reply = (await agent.raw(kind, { ...args, tabId })).text;
      expect(tabIdIn(reply)).toBe(tabId);
      sent[tab][name].keys += text.slice(0, Number(/typed (\d+) /.exec(reply)?.[1] ?? 0));
      sent[tab][name].clicks += Number(new RegExp(`clicked e\\d+ button "${name}"`).test(reply));
    };
    for (const jobs of rounds) await Promise.all(jobs.map(run));
  }
  let clicksInShared = 0;
  async function browse() {
    await t.user.evaluate(
      urls[0],
      `document.body.insertAdjacentHTML('beforeend', '<p><button id=mine onclick="note(0)">Mine</button>')`,
    );
    await t.user.clicks(usersUrl, '#user');
    for (const { word: text, tab, inShared } of user) {
      await t.user.inWorker((id) => chrome.tabs.update(id, { active: true }), tabIds[tab]);
      await t.user.types(usersUrl, text);
      if (inShared) await t.user.clicks(urls[0], '#mine').then(() => clicksInShared++);
    }
  }
  await Promise.all([...NAMES.map((name, index) => work(name, plans[index])), browse()]);

  const sorted = (text) => [...text].sort().join('');
  for (const [tab, url] of urls.entries()) {
    const { values, clicks } = await t.user.evaluate(url, '({ values: [a.value, b.value, c.value], clicks: seen })');
    const found = NAMES.map((name, index) => [sorted(values[index]), clicks.filter((each) => each === name).length]);
    expect(found).toEqual(NAMES.map((name) => [sorted(sent[tab][name].keys), sent[tab][name].clicks]));
    expect(values.join('').length).toBeGreaterThan(5);
    expect(clicks.filter((each) => each === '0')).toHaveLength(tab === 0 ? clicksInShared : 0);
  }
  expect(await t.user.evaluate(usersUrl, '[user.value, seen]')).toEqual([user.map((each) => each.word).join(''), []]);
});
