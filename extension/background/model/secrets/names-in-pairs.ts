// Secrets whose name is not a key, but a string beside them.
import { addNamed, isQuote, readString } from './named-values.ts';
import { before, type Place, REST_OF_LINE, readPlain } from './place.ts';
import { matchAt } from './span.ts';

const IDENTIFIER = /^[a-z]+(?:[A-Z][a-z]+|[_-][a-z]+)*$/;
const NAMES_A_FIELD = /(?:name|key|field|\b(?:id|type|header|label|variable|setting|env|k))["']?\s?:\s?["']$/i;
const VALUE_OR_BRACE = /[{}]|(?:value|\bval|\bv)["']?\s?:\s?(?=["'])/gi;
const YAML_VALUE = /["']?\r?\n\s{0,40}value: /y;
const SIBLING_CHARS = 1000;

/** `["password", "x"]`, `{"name": "password", "value": "x"}`, the same in YAML, or a multipart field. */
export function readBeside(place: Place): number {
  const { text, name, start, end, inData, spans } = place;
  const lead = before(place, 60);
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
