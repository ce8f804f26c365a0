// Real key events. Those of one press are sent together, which keeps their order and saves round trips.
import type { TabView } from '../access/tab-view.ts';
import type { ParamsOf } from '../cdp/session.ts';
import { bitsOf, type Chord, type Key, type Modifier, macCommand, namedKey } from './keys.ts';

export const IS_MAC = navigator.userAgent.includes('Mac OS X');
export const COMMAND_KEY: Modifier = IS_MAC ? 'Meta' : 'Control';

type KeyEvent = ParamsOf<'Input.dispatchKeyEvent'>;

function keyEvent(type: 'rawKeyDown' | 'keyUp', { key, code, keyCode, shifted }: Key, held: Modifier[]): KeyEvent {
  return { type, key, code, windowsVirtualKeyCode: keyCode, modifiers: bitsOf(shifted ? [...held, 'Shift'] : held) };
}

function chordEvents(chord: Chord): KeyEvent[] {
  const { modifiers, key } = chord;
  const text = modifiers.some((name) => name !== 'Shift') ? undefined : key.text;
  const command = IS_MAC ? macCommand(chord) : undefined;
  return [
    ...modifiers.map((name, index) => keyEvent('rawKeyDown', namedKey(name), modifiers.slice(0, index + 1))),
    {
      ...keyEvent('rawKeyDown', key, modifiers),
      ...(text && { type: 'keyDown', text }),
      ...(command && { commands: [command] }),
    },
    keyEvent('keyUp', key, modifiers),
    ...modifiers.map((name, index) => keyEvent('keyUp', namedKey(name), modifiers.slice(0, index))).reverse(),
  ];
}

export async function press(view: TabView, chord: Chord): Promise<void> {
  await Promise.all(chordEvents(chord).map((event) => view.sendInput('Input.dispatchKeyEvent', event)));
}

export async function insertText(view: TabView, text: string): Promise<void> {
  await view.sendInput('Input.insertText', { text });
}
