import { expect, test } from 'vitest';
import { asFunctionBody } from '../../extension/background/tools/function-body.ts';
import { parseToolArgs } from '../../protocol/tool-input.ts';

test.each([
  ['click', { selector: 'e12' }, { ref: 'e12' }],
  [
    'click',
    { ref: '[ref=e12]', selector: '', x: null, button: '', modifiers: 'Shift' },
    { ref: 'e12', modifiers: ['Shift'] },
  ],
  ['click', { ref: '@e12', selector: 'e12', count: '2', tabId: '7' }, { ref: 'e12', count: 2, tabId: 7 }],
  ['drag', { selector: '#e1', toSelector: 'ref=e2', path: [] }, { selector: '#e1', toRef: 'e2' }],
  ['type', { text: 42, clear: 'True', submit: 'false' }, { text: '42', clear: true, submit: false }],
  ['type', { text: '' }, { text: '' }],
  ['type', { text: '@e12' }, { text: '@e12' }],
  ['handle_dialog', { accept: true, text: '' }, { accept: true, text: '' }],
  ['navigate', { url: '', action: 'back' }, { action: 'back' }],
  ['select_option', { value: '1.0' }, { values: ['1.0'] }],
  ['select_option', { values: '["a", 2]' }, { values: ['a', '2'] }],
  ['select_option', { values: '' }, { values: [''] }],
])('%s reads %j', (tool, given, meant) => expect(parseToolArgs(tool, given)).toEqual(meant));

test.each([
  ['wait_for', { selector: 'e12', gone: true }, /is a ref/],
  ['click', { count: 'twice' }, /count/],
  ['click', { ref: 'Save' }, /a ref looks like/],
  ['type', { text: 'a', clear: 'no' }, /clear/],
])('%s refuses %j', (tool, given, why) => expect(() => parseToolArgs(tool, given)).toThrow(why));

test.each([
  'try { JSON.parse("{") } catch { "no" } finally { "ignored" }',
  'if (false) 1; else if (true) { 2; 3 } else 4',
  'let sum = 0; for (const n of [1, 2]) sum += n',
  'switch (2) { case 1: "a"; break; case 2: "b"; break }',
  'if (true) { (1, 2) } // note',
  'const unused = 1',
])('evaluate gives what a console does for %s', (code) => {
  expect(new Function(asFunctionBody(code, ''))()).toBe(new Function('code', 'return eval(code)')(code));
});
