// Secrets whose name is not a key, but a string beside them.
import { addNamed, readString } from './named-values.ts';
import { before, type Place, REST_OF_LINE, readPlain } from './place.ts';
import { matchAt } from './span.ts';

const IDENTIFIER = /^[a-z]+(?:[A-Z][a-z]+|[_-][a-z]+)*$/;
const NAMES_A_FIELD = /\b(?:name|key|field|id|type|header|label)["']?\s?:\s?["']$/i;
const VALUE_KEY = /\b(?:value|val)["']?\s?:\s?(?=["'])/gi;

/** `["password", "x"]`, `{"name": "password", "value": "x"}`, or a multipart field. */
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
  const comma = /\[\s*["']$/.test(lead) && matchAt(inData ? /["'],\s{0,40}(?=["'])/y : /",\s{0,40}(?=")/y, text, end);
  if (comma) {
    const found = readString(text, end + comma[0].length);
    const isPair = found.cut || matchAt(/\s{0,40}\]/y, text, found.end + 1);
    // Two names make a list of fields, unless it stands among other pairs.
    const amongPairs = /[[\]],?\s*\[\s*.$/.test(lead);
    if (isPair && (amongPairs || !IDENTIFIER.test(found.value))) addNamed(name, found, text, spans);
  } else if (NAMES_A_FIELD.test(lead) && (inData || /"\s?:\s?"$/.test(lead))) {
    const at = siblingValue(text, start, end);
    if (at >= 0) addNamed(name, readString(text, at), text, spans);
  }
  return end;
}

/** Where the `value` of the object around a name opens. */
function siblingValue(text: string, start: number, end: number): number {
  const after = matchAt(VALUE_KEY, /^[^{}]*/.exec(text.slice(end, end + 300))?.[0] ?? '', 0);
  if (after) return end + after.index + after[0].length;
  const from = Math.max(0, start - 1000);
  const lead = text.slice(from, start);
  const opened = lead.lastIndexOf('{');
  const earlier = opened < 0 ? null : matchAt(VALUE_KEY, lead, opened);
  return earlier ? from + earlier.index + earlier[0].length : -1;
}
