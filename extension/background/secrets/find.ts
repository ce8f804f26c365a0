// Runs every rule over a text, and again over what is under each layer of escapes.
import type { PageText } from '../../shared/phrase.ts';
import { decodeOnce } from './rules/escapes.ts';
import { findInHeader } from './rules/headers.ts';
import { findShapes } from './rules/key-shapes.ts';
import { addNamed, isQuote, readString } from './rules/named-values.ts';
import { findLabelled } from './rules/names-as-labels.ts';
import { findNamed } from './rules/names-in-data.ts';
import { findInTags } from './rules/names-in-html.ts';
import { findOneTimeCodes } from './rules/one-time-codes.ts';
import { mergeSpans, type SecretSpan } from './rules/span.ts';
import type { KnownValue, ValueIndex } from './value-index.ts';

/** Two encodings, and two more for what looks like an escape in the secret itself. */
const MAX_LAYERS = 4;

export interface KnownValues {
  indexes: ValueIndex[];
  counts(known: KnownValue): boolean;
}

function findInLayers(text: string, form: PageText['form'], knownValues: KnownValues, layer: number): SecretSpan[] {
  const spans: SecretSpan[] = [];
  const inData = form !== 'prose';
  // Markup and headers are full of quoted words that are nobody's password.
  const search = { inData: form === 'data', counts: knownValues.counts };
  for (const index of knownValues.indexes) index.find(text, search, spans);
  findShapes(text, spans);
  findNamed(text, inData, spans);
  findInTags(text, inData, spans);
  findLabelled(text, spans);
  findOneTimeCodes(text, spans);
  const decoded = layer < MAX_LAYERS ? decodeOnce(text) : undefined;
  if (!decoded) return spans;
  const settled = new Set(spans.filter((span) => span.quoted).map((span) => span.start));
  for (const span of findInLayers(decoded.text, form, knownValues, layer + 1)) {
    const start = decoded.placeOf(span.start);
    if (!settled.has(start)) spans.push({ ...span, start, end: decoded.placeOf(span.end) });
  }
  return spans;
}

/** The secrets in a text, in order and without overlaps. */
export function findSecrets({ text, form, name }: PageText, knownValues: KnownValues): SecretSpan[] {
  const whole = (): SecretSpan => {
    const value = text.replace(/…(?: \(\d+ more characters\))?$/, '');
    return { start: 0, end: text.length, value, cut: value !== text };
  };
  if (form === 'secret') return text ? [whole()] : [];
  const spans = findInLayers(text, form, knownValues, 0);
  if (name && form === 'header') for (const span of findInHeader(name, text)) spans.push(span);
  else if (name) addNamed(name, form === 'data' && isQuote(text[0]) ? readString(text, 0) : whole(), text, spans);
  return mergeSpans(spans, text);
}
