// Why a value is wrong and why an action is slow: locals, logpoints and profiles.
import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';
import { react } from '../support/site.js';
import { until } from '../support/wait.js';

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

  test('are those of the very throw, masked, and without what is not assigned yet', async () => {
    await page();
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
    await t.value('window.noisy = true');
    await t.call('type', { selector: 'input', text: 'teapot' });
    expect(await t.value('[one("input").value, seen.splice(0).length]')).toEqual(['teapot', 12]);
    expect(await click('#statement')).toContain('+ went on');
    expect(await t.seen()).toEqual(['mousedown', 'click']);
  });

  test("leave a pause of the user's DevTools alone, and its setting for exceptions", async () => {
    await page({ pathname: '/debugged' });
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

  test('are not read on other sites, nor at first in a large built app', async () => {
    await page({ host: 'shop.example' });
    expect(await click('#loop')).not.toContain('locals');
    const large = t.site.file('/vendor.min.js', `/*${' '.repeat(3_000_000)}*/`, {}, 'large.test');
    const html = `<script src="${large}"></script>${buttons({ go: 'const size = 7; size.of.it' })}`;
    await t.show(html, { host: 'large.test' });
    expect(await click('#go')).toContain('no locals: in an app this large');
    expect(await click('#go')).toContain('locals of onclick: {size: 7');
  });
});

describe('in React', () => {
  const APP = react(`function Row({ item }) { const label = 'row ' + item.id; return <p>{label}{item.price.cents}</p>; }
  function App() {
    const [rows, setRows] = React.useState([]);
    const order = { id: 7 };
    return <><button id="pay" onClick={() => order.total.cents}>Pay</button>
      <button id="add" onClick={() => setRows([order])}>Add</button>{rows.map((item) => <Row key="1" item={item} />)}</>;
  }`);

  test('errors that it catches and reports have their locals', async () => {
    await t.go(await t.site.app(APP, undefined, 'development'));
    expect(await click('#pay')).toContain('locals of onClick: {order: {id: 7}}');
    expect(await click('#add')).toContain('locals of Row: {label: "row 7", item: {id: 7}}');
  });
});
