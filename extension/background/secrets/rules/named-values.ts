// Reads the value that follows a secret's name: a string, or all that is nested under it.
import { AUTH_SCHEME, holdsSecret, kindOfName, looksRandom } from '../../../shared/secret-names.ts';
import { decodeBackslashes } from './escapes.ts';
import { cookiesIn, isSessionCookie } from './headers.ts';
import { matchAt, type SecretSpan } from './span.ts';

export const REST_OF_LINE = /[^\r\n…]*/y;
/** A variable, a call or an expression. */
export const CODE =
  /^[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$]|[([])|^[!({[$`]|^(?:[a-z]+|[A-Z][a-z]+)(?:\d{0,2}(?:[A-Z][a-z]+|_[a-z]+))+\d?$/;

/** A secret's name in a text. */
export interface NameMatch {
  text: string;
  name: string;
  /** Where the name starts and ends. */
  start: number;
  end: number;
  inData: boolean;
  spans: SecretSpan[];
  /** How far arrays and objects have been looked through. */
  nested: { end: number };
}

export const before = ({ text, start }: NameMatch, count: number) => text.slice(Math.max(0, start - count), start);

export function readPlain(pattern: RegExp, text: string, start: number): SecretSpan {
  const value = matchAt(pattern, text, start)?.[0] ?? '';
  return { start, end: start + value.length, value, cut: text[start + value.length] === '…' };
}

export const isQuote = (char: string | undefined) => char === '"' || char === "'";
export const isCookieName = (name: string) => /(?:^|[._-])cookies?$/i.test(name);

/** The string whose opening quote is at `at`. It may have been cut before its closing one. */
export function readString(text: string, at: number): SecretSpan {
  const start = at + 1;
  let end = start;
  while (end < text.length && text[end] !== text[at] && text[end] !== '\n') end += text[end] === '\\' ? 2 : 1;
  const quoted = text[end] === text[at];
  const whole = text.slice(start, end);
  const raw = whole.replace(/…(?: \(\d+ more \w+\)|$).*/s, '');
  const cut = !quoted || raw.length < whole.length;
  return { start, end: start + raw.length, value: decodeBackslashes(raw), quoted, cut };
}

/** Adds the part of a value that its name makes secret. */
export function addNamed(name: string, found: SecretSpan, text: string, spans: SecretSpan[]): void {
  if (isCookieName(name)) {
    for (const cookie of cookiesIn(text.slice(found.start, found.end), 'cookie')) {
      const [start, end] = [found.start + cookie.start, found.start + cookie.end];
      if (isSessionCookie(cookie.name, cookie.value))
        spans.push({ start, end, value: cookie.value, cut: cookie.cut || (found.cut && end === found.end) });
    }
  } else if (holdsSecret(name, found.value) && !/^\s*(?:-----BEGIN|\{\s*"|\[\s*["{])/.test(found.value)) {
    const scheme = AUTH_SCHEME.exec(text.slice(found.start, found.end))?.[0].length ?? 0;
    spans.push({ ...found, start: found.start + scheme, value: found.value.slice(scheme) });
  }
}

const NEXT_PART = /["'{}[\]…]/g;
const KEY_BEFORE = /([\w$-]{1,40})["']?\s{0,3}:\s{0,3}$/;
const HOLDS_THE_VALUE = /^(?:value|val|raw|data|plain(?:text)?|current|new|old|first|second|access|refresh)$/i;
const DESCRIBES = /(?:id|ids|name|type|url|uri|at|by|sha|commit|version|ref|fingerprint|prefix|address)$/i;

/** Looks through the array or object that opens at `at`, and returns where it ends. */
export function addNested(name: string, text: string, at: number, spans: SecretSpan[]): number {
  const open: string[] = [];
  let next = at;
  do {
    const part = matchAt(NEXT_PART, text, next);
    if (!part || part[0] === '…') return part?.index ?? text.length;
    next = part.index + 1;
    if (part[0] === '{' || part[0] === '[') open.push(part[0]);
    else if (!isQuote(part[0])) open.pop();
    else {
      const found = readString(text, part.index);
      next = found.end + 1;
      const key = KEY_BEFORE.exec(text.slice(Math.max(0, part.index - 48), part.index))?.[1];
      if (text[next] !== ':' && belongsTo(name, key, found.value, open.length)) addNamed(name, found, text, spans);
      if (!found.quoted) break;
    }
  } while (open.length > 0);
  return next;
}

function belongsTo(name: string, key: string | undefined, value: string, depth: number): boolean {
  if (depth > 3) return false;
  // Lists of plain words under such a name are rules and error codes: `"password": ["required", "min:8"]`.
  if (!key) return depth === 1 && !/^[a-z_]+(?::\d+)?$/.test(value);
  if (HOLDS_THE_VALUE.test(key)) return true;
  if (key === 'id') return depth === 1 && /session$/i.test(name);
  return !DESCRIBES.test(key) && !kindOfName(key) && !/session$|auth$/i.test(name) && looksRandom(value);
}
