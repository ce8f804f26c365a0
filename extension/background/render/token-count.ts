// How many tokens a text takes at most, as near as can be told without a tokenizer.
// Characters alone would not do: 40,000 of Chinese are several times 40,000 of English.
import { REPLY_CHARS, REPLY_TOKENS } from '../../../protocol/limits.ts';

/** Room for the tab's line, news and notes around a reply's main part. */
const FRAME_TOKENS = 1500;
/** The most that one character takes. */
const MOST_TOKENS = 3;
/**
 * The last code of each range, and the tokens that one of its characters takes. Measured on random letters, which take
 * more than words do.
 */
const BEYOND_ASCII = [
  [0x36f, 1.3],
  // Greek, Cyrillic, Armenian, Hebrew and Arabic.
  [0x6ff, 1],
  [0x8ff, 2],
  // The scripts of India, and Thai.
  [0xe7f, 1.5],
  [0x200f, 3],
  // Dashes and quotes.
  [0x2026, 1],
  [0x2fff, 3],
  // Kana.
  [0x30ff, 1.3],
  [0x4dff, 3],
  // Han and Hangul, then halves of four-byte characters.
  [0xd7ff, 2.4],
  [0xdfff, 2],
] as const;

type CharKind = 'lower' | 'upper' | 'digit' | 'space' | 'sign';

function kindOf(code: number): CharKind {
  if (code >= 0x61 && code <= 0x7a) return 'lower';
  if (code >= 0x41 && code <= 0x5a) return 'upper';
  if (code >= 0x30 && code <= 0x39) return 'digit';
  return code === 0x20 ? 'space' : 'sign';
}

/** Tokenizers split ASCII where its kind changes. No character takes more tokens than it has bytes. */
function tokensAt(text: string, index: number): number {
  const code = text.charCodeAt(index);
  if (code >= 0x80) return BEYOND_ASCII.find(([last]) => code <= last)?.[1] ?? MOST_TOKENS;
  const kind = kindOf(code);
  const before = index > 0 ? kindOf(text.charCodeAt(index - 1)) : 'sign';
  if (kind === 'space') return kindOf(text.charCodeAt(index + 1)) === 'digit' ? 1 : 0.1;
  if (kind === 'sign') return before === 'sign' ? 0.7 : 1;
  if (kind === before) return kind === 'lower' ? 0.25 : 0.4;
  return kind === 'lower' && before === 'upper' ? 0.7 : 1;
}

export function tokensIn(text: string): number {
  let tokens = 0;
  for (let index = 0; index < text.length; index++) tokens += tokensAt(text, index);
  return tokens;
}

/** How much of the text's start fits. */
export function lengthWithin(text: string, tokens: number): number {
  if (text.length * MOST_TOKENS <= tokens) return text.length;
  let length = 0;
  for (let left = tokens; length < text.length; length++) {
    left -= tokensAt(text, length);
    if (left < 0) break;
  }
  return length;
}

/** An agent that has asked for more characters than a reply has by default gets them, whatever they take. */
export function tokenLimit(maxChars: number): number {
  return maxChars > REPLY_CHARS ? Number.POSITIVE_INFINITY : REPLY_TOKENS;
}

/** The limit for a listing or a document, which must end early enough to say how to go on. */
export function tokenBudget(budget: number): number {
  return tokenLimit(budget) - FRAME_TOKENS;
}
