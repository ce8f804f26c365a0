// Replaces the secrets in page text with numbered masks, and puts them back when an agent returns one.
import { TabwireError } from '../../../protocol/errors.ts';
import { NO_SITE, type PageText } from '../../shared/phrase.ts';
import { findSecrets, type KnownValues } from './find.ts';
import type { KnownSecrets } from './known.ts';
import { CONTEXT_CHARS, encodeAsSeen, type MaskEntry, MaskLedger } from './ledger.ts';
import { MAX_SECRET_CHARS, SecretPool } from './pool.ts';
import type { SecretSpan } from './rules/span.ts';
import { type KnownValue, ValueIndex } from './value-index.ts';

/** A client may have encoded the brackets along with the rest of a URL. */
const MASK = /(?:\[|%5[Bb])secret-(\d+)(?:\]|%5[Dd])/g;
/**
 * Takes the place of a site, for a value that this agent has come across itself. Such a value is always masked for it.
 */
const SEEN_BY_AGENT = 'this agent';

export function hasMask(text: string): boolean {
  return text.search(MASK) >= 0;
}

/** Neighbours are searched as one text: that is faster, and a key or JSON in a `<pre>` comes a line at a time. */
function continues(piece: PageText, next: PageText | undefined): boolean {
  if (!next || next.form !== piece.form || next.site !== piece.site || next.name || piece.name) return false;
  return piece.form === 'prose' || piece.form === 'data' || piece.form === 'url';
}

/** One agent's masks. */
export class Masks {
  readonly #known: KnownSecrets;
  readonly #mayKnow: (site: string) => boolean;
  readonly #ledger: MaskLedger;
  readonly #seenByAgent = new ValueIndex();
  readonly #restored = new SecretPool(this.#seenByAgent, 400);
  readonly #keyLines = new SecretPool(this.#seenByAgent, 1000);
  /** The values of password fields in the reply at hand. */
  readonly #fields = new ValueIndex();

  /**
   * Only the secrets of sites that pass `mayKnow` are looked for. Otherwise a confined agent could test guesses at
   * another site's secret, by seeing which of them get masked.
   */
  constructor(known: KnownSecrets, mayKnow: (site: string) => boolean, nextNumber: () => number) {
    this.#known = known;
    this.#mayKnow = mayKnow;
    this.#ledger = new MaskLedger(nextNumber);
  }

  get anyGiven(): boolean {
    return !this.#ledger.isEmpty;
  }

  /** Takes all page text of one reply in reading order, and gives each piece with its secrets masked. */
  maskAll(pieces: PageText[]): string[] {
    const values = new Set<string>();
    for (const { form, text } of pieces) if (form === 'secret' && text.length <= MAX_SECRET_CHARS) values.add(text);
    const fields = Array.from(values, (value): KnownValue => ({ value, sites: new Set([SEEN_BY_AGENT]) }));
    for (const field of fields) this.#fields.add(field);
    try {
      return this.#maskRuns(pieces);
    } finally {
      for (const field of fields) this.#fields.delete(field);
    }
  }

  /** Puts back the values of masks that a page of `site` could read. Any other mask is refused. */
  restore(text: string, site: string, form: 'text' | 'url'): string {
    return text.replace(MASK, (_, number: string, at: number) => {
      const entry = restorable(this.#ledger.get(Number(number)), `[secret-${number}]`, site);
      this.#restored.add(entry.value, SEEN_BY_AGENT);
      return encodeAsSeen(entry, site, text.slice(Math.max(0, at - CONTEXT_CHARS), at), form === 'url');
    });
  }

  #maskRuns(pieces: PageText[]): string[] {
    const texts = pieces.map(({ text }) => text);
    const knowledge: KnownValues = {
      indexes: [this.#known.index, this.#seenByAgent, this.#fields],
      counts: ({ sites }) => sites.has(SEEN_BY_AGENT) || [...sites].some((site) => this.#mayKnow(site)),
    };
    for (let first = 0, next = 1; first < pieces.length; first = next++) {
      const piece = pieces[first] as PageText;
      while (continues(piece, pieces[next])) next++;
      const run = next - first > 1 ? { ...piece, text: texts.slice(first, next).join('\n') } : piece;
      let spans = findSecrets(run, knowledge);
      if (spans.length === 0) continue;
      if (this.#learnKeyLines(spans)) spans = findSecrets(run, knowledge);
      for (let index = first, offset = 0, passed = 0; index < next && passed < spans.length; index++) {
        const end = offset + (texts[index] as string).length;
        let last = passed;
        while (last < spans.length && (spans[last] as SecretSpan).start < end) last++;
        if (last > passed) texts[index] = this.#maskPiece(pieces[index] as PageText, spans.slice(passed, last), offset);
        offset = end + 1;
        while (passed < last && (spans[passed] as SecretSpan).end <= offset) passed++;
      }
    }
    return texts;
  }

  /** Returns whether any line was new. */
  #learnKeyLines(spans: SecretSpan[]): boolean {
    let learned = false;
    for (const { privateKey, value } of spans)
      if (privateKey && value.length <= MAX_SECRET_CHARS)
        for (const line of value.match(/[A-Za-z\d+/=]{16,}/g) ?? [])
          learned = this.#keyLines.add(line, SEEN_BY_AGENT) || learned;
    return learned;
  }

  /** `offset` is where the piece starts in the text that the spans were found in. */
  #maskPiece({ text, form, site = NO_SITE }: PageText, spans: SecretSpan[], offset: number): string {
    let [masked, before, copied] = ['', '', 0];
    for (const span of spans) {
      let start = Math.max(0, span.start - offset);
      const end = Math.min(text.length, span.end - offset);
      // A secret that runs over several pieces gets a mask in each, after the indentation.
      const isPart = end - start < span.end - span.start;
      while (isPart && start < end && /\s/.test(text[start] as string)) start++;
      if (start >= end) continue;
      const written = text.slice(start, end);
      const plain = text.slice(copied, start);
      before = (before + plain).slice(-CONTEXT_CHARS);
      const inUrl = form === 'url' || (/[?&/][^\s"']*$/.test(before) && !/[\s\\&#]/.test(written));
      const sighting = site === NO_SITE || form === 'header' ? undefined : { site, before, written, inUrl };
      const mask = `[secret-${this.#ledger.numberOf(isPart ? { value: written, cut: span.cut } : span, site, sighting)}]`;
      masked += plain + mask;
      before += mask;
      copied = end;
    }
    return masked + text.slice(copied);
  }
}

function restorable(entry: MaskEntry | undefined, mask: string, site: string): MaskEntry {
  if (entry?.sites.has(site)) return entry;
  let cause = `did not come from a page of ${site}, so it is not sent there`;
  if (!entry) cause = 'is not a mask that you were given, or is too old or from before a restart';
  else if (entry.cut) cause = 'stands for a value that was cut off, so the whole is not known';
  else if (entry.sites.size === 0)
    cause = 'was seen only where no page can read it, such as in a header, so it is not given to one';
  throw new TabwireError(`${mask} ${cause}. Leave the mask out, or ask the user to enter the value.`);
}
