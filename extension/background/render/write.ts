// Turns phrases into text. All page text is masked here, and only then cut, quoted and indented.
import { gist } from '../../shared/gist.ts';
import type { Excerpt, PageText, Phrase } from '../../shared/phrase.ts';
import { clip, quote } from '../../shared/text.ts';
import { tokenBudget, tokensIn } from './token-count.ts';

const LINE_BREAK = /\r\n|[\n\r\v\f\x85\u2028\u2029]/g;

/** Gives each piece with its secrets replaced. */
export type Mask = (pieces: PageText[]) => string[];

export const unmasked: Mask = (pieces) => pieces.map(({ text }) => text);

const indent = (text: string): string => text.replace(LINE_BREAK, '\n  ');

/** Decoded, these would change what the address means, could not be seen, or would break or turn the line. */
const STAYS_ENCODED = /[%&=#+\\\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** From the first `?` on, which may be in a hash route. The result still leads to the same place. */
function decodeQuery(url: string): string {
  const decode = (escapes: string) => {
    try {
      return decodeURIComponent(escapes).replace(STAYS_ENCODED, encodeURIComponent);
    } catch {
      return escapes;
    }
  };
  return url.replace(/\?.*/s, (query) => query.replace(/(?:%[\da-f]{2})+/gi, decode));
}

function collect(phrase: Phrase | string, site: string | undefined, pieces: PageText[]): void {
  if (!phrase || typeof phrase === 'string') return;
  if (phrase.kind === 'page')
    pieces.push({ text: phrase.text, form: phrase.form, name: phrase.name, site: phrase.site ?? site });
  else if (phrase.kind === 'words') for (const part of phrase.parts) collect(part, phrase.site ?? site, pieces);
  else for (const part of [phrase.heading, ...phrase.entries]) collect(part, site, pieces);
}

function cut(masked: string, excerpt: Excerpt): string {
  const { max = Number.POSITIVE_INFINITY, counting, unread = 0, advice } = excerpt;
  if (!counting) return clip(masked, max);
  const kept = excerpt.gist ? gist(masked, max) : masked.slice(0, max);
  const missing = masked.length - kept.length + unread;
  return missing > 0 ? `${kept}… (${missing} more characters${advice ? `; ${advice}` : ''})` : masked;
}

/** Writes each section with all but its first line indented. */
export function write(sections: Phrase[], mask: Mask): string {
  const pieces: PageText[] = [];
  for (const section of sections) collect(section, undefined, pieces);
  const masked = mask(pieces).values();
  let indented = false;
  const writeOne = (phrase: Phrase | string): string => {
    if (!phrase) return '';
    if (typeof phrase === 'string') {
      indented ||= phrase.includes('\n');
      return phrase;
    }
    if (phrase.kind === 'words') return phrase.parts.reduce<string>((text, part) => text + writeOne(part), '');
    if (phrase.kind === 'block') {
      const heading = writeOne(phrase.heading);
      indented = true;
      // An entry's own further lines are indented once more, so that none passes for an entry.
      return [heading, ...phrase.entries.map((entry) => indent(writeOne(entry)))].join('\n');
    }
    const whole = masked.next().value ?? '';
    const text = cut(phrase.decoded ? decodeQuery(whole) : whole, phrase);
    if (phrase.style === 'word') return text.replace(/[\s\x85]/g, encodeURIComponent);
    return phrase.style === 'json' || (phrase.style === 'bare' && indented) ? text : quote(text);
  };
  return sections
    .filter(Boolean)
    .map((section) => {
      indented = false;
      return indent(writeOne(section));
    })
    .join('\n');
}

const charsIn = (text: string): number => text.length;

/** `depth` is how far its further lines are indented. */
function lengthOf(phrase: Phrase | string, depth: number, size = charsIn): number {
  if (!phrase) return 0;
  if (typeof phrase === 'string')
    return size(phrase) + (phrase.includes('\n') ? 2 * depth * (phrase.split('\n').length - 1) : 0);
  if (phrase.kind === 'page') {
    const text = cut(phrase.text, phrase);
    return phrase.style === 'quoted' ? size(quote(text)) : lengthOf(text, depth, size);
  }
  let length = phrase.kind === 'block' ? lengthOf(phrase.heading, depth, size) : 0;
  if (phrase.kind === 'block')
    for (const entry of phrase.entries) length += 1 + 2 * depth + lengthOf(entry, depth + 1, size);
  else for (const part of phrase.parts) length += lengthOf(part, depth, size);
  return length;
}

/** About how many characters these take in a reply. Masks make little difference. */
export function measure(...sections: Phrase[]): number {
  return sections.reduce((sum, section) => sum + (section ? 1 + lengthOf(section, 1) : 0), 0);
}

export function measureEntry(entry: Phrase): number {
  return 3 + lengthOf(entry, 2);
}

/** One entry of a block by itself. */
export function writeEntry(entry: Phrase, mask: Mask): string {
  return write([{ kind: 'words', parts: ['\n', entry] }], mask).slice('\n  '.length);
}

/**
 * Gives a function that adds an entry to a running total, and tells whether that is still within the budget of
 * characters and of tokens.
 */
export function roomFor(budget: number): (entry: Phrase, extraChars?: number) => boolean {
  let [chars, tokens] = [budget, tokenBudget(budget)];
  return (entry, extraChars = 0) => {
    chars -= measureEntry(entry) + extraChars;
    tokens -= 1 + lengthOf(entry, 0, tokensIn) + extraChars;
    return chars >= 0 && tokens >= 0;
  };
}

/** The latest entries that fit into a budget. */
export function lastFitting(entries: Phrase[], budget: number): Phrase[] {
  const fits = roomFor(budget);
  return entries.slice(entries.findLastIndex((entry) => !fits(entry)) + 1);
}
