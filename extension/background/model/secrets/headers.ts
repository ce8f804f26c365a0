// The secret parts of headers and cookie strings.
import { AUTH_SCHEME, holdsSecret, kindOfName, looksRandom } from '../../../shared/secret-names.ts';
import type { Span } from './span.ts';

export type HeaderKind = 'cookie' | 'set-cookie' | 'credential';
export type Cookie = Span & { name: string };

const COOKIES = /(?:^|;)[ \t]*(?:([^=;\n]*)=)?([^;\n]*)/gm;
const SET_COOKIES = /^(?:([^=;\n]*)=)?([^;\n]*)/gm;
const SESSION_NAME = /sess|sid$|auth|token|jwt|[cx]srf|remember|login|secret|identity/i;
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
    const { 0: whole, 1: name = '', 2: value = '', index } = match;
    return partOf(value, index + whole.length - value.length, { name: name.trim() });
  }).filter(({ value }) => value);
}

/** A header's value without its scheme. */
export function credentialIn(name: string, text: string): Span {
  const scheme = AUTH_SCHEME.exec(text) ?? (/authorization$/i.test(name) ? /^[A-Za-z-]{1,30} +/.exec(text) : null);
  const start = scheme?.[0].length ?? 0;
  return partOf(text.slice(start), start, {});
}

function partOf<Extra>(text: string, start: number, extra: Extra): Span & Extra {
  const cut = text.indexOf('…');
  const value = cut < 0 ? text : text.slice(0, cut);
  return { start, end: start + value.length, value, cut: cut >= 0, ...extra };
}

export function isSessionCookie(name: string, value: string): boolean {
  if (looksRandom(value, 20) || (value.length >= 6 && holdsSecret(name, value))) return true;
  if (kindOfName(name) && value.length >= 12 && holdsSecret('token', value)) return true;
  return SESSION_NAME.test(name) && looksRandom(value, 8);
}

export function findInHeader(name: string, text: string): Span[] {
  const kind = kindOfHeader(name);
  if (!kind) return [];
  return kind === 'credential' ? [credentialIn(name, text)].filter(({ value }) => value) : cookiesIn(text, kind);
}
