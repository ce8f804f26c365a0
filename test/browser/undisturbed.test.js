// Looking at a page, and leaving it, changes nothing for the page or for its user.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';
import { scratch } from '../support/processes.ts';
import { EXTENSION } from '../support/user.ts';
import { until } from '../support/wait.ts';

/** An extension that puts a frame into pages of one host, and another at each focus. */
function passwordManager() {
  const folder = scratch('manager');
  const matches = ['http://vault.example/*'];
  const files = {
    'manifest.json': JSON.stringify({
      manifest_version: 3,
      name: 'Manager',
      version: '1',
      content_scripts: [{ matches, js: ['add.js'] }],
      web_accessible_resources: [{ matches, resources: ['menu.html'] }],
    }),
    'add.js': `const frame = (id) => Object.assign(document.createElement('iframe'), { id, src: chrome.runtime.getURL('menu.html') });
      let menu;
      document.querySelector('hr')?.before(frame('bar'));
      addEventListener('focusin', ({ target }) => target.matches('input') && document.body.append((menu = frame('menu'))));
      addEventListener('focusout', () => menu?.remove());`,
    'menu.html': '<script src="menu.js"></script>',
    'menu.js': `parent.postMessage('working', '*')`,
  };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  return folder;
}

const t = useBrowser({ flags: [`--load-extension=${passwordManager()}`] });

const comesTrue = (url, expression) => until(expression, () => t.user.evaluate(url, expression).catch(() => false));
const PATCHED = `Symbol.for('tabwire.tracker') in window || !String(setTimeout).includes('setTimeout')`;
const SPY = `const spy = (target, name) => new Proxy(target, new Proxy({}, { get: (_, trap) => (...args) => (note(name, trap, typeof args[1] === 'string' ? args[1] : ''), Reflect[trap](...args)) }));`;

async function whilePaused(work) {
  await t.user.sets({ paused: true });
  try {
    await work();
  } finally {
    await t.user.sets({ paused: false });
  }
}

