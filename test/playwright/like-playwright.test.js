// Generated locators and scripts give the same values in `script` as in Playwright itself.
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';

const t = useBrowser();
const AsyncFunction = (async () => {}).constructor;

const row = (name, index) =>
  `<tr class="row ${index % 2 ? 'odd' : ''}" data-testid="row-${index}"><th>${name}<td>${index * 7}<td><button ${index === 2 ? 'disabled' : ''} title="Drop ${name}">Drop</button>`;
/** Playwright types a capital without Shift, and Tabwire with it, so that is not noted. */
const PAGE = `<h1>Pantry</h1><h2 hidden>Pantry  stock</h2><nav aria-label=Main><a href=#a>Stock</a> <a href=#b aria-hidden=true>Orders</a></nav>
<table><tbody>${['Rice', 'Brown rice', 'Oats', 'Salt "fine"'].map(row).join('')}</table>
<label>Name <input id=name placeholder="Full name" value=Ann></label><label for=qty>Quantity</label><input id=qty type=number>
<textarea aria-label=Notes></textarea><div contenteditable role=textbox aria-label=Story style="min-height:2em"></div><input type=date aria-label=Due>
<label><input type=checkbox> Urgent</label><label><input type=radio name=size checked> Small</label><label><input type=radio name=size> Large</label>
<select aria-label=Shelf><option value=1>Top<option value=2>Low shelf</select><button aria-pressed=true style="border:4px solid">Stock <b>up</b></button>
<img alt="Rice bag" width=9 height=9><p style="visibility:hidden">Oats soon</p><div id=host></div><iframe title=Side srcdoc="<button>Drop</button><p>Rice inside"></iframe>
<script>one('#host').attachShadow({mode:'open'}).innerHTML='<button>Stock in shadow</button>';
for (const type of ['click','dblclick','contextmenu','input','change','keydown','focusin'])
  addEventListener(type, (e) => note(type, e.target.localName, e.key ?? e.data ?? '', e.shiftKey && e.key?.length !== 1 ? 'shift' : ''), true)</script>`;

let url;
let page;

beforeAll(async () => {
  url = t.site.page(PAGE);
  page = await (await t.user.playwright()).newPage();
});

