// A tab shares processes, workers and its log with others. An agent gets what is its tab's, and changes only its own view.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { until } from '../support/wait.ts';

const t = useBrowser();
const busy = (name) =>
  `function ${name}() { for (const end = performance.now() + 60; performance.now() < end; ); performance.mark('${name}') }`;
const steps = [
  { tool: 'click', args: { selector: 'button' } },
  { tool: 'wait_for', args: { text: 'Done' } },
];

test("a profile has the tab's own page and worker, and not its opener's in the same process", async () => {
  const shared = t.site.file(
    '/both.js',
    `${busy('inOpener')} ${busy('inPopup')}
    const inWorker = (name) => new Promise((done) => { new Worker(name + '.js').onmessage = done })`,
  );
  for (const name of ['openersJob', 'popupsJob']) t.site.file(`/${name}.js`, `${busy(name)} ${name}(); postMessage(1)`);
  const popup = t.site.page(`<script src=${shared}></script><button>Go</button><script>
    one('button').onclick = async () => { inPopup(); await inWorker('popupsJob'); opener.postMessage(1) };
    onmessage = () => say('Done')</script>`);
  await t.show(`<script src=${shared}></script><a href="${popup}" target=_blank rel=opener>Open</a><script>
    onmessage = async ({ source }) => { await pause(1); inOpener(); await inWorker('openersJob'); source.postMessage(1) }</script>`);
  const tabId = Number(/opened tab (\d+)/.exec(await t.call('click', { selector: 'a' }))[1]);
  const reply = await t.call('profile', { tabId, steps, path: 'popup.json' });
  const trace = fs.readFileSync(/(\/\S*popup\.json)/.exec(reply)[1], 'utf8');
  for (const text of [reply.slice(reply.indexOf('profile:')), trace])
    expect([...new Set(text.match(/inOpener|inPopup|openersJob|popupsJob/g))].sort()).toEqual(['inPopup', 'popupsJob']);
});

test.each([
  ['in a process of its own', 'bank.example', 'shop.example'],
  ["in the page's process", 'bank.mall.example', 'shop.mall.example'],
])('a blocked frame that comes and goes %s is in no profile', async (_, blocked, host) => {
  await t.user.sets({ blockedSites: [blocked] });
  const frame = t.site.page(`<script>${busy('inBank')} inBank(); Promise.resolve().then(inBank)</script>`, {
    host: blocked,
  });
  await t.show(
    `<button>Go</button><script>${busy('inShop')} one('button').onclick = () => { inShop();
    const frame = Object.assign(document.createElement('iframe'), { src: '${frame}', onload() { frame.remove(); say('Done') } });
    document.body.append(frame) }</script>`,
    { host },
  );
  const reply = await t.refused('profile', { steps, path: 'shop.json' });
  expect(reply).toMatch(/inShop[\s\S]*No trace was saved/);
  expect(reply).not.toMatch(/inBank|bank\./);
});

test('an agent clears the console only for itself', async () => {
  const tabId = tabIdIn(await t.show(`<script>fail = () => console.error('Broken'); fail()</script>`));
  const other = await t.browser.agent();
  expect(await t.call('console_logs', { clear: true })).toContain('Broken');
  expect(await t.call('console_logs')).toContain('no console messages since they were cleared');
  await t.value('fail(), 0');
  expect((await t.call('console_logs')).split('console:')[1].match(/Broken|times/g)).toEqual(['Broken']);
  expect(await other.call('console_logs', { tabId })).toMatch(/Broken.*\(2 times\)/);
  await other.close();
});

test("a shared worker's and a service worker's errors come with the action, and once", async () => {
  const fail = (name) =>
    `console.log('Chatter'); console.error('${name} logged'); setTimeout(() => { throw Error('${name} threw') })`;
  t.site.file(
    '/hub.js',
    `onconnect = ({ ports: [port] }) => { port.postMessage(1); port.onmessage = () => { ${fail('Hub')} } }`,
  );
  t.site.file('/proxy.js', `onmessage = () => { ${fail('Proxy')} }`);
  await t.show(
    `<button>Sync</button><script>const { port } = new SharedWorker('/hub.js'); navigator.serviceWorker.register('/proxy.js');
    Promise.all([navigator.serviceWorker.ready, new Promise((done) => { port.onmessage = done })]).then(([{ active }]) => {
      say('Ready');
      one('button').onclick = () => { port.postMessage(1); active.postMessage(1); pause(200).then(() => say('Done')) };
    })</script>`,
    { host: 'workers.localhost' },
  );
  await t.call('wait_for', { text: 'Ready' });
  const replies = [await t.call('click', { selector: 'button' })];
  await until(
    'all four',
    async () => replies.push(await t.call('snapshot')) && replies.join().match(/ worker\)/g)?.length === 4,
  );
  expect(replies.join()).toMatch(/Hub threw.*hub\.js.*\(in shared worker\)/);
  expect(replies.join()).toMatch(/Proxy logged.*\(in service worker\)/);
  await t.user.sets({ paused: true });
  const isAttached = async () => (await t.user.target('/hub.js')).attached;
  await until('the worker to be let go', async () => !(await isAttached()));
  await t.user.sets({ paused: false });
  await until('the next call', () => t.call('snapshot').catch(() => false));
  await until('the worker to be held again', isAttached);
  expect((await t.call('console_logs')).match(/(?:Hub|Proxy) \w+|Chatter|times/g).sort()).toEqual([
    'Hub logged',
    'Hub threw',
    'Proxy logged',
    'Proxy threw',
  ]);
});
