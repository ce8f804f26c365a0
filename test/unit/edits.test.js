import fc from 'fast-check';
import { expect, test } from 'vitest';
import { breakpointsIn } from '../../extension/content/page/audit/breakpoints.ts';
import { matchTrees } from '../../extension/content/page/edits/match.ts';

test.each([
  ['(min-width: 768px)', [768]],
  ['screen and (max-width: 767.98px)', [768]],
  ['(max-width: 40em)', [641]],
  ['(width >= 48rem)', [768]],
  ['(width > 500px) and (width <= 600px)', [501, 601]],
  ['(400px <= width < 700px)', [700, 400]],
  ['(min-device-width: 300px) and (min-height: 200px)', []],
])('the breakpoints of %s', (query, widths) => {
  expect(breakpointsIn(query)).toEqual(widths);
});

const item = (content, classes) => ({ tag: 'li', content, text: content, classes });
const list = (children) => ({ tag: 'ul', content: 0, children });

test('items find their former selves past an inserted one, though all their classes were edited', () => {
  const contents = fc.array(fc.integer({ min: 1, max: 5 }), { maxLength: 12 });
  const property = fc.property(contents, fc.nat(12), (texts, at) => {
    const [before, after] = [1, 2].map((classes) => texts.map((text) => item(text, classes)));
    const oldRecords = matchTrees(list(before), list(after.toSpliced(at, 0, item(9, 1))));
    expect(after.map((now) => before.indexOf(oldRecords.get(now)))).toEqual(texts.map((_, index) => index));
  });
  fc.assert(property);
});

test('items are found in another order and in a new wrapper', () => {
  const [before, after] = [[1, 2, 3].map((text) => item(text)), [3, 1, 2].map((text) => item(text))];
  const oldRecords = matchTrees(list(before), list([{ tag: 'div', content: 7, children: after }]));
  expect(after.map((now) => oldRecords.get(now).text)).toEqual([3, 1, 2]);
});
