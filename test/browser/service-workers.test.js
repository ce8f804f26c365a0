// A service worker is shared with the user's tabs, so what an agent sets up must hold for its own tab alone.
import { beforeAll, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';
import { until } from '../support/wait.ts';

const t = useBrowser();
const HOST = 'shared.localhost';
const WORKER = `onactivate = (event) => event.waitUntil(clients.claim());
  onfetch = (event) => {
    const { request } = event;
    if (request.method === 'DELETE') return event.respondWith(new Response('stubbed'));
    if (request.url.endsWith('/is-old')) return event.respondWith(new Response(String(self.isOld)));
    const keep = async (response) => { await (await caches.open('all')).put(request, response.clone()).catch(() => {}); return response };
    event.respondWith(fetch(request).then(keep, () => new Response('kept')));
  };
  onmessage = (event) => event.waitUntil(fetch('/text').then(() => 'sent', () => 'held').then((what) => event.source.postMessage(what)))`;
const ask = (path, method = 'GET') => `fetch('${path}', { method: '${method}' }).then((response) => response.text())`;
const usersAnswer = (...request) => t.user.evaluate('?user', ask(...request));
let app;

beforeAll(async () => {
  t.site.file('/worker.js', WORKER);
  app = t.site.page(
    `<script>navigator.serviceWorker.oncontrollerchange=()=>say('Ready');navigator.serviceWorker.register('/worker.js')</script>`,
    { host: HOST },
  );
  await t.go(app);
  await t.call('wait_for', { text: 'Ready' });
});

test("with no other tab of the site, offline holds for the worker's own requests too", async () => {
  const inBackground =
    'new Promise((done) => { navigator.serviceWorker.onmessage = ({ data }) => done(data); navigator.serviceWorker.controller.postMessage(1) })';
  await t.call('emulate', { network: 'offline' });
  expect([await t.value(ask('/text')), await t.value(inBackground)]).toEqual(['kept', 'held']);
  await t.call('emulate', { reset: true });
  expect([await t.value(ask('/text')), await t.value(inBackground)]).toEqual(['ok', 'sent']);
});

test('offline and a slow network leave alone a tab that the user opens meanwhile', async () => {
  const tabId = Number(/^tab (\d+)/.exec(await t.call('emulate', { network: 'offline' }))[1]);
  await t.user.opens(`${app}?user`);
  expect(await t.user.evaluate('?user', 'document.title')).toBe('Test');
  expect([await t.value(ask('/text', 'POST'), { tabId }), await usersAnswer('/text', 'POST')]).toEqual(['kept', 'ok']);
  await t.call('emulate', { network: 'slow-3g' });
  await t.value(`${ask('/text?say=slow')}.then(say), 0`);
  expect(await usersAnswer('/text?say=quick')).toBe('quick');
  expect(await t.value('document.body.innerText')).not.toContain('slow');
  await t.call('wait_for', { text: 'slow' });
  await t.call('emulate', { reset: true });
});

test('a mock answers what it matches in this tab, and the worker stays in charge of the rest', async () => {
  const elsewhere = t.site.at('/text?say=far', 'localhost');
  expect(await t.call('mock_requests', { url: '*/text?say=*', body: 'mocked' })).toContain('service worker');
  const answers = `Promise.all([${ask('/text?say=real')}, ${ask(elsewhere, 'PUT')}, ${ask('/text', 'DELETE')}])`;
  expect(await t.value(answers)).toEqual(['mocked', 'mocked', 'stubbed']);
  expect(await t.call('network', { filter: 'say=real' })).toContain('(mocked)');
  expect(await t.value(`caches.match('/text?say=real').then(Boolean)`)).toBe(false);
  expect(await usersAnswer('/text?say=real')).toBe('real');
});

test('it holds when Chrome has stopped the worker and starts it again', async () => {
  await t.user.evaluate('/worker.js', 'self.isOld = true');
  await t.user.send('Target.closeTarget', { targetId: (await t.user.target('/worker.js')).targetId });
  await until('a new worker', async () => (await usersAnswer('/is-old').catch(String)) === 'undefined');
  expect(await t.value(ask('/text?say=real'))).toBe('mocked');
  await t.call('mock_requests', { clear: true });
  expect(await t.value(ask('/text?say=real'))).toBe('real');
});

test('without one, a mock wins over the cache, which goes on serving the rest', async () => {
  const script = (name) => t.site.file(`/${name}.js`, `say('${name}')`, { 'cache-control': 'max-age=600' });
  const page = t.site.page(`<script src=${script('first')}></script><script src=${script('second')}></script>`);
  await t.go(page);
  await t.call('mock_requests', { url: '*/first.js', body: `say('mocked')` });
  expect(await t.go(`${page}?again`)).toMatch(/mocked\n +second/);
  expect(t.site.hits.filter((hit) => hit.endsWith('/second.js'))).toHaveLength(1);
});
