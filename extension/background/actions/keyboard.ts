// Real key events. Those of one press are sent together, which keeps their order and saves round trips.
import type { TabView } from '../access/tab-view.ts';
import type { ParamsOf } from '../cdp/session.ts';
import { bitsOf, type Chord, clipboardUse, isModifier, type Key, type Modifier, macCommand, namedKey } from './keys.ts';

export const IS_MAC = navigator.userAgent.includes('Mac OS X');
export const COMMAND_KEY: Modifier = IS_MAC ? 'Meta' : 'Control';

type KeyEvent = ParamsOf<'Input.dispatchKeyEvent'>;

/**
 * Chrome runs a key's commands in place of its own meaning for the key. This one does nothing without a value,
 * so a page gets a clipboard chord as it is, and the system's clipboard is left alone.
 */
const NO_COMMAND = 'defaultParagraphSeparator';

function keyEvent(type: 'rawKeyDown' | 'keyUp', pressed: Key, held: Modifier[]): KeyEvent {
  const { key, code, keyCode, shifted, location } = pressed;
  const implied: Modifier[] = shifted ? ['Shift'] : isModifier(key) && type === 'rawKeyDown' ? [key] : [];
  const place = location === 3 ? { isKeypad: true } : { location };
  return { type, key, code, windowsVirtualKeyCode: keyCode, modifiers: bitsOf([...held, ...implied]), ...place };
}

function chordEvents(chord: Chord): KeyEvent[] {
  const { modifiers, key, right } = chord;
  const text = modifiers.some((name) => name !== 'Shift') ? undefined : key.text;
  const command = clipboardUse(chord) ? NO_COMMAND : IS_MAC ? macCommand(chord) : undefined;
  const modifierEvents = (type: 'rawKeyDown' | 'keyUp') =>
    modifiers.map((name, index) =>
      keyEvent(type, right?.find((held) => held.key === name) ?? namedKey(name), modifiers.slice(0, index)),
    );
  return [
    ...modifierEvents('rawKeyDown'),
    {
      ...keyEvent('rawKeyDown', key, modifiers),
      ...(text && { type: 'keyDown', text }),
      ...(command && { commands: [command] }),
    },
    keyEvent('keyUp', key, modifiers),
    ...modifierEvents('keyUp').reverse(),
  ];
}

/** Only the key's event, without those of its modifiers, which are down already. */
export function halfPress(half: 'down' | 'up', chord: Chord): KeyEvent {
  return chordEvents(chord)[chord.modifiers.length + (half === 'down' ? 0 : 1)] as KeyEvent;
}

export async function press(view: TabView, chord: Chord): Promise<void> {
  await Promise.all(chordEvents(chord).map((event) => view.input.send('Input.dispatchKeyEvent', event)));
}

export async function insertText(view: TabView, text: string): Promise<void> {
  await view.input.send('Input.insertText', { text });
}
