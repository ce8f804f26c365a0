// Codes in addresses that sign someone in, confirm an account or reset a password.
import { looksRandom } from '../../../shared/secret-names.ts';
import { decodePercents } from './escapes.ts';
import { readPlain } from './named-values.ts';
import { matchAt, type SecretSpan } from './span.ts';

const PURPOSE =
  'reset|verif(?:y|ication)|confirm|activat(?:e|ion)|magic|invite|unlock|recover|log-?in|sign-?in|[2m]fa|otp';
const FOR_SIGN_IN = new RegExp(`${PURPOSE}|auth|oob|device|access|sms|callback`, 'i');
/** `/reset-password/CODE`, also with a step or a user's short id in between. */
const IN_PATH = new RegExp(`/(?:[a-z]+[_-]){0,2}(?:${PURPOSE})(?:[_-][a-z]+){0,2}/(?:[\\w-]{1,12}/){0,2}`, 'gi');
const SEGMENT = /(?:[\w.~:=%-]{0,2000}[\w=-])?/y;
/** The sign-in page's own bundle has a hash in its name. */
const FILE_NAME = /\.[a-z\d]{2,5}$/;
const PARAMETER = /[?&#;]([\w-]{0,30}(?:code|token|ticket))=/gi;
const PARAMETER_VALUE = /(?:[\w.~%+/-]{0,2000}[\w%+-])?/y;
/** As people type them: `482913`, or `WDJB-MJHT`. */
const SHORT_CODE = /^(?:\d{4,10}|[A-Z\d]{3,5}-[A-Z\d]{3,5}|(?=.*\d)[A-Za-z\d]{6,12})$/;

/** Such a value is as often a product's or a country's code, so its name or its path must say what it is for. */
function isCode(name: string, value: string, lead: string): boolean {
  const isBare = /^(?:(?:user_)?code|token|ticket)$/i.test(name);
  const path = /\/[^\s?"']*(?=\?[^\s"']*$|$)/.exec(lead)?.[0].replace(/^\/\/[^/]*/, '') ?? '';
  return FOR_SIGN_IN.test(isBare ? path : name) && (SHORT_CODE.test(value) || looksRandom(value, 12));
}

export function findOneTimeCodes(text: string, spans: SecretSpan[]): void {
  for (let path = matchAt(IN_PATH, text, 0); path; ) {
    const found = readPlain(SEGMENT, text, path.index + path[0].length);
    if (looksRandom(found.value, found.cut ? 8 : 16) && !FILE_NAME.test(found.value))
      spans.push({ ...found, value: decodePercents(found.value) });
    path = matchAt(IN_PATH, text, found.end);
  }
  for (let parameter = matchAt(PARAMETER, text, 0); parameter; ) {
    const { 0: whole, 1: name = '', index } = parameter;
    const found = readPlain(PARAMETER_VALUE, text, index + whole.length);
    if (found.value && isCode(name, found.value, text.slice(Math.max(0, index - 200), index)))
      spans.push({ ...found, value: decodePercents(found.value) });
    parameter = matchAt(PARAMETER, text, found.end);
  }
}
