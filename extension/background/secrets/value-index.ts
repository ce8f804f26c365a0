// Finds known values in a text, in one pass however many there are.

import { kindOfName } from '../../shared/secret-names.ts';
import { base64Spellings, decodeOnce } from './rules/escapes.ts';
import { cutAt, type SecretSpan } from './rules/span.ts';

export interface KnownValue {
  value: string;
  sites: Set<string>;
}

export interface ValueSearch {
  inData: boolean;
  counts(known: KnownValue): boolean;
}

interface Spelling {
  text: string;
  known: KnownValue;
  weak: boolean;
}

/** As many characters as `hashOf` takes in. A shorter value is too common to look for. */
const HEAD = 3;
const HASHES = 1 << 15;
/** A start that more values than this share says nothing about one of them. */
const MAX_ALIKE = 32;
const [SPACE, PLUS] = [32, 43];

/** Forms write a space as a plus, so the two count as one character. */
function codeAt(text: string, index: number): number {
  const code = text.charCodeAt(index);
  return code === PLUS ? SPACE : code;
}

const hashOf = (hash: number, code: number) => ((hash << 5) ^ code) & (HASHES - 1);
const headOf = (text: string) => hashOf(hashOf(codeAt(text, 0) & (HASHES - 1), codeAt(text, 1)), codeAt(text, 2));

function spellingsOf(value: string): string[] {
  const spellings = [value];
  // Decoding a text also decodes whatever looks like an escape in the value itself.
  for (let next = decodeOnce(value); next && spellings.length < 4; next = decodeOnce(next.text))
    if (!isWeak(next.text)) spellings.push(next.text);
  if (!isWeak(value) && value.length >= 6 && value.length <= 256) spellings.push(...base64Spellings(value));
  return [...new Set(spellings.map((text) => text.replaceAll('+', ' ')))].filter((text) => text.length >= HEAD);
}

/**
 * Whether the first `length` characters of a secret are worth masking where a text is cut, or could as well begin an
 * ordinary word.
 */
function isTellingStart(secret: string, length: number, marked: boolean, midWord: boolean): boolean {
  const wordy = /^\p{Lu}?[\p{Ll} _.@-]*$|^\d*$/u.test(secret.slice(0, length));
  if (!wordy) return length >= (marked ? 4 : 6);
  if (marked) return length >= (midWord ? 8 : 4);
  return length >= 12 || (length >= 8 && /^(?:\p{L}{2}|\d{2})$/u.test(secret.slice(length - 1, length + 1)));
}

export class ValueIndex {
  /** Sorted, so that spellings with the same start are neighbours and can be walked like a trie. */
  readonly #spellings: Spelling[] = [];
  /** How many spellings begin with each hash. Most places in a text are passed over by this alone. */
  #heads: Uint16Array | undefined;

  get isEmpty(): boolean {
    return this.#spellings.length === 0;
  }

  add(known: KnownValue): void {
    const weak = isWeak(known.value);
    for (const text of spellingsOf(known.value)) {
      this.#spellings.splice(this.#placeOf(text), 0, { text, known, weak });
      this.#count(text, 1);
    }
  }

  delete(known: KnownValue): void {
    for (const text of spellingsOf(known.value)) {
      let place = this.#placeOf(text);
      while (this.#spellings[place]?.text === text && this.#spellings[place]?.known !== known) place++;
      if (this.#spellings[place]?.known !== known) continue;
      this.#spellings.splice(place, 1);
      this.#count(text, -1);
    }
  }

  find(text: string, search: ValueSearch, spans: SecretSpan[]): void {
    const heads = this.#heads;
    if (!heads) return;
    let [hash, next, walked] = [0, 0, 0];
    for (let index = 0; index < text.length; index++) {
      hash = hashOf(hash, codeAt(text, index));
      const start = index - HEAD + 1;
      if (heads[hash] === 0 || start < next) continue;
      const count = spans.length;
      const depth = this.#walk(text, start, search, spans);
      walked += depth;
      if (spans.length > count) next = (spans[count] as SecretSpan).end;
      // Only a text that repeats a value's start over and over gets here. Skipping keeps the time linear.
      else if (walked > 8 * index + 65_536) next = start + depth;
    }
  }

  /** Adds the longest secret that begins at `start`, if any. Returns how far some spelling matched. */
  #walk(text: string, start: number, search: ValueSearch, spans: SecretSpan[]): number {
    const all = this.#spellings;
    let [low, high, depth] = [0, all.length, 0];
    let found: SecretSpan | undefined;
    for (; ; depth++) {
      for (; low < high && (all[low] as Spelling).text.length === depth; low++) {
        const { known, weak } = all[low] as Spelling;
        const end = start + depth;
        const fits = weak ? isWholeValue(text, start, end, search.inData) : !isInNumber(text, start, end);
        if (fits && search.counts(known)) found = { start, end, value: known.value };
      }
      if (low === high || start + depth === text.length) break;
      const code = codeAt(text, start + depth);
      const first = this.#firstFrom(low, high, depth, code);
      const last = this.#firstFrom(first, high, depth, code + 1);
      if (first === last) break;
      low = first;
      high = last;
    }
    const cut = depth > HEAD && low < high ? cutAt(text, start + depth) : undefined;
    if (cut && found?.end !== start + depth) {
      const midWord = /[\p{L}\d]/u.test(text[start - 1] ?? '');
      for (let place = low; place < Math.min(high, low + MAX_ALIKE); place++) {
        const { text: secret, known, weak } = all[place] as Spelling;
        if (weak) continue;
        if (!isTellingStart(secret, depth, cut.marked, midWord)) break;
        if (!search.counts(known)) continue;
        found = { start, end: cut.end, value: text.slice(start, cut.end), cut: true };
        break;
      }
    }
    if (found) spans.push(found);
    return depth;
  }

  /** The first spelling in the range whose character at `depth` is at least `code`. */
  #firstFrom(from: number, to: number, depth: number, code: number): number {
    let [low, high] = [from, to];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#spellings[middle] as Spelling).text.charCodeAt(depth) < code) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #placeOf(text: string): number {
    let [low, high] = [0, this.#spellings.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#spellings[middle] as Spelling).text < text) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #count(text: string, change: number): void {
    this.#heads ??= new Uint16Array(HASHES);
    this.#heads[headOf(text)] = (this.#heads[headOf(text)] as number) + change;
  }
}

/** A PIN's digits turn up by chance in timestamps and ids. */
function isInNumber(text: string, start: number, end: number): boolean {
  return (
    end - start < 10 && /^\d+$/.test(text.slice(start, end)) && /\d/.test((text[start - 1] ?? '') + (text[end] ?? ''))
  );
}

/** Passwords that are also ordinary text. Masking `admin` everywhere would wreck `/admin/users`. */
const COMMON =
  /^(?:password|passwd|secret|administrator|default|example|testing|tester|welcome|develop(?:er|ment)?|staging|production|localhost|postgres|database|docker|username|manager|master|system|public|private|student|teacher|customer|support|sample|server|account|member|editor|viewer|operator|service|123456(?:7|78|789|7890)?|0+|1+)$/i;

/** A weak value is masked only where it stands as a whole value. */
function isWeak(value: string): boolean {
  return value.length < 4 || /^(?:\p{L}{1,5}|\d{1,5}|[\s\p{P}]+)$/u.test(value) || COMMON.test(value);
}

/** Whether that part of some data is all of a line, a string or a parameter, and not a name. */
function isWholeValue(text: string, start: number, end: number, inData: boolean): boolean {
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
