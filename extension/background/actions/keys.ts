// Keys of a US keyboard, and chords as people write them.
import { quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';

const MODIFIER_BITS = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
export type Modifier = keyof typeof MODIFIER_BITS;

export interface Key {
  key: string;
  code: string;
  keyCode: number;
  /** What it types. */
  text?: string;
  /** It needs Shift. */
  shifted?: boolean;
  /** 1 on the left, 2 on the right, 3 on the number pad. */
  location?: number;
}

export interface Chord {
  modifiers: Modifier[];
  key: Key;
  /** The modifiers that are held on the right side. */
  right?: Key[];
}

const NAMED: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Pause: 19,
  CapsLock: 20,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ContextMenu: 93,
  PrintScreen: 44,
  NumLock: 144,
  ScrollLock: 145,
  AudioVolumeMute: 173,
  AudioVolumeDown: 174,
  AudioVolumeUp: 175,
  MediaTrackNext: 176,
  MediaTrackPrevious: 177,
  MediaStop: 178,
  MediaPlayPause: 179,
  ...Object.fromEntries(Array.from({ length: 24 }, (_, index) => [`F${index + 1}`, 112 + index])),
};
const ALIASES = new Map(
  Object.entries({
    ctrl: 'control',
    cmd: 'meta',
    command: 'meta',
    win: 'meta',
    super: 'meta',
    option: 'alt',
    opt: 'alt',
    esc: 'escape',
    return: 'enter',
    del: 'delete',
    ins: 'insert',
    pgup: 'pageup',
    pgdn: 'pagedown',
    up: 'arrowup',
    down: 'arrowdown',
    left: 'arrowleft',
    right: 'arrowright',
    space: ' ',
    spacebar: ' ',
    plus: '+',
    '\n': 'enter',
    '\t': 'tab',
  }),
);
/** The code and key code of each key that types, then what it types without and with Shift. */
const TYPING: [string, number, string][] = [
  ...[...'abcdefghijklmnopqrstuvwxyz'].map((letter, index): [string, number, string] => [
    `Key${letter.toUpperCase()}`,
    65 + index,
    letter + letter.toUpperCase(),
  ]),
  ...[...')!@#$%^&*('].map((symbol, digit): [string, number, string] => [`Digit${digit}`, 48 + digit, digit + symbol]),
  ['Space', 32, '  '],
  ['Semicolon', 186, ';:'],
  ['Equal', 187, '=+'],
  ['Comma', 188, ',<'],
  ['Minus', 189, '-_'],
  ['Period', 190, '.>'],
  ['Slash', 191, '/?'],
  ['Backquote', 192, '`~'],
  ['BracketLeft', 219, '[{'],
  ['Backslash', 220, '\\|'],
  ['BracketRight', 221, ']}'],
  ['Quote', 222, `'"`],
];

export function isModifier(key: string): key is Modifier {
  return Object.hasOwn(MODIFIER_BITS, key);
}

export function namedKey(key: string): Key {
  return {
    key,
    code: isModifier(key) ? `${key}Left` : key,
    keyCode: NAMED[key] ?? 0,
    text: key === 'Enter' ? '\r' : undefined,
    location: isModifier(key) ? 1 : undefined,
  };
}

function padKey(name: string, keyCode: number, key: string): Key {
  return { key, code: `Numpad${name}`, keyCode, text: key === 'Enter' ? '\r' : key, location: 3 };
}

/** Keys that are named by where they lie, such as `ShiftRight` and `Numpad1`. */
const PLACED: Key[] = [
  ...Object.keys(MODIFIER_BITS)
    .map(namedKey)
    .flatMap((left) => [
      left,
      { ...left, code: `${left.key}Right`, keyCode: left.key === 'Meta' ? 92 : left.keyCode, location: 2 },
    ]),
  ...[...'0123456789'].map((digit, index) => padKey(digit, 96 + index, digit)),
  padKey('Enter', 13, 'Enter'),
  padKey('Multiply', 106, '*'),
  padKey('Add', 107, '+'),
  padKey('Subtract', 109, '-'),
  padKey('Decimal', 110, '.'),
  padKey('Divide', 111, '/'),
];

/** A character of another layout has no code, but still types. */
export function characterKey(character: string): Key {
  const [code = '', keyCode = 0, pair = ''] = TYPING.find(([, , both]) => both.includes(character)) ?? [];
  return { key: character, code, keyCode, text: character, shifted: pair.indexOf(character) === 1 };
}

function lookUp(name: string, isMac: boolean): Key | undefined {
  if ([...name].length === 1 && !ALIASES.has(name)) return characterKey(name);
  const lower = name.toLowerCase();
  const plain = /^(?:mod|controlormeta|cmdorctrl)$/.test(lower)
    ? isMac
      ? 'meta'
      : 'control'
    : (ALIASES.get(lower) ?? lower.replace(/[_ ]/g, ''));
  const placed = PLACED.find(({ code }) => code.toLowerCase() === plain);
  if (placed) return placed;
  const named = Object.keys(NAMED).find((key) => key.toLowerCase() === plain);
  const character = ALIASES.has(lower) ? plain : TYPING.find(([code]) => code.toLowerCase() === plain)?.[2][0];
  return named ? namedKey(named) : character ? characterKey(character) : undefined;
}

