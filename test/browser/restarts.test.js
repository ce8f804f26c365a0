// Each kind of state that an agent has, under each thing that interrupts it. It is kept, or its loss is named.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { UI_PORT } from '../../extension/shared/ui-messages.ts';
import { tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { scratch } from '../support/processes.ts';
import { callText, EXTENSION } from '../support/user.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const KEY = (kind) => `${'sk'}_${kind}_DUMMY${kind}0123456789ABCDEFGH`;

async function untilNewHost(end) {
  const [{ pid }] = t.browser.hosts();
  await end(pid);
  await until('a new host', () => t.browser.hosts().some((host) => host.pid !== pid), 45_000);
}

/** As the popup does. Playwright could click there, but would stay attached to every tab. */
async function sendReport(tabId, note) {
  const popup = `${EXTENSION}/popup.html`;
  const { id } = await t.user.inWorker((url) => chrome.tabs.create({ url, active: false }), popup);
  const send = async (name, tabId, note) => {
    const port = chrome.runtime.connect({ name });
    const ask = (id, method, body) =>
      new Promise((resolve) => {
        port.onMessage.addListener((answer) => answer.type !== 'request' && answer.id === id && resolve(answer));
        port.postMessage({ type: 'request', id, method, body });
      });
    await new Promise((greeted) => port.onMessage.addListener(greeted));
    await ask(1, 'saveDraft', { tabId, draft: { note, picks: [] } });
    return ask(2, 'sendReport', { tabId, scopeId: 'all' });
  };
  await until('the popup', () => t.user.evaluate(popup, '!!globalThis.chrome?.runtime?.connect').catch(() => false));
  expect(await t.user.evaluate(popup, callText(send, UI_PORT, tabId, note))).toMatchObject({ type: 'result' });
  await t.user.inWorker((tab) => chrome.tabs.remove(tab), id);
}

/** With what is lost beside mocks, emulation and logpoints, which end with the debugger. */
const INTERRUPTIONS = {
  Pause: {
    loses: [],
    async run(agent) {
      await t.user.sets({ paused: true });
      await until('the pause', async () => (await agent.raw('list_tabs')).isError);
      const isAttached = async () =>
        (await t.user.inWorker(() => chrome.debugger.getTargets())).some(({ attached, tabId }) => attached && tabId);
      await until('the debugger to leave', async () => !(await isAttached()));
      await t.user.sets({ paused: false });
    },
  },
  'a killed host': { loses: [], run: () => untilNewHost((pid) => process.kill(pid, 'SIGKILL')) },
  'a stopped worker': {
    loses: ['masks', 'steps'],
    run: () =>
      untilNewHost(async () => {
        const { targetId } = await t.user.target(`${EXTENSION}/background.js`);
        await t.user.send('Target.closeTarget', { targetId });
      }),
  },
  'a reloaded extension': {
    loses: ['masks', 'steps', 'passwords', 'report'],
    run: () => untilNewHost(() => t.user.inWorker(() => void setTimeout(() => chrome.runtime.reload(), 50))),
  },
};

describe.each(Object.keys(INTERRUPTIONS))('after %s', (name) => {
  const { loses, run } = INTERRUPTIONS[name];

  test('what an agent had set up is kept or named, and input that counts on it is refused once', async () => {
    const folder = scratch();
    const agent = await t.browser.agentIn(folder, ['--all-tabs']);
    const password = `DUMMYpass${name.length}731`;
    const script = t.site.file(
      '/erase.js',
      'function erase() {\n  note("erase");\n  fetch("/text?erase", { method: "DELETE" });\n}',
    );
    const url = t.site.page(
      `<script src="${script}"></script><p>Key ${KEY('test')}</p><input id=key><input type=password>
      <button id=in onclick="say('In with '+one('[type=password]').value);one('[type=password]').remove()">In</button>
      <button id=erase onclick="erase()">Erase</button><a href="${t.site.page('Next')}">Next</a>`,
    );
    const opened = await agent.call('open_tab', { url, identity: 'bob' });
    const [tabId, [mask]] = [tabIdIn(opened), /\[secret-\d+\]/.exec(opened)];
    await agent.call('type', { selector: '[type=password]', text: password });
    await agent.call('click', { selector: '#in' });
    await agent.call('mock_requests', { url: '*erase', status: 500 });
    await agent.call('emulate', { width: 700 });
    await agent.call('logpoints', { set: ['erase.js:2 1'], errors: true });
    await sendReport(tabId, 'The total is wrong');

    await run(agent);
    const look = await until(
      'the next call to work',
      () => agent.call('snapshot', { tabId }).catch(() => undefined),
      45_000,
    );
    const lost = look.match(/^lost.*/gm).join();
    const kinds = ['mocks', 'emulation', 'logpoints', 'identity', 'masks', 'steps', 'passwords', 'report'];
    expect(kinds.filter((kind) => lost.includes(kind))).toEqual(['mocks', 'emulation', 'logpoints', ...loses]);
    expect(look.includes(password)).toBe(loses.includes('passwords'));
    expect(await agent.call('snapshot')).not.toContain('lost');

    expect(await agent.refused('click', { selector: '#erase' })).toMatch(/your mocks.*So nothing was done/);
    expect(await agent.value('seen')).toEqual([]);

    // Another secret has been given a number meanwhile.
    await agent.call('evaluate', { expression: `say('${KEY('live')}')` });
    await agent.raw('type', { selector: '#key', text: mask });
    expect(await t.user.evaluate('bob.localhost', `one('#key').value`)).toBe(
      loses.includes('masks') ? '' : KEY('test'),
    );

    expect(await agent.call('click', { selector: 'a' })).toMatch(/^tab .*http:\/\/bob\.localhost/);
    await agent.call('export_test', { path: 'flow.spec.ts' });
    expect(fs.readFileSync(path.join(folder, 'flow.spec.ts'), 'utf8').includes("'In'")).toBe(!loses.includes('steps'));
    expect((await agent.call('read_report')).includes('The total is wrong')).toBe(!loses.includes('report'));
    await agent.call('close_tab', { tabId });
    await agent.close();
  });
});

test('what ended with a closed tab is not named as lost after a restart', async () => {
  const agent = await t.browser.agent();
  const open = async () => tabIdIn(await agent.call('open_tab', { url: t.site.page('<button>Go</button>') }));
  const [kept, closedByAgent, closedByUser] = [await open(), await open(), await open()];
  for (const tabId of [closedByAgent, closedByUser])
    await agent.call('mock_requests', { tabId, url: '*api*', status: 500 });
  await agent.call('close_tab', { tabId: closedByAgent });
  await t.user.inWorker((id) => chrome.tabs.remove(id), closedByUser);
  const stored = () => t.user.inWorker(async () => JSON.stringify(await chrome.storage.local.get('setUp')));
  await until('the closing to be stored', async () => !(await stored()).includes(closedByUser));
  await INTERRUPTIONS['a stopped worker'].run();
  await until('an answer', () => agent.call('list_tabs').catch(() => undefined), 45_000);
  expect(await agent.call('click', { tabId: kept, selector: 'button' })).toContain('clicked');
});

test('an agent whose tab the extension has forgotten is not given the one in front', async () => {
  const agent = await t.browser.agent();
  await agent.call('open_tab', { url: t.site.page('Mine'), background: true });
  await t.user.opens(t.site.page('Private'));
  await INTERRUPTIONS['a reloaded extension'].run();
  const reply = await until('an answer', () => agent.raw('snapshot').catch(() => undefined), 45_000);
  expect(reply).toMatchObject({ isError: true, text: expect.stringMatching(/restarted.*no current tab/) });
});

test('what an agent ends itself, or with its tab, is no loss, but what another agent clears is', async () => {
  const [one, other] = [await t.browser.agent(), await t.browser.agent()];
  const open = async () => tabIdIn(await one.call('open_tab', { url: t.site.page('<button>Go</button>') }));
  const mock = () => one.call('mock_requests', { url: '*api*', status: 500 });
  const closed = await open();
  await mock();
  await one.call('close_tab', { tabId: closed });
  const tabId = await open();
  await mock();
  await one.call('mock_requests', { clear: true });
  expect(await one.call('click', { selector: 'button' })).not.toContain('lost');
  await mock();
  await other.call('mock_requests', { tabId, clear: true });
  expect(await one.refused('evaluate', { expression: '1' })).toContain(`in tab ${tabId} your mocks`);
  await mock();
  await other.call('mock_requests', { tabId, clear: true });
  const code = `await expect(() => page.click('button')).toPass()`;
  expect(await one.refused('script', { code })).toMatch(/your mocks.*no input had been sent/s);
  await mock();
  await other.call('mock_requests', { tabId, clear: true });
  const steps = [
    { tool: 'mock_requests', args: { url: '*api*', status: 500 } },
    { tool: 'click', args: { selector: 'button' } },
  ];
  expect(await one.call('batch', { steps })).toContain('clicked');
});

test('an identity keeps clear of the names that the user works under', async () => {
  const agent = await t.browser.agent();
  const url = t.site.page('App');
  const under = (name) => url.replace('127.0.0.1', `${name}.localhost`);
  const hostOf = async (identity) => /http:\/\/([^:]+)/.exec(await agent.call('open_tab', { url, identity }))[1];
  const visited = await t.user.opens(under('admin'));
  await t.user.inWorker((id) => chrome.tabs.remove(id), visited);
  await t.user.inWorker((address) => chrome.cookies.set({ url: address, name: 'who', value: 'owner' }), under('shop'));
  const hosts = [await hostOf('admin'), await hostOf('shop'), await hostOf('ann')];
  const tabId = tabIdIn(await agent.call('storage', { action: 'set', kind: 'cookie', name: 'who', value: 'ann' }));
  await agent.call('close_tab', { tabId });
  expect([...hosts, await hostOf('admin'), await hostOf('ann')]).toEqual(
    ['admin-2', 'shop-2', 'ann', 'admin-2', 'ann'].map((name) => `${name}.localhost`),
  );
  expect(await agent.refused('open_tab', { url: under('admin'), identity: 'admin' })).toContain('The user works under');
});