describe('logging a value', () => {
  const LOGS = `${SPY}
    class Cart { items = [1]; get total() { note('class getter') } toJSON() { note('toJSON') } *[Symbol.iterator]() { note('iterator') } }
    class Tagged { get [Symbol.toStringTag]() { note('tag'); return 'Map' } }
    class Listing extends Map { forEach() { note('forEach') } get size() { note('size') } [Symbol.iterator]() { note('iterator') } }
    customElements.define('x-card', class extends HTMLElement { get textContent() { note('text') } getAttribute() { note('attribute') } });
    const revoked = Proxy.revocable({}, {}); revoked.revoke();
    const form = new FormData(); form.set('size', 'large');
    const getter = (error, key) => Object.defineProperty(error, key, { get() { note(key); return 'x' } });
    function logAll() {
      console.log('state', spy({ cart: spy({ loads: [7] }, 'inner') }, 'outer'), { held: spy([8], 'list') });
      console.log({ odd: [spy(() => {}, 'function'), revoked.proxy, Object.create(spy({}, 'prototype')), new Cart(), new Tagged()] });
      console.log({ kinds: [new Listing([['a', 1]]), form, new Headers({ accept: 'text/css' }), document.createElement('x-card'), /a/g, new Date(0), new URL('http://a.test/')] });
      console.log({ errors: [getter(new Error('a'), 'stack'), getter(new Error(), 'message')] }, Object.defineProperty([], 0, { get() { note('item') } }));
    }`;
  const STATE = 'state Proxy {cart: Proxy {loads: [7]}} {held: Proxy [8]}';
  const KINDS = `[Map [["a", 1]], FormData [["size", "large"]], Headers [["accept", "text/css"]], <x-card>, /a/g, "1970-01-01T00:00:00.000Z", http://a.test/]`;
  /** Chrome's console looks at some things by itself, so a host that is not recorded is the measure. */
  async function seenOn(host, script) {
    const url = t.site.page(`<script>${script}</script>`, { host });
    const tabId = await t.user.opens(url);
    return { url, tabId, seen: await t.user.evaluate(url, 'seen') };
  }

  test("runs none of the page's code, and an agent that comes later sees inside proxies", async () => {
    const plain = await seenOn('shop.example', `${LOGS} logAll()`);
    const { url, tabId, seen } = await seenOn('app.test', `${LOGS} logAll()`);
    expect(seen).toEqual(plain.seen);
    const logs = await t.call('console_logs', { tabId });
    expect([logs.split('state').length, logs]).toEqual([2, expect.stringContaining(`${STATE} at page-`)]);
    expect(logs).toContain(KINDS);
    expect(await t.user.evaluate(url, 'seen')).toEqual(plain.seen);
  });

  test('runs none while an agent is attached', async () => {
    const plain = await seenOn('shop.example', `${LOGS} logAll()`);
    const { url, tabId } = await seenOn('app.test', LOGS);
    await t.call('evaluate', { tabId, expression: 'logAll()' });
    const logs = await t.call('console_logs');
    for (const part of [STATE, KINDS, 'Cart {items: [1]}']) expect(logs).toContain(part);
    expect(await t.user.evaluate(url, 'seen')).toEqual(plain.seen);
  });

  test('tells a proxy in optimised code, and where the page has limited or locked its stacks', async () => {
    const { seen } = await seenOn(
      'app.test',
      `${SPY} for (let i = 0; i < 3000; i++) console.debug({ i }, spy({}, 'hot'));
      Error.stackTraceLimit = 0; console.log(spy({}, 'no stacks')); note(Error.stackTraceLimit);
      Error.prepareStackTrace = () => note('hook'); Object.freeze(Error); console.log(spy({}, 'locked'))`,
    );
    expect(seen).toEqual(['0']);
  });

  test('calls no stack hook, and keeps errors across pages', async () => {
    const script = `function fail() { return new Error('outer', { cause: new TypeError('inner') }) }
      console.error(fail());
      class Late extends Error { get message() { note('message') } }
      console.error((function makeLate() { return new Late() })());
      Object.prototype.toJSON = () => note('toJSON');
      Error.prepareStackTrace = () => note('hook');
      console.error(new Error('hooked'))`;
    const plain = await seenOn('shop.example', script);
    const { url, tabId, seen } = await seenOn('app.test', script);
    expect(seen).toEqual(plain.seen);
    const next = t.site.page('', { host: 'app.test' });
    await t.user.evaluate(url, `location = '${next}'`);
    await comesTrue(next, 'true');
    expect(await t.call('console_logs', { tabId })).toMatch(
      /Error: outer[\s\S]*fail[\s\S]*caused by TypeError: inner[\s\S]*makeLate[\s\S]*Error: hooked.*page-\d+:\d+/,
    );
  });

  test("leaves an error's stack as it would have been", async () => {
    const script = `const error = new Error('first'); console.log({ error }, error); error.message = 'second'; note(error.stack.split('\\n')[0])`;
    expect((await seenOn('app.test', script)).seen).toEqual((await seenOn('shop.example', script)).seen);
  });

  test('costs a tab that nobody drives no more for a huge value than for a large one, and less in a flood', async () => {
    const { url } = await seenOn(
      'app.test',
      `const rows = (size) => Array.from({ length: size }, (_, id) => [id, { id }]);
      const made = (size) => [
        [rows(size)], [new Map(rows(size))], [new Set(rows(size))], [Object.fromEntries(rows(size))], rows(size),
        ['%% '.repeat(size * 2)], [Object.assign(document.createElement('ul'), { innerHTML: '<li></li>'.repeat(size) })],
      ];`,
    );
    await t.user.within(url, async (send) => {
      await send('Profiler.enable');
      await send('Profiler.startPreciseCoverage', { callCount: true });
      /** How many calls the recorder makes of its own functions. */
      const work = async (expression) => {
        await send('Runtime.evaluate', { expression: `dispatchEvent(new Event('tabwire-collect-notes'))` });
        await send('Profiler.takePreciseCoverage');
        await send('Runtime.evaluate', {
          expression: `${expression}; dispatchEvent(new Event('tabwire-collect-notes'))`,
        });
        const { result } = await send('Profiler.takePreciseCoverage');
        const functions = result
          .filter((script) => script.url === 'tabwire-recorder.js')
          .flatMap((script) => script.functions);
        return functions.reduce((sum, { ranges }) => sum + ranges[0].count, 0);
      };
      for (let kind = 0; kind < 7; kind++) {
        const large = await work(`console.log(...made(3000)[${kind}])`);
        expect(large).toBeGreaterThan(0);
        expect(await work(`console.log(...made(12000)[${kind}])`)).toBeLessThan(large * 1.1);
      }
      const one = await work('console.log(rows(3000))');
      expect(await work('{ const all = rows(3000); for (let i = 0; i < 500; i++) console.log(all) }')).toBeLessThan(
        one * 100,
      );
    });
  });

  test('does not subscribe a Vue effect to the state that it logs', async () => {
    const url = await t.site.app(`import { reactive, watchEffect } from 'vue';
      const cart = reactive({ loads: 0, items: [{ name: 'tent' }] });
      watchEffect(() => { console.log('loading', cart); note('ran') }, { flush: 'sync' }); cart.loads++`);
    const tabId = await t.user.opens(url);
    expect(await t.call('console_logs', { tabId })).toContain('{loads: 1, items: [{name: "tent"}]}');
    expect(await t.user.evaluate(url, 'seen')).toEqual(['ran']);
  });
});

