import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clipboardUse, macCommand, parseChord } from '../../extension/background/actions/keys.ts';
import { TabwireError } from '../../protocol/errors.ts';

test.each([
  ['Control+K', ['Control'], 'k', 'KeyK'],
  ['ctrl+shift+k', ['Control', 'Shift'], 'K', 'KeyK'],
  ['Control++', ['Control'], '+', 'Equal'],
  ['+', [], '+', 'Equal'],
  ['cmd + enter', ['Meta'], 'Enter', 'Enter'],
  ['Space', [], ' ', 'Space'],
  ['esc', [], 'Escape', 'Escape'],
  ['A', [], 'A', 'KeyA'],
  ['KeyB', [], 'b', 'KeyB'],
  ['é', [], 'é', ''],
])('%s', (text, modifiers, key, code) => {
  expect(parseChord(text, false)).toMatchObject({ modifiers, key: { key, code } });
});

test('letter case makes no difference in a chord', () => {
  const names = fc.tuple(
    fc.subarray(['Alt', 'Control', 'Meta', 'Shift'], { minLength: 1 }),
    fc.constantFrom('a', 'z', '7', '/', 'Enter', 'F5', 'ArrowUp', 'PageDown'),
  );
  const chords = names
    .map((parts) => parts.flat().join('+'))
    .chain((text) => fc.tuple(fc.constant(text), fc.mixedCase(fc.constant(text))));
  fc.assert(
    fc.property(chords, ([text, mixed]) => void expect(parseChord(mixed, false)).toEqual(parseChord(text, false))),
  );
});

test('any text is a chord or a clear refusal', () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('constructor', 'a+b', 'Control+', '__proto__')),
      (text) => {
        let chord;
        try {
          chord = parseChord(text, false);
        } catch (error) {
          expect(error).toBeInstanceOf(TabwireError);
          return;
        }
        expect(chord.key).toMatchObject({ key: expect.any(String), keyCode: expect.any(Number) });
      },
    ),
  );
});

test.each([
  ['Mod+a', 'selectAll'],
  ['Meta+Shift+z', 'redo'],
  ['Alt+Shift+ArrowLeft', 'moveWordLeftAndModifySelection'],
  ['Backspace', 'deleteBackward'],
  ['Meta+k', undefined],
  ['Ctrl+A', 'selectAll'],
  ['Control+y', 'redo'],
  ['Control+Shift+End', 'moveToEndOfDocumentAndModifySelection'],
  ['ControlLeft+a', undefined],
])('on macOS, %s carries the command %s', (text, command) => expect(macCommand(parseChord(text, true))).toBe(command));

test("every chord that would reach the system's clipboard is caught", () => {
  const uses = [
    'Control+c',
    'Meta+x',
    'Control+Shift+v',
    'Shift+Insert',
    'Control+Insert',
    'Shift+Delete',
    'Control+k',
  ].map((text) => clipboardUse(parseChord(text, false)));
  expect(uses).toEqual(['copy', 'cut', 'paste', 'paste', 'copy', 'cut', undefined]);
});
