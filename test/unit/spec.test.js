import { parseExpressionAt } from 'acorn';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { selectorCode } from '../../extension/background/features/export/spec/agent-code.ts';
import { Literals, pattern, string } from '../../extension/background/features/export/spec/literals.ts';
import { addressCode } from '../../extension/background/features/export/spec/locators.ts';
import { SpecFile } from '../../extension/background/features/export/spec/spec-file.ts';
import { KnownSecrets } from '../../extension/background/secrets/known.ts';
import { escapePattern, normalize, steady } from '../../extension/shared/export/steady-text.ts';
import { masksOf } from '../support/masks.js';

// Only the build has Playwright's parser. Here a selector stands for the code that the parser might write.
vi.mock('playwright:locatorParser', () => ({ asLocator: (_, selector) => selector }));

const SECRET = 'made-up-pass-71';
const awkward = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...'\'"`\\/{}$\n\r\u2028\u202e\ud800*[]', `$\{`, '*/'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  ),
});

function mask() {
  const known = new KnownSecrets();
  known.addPassword(SECRET, 'http://app.test');
  const masks = masksOf(known);
  return (pieces) => masks.maskAll(pieces);
}

test.each([
  [
    `getByRole('row').filter({ has: getByText(/a\\/b/i) }).nth(-1)`,
    `page.getByRole('row').filter({ has: page.getByText(/a\\/b/i) }).nth(-1)`,
  ],
  ...['first(); steal()', 'nth(steal())', 'first().constructor("steal()")', 'nth(process)', 'nth(1'].map((code) => [
    code,
    `page.locator(${string(code)})`,
  ]),
])('a selector written as %s is code only if that is a locator', (written, code) => {
  expect(selectorCode(new SpecFile({ mask: mask() }), 'page', written)).toBe(code);
});

/** Fails unless all of the code is one expression on one line. */
function parsed(code) {
  const node = parseExpressionAt(code, 0, { ecmaVersion: 'latest' });
  expect([node.end, code.split(/[\n\r\u2028\u2029]/).length]).toEqual([code.length, 1]);
  return node;
}

describe('text stays text', () => {
  test('in a string', () => fc.assert(fc.property(awkward, (text) => parsed(string(text)).value === text)));

  test('in a pattern', () =>
    fc.assert(fc.property(awkward, (text) => parsed(pattern(`^${escapePattern(text)}$`)).value.test(text))));

  test('around a secret', () =>
    fc.assert(
      fc.property(awkward, awkward, (before, after) => {
        const { quasis, expressions } = parsed(
          new Literals(mask(), false).input(`${before} ${SECRET} ${after}`, 'prose', 'Key'),
        );
        expect(quasis.map(({ value }) => value.cooked)).toEqual([`${before} `, ` ${after}`]);
        expect(expressions.map(({ object }) => object.property.name)).toEqual(['env']);
      }),
    ));
});

test('equal secrets share a variable, which is named after its field and is none of the shell', () => {
  const literals = new Literals(mask(), false);
  const typed = [
    ['admin', 'New password'],
    ['admin', 'Repeat it'],
    ['other', 'New password'],
    ['third', 'pwd'],
  ];
  expect(typed.map(([text, label]) => literals.input(text, 'secret', label).replace('process.env.', ''))).toEqual([
    'NEW_PASSWORD',
    'NEW_PASSWORD',
    'NEW_PASSWORD_2',
    'TEST_PWD',
  ]);
});

describe('what changes by itself is left out', () => {
  test.each([
    ['Saved at 10:42:07 PM', 'Saved at'],
    ['Order #7 placed on Jan 3, 2027 at 9:05', 'Order #\\w+ placed on'],
    ['Ticket 372 was created', 'Ticket \\w+ was created'],
    ['Key 3f2a9c1e-77b1-4c0e-9a55-0d6f3c2b8e41 added', 'Key .+ added'],
    ['Created x7k2p9 in 42 ms', 'Created'],
    ['ada commented 3 minutes ago', 'ada commented'],
    ['2027-01-01T10:00:00.000Z', undefined],
    ['Total: $1,234.50', 'Total: $1,234.50'],
    ['Showing 25 of 1200 rows', 'Showing 25 of 1200 rows'],
    ['Buy now', 'Buy now'],
  ])('%s', (text, kept) => expect(steady(text)?.text).toBe(kept));

  test('unless the agent typed it', () => expect(steady('Due 2027-03-04', ['2027-03-04']).text).toBe('Due 2027-03-04'));

  test('and what is left is found in the text', () => {
    const word = fc.constantFrom(
      'Order',
      '#',
      '12',
      '48213',
      '10:42',
      'a1b2c3',
      'saved',
      '(',
      ')',
      '3 ms',
      'May 5',
      '$4',
      ', ',
    );
    const texts = fc.array(word, { maxLength: 30 }).map((words) => normalize(words.join(' ')));
    fc.assert(
      fc.property(texts, (text) => {
        const left = steady(text);
        return !left || (left.isPattern ? new RegExp(left.text).test(text) : text.includes(left.text));
      }),
    );
  });

  test.each([
    ['/cart?page=2', "'/cart?page=2'"],
    ['/orders/17#note-3', '/\\/orders\\/\\d+#note-\\d+$/'],
    [`/in?token=${SECRET}`, '/\\/in\\?token=[^/]+$/'],
  ])('of the address %s', (address, code) => {
    const script = Object.assign(new SpecFile({ mask: mask(), reachable: (url) => url }), {
      baseUrl: 'http://app.test',
    });
    expect(addressCode(script, `http://app.test${address}`)).toBe(code);
  });
});
