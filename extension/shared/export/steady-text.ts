// Leaves out of a text what will differ when a test runs again: times, dates, durations and generated ids.
import type { TextMatch } from './model.ts';

const MONTH =
  '(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\\.?';
const WEEKDAY = '(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? )?';
const UNIT = '(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|month|year|mo|[smhdwy])s?\\.?';
const AMOUNT = '(?:(?:about|less than|over|almost) )?(?:\\d+|an?|a few|one)';
const ID_WORD =
  '(?:[Ii][Dd]|[Nn]o\\.|[Nn]r\\.?|[Nn]umber|[Rr]ef(?:erence)?|[Cc]ode|[Oo]rder|[Tt]icket|[Ii]nvoice|[Rr]eceipt|[Bb]ooking|[Cc]onfirmation|[Rr]equest|[Tt]ransaction|[Ss]ession|[Jj]ob|[Rr]un|[Bb]uild|[Ii]ssue|[Cc]ase|[Rr]evision|[Cc]ommit)';

const VARYING = new RegExp(
  [
    // What the masks have left of a secret.
    /\[secret-\d+\]/.source,
    /\b[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}\b/.source,
    /\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?|\b\d{1,4}\/\d\d?\/\d{1,4}\b|\b\d\d?[.-]\d\d?[.-]\d{4}\b/.source,
    /\d+:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[aApP]\.?[mM]\b\.?)?(?: (?:UTC|GMT)[+\-\d:]*(?: \([^)]*\))?)?/.source,
    `\\b${WEEKDAY}(?:${MONTH} \\d\\d?(?:st|nd|rd|th)?\\b|\\d\\d?(?:st|nd|rd|th|\\.)? ${MONTH}(?![a-z]))(?:,? \\d{4})?`,
    `\\b(?:${AMOUNT} ?${UNIT} ago|in ${AMOUNT} ?${UNIT}(?![a-z])|[Jj]ust now|(?:seconds|moments?) ago|[Yy]esterday)|^now$|(?<=ed )now\\b|^${MONTH}(?: \\d{4})?$`,
    /\b\d+(?:[.,]\d+)? ?(?:[mµμn]?s|secs?|(?:milli)?seconds?)\b/.source,
    `(?<=#|\\b[A-Z]{2,}-|\\b${ID_WORD}(?::| is)? )(?=[\\w-]*\\d)\\w+(?:-\\w+)*(?![.,]\\d)`,
    /(?<=\b(?:[Ii][Dd]|[Rr]ef(?:erence)?|[Tt]oken): |\b[Rr]ef )\w{5,}(?:-\w+)*/.source,
    // Letters and digits mixed, unless that is a numbered word or an amount with its unit.
    /\b(?![A-Za-z][a-z]+\d\d?\b|\d+[A-Za-z]{1,2}\b)(?=\w*\d)(?=\w*[A-Za-z])\w{5,}\b/.source,
    /\b\d+\.\d{4,}\b|(?<![\d\p{Sc}]|\d[.,]|\p{Sc} |(?:[Tt]otal|[Ss]um|[Cc]ount|[Aa]mount|of):? )(?:\d{5,}|\d{4}(?! \p{L}))(?![.,]?\d| ?\p{Sc})/u
      .source,
  ].join('|'),
  'gu',
);

/** Longer text is cut at a word. */
const MAX_CHARS = 80;

export const hasLetters = (text: string, least = 1): boolean => (text.match(/\p{L}/gu)?.length ?? 0) >= least;
export const escapePattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** White space as Playwright compares it. */
export const normalize = (text: string): string =>
  text
    .replace(/[\u200b\u00ad]/g, '')
    .replace(/\s+/g, ' ')
    .trim();

/** Splits a text into steady and varying parts, which alternate. The first and last are steady, and may be empty. */
export function splitVarying(text: string, entered: string[] = []): string[] {
  const parts = [''];
  let copied = 0;
  for (const { 0: found, index } of text.matchAll(VARYING)) {
    if (entered.some((given) => given.includes(found))) continue;
    const between = text.slice(copied, index);
    // A date and its time are one gap.
    if (parts.length > 1 && /^[\s,]*(?:at )?$/.test(between)) parts[parts.length - 2] += between + found;
    else parts.splice(-1, 1, between, found, '');
    copied = index + found.length;
  }
  return parts.with(-1, text.slice(copied));
}

export const isSteady = (text: string, entered?: string[]): boolean => splitVarying(text, entered).length === 1;

function cutAtWord(text: string, max: number): string {
  if (text.length <= max) return text;
  const space = text.lastIndexOf(' ', max);
  return space > max / 2 ? text.slice(0, space) : [...text].slice(0, max).join('');
}

/** The text with its varying parts left in, for when nothing else tells an element apart. */
export function literal(source: string): TextMatch {
  return { source, text: cutAtWord(source, MAX_CHARS) };
}

/** Undefined if no words are left. `raw` is the text with its white space, which a pattern is matched against. */
export function steady(source: string, entered?: string[], raw = source): TextMatch | undefined {
  const parts = splitVarying(source, entered);
  if (parts.length === 1) return source ? literal(source) : undefined;
  const says = (part: string, index: number) => index % 2 === 0 && hasLetters(part, 2);
  const inner = parts.slice(parts.findIndex(says), parts.findLastIndex(says) + 1);
  if (!parts.some(says)) return undefined;
  const [first = ''] = inner;
  if (inner.length === 1 || first.length > MAX_CHARS / 2 || inner.join('').length > 2 * MAX_CHARS)
    return { source, text: cutAtWord(first.replace(/^[\s)\]:,.]+|[\s([]+$/g, ''), MAX_CHARS) };
  const space = raw.includes(source) ? ' ' : '\\s+';
  const pattern = inner.map((part, index) => {
    if (index % 2 === 1) return /^\w+$/.test(part) ? '\\w+' : space === ' ' ? '.+' : '[^]+';
    const trimmed = index === 0 ? part.trimStart() : index === inner.length - 1 ? part.trimEnd() : part;
    return escapePattern(trimmed).replaceAll(' ', space);
  });
  return { source, text: pattern.join(''), isPattern: true };
}

export const isWhole = ({ source, text, isPattern }: TextMatch): boolean => !isPattern && text === source;
