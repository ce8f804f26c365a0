// Why a value is wrong and why an action is slow: locals, logpoints and profiles.
import fs from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { startShop } from '../../examples/shop/server.ts';
import { tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { react } from '../support/site.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const click = (selector) => t.call('click', { selector });
const buttons = (handlers) =>
  Object.entries(handlers)
    .map(([id, code]) => `<button id="${id}" onclick="${code}">${id}</button>`)
    .join('');

const CART = `function total(items) {
  const apiKey = 'DUMMYlocal7Gq2Lx9Vt4Bn8';
  let sum = 0;
  for (const item of items) {
    const amount = item.price.amount;
    sum += amount;
  }
  return sum;
}
async function check(id) {
  await 0;
  throw new Error('refused');
}
for (const type of ['keydown', 'keyup', 'mousedown', 'click'])
  addEventListener(type, () => { if (window.noisy) try { note(type); null.x; } catch {} });`;

describe('locals', () => {
  const page = (options) =>
    t.show(
      `<script src="${t.site.file('/cart.js', CART, {}, options?.host)}"></script><input><form onsubmit="total([{ id: 6 }])"><button id="send">send</button></form>${buttons(
        {
          loop: 'total([{ price: { amount: 5 } }, { id: 2 }])',
          twins: 'for (const id of [1, 2, 3]) { const checked = check(id); if (id !== 2) checked.catch(() => {}) }',
          words: "try { total([{ id: 3 }]) } catch (error) { console.error('No total: ' + error.message) }",
          flood: 'for (let i = 0; i < 3000; i++) try { total([{}]) } catch {} total([{ id: 4 }])',
          statement: "debugger; say('went on')",
        },
      )}`,
      options,
    );

  const ask = () => t.call('logpoints', { errors: true });
  afterEach(() => t.call('logpoints', { clear: true }));

  test('are offered once, and until then nothing pauses the page', async () => {
    await page();
    expect(await click('#loop')).toContain('at cart.js:5\n    for its locals, call logpoints with errors: true');
    expect(await click('#loop')).not.toContain('locals');
    const pauses = await t.user.within(await t.value('location.pathname'), async (devTools) => {
      await devTools('Debugger.enable');
      await devTools('Debugger.setBreakpointsActive', { active: false });
      const heard = t.user.hears('Debugger.paused');
      await click('#words');
      await click('#statement');
      return heard;
    });
    expect(pauses).toEqual([]);
    expect(await ask()).toContain('active: logpoints at errors');
    expect(await click('#loop')).toContain('locals of total');
    expect(await t.call('logpoints', { clear: true })).not.toContain('active:');
    expect(await click('#loop')).not.toContain('locals');
  });

  test('are those of the very throw, masked, and without what is not assigned yet', async () => {
    await page();
    await ask();
    expect(await click('#loop')).toContain(
      'at cart.js:5\n    locals of total: {item: {id: 2}, items: [{…}, {…}], apiKey: "[secret-1]", sum: 5}',
    );
    expect(await click('#twins')).toMatch(/refused at cart\.js:12\n {4}locals of check: \{id: 2\}\n/);
    expect(await click('#words')).toMatch(/No total.*\n {4}locals of total: \{item: \{id: 3\}/);
    const flooded = await click('#flood');
    expect(flooded.match(/locals of.*/g)).toEqual([expect.stringContaining('{item: {id: 4}')]);
    expect(await click('#send')).toContain('locals of total: {item: {id: 6}');
  });

  test('cost no key or click, although Chrome drops input during a pause', async () => {
    await page();
    await ask();
    await t.value('window.noisy = true');
    expect(await t.call('type', { selector: 'input', text: 'teapot' })).not.toContain('dropped');
    expect(await t.value('[one("input").value, seen.splice(0).length]')).toEqual(['teapot', 12]);
    expect(await click('#statement')).toContain('+ went on');
    expect(await t.seen()).toEqual(['mousedown', 'click']);
  });

  test.each([false, true])("leave a pause of the user's DevTools alone, with errors %s", async (errors) => {
    await page({ pathname: '/debugged' });
    await t.call('logpoints', { errors });
    await t.user.within('/debugged', async (devTools) => {
      await devTools('Debugger.enable');
      expect(await t.refused('click', { selector: '#statement' })).toContain("paused in the user's DevTools");
      // This fails unless the page is still paused.
      await devTools('Debugger.resume');
      await until('the page to go on', async () => (await t.raw('snapshot')).text.includes('went on'));
      await devTools('Debugger.setPauseOnExceptions', { state: 'uncaught' });
      expect(await t.refused('click', { selector: '#loop' })).toContain("paused in the user's DevTools");
      await devTools('Debugger.resume');
    });
    await until('the page to go on', async () => !(await t.raw('snapshot')).isError);
  });

  test('are read at once in a large built app on any site, and for an error at load', async () => {
    const large = t.site.file('/vendor.min.js', `/*${' '.repeat(1_500_000)}*/`, {}, 'large.test');
    const start = t.site.file('/start.js', 'function start(port) { port.a.b } start(81)', {}, 'large.test');
    const html = `<script src="${large}"></script>${buttons({ go: 'const size = 7; size.of.it' })}`;
    await t.show(html, { host: 'large.test' });
    await ask();
    expect(await click('#go')).toContain('locals of onclick: {size: 7');
    expect(await t.show(`<script src="${start}"></script>`, { host: 'large.test' })).toContain('start: {port: 81}');
  });
});

describe('logpoints', () => {
  const PRICE = `function price(net) {
  let rate = net / 16;
  const token = 'DUMMYpoint7Gq2Lx9Vt4Bn8';

  const tax = net * rate;
  rate += 1;
  return tax + rate + token.length;
}
price(4);`;
  const serve = (source) => t.site.file('/lib/price.js', source);
  const handlers = { once: 'debugger; price(8)', often: 'for (let net = 0; net < 20000; net++) price(net)' };
  const reload = () => t.call('navigate', { action: 'reload' });

  test('give values through reloads and edits, stop in a hot loop, and leave nothing behind', async () => {
    await t.show(`<script src="${serve(PRICE)}"></script>${buttons(handlers)}`);
    const globals = await t.value('Object.keys(window).length');
    const set = await t.call('logpoints', { set: ['price.js:5 rate, token, tax, no.such'] });
    expect(set).toContain('before "const tax = net * rate;"; "tax" will have no value yet');
    const reply = await click('#once');
    expect(reply).toMatch(
      /lib\/price\.js:5 \{rate: 0\.5, token: "\[secret-\d\]", tax: \(not assigned yet\), no\.such: \(threw/,
    );
    expect(reply).not.toContain('console:');
    expect(await click('#often')).toMatch(/… 44 more hits.*\n.*\n.*\n {2}lib\/price\.js:5 stopped at 50 hits/);
    expect(await reload()).toContain('price.js:5 {rate: 0.25');
    expect(await t.call('console_logs', { limit: 1 })).toContain('logpoint lib/price.js:5 {rate: 0.25');

    serve(PRICE.replace('  let rate', '  net += 0;\n  let rate'));
    await reload();
    expect(await click('#once')).toContain('price.js:6 {rate: 0.5');
    serve(PRICE.replace(/const tax.*\n.*/, 'const tax = 1;'));
    await reload();
    expect(await click('#once')).toMatch(/"lib\/price\.js:6" \(unbound[^{]*$/);

    expect(await t.call('logpoints', { clear: true })).toContain('cleared 1 logpoint');
    expect(await t.value('Object.keys(window).length')).toBe(globals);
  });

  test('report only where their condition holds, and prefer the odd value among many', async () => {
    const odd = { odd: "for (let net = 0; net < 40; net++) price(net === 23 ? '16' : net)" };
    await t.show(`<script src="${serve(PRICE)}"></script>${buttons(odd)}`);
    const hitsOf = async (spec) => {
      await t.call('logpoints', { set: [`price.js:5 ${spec}`] });
      return (await click('#odd')).match(/(?<=price\.js:5 )\{.*/g);
    };
    expect(await hitsOf('net')).toEqual(['0', '1', '2', '"16"', '38', '39'].map((net) => `{net: ${net}}`));
    expect(await hitsOf('net, rate if rate === 1')).toEqual(['{net: 16, rate: 1}', '{net: "16", rate: 1}']);
    expect((await hitsOf('net if nett > 1'))[0]).toMatch(/^\{if nett > 1: \(threw "ReferenceError/);
    await t.call('logpoints', { clear: true });
  });

  test('refuse what cannot work, and end with their agent', async () => {
    await t.show(`<script src="${serve(PRICE)}"></script>${buttons(handlers)}`);
    const refusal = (spec) => t.refused('logpoints', { set: ['price.js:5 rate', spec] });
    expect(await refusal('prise.js:5 rate')).toContain('The nearest are "lib/price.js"');
    expect(await refusal('price.js:4 rate')).toContain(
      'has no code that runs. Give the line of a statement, such as 3 or 5',
    );
    expect(await refusal('price.js:5 rate +')).toMatch(/^tab .*\n.* has a syntax error/);
    const other = await t.browser.agent();
    await other.call('logpoints', { set: ['price.js:5 rate'], tabId: tabIdIn(await t.call('logpoints')) });
    await other.transport.terminateSession();
    await until('its logpoint to end', async () => (await t.value('typeof tabwireLogpoint')) === 'undefined');
    expect(await click('#once')).not.toContain('logpoint');
  });
});

describe('in the minified shop', () => {
  let shop;
  beforeAll(async () => {
    shop = await startShop(0);
  });
  afterAll(() => shop.close());

  test("the throw, the wrong total and the slow keystroke are explained in the source's own names", async () => {
    await t.go(shop.url);
    await t.call('logpoints', { errors: true });
    expect(await click('tr:nth-child(4) button')).toContain('locals of addToCart: {product: {name: "Gift card"}');
    await t.call('logpoints', { set: ['cart.ts:7 totalCents, product.price'] });
    expect(await click('tr:nth-child(2) button')).toContain(
      'src/cart.ts:7 {totalCents: 0, product.price: {"cents":"800"}}',
    );
    await t.call('logpoints', { clear: true });
    const steps = [{ tool: 'type', args: { selector: '#town', text: 'A' } }];
    expect(await t.call('profile', { steps })).toMatch(/\n {2}\d+ ms editDistance src\/towns\.ts:9/);
  });
});

describe('profile', () => {
  const steps = [{ tool: 'click', args: { selector: '#go' } }];

  test('is pointed to by a long task, queues, saves a masked trace, and tells of steps that fail', async () => {
    const url = t.site.file('/spin.js', 'function spin() { for (const end = Date.now() + 200; Date.now() < end; ); }');
    const page = t.site.page(
      `<script src="${url}"></script>${buttons({ go: "spin(); fetch('/text?token=DUMMYtrace7Gq2Lx9Vt4Bn8')" })}`,
    );
    await t.go(page);
    expect((await t.raw('click', { selector: '#go' })).longTask).toMatch(/^long task: \d+ ms; profile says why/);
    const other = await t.browser.agent();
    const [saved, failed] = await Promise.all([
      t.raw('profile', { steps, path: 'trace.json' }),
      other.refused('profile', {
        steps: [
          { tool: 'navigate', args: { url: page } },
          ...steps,
          { tool: 'evaluate', args: { expression: 'no.such' } },
        ],
      }),
    ]);
    await other.call('close_tab', { tabId: tabIdIn(failed) });
    await other.close();
    expect(saved.longTask).toBeUndefined();
    expect(failed).toContain('Step 3 of 3 (evaluate) failed');
    for (const reply of [saved.text, failed]) expect(reply).toMatch(/\d+ ms spin spin\.js:1/);
    const trace = fs.readFileSync(/^saved (.*) \(/m.exec(saved.text)[1], 'utf8');
    expect(JSON.parse(trace).traceEvents[0].name).toBe('TracingStartedInBrowser');
    expect(trace).toMatch(/text\?token=\[secret-\d\]/);
    expect(trace).not.toContain('DUMMYtrace');
  });

  test('names a function that has a logpoint', async () => {
    const code =
      'function sum(total) {\n  const end = Date.now() + 150;\n  while (Date.now() < end) for (let i = 0; i < 1e5; i++) total += i % 3;\n}';
    await t.show(`<script src="${t.site.file('/sum.js', code)}"></script>${buttons({ go: 'sum(4)' })}`);
    await t.call('logpoints', { set: ['sum.js:2 total'] });
    expect(await t.call('profile', { steps })).toMatch(/\d+ ms sum sum\.js:1/);
    expect(await click('#go')).toContain('{total: 4}');
    await t.call('logpoints', { clear: true });
  });

  test("says why React's components rendered, and errors that React reports have their locals", async () => {
    const app = react(`const Still = React.memo(function Still() { return <hr />; });
      function Row({ item }) { const label = 'row ' + item.id; return <p>{label}{item.price.cents}</p>; }
      function App() {
        const [count, setCount] = React.useState(0);
        const order = count < 2 ? { id: 7, price: { cents: 1 } } : { id: 8 };
        return <><button id="pay" onClick={() => order.total.cents}>Pay</button><Still />
          <button id="go" onClick={() => setCount(count + 1)}>Go</button><Row item={order} onPick={() => {}} /></>;
      }`);
    await t.go(await t.site.app(app, undefined, 'development'));
    expect(await t.call('profile', { steps })).toMatch(
      /rendered:\n {2}App: state count changed\n {2}Row: prop onPick is a new function, prop item is new but equal$/,
    );
    await t.call('logpoints', { errors: true });
    expect(await click('#pay')).toContain('locals of onClick: {order: {id: 7, price: {…}}}');
    expect(await click('#go')).toContain('locals of Row: {label: "row 8", item: {id: 8}}');
    await t.call('logpoints', { clear: true });
  });

  test("says why Vue's components rendered", async () => {
    const app = `import { createApp, h, ref } from 'vue';
      const Item = { name: 'Item', props: ['size'], render() { return h('p', this.size); } };
      const Still = { name: 'Still', render: () => h('hr') };
      createApp({ name: 'Cart', setup: () => ({ count: ref(0) }),
        render() { return [h('button', { id: 'go', onClick: () => this.count++ }), h(Item, { size: this.count }), h(Still)]; } }).mount('#root')`;
    await t.go(await t.site.app(app, undefined, 'development'));
    expect(await t.call('profile', { steps })).toMatch(
      /rendered:\n {2}Cart: state count changed\n {2}Item: prop size changed$/,
    );
  });
});