describe('the tracker', () => {
  test('runs no getter or trap that would not have run', async () => {
    const html = `<button onclick="run()">Go</button><script>${SPY}
      customElements.define('x-note', class extends HTMLElement { get textContent() { note('text') } get isConnected() { note('connected') } matches() { note('matches') } });
      class Address extends URL { get href() { note('href') } }
      async function run() {
        await fetch(new Address('/text', location), spy({}, 'init'));
        await fetch(spy({ toString: () => '/text' }, 'url'), { get keepalive() { note('keepalive') } });
        await scheduler.postTask(() => ({ get then() { note('then') } }), { get delay() { note('delay'); return 1 } }).then(() => {});
        await new Promise((done) => setTimeout(spy(done, 'callback'), Object.assign(() => {}, { valueOf: () => (note('ms'), 1) })));
        clearTimeout({ valueOf: () => (note('id'), 0), toString: () => note('id as text') });
        document.body.append(document.createElement('x-note')); say('Done'); window.done = true;
      }</script>`;
    const url = t.site.page(html, { host: 'shop.example' });
    await t.user.opens(url);
    const alone = await t.user.evaluate(url, 'run().then(() => seen)');
    await t.call('open_tab', { url: t.site.page(html) });
    expect(await t.call('click', { selector: 'button' })).toContain('Done');
    expect(await t.seen()).toEqual(alone);
  });

  test('takes the place of one that an earlier release has left in the page', async () => {
    const old = `const key = Symbol.for('tabwire.tracker'); window[key] = {};
      addEventListener('tabwire-let-go', () => delete window[key], { once: true })`;
    const html = `<button onclick="setTimeout(() => say('Done'), 300)">Go</button><script>{ ${old} }</script>`;
    const tabId = await t.user.opens(t.site.page(html, { host: 'shop.example' }));
    expect(await t.call('click', { tabId, selector: 'button' })).toContain('Done');
  });

  test("gets through a page's wrapped dispatchEvent, and nonsense in its answers spoils no reply", async () => {
    const html = `<canvas width=200 height=200></canvas>
      <button onclick="navigator.clipboard.writeText('tent'); say('Done')">Go</button><script>
      const { dispatchEvent } = EventTarget.prototype;
      EventTarget.prototype.dispatchEvent = function (event) { return dispatchEvent.call(this, event) };
      for (const name of ['tabwire-canvas-times', 'tabwire-find-listeners'])
        addEventListener(name, () => window.dispatchEvent(new CustomEvent(name + '-answer', { detail: { toString: 1 } })));
      </script>`;
    const tabId = await t.user.opens(t.site.page(html));
    expect(await t.call('click', { tabId, selector: 'button' })).toMatch(/copied 4 characters[\s\S]*Done/);
  });

  test('lets a failed stream close when the page cancels it', async () => {
    let closed;
    t.site.route('/endless', (_, response) => {
      response.writeHead(500, { 'content-type': 'text/plain' }).write('x'.repeat(2000));
      closed = once(response, 'close');
    });
    await t.show('');
    await t.call('evaluate', { expression: `await (await fetch('/endless')).body.cancel()` });
    await closed;
  });
});

