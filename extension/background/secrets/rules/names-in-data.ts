// Secrets that only their name gives away, in URLs, JSON, logs and source code. The search starts from words such as
// `token`, and reads what is around each.
import { holdsSecret, kindOfName, looksRandom } from '../../../shared/secret-names.ts';
import { decodePercents } from './escapes.ts';
import {
  addNamed,
  addNested,
  before,
  CODE,
  isCookieName,
  isQuote,
  type NameMatch,
  REST_OF_LINE,
  readPlain,
  readString,
} from './named-values.ts';
import { matchAt, type SecretSpan } from './span.ts';

const TELLING_WORD =
  /pass|pw|secret|token|key|auth|sess|sid|cookie|credential|code|sig|jwt|[cx]srf|otp|pin|cv[cv]|csc|card|cc.?num|bearer|saml|nonce|phrase|kennwort|senha/gi;
const REST_OF_NAME = /[\w$-]*(?:(?:\](?:\[\w*\])?|%5[Dd](?:%5[Bb]\w*%5[Dd])?)(?==))?/y;
const NAME_CHAR = /[\w$.-]/;
/** What may follow a name that has a value. Most telling words are followed by something else. */
const AFTER_NAME = /["']|\r?\n\s{0,40}value:|[ \t]{0,3}[:=]| [\w+/=.-]{16}/y;
const SEPARATOR = /["']?[ \t]{0,3}(?:=>|[:=](?![:=]))[ \t+]{0,3}/y;
/** Only after a quoted name may the value be on the next line: a label's neighbour is not its value. */
const JSON_SEPARATOR = /"\s{0,3}:[\s+]{0,40}/y;
const PARAMETER_VALUE = /(?:[^\s&#;"<>\\…]*[^\s&#;"'<>\\…).,])?/y;
const IN_LINK = /[\w.%-]{1,400}(?=\)[\]*_])/y;
const BARE_VALUE = /(?:[^\s"'<>…,;]*[^\s"'<>…,;.)}\]])?/y;
const CARD_NUMBER = /"?(?:[:=] ?|: ?\{[^{}]{0,200}?\bnumber"?: ?|\[number\]=)"?(?=\d[\d -]{12})/y;
const CREDENTIAL_IN_URL = /^(?:code|key|sig|(?:x-amz-|x-goog-|oauth_)?signature)$/i;

// Each reader returns how far it has read, so that no text is read twice.

/** `name=value` in a URL, a form body, a cookie string or a `.env` file. */
function readParameter(named: NameMatch): number {
  const { text, name, end, inData, spans } = named;
  const lead = before(named, 80);
  if (/^[A-Z\d_]+$/.test(name) && /(?:^|\n)[ \t]*(?:export )?$/.test(lead)) {
    const found = isQuote(text[end + 1]) ? readString(text, end + 1) : readPlain(/[^\s…]*/y, text, end + 1);
    if (!/^\$|^[\w.]+\(/.test(found.value) || /^\$\d/.test(found.value)) addNamed(name, found, text, spans);
    return found.end;
  }
  const inUrl = /(?:[?#]|[^&\s]&|&amp;)(?:[\w.%[\]]*(?:\[|%5[Bb]))?$/.test(lead);
  if (!inUrl && isQuote(text[end + 1])) return readAssigned(named);
  // A markdown link ends at its parenthesis.
  const found = readPlain(matchAt(IN_LINK, text, end + 1) ? IN_LINK : PARAMETER_VALUE, text, end + 1);
  // Punctuation at the end belongs to the sentence around an address, but to the value in a form.
  const tail = matchAt(inData && named.start === 0 ? /[).,']*(?=&|$)/y : /[).,']*(?=&)/y, text, found.end)?.[0];
  found.value += tail ?? '';
  found.end += tail?.length ?? 0;
  const isAll = tail !== undefined && found.end === text.length;
  const inForm = inUrl || isAll || (text[found.end] === '&' && text[found.end + 1] !== '&');
  // A plus in a generated token was meant as a plus.
  const raw = found.value;
  if (inForm) found.value = decodePercents(looksRandom(raw) ? raw : raw.replaceAll('+', ' '));
  if (CREDENTIAL_IN_URL.test(name)) {
    if (inForm && looksRandom(found.value, found.cut ? 8 : 12)) spans.push(found);
  } else if (inForm || looksRandom(raw) || (!CODE.test(raw) && !/[,(){}]/.test(raw) && (inData || /\d/.test(raw))))
    addNamed(name, found, text, spans);
  // What is not secret may hold another address.
  return spans.at(-1)?.end === found.end || raw.length > 400 ? found.end : end;
}

/** `"name": value` in JSON, `name: value` in the console, and the like in source code. */
function readAssigned(named: NameMatch): number {
  const { text, name, end, inData, spans } = named;
  const json = matchAt(JSON_SEPARATOR, text, end);
  const separator = (json ?? matchAt(SEPARATOR, text, end))?.[0];
  if (!separator) return end;
  const at = end + separator.length;
  // In source code and prose only a generated value counts.
  const isData = !!json || (inData && !/ =(?!>)/.test(separator) && !(name.includes('.') && separator === '='));
  if (isQuote(text[at])) {
    // In `log('token:', token)` the quote closes a string.
    if (!json && matchAt(/.(?:, | ?\+ |\))/y, text, at)) return at;
    const found = readString(text, at);
    if (isData || (looksRandom(found.value) && kindOfName(name) !== 'hint')) addNamed(name, found, text, spans);
    return found.value.length > 400 && spans.at(-1)?.end === found.end ? found.end : at;
  }
  if (text[at] === '{' || text[at] === '[') {
    if (isData && separator.includes(':') && at >= named.nested.end)
      named.nested.end = addNested(name, text, at, spans);
    return at;
  }
  const found = readPlain(isCookieName(name) ? REST_OF_LINE : BARE_VALUE, text, at);
  if (isCookieName(name) || isBareSecret(name, found, text, isData, !!json)) addNamed(name, found, text, spans);
  return found.value.length > 400 ? found.end : at;
}

/** Without quotes a value may as well be a variable, a type or the first word of a sentence. */
function isBareSecret(
  name: string,
  { value, end }: SecretSpan,
  text: string,
  isData: boolean,
  inJson: boolean,
): boolean {
  // As a bare number, `pass` is a count in a test report.
  if (/(?:^|\.)pass$/i.test(name) && /^\d{1,5}$/.test(value)) return false;
  if (inJson) return /^\d+$/.test(value);
  if (CODE.test(value) && !(looksRandom(value) && !/[([]/.test(value))) return false;
  if (!isData) return looksRandom(value) && kindOfName(name) !== 'hint';
  return (
    /[\d!@#%^*]/.test(value) || looksRandom(value, 8) || (/^[\r\n]?$/.test(text[end] ?? '') && !/^[A-Z]/.test(value))
  );
}

/** Payment APIs nest the number: `"card": {"number": "…"}`. */
function readCard({ text, end, spans }: NameMatch): number {
  const match = matchAt(CARD_NUMBER, text, end);
  if (match) spans.push(readPlain(/[\d -]*\d/y, text, end + match[0].length));
  return end;
}

function read(named: NameMatch): number {
  const { text, name, end, inData, spans } = named;
  const isParameter = text[end] === '=' && text[end + 1] !== '=' && text[end + 1] !== '>';
  if (/card$/i.test(name)) return readCard(named);
  if (!(kindOfName(name) || isCookieName(name) || (isParameter && CREDENTIAL_IN_URL.test(name)))) return end;
  if (isParameter) return readParameter(named);
  if (matchAt(SEPARATOR, text, end) || matchAt(JSON_SEPARATOR, text, end)) return readAssigned(named);
  if (text[end] !== ' ') return readBeside(named);
  // `console.log('token', token)`
  const found = readPlain(BARE_VALUE, text, end + 1);
  if (inData && kindOfName(name) !== 'hint' && looksRandom(found.value) && holdsSecret(name, found.value))
    spans.push(found);
  return found.value.length > 400 ? found.end : end;
}

export function findNamed(text: string, inData: boolean, spans: SecretSpan[]): void {
  const nested = { end: 0 };
  for (let word = matchAt(TELLING_WORD, text, 0); word; ) {
    let start = word.index;
    let end = start + (matchAt(REST_OF_NAME, text, start)?.[0].length ?? 0);
    if (matchAt(AFTER_NAME, text, end) || text.startsWith(']"', end) || text.startsWith('[number]', end)) {
      while (start > 0 && end - start < 80 && NAME_CHAR.test(text[start - 1] as string)) start--;
      if (/^%5b/i.test(text.slice(start - 1, start + 2))) start += 2;
      end = read({ text, name: decodePercents(text.slice(start, end)), start, end, inData, spans, nested });
    }
    word = matchAt(TELLING_WORD, text, Math.max(end, word.index + 1));
  }
}

// The rest of this file reads secrets whose name is not a key, but a string beside them.

const IDENTIFIER = /^[a-z]+(?:[A-Z][a-z]+|[_-][a-z]+)*$/;
const NAMES_A_FIELD = /(?:name|key|field|\b(?:id|type|header|label|variable|setting|env|k))["']?\s?:\s?["']$/i;
const VALUE_OR_BRACE = /[{}]|(?:value|\bval|\bv)["']?\s?:\s?(?=["'])/gi;
const YAML_VALUE = /["']?\r?\n\s{0,40}value: /y;
const SIBLING_CHARS = 1000;

/** `["password", "x"]`, `{"name": "password", "value": "x"}`, the same in YAML, or a multipart field. */
function readBeside(named: NameMatch): number {
  const { text, name, start, end, inData, spans } = named;
  const lead = before(named, 60);
  const part =
    /; ?name="(?:[\w.[\]]*\[)?$/.test(lead) && matchAt(/\]?"\r?\n(?:[\w-]+: [^\n]{0,99}\n)?\r?\n/y, text, end);
  if (part) {
    const found = readPlain(REST_OF_LINE, text, end + part[0].length);
    addNamed(name, found, text, spans);
    return found.end;
  }
  const yaml = /\b(?:name|key): ["']?$/.test(lead) && matchAt(YAML_VALUE, text, end);
  if (yaml) {
    const at = end + yaml[0].length;
    addNamed(name, isQuote(text[at]) ? readString(text, at) : readPlain(REST_OF_LINE, text, at), text, spans);
    return end;
  }
  const comma = /\[\s*["']$/.test(lead) && matchAt(inData ? /["'],\s{0,40}(?=["'])/y : /",\s{0,40}(?=")/y, text, end);
  if (comma) {
    const found = readString(text, end + comma[0].length);
    const isPair = found.cut || matchAt(/\s{0,40}\]/y, text, found.end + 1);
    // Two names make a list of fields, unless it stands among other pairs.
    const amongPairs = /[[\]],?\s*\[\s*.$/.test(lead);
    if (isPair && (amongPairs || !IDENTIFIER.test(found.value))) addNamed(name, found, text, spans);
  } else if (NAMES_A_FIELD.test(lead) && (inData || /"\s?:\s?"$/.test(lead))) {
    for (const at of siblingValues(text, start, end)) addNamed(name, readString(text, at), text, spans);
  }
  return end;
}

/** Where the `value` next to a name opens, in the same object or list of variables. Nested objects are passed over. */
function siblingValues(text: string, start: number, end: number): number[] {
  const from = Math.max(0, start - SIBLING_CHARS);
  const earlier = nearestValue([...text.slice(from, start).matchAll(VALUE_OR_BRACE)].reverse(), '{');
  const later = nearestValue(text.slice(end, end + SIBLING_CHARS).matchAll(VALUE_OR_BRACE), '}');
  return [...(earlier === undefined ? [] : [from + earlier]), ...(later === undefined ? [] : [end + later])];
}

function nearestValue(parts: Iterable<RegExpExecArray>, lastBrace: string): number | undefined {
  let depth = 0;
  for (const { 0: part, index } of parts) {
    if (part.length === 1) depth += part === lastBrace ? -1 : 1;
    else if (depth === 0) return index + part.length;
    if (depth < 0) break;
  }
  return undefined;
}
