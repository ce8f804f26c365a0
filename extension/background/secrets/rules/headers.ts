// The secret parts of headers and cookie strings.
import { AUTH_SCHEME, holdsSecret, kindOfName, looksRandom } from '../../../shared/secret-names.ts';
import type { SecretSpan } from './span.ts';

export type HeaderKind = 'cookie' | 'set-cookie' | 'credential';
export type Cookie = SecretSpan & { name: string; httpOnly: boolean };

const COOKIES = /(?:^|;)[ \t]*(?:([^=;\n]*)=)?([^;\n]*)/gm;
const SET_COOKIES = /^(?:([^=;\n]*)=)?([^;\n]*)(?=(.*))/gm;
const SESSION_NAME = /sess|sid$|auth|token|jwt|[cx]srf|remember|login|secret|identity/i;
/** A cookie that remembers a choice, such as `last_workspace` or `orgId`. */
const CHOICE_NAME =
  /(?:^|[^a-z])(?:last|current|selected|active|recent|default|preferred)|(?:workspace|org|organi[sz]ation|team|project|tenant)[_.-]?(?:id|slug)?$/i;
/** A UUID, a MongoDB id or a ULID. */
const RECORD_ID = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{24}|0[\dA-HJKMNP-TV-Z]{25})$/;
/** A quick first test, since every header of every request is asked about. */
export const MAY_BE_SECRET = /cookie|auth|key|token|secret|pass|sess|[cx]srf|jwt|credential|otp/i;

export function kindOfHeader(name: string): HeaderKind | undefined {
  if (!MAY_BE_SECRET.test(name)) return undefined;
  const lower = name.toLowerCase();
  if (lower === 'cookie' || lower === 'set-cookie') return lower;
  if (lower.startsWith('access-control-')) return undefined;
  return kindOfName(name) || /^x-(?:rapidapi|functions)-key$|authentication$/.test(lower) ? 'credential' : undefined;
}

export function cookiesIn(text: string, kind: 'cookie' | 'set-cookie'): Cookie[] {
  return Array.from(text.matchAll(kind === 'cookie' ? COOKIES : SET_COOKIES), (match) => {
    const { 0: whole, 1: name = '', 2: value = '', 3: attributes = '', index } = match;
    const httpOnly = /;\s*httponly/i.test(attributes);
    return partOf(value, index + whole.length - value.length, { name: name.trim(), httpOnly });
  }).filter(({ value }) => value);
}

/** A header's value without its scheme. */
export function credentialIn(name: string, text: string): SecretSpan {
  const scheme = AUTH_SCHEME.exec(text) ?? (/authorization$/i.test(name) ? /^[A-Za-z-]{1,30} +/.exec(text) : null);
  const start = scheme?.[0].length ?? 0;
  return partOf(text.slice(start), start, {});
}

function partOf<Extra>(text: string, start: number, extra: Extra): SecretSpan & Extra {
  const cut = text.indexOf('…');
  const value = cut < 0 ? text : text.slice(0, cut);
  return { start, end: start + value.length, value, cut: cut >= 0, ...extra };
}

export function isSessionCookie(name: string, value: string, httpOnly = false): boolean {
  // The id of a record is all over an app's links. A session may look the same, but is named as one or kept from scripts.
  const isId = RECORD_ID.test(value)
    ? !httpOnly || CHOICE_NAME.test(name)
    : value.length <= 40 && CHOICE_NAME.test(name);
  if (isId && !SESSION_NAME.test(name) && !/key/i.test(name) && !kindOfName(name)) return false;
  if (looksRandom(value, 20) || (value.length >= 6 && holdsSecret(name, value))) return true;
  if (kindOfName(name) && value.length >= 12 && holdsSecret('token', value)) return true;
  return SESSION_NAME.test(name) && looksRandom(value, 8);
}

export function findInHeader(name: string, text: string): SecretSpan[] {
  const kind = kindOfHeader(name);
  if (!kind) return [];
  return kind === 'credential' ? [credentialIn(name, text)].filter(({ value }) => value) : cookiesIn(text, kind);
}