async function compare(code) {
  const [reply] = await Promise.all([
    t.call('script', { code: `await page.goto('${url}');\n${code}` }),
    page.goto(url),
  ]);
  const theirs = await new AsyncFunction('page', code)(page);
  expect(JSON.parse(reply.split('\n').find((line) => /^[[{]/.test(line))), code).toEqual(theirs);
}

const written = (...values) => fc.constantFrom(...values).map((value) => JSON.stringify(value));
const text = fc.oneof(
  written('Rice', 'rice', 'Drop', 'stock', 'Stock up', 'Pantry stock', 'Salt "fine"', 'name', 'Oats', '7'),
  fc.constantFrom('/^Rice/', '/rice/i', '/\\d+/', '/"/'),
);
const exact = fc.constantFrom('', ', { exact: true }');
const filled = (write, ...parts) => fc.tuple(...parts).map((values) => write(...values));
const role = written('button', 'row', 'link', 'heading', 'textbox', 'cell', 'rowheader', 'radio', 'img');
const query = fc.oneof(
  filled((name, more) => `getByRole(${name}${more})`, role, fc.constantFrom('', '', ', { includeHidden: true }')),
  filled((name, given) => `getByRole(${name}, { name: ${given} })`, role, text),
  fc.constantFrom(
    "getByRole('button', { pressed: true })",
    "getByRole('radio', { checked: false })",
    'getByTestId(/row-[12]/)',
  ),
  filled(
    (by, given, how) => `getBy${by}(${given}${how})`,
    fc.constantFrom('Text', 'Text', 'Label', 'Title', 'Placeholder', 'AltText'),
    text,
    exact,
  ),
  written(
    'tr',
    '.odd',
    'td >> nth=1',
    'button:visible',
    'tr:has-text("rice")',
    '..',
    'xpath=//label',
    'text=Stock',
    '*',
  ).map((css) => `locator(${css})`),
);
const link = fc.oneof(
  query,
  fc.constantFrom('first()', 'last()', 'nth(2)', 'filter({ visible: true })'),
  filled((how, given) => `filter({ ${how}: ${given} })`, fc.constantFrom('hasText', 'hasNotText'), text),
  filled((how, inner) => `filter({ ${how}: page.${inner} })`, fc.constantFrom('has', 'hasNot'), query),
  filled((how, inner) => `${how}(page.${inner})`, fc.constantFrom('and', 'or', 'locator'), query),
);
const locator = fc.oneof(
  {
    weight: 9,
    arbitrary: filled((first, rest) => ['page', first, ...rest].join('.'), query, fc.array(link, { maxLength: 2 })),
  },
  { weight: 1, arbitrary: query.map((inner) => `page.frameLocator('iframe').${inner}`) },
);

test('generated locators find the same elements', async () => {
  const locators = fc.sample(locator, 150);
  await compare(`const found = {};
    for (const [code, locator] of [${locators.map((code) => `[${JSON.stringify(code)}, ${code}]`)}]) {
      const texts = (await locator.allTextContents()).map((text) => text.slice(0, 12));
      found[code] = [texts.length, texts.slice(0, 3), await locator.isVisible().catch((error) => /strict mode violation/.test(error.message))];
    }
    return Object.values(found)`);
});

const field = written('Name', 'Notes', 'Story').map((label) => `page.getByLabel(${label}, { exact: true })`);
const action = fc.oneof(
  filled((target, value) => `${target}.fill(${value})`, field, written('', 'Bo', 'é 😀')),
  filled((target, value) => `${target}.pressSequentially(${value})`, field, written('a B', '1!')),
  filled((target, key) => `${target}.press(${key})`, field, written('End', 'Backspace', 'x', 'Tab', 'ControlOrMeta+a')),
  filled((target, how) => `${target}.${how}`, field, fc.constantFrom('focus()', 'blur()', 'clear()')),
  fc.constantFrom(
    "page.getByLabel('Quantity').fill('12')",
    "page.getByLabel('Due').fill('2031-05-06')",
    "page.getByLabel('Urgent').check()",
    "page.getByLabel('Urgent').setChecked(false)",
    "page.check('text=Large')",
    "page.selectOption('select', 'Low shelf')",
    "page.getByLabel('Shelf').selectOption({ index: 0 })",
    "page.getByTitle('Drop Rice').click({ modifiers: ['Shift'] })",
    "page.getByText('up', { exact: true }).dblclick()",
    "page.click('h1', { button: 'right' })",
    "page.getByText('in shadow').click()",
    "page.getByTitle('Drop Oats').click({ force: true })",
    "page.locator('h1').dispatchEvent('click')",
    "page.keyboard.type('ok')",
    "page.keyboard.press('Shift+Tab')",
    'page.mouse.click(20, 30)',
  ),
);

test('generated scripts cause the same events and leave the same page', async () => {
  for (const actions of fc.sample(fc.array(action, { minLength: 6, maxLength: 6 }), 8))
    await compare(`${actions.map((code) => `await ${code};`).join('\n')}
      return [await page.evaluate(() => seen), await page.locator('body').ariaSnapshot()]`);
});

test('reads give the same values', () =>
  compare(`const button = page.getByRole('button', { name: 'Stock up' }), name = page.getByLabel('Name', { exact: true });
    const handle = await page.$('tr.odd');
    return [
      await button.innerHTML(), await button.getAttribute('aria-pressed'), await button.getAttribute('none'),
      (await button.boundingBox()).height, await page.locator('h2').boundingBox(), await page.innerText('h2'),
      await name.inputValue(), await name.isEditable(), await page.isChecked('[type=radio]'), await page.title(),
      await page.getByTitle('Drop Oats').isDisabled(), await page.locator('td').allInnerTexts(),
      await handle.$eval('th', (cell) => cell.textContent), (await handle.$$('td')).length, await page.$('aside'),
      await page.evaluate(([row, date]) => [row.className, date.getTime(), String(NaN)], [handle, new Date(5)]),
      (await page.evaluate(() => ({ at: new Date(9), none: undefined }))).at.getTime(), await page.evaluate('1 + 1'),
      await page.frames()[1].locator('p').textContent(), await (await page.waitForFunction((n) => n * 2, 4)).jsonValue(),
      (1234.5).toLocaleString('de-DE'), ['b10', 'b9'].sort((a, b) => a.localeCompare(b, 'en', { numeric: true })),
      new URL('../a?q=x y#h', page.url()).searchParams.get('q'), Buffer.from('é').toString('base64'),
    ]`));
