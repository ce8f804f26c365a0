// The audit of layout beyond the view, and which rules `inspect` takes for the winners.
import { expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';

const t = useBrowser();
const linesOf = (reply) => reply.replace(/\be\d+ /g, '').split(/\n */);
const audit = async (more) => linesOf(await t.call('audit', { kind: 'layout', ...more }));

const LONG_PAGE = `<style>body { margin: 0 } #bar { position: fixed; inset: auto 0 0; height: 60px; opacity: 0; background: red }
  @media (30rem <= width < 500px) { h1 { width: 600px } } @media (min-width: 700px) { #bar { display: none } }</style>
  <h1>Orders</h1><input value="From the app"><p style="height: 3000px"></p><a href=#1>First</a> <a href=#2>Last</a><div id=bar></div>`;

test('covers are found below the fold and in what scrolls, and nothing stays scrolled', async () => {
  await t.show(`<div style="height: 100px; overflow: auto; position: relative"><p style="height: 900px"></p>
    <button>Deep</button><div id=lid style="position: absolute; top: 900px; width: 99px; height: 99px"></div></div>
    <p style="height: 3000px"></p><div style="position: relative"><p>Low</p><b id=ink style="position: absolute; inset: 0; background: red"></b></div>`);
  expect((await audit()).slice(2)).toEqual([
    'button "Deep" is 100% covered by text #lid, which is invisible',
    'text "Low" is 100% covered by text #ink',
  ]);
  expect(await t.value(`scrollY + one('div').scrollTop`)).toBe(0);
});

test('each fault is named with its widths, and the view is left as it was', async () => {
  await t.show(LONG_PAGE);
  await t.call('emulate', { width: 900, height: 500 });
  await t.call('evaluate', { expression: 'scrollTo(0, 70)' });
  expect((await audit({ widths: true })).filter((line) => line.startsWith('at '))).toEqual([
    'at 320 to 699 px: link "First" #1 is 100% covered by text #bar, which is invisible, and so is link "Last"',
    expect.stringMatching(/^at 480 to 499 px: heading "Orders" overflows the viewport by up to \d+ px at the right$/),
  ]);
  expect(await t.value('[innerWidth, innerHeight, scrollY].join()')).toBe('900,500,70');
  await t.call('emulate', { reset: true });
});

test('an SVG document can be inspected and audited', async () => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg"><style>text { fill: red }</style><text y="20">Tea</text></svg>';
  await t.go(t.site.file('/tea.svg', svg));
  expect(await t.call('inspect', { selector: 'text', styles: ['fill'] })).toContain('fill: red from text');
  expect((await audit())[1]).toContain('nothing overflows');
});

test('a page with typed text is not resized', async () => {
  await t.show(LONG_PAGE);
  await t.call('type', { selector: 'input', text: 'Half a letter' });
  await t.call('evaluate', { expression: `addEventListener('resize', () => note('resized'))` });
  expect((await audit({ widths: true }))[1]).toContain('No other widths were tried');
  expect(await t.seen()).toEqual([]);
  expect(await t.refused('audit', { kind: 'performance', widths: true })).toContain('only with kind: "layout"');
});

test('inspect follows variables, logical properties, nesting and layers', async () => {
  await t.show(`<style>@layer base, top; * { padding: 0; margin: 0 } .pad { --gap: 3px; padding: var(--gap); margin-inline-start: 7px }
    .pad { @media (width > 1px) { gap: 5px; &:last-child { gap: 6px } } }
    @layer base { p { color: red !important } } @layer top { p { color: blue !important } }</style><p class=pad dir=rtl>Text</p>`);
  const reply = await t.call('inspect', { selector: 'p', styles: ['padding-top', 'margin-right', 'row-gap', 'color'] });
  expect(
    linesOf(
      reply
        .replace(/ at \S+:\d+/g, '')
        .split('styles:\n')[1]
        .trim(),
    ),
  ).toEqual([
    'padding-top is 3px',
    'padding: var(--gap) from .pad',
    'overruled: padding: 0 from *',
    'margin-right is 7px',
    'margin-inline-start: 7px from .pad',
    'overruled: margin: 0 from *',
    'row-gap is 6px',
    'gap: 6px from .pad:last-child in @media (width > 1px)',
    'overruled: gap: 5px from .pad in @media (width > 1px)',
    'color is rgb(255, 0, 0)',
    'color: red !important from p',
    'overruled: color: blue !important from p',
  ]);
});