export function parseChord(text: string, isMac: boolean): Chord {
  const parts = text.length === 1 ? [text] : text.trim().split(/\s*\+\s*(?!$)/);
  const keys = parts.map((part) => lookUp(part, isMac));
  const last = keys.pop();
  if (!last || keys.some((key) => !key || !isModifier(key.key))) {
    // A script may pass on what it read from the page, such as a password, so the text is masked like a page's.
    throw new Refusal(
      say`${quoted(text, { max: 60 })} is not a key. Give one like Enter, ArrowDown, F5, a or Control+Shift+k. For text, use type.`,
    );
  }
  const modifiers = [...new Set(keys.map((key) => key?.key as Modifier))];
  const right = keys.flatMap((key) => (key?.location === 2 ? key : []));
  const chord = { modifiers, key: heldWith(modifiers, last), right };
  // Control itself, as a terminal wants it, can still be had by its code: ControlLeft+a.
  const onMac = isMac && !/control(?:left|right)/i.test(text) && MAC_CHORDS[chordId(modifiers, last)];
  return onMac ? parseChord(onMac, isMac) : chord;
}

const chordId = (modifiers: Modifier[], key: Key): string => [...modifiers.toSorted(), key.code].join('+');

/** Agents seldom know the system, and these editing chords do nothing on a Mac. The reply names what was pressed. */
const MAC_CHORDS: Record<string, string> = {
  'Control+KeyA': 'Meta+a',
  'Control+KeyZ': 'Meta+z',
  'Control+KeyY': 'Meta+Shift+z',
  'Control+Shift+KeyZ': 'Meta+Shift+z',
  'Control+Backspace': 'Alt+Backspace',
  'Control+Delete': 'Alt+Delete',
  'Control+ArrowLeft': 'Alt+ArrowLeft',
  'Control+ArrowRight': 'Alt+ArrowRight',
  'Control+Shift+ArrowLeft': 'Alt+Shift+ArrowLeft',
  'Control+Shift+ArrowRight': 'Alt+Shift+ArrowRight',
  'Control+Home': 'Meta+ArrowUp',
  'Control+End': 'Meta+ArrowDown',
  'Control+Shift+Home': 'Meta+Shift+ArrowUp',
  'Control+Shift+End': 'Meta+Shift+ArrowDown',
};

/** In a chord, only Shift makes a letter a capital: Control+K is Control+k. */
function heldWith(modifiers: Modifier[], key: Key): Key {
  const pair = TYPING.find(([code]) => code === key.code)?.[2];
  if (!pair || modifiers.length === 0) return key;
  if (modifiers.includes('Shift')) return characterKey(pair[1] ?? '');
  return key.code.startsWith('Key') ? characterKey(pair[0] ?? '') : key;
}

/** As a reply names it. */
export function chordName({ modifiers, key }: Chord): string {
  return [...modifiers, key.key === ' ' || (key.location ?? 0) > 1 ? key.code : key.key].join('+');
}

export function bitsOf(modifiers: Modifier[]): number {
  return modifiers.reduce((bits, name) => bits | MODIFIER_BITS[name], 0);
}

const MAC_MOVES: Record<string, string> = {
  'Meta+ArrowLeft': 'moveToLeftEndOfLine',
  'Meta+ArrowRight': 'moveToRightEndOfLine',
  'Meta+ArrowUp': 'moveToBeginningOfDocument',
  'Meta+ArrowDown': 'moveToEndOfDocument',
  'Alt+ArrowLeft': 'moveWordLeft',
  'Alt+ArrowRight': 'moveWordRight',
  ArrowLeft: 'moveLeft',
  ArrowRight: 'moveRight',
  ArrowUp: 'moveUp',
  ArrowDown: 'moveDown',
};
const MAC_EDITS: Record<string, string> = {
  'Meta+KeyA': 'selectAll',
  'Meta+KeyZ': 'undo',
  'Meta+Shift+KeyZ': 'redo',
  Backspace: 'deleteBackward',
  Delete: 'deleteForward',
  'Meta+Backspace': 'deleteToBeginningOfLine',
  'Alt+Backspace': 'deleteWordBackward',
  'Alt+Delete': 'deleteWordForward',
};

/** On macOS the system, not the page, turns editing keys into commands, so they have to be sent along. */
export function macCommand({ modifiers, key }: Chord): string | undefined {
  const name = (held: Modifier[]) => chordId(held, key);
  const move = MAC_MOVES[name(modifiers.filter((modifier) => modifier !== 'Shift'))];
  return MAC_EDITS[name(modifiers)] ?? (move && modifiers.includes('Shift') ? `${move}AndModifySelection` : move);
}

/** What a chord does with the clipboard. Chrome would use the system's for it, which is the user's. */
export function clipboardUse({ modifiers, key }: Chord): 'copy' | 'cut' | 'paste' | undefined {
  const [command, shift] = [modifiers.includes('Control') || modifiers.includes('Meta'), modifiers.includes('Shift')];
  if (modifiers.includes('Alt')) return undefined;
  if ((command && key.code === 'KeyV') || (shift && key.code === 'Insert')) return 'paste';
  if (command && !shift && (key.code === 'KeyC' || key.code === 'Insert')) return 'copy';
  return (command && !shift && key.code === 'KeyX') || (shift && !command && key.code === 'Delete') ? 'cut' : undefined;
}
