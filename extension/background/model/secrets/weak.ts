// Passwords that are also ordinary text. Masking `admin` everywhere would wreck `/admin/users`.
import { kindOfName } from '../../../shared/secret-names.ts';

const COMMON =
  /^(?:password|passwd|secret|administrator|default|example|testing|tester|welcome|develop(?:er|ment)?|staging|production|localhost|postgres|database|docker|username|manager|master|system|public|private|student|teacher|customer|support|sample|server|account|member|editor|viewer|operator|service|123456(?:7|78|789|7890)?|0+|1+)$/i;

export function isWeak(value: string): boolean {
  return value.length < 4 || /^(?:\p{L}{1,5}|\d{1,5}|[\s\p{P}]+)$/u.test(value) || COMMON.test(value);
}

/** Whether that part of some data is all of a line, a string or a parameter, and not a name. */
export function isWholeValue(text: string, start: number, end: number, inData: boolean): boolean {
  const opener = text[start - 1] ?? '\n';
  const closer = text[end] ?? '\n';
  const before = text.slice(Math.max(0, start - 60), start);
  if (opener === '=') return /[&#;\s"']/.test(closer) && (inData ? /[\w\]]=$/ : /[?&][\w.%[\]-]+=$/).test(before);
  if (!inData) return false;
  if (opener === '\n') return closer === '\n';
  if (opener !== '"' && opener !== "'") return false;
  if (closer !== opener || /^\s*(?::|=>)/.test(text.slice(end + 1, end + 5))) return false;
  // The password `password` is also how data names the field, as in `["password", …]` and `"type": "password"`.
  return !kindOfName(text.slice(start, end)) || !/(?:\[|\b(?:name|key|type|field|id|path)["']?[:=])\s*.$/.test(before);
}