describe('a tab that is let go', () => {
  test('hears that it is hidden, and has no patches or listeners left, in frames neither', async () => {
    const frame = t.site.page('<button>In</button>', { host: 'other.example' });
    const url = t.site.page(`<iframe src="${frame}"></iframe><button id=go>Go</button>`, { host: 'shop.example' });
    const tabId = await t.user.opens(url);
    await comesTrue(frame, `!!one('button')`);
    await t.call('click', { tabId, selector: '#go' });
    await t.user.opens(t.site.page(''));
    expect(await t.user.evaluate(frame, PATCHED)).toBe(true);
    await whilePaused(async () => {
      await comesTrue(url, `document.hidden && !document.hasFocus() && !(${PATCHED})`);
      await comesTrue(frame, `!(${PATCHED})`);
      const listeners = await t.user.within(url, async (send) => {
        const { objectId } = (await send('Runtime.evaluate', { expression: 'window' })).result;
        return (await send('DOMDebugger.getEventListeners', { objectId, pierce: true })).listeners;
      });
      expect(listeners).toEqual([]);
    });
    await t.call('console_logs', { tabId });
    expect(await t.user.evaluate(url, `!document.hidden || ${PATCHED}`)).toBe(false);
  });

  test('is tracked after Back while it is driven, and not afterwards', async () => {
    const [first, second] = ['onpageshow = (event) => note(event.persisted)', ''].map((script) =>
      t.site.page(`<script>${script}</script>`, { headers: { 'cache-control': 'max-age=0' } }),
    );
    await t.call('open_tab', { url: first });
    await t.go(second);
    await t.call('navigate', { action: 'back' });
    await comesTrue(first, `seen.at(-1) === 'true' && (${PATCHED})`);
    await t.call('navigate', { action: 'forward' });
    await whilePaused(async () => {
      await comesTrue(second, `!(${PATCHED})`);
      await t.user.evaluate(second, 'history.back()');
      await comesTrue(first, 'seen.length === 3');
      expect(await t.user.evaluate(first, PATCHED)).toBe(false);
    });
  });
});

describe("another extension's frame", () => {
  const IN_PLACE = `one('#bar')?.nextSibling === one('hr')`;
  async function open(html) {
    const url = t.site.page(`<script>onmessage = ({ data }) => note(data); console.log('hello')</script>${html}`, {
      host: 'vault.example',
    });
    const tabId = await t.user.opens(url);
    if (html.includes('<hr>')) await comesTrue(url, 'seen.length === 1');
    return { url, tabId };
  }
  /** Goes on until it has counted, since a press straight after a call is taken for the agent's. It gives up before the frames would come back by themselves. */
  const userClicksUntil = (url, expression) =>
    until(
      expression,
      async () => {
        await t.user.within(url, async (send) => {
          for (const type of ['mousePressed', 'mouseReleased'])
            await send('Input.dispatchMouseEvent', { type, x: 20, y: 18, button: 'left', clickCount: 1 });
        });
        return t.user.evaluate(url, expression);
      },
      8000,
    );

  test('is back and working straight after a read of the console', async () => {
    const { url, tabId } = await open('<p>Above</p><hr>');
    expect(await t.call('console_logs', { tabId })).toContain('hello');
    await until('the frame', () => t.user.evaluate(url, `${IN_PLACE} && seen.length === 2`), 3000);
    expect(await t.call('network', { tabId })).toContain('recording stops between calls');
  });

  test('is back when the user returns, unless its extension has removed it meanwhile', async () => {
    const { url, tabId } = await open('<p>Above</p><input><button>Go</button><hr>');
    await t.call('type', { tabId, selector: 'input', text: 'Ann' });
    await t.call('click', { selector: 'button' });
    expect(await t.user.evaluate(url, `!!one('iframe')`)).toBe(false);
    await userClicksUntil(url, IN_PLACE);
    expect(await t.user.evaluate(url, `!!one('#menu')`)).toBe(false);
  });

  test("opens for the user's own click in a driven tab", async () => {
    const { url, tabId } = await open('<input>');
    await t.call('snapshot', { tabId });
    await userClicksUntil(url, `!!one('#menu') && seen.length > 0`);
    expect(await t.user.evaluate(url, PATCHED)).toBe(false);
  });

  test.each([
    [
      'the worker is stopped',
      async () =>
        t.user.send('Target.closeTarget', { targetId: (await t.user.target(`${EXTENSION}/background.js`)).targetId }),
    ],
    ['the extension is reloaded', () => t.user.inWorker(() => void setTimeout(() => chrome.runtime.reload(), 50))],
  ])('is back, and the patches gone, when %s', async (_, fault) => {
    const agent = await t.browser.agentIn(scratch());
    const url = t.site.page('<hr>', { host: 'vault.example' });
    await until('the bridge', () => agent.call('list_tabs').catch(() => false));
    await agent.call('open_tab', { url });
    await agent.call('snapshot');
    expect(await t.user.evaluate(url, `!one('iframe') && (${PATCHED})`)).toBe(true);
    await fault();
    await until('the tab to be as it was', () => t.user.evaluate(url, `${IN_PLACE} && !(${PATCHED})`));
  });
});
