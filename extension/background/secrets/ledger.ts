// The masks that one agent was given, and what each stands for.
import { FairShares, MAX_SECRET_CHARS } from './pool.ts';
import type { SecretSpan } from './rules/span.ts';

/** How a value was written at one place. One mask may stand for `a b`, `a+b` and `a%20b`. */
export interface SecretSighting {
  site: string;
  /** The text that the agent was shown just before the mask. */
  before: string;
  written: string;
  inUrl: boolean;
}

export interface MaskEntry {
  number: number;
  value: string;
  cut: boolean;
  /** The site whose share of the ledger it takes up. */
  firstSite: string;
  /** The sites whose pages had the value. A header does not count, since a page may not be able to read it. */
  sites: Set<string>;
  sightings: SecretSighting[];
}

export const CONTEXT_CHARS = 80;
const MAX_SIGHTINGS = 16;
const MAX_ENTRIES = 3000;

export class MaskLedger {
  readonly #byNumber = new Map<number, MaskEntry>();
  readonly #byValue = new Map<string, MaskEntry>();
  readonly #shares = new FairShares(MAX_ENTRIES);
  readonly #nextNumber: () => number;

  constructor(nextNumber: () => number) {
    this.#nextNumber = nextNumber;
  }

  get isEmpty(): boolean {
    return this.#byNumber.size === 0;
  }

  get(number: number): MaskEntry | undefined {
    return this.#byNumber.get(number);
  }

  /** Equal values get equal numbers, which say nothing of the value. */
  numberOf(
    { value: whole, cut: wasCut }: Pick<SecretSpan, 'value' | 'cut'>,
    site: string,
    sighting?: SecretSighting,
  ): number {
    const tooLong = whole.length > MAX_SECRET_CHARS;
    const value = tooLong ? `${whole.slice(0, 200)}${whole.length}${whole.slice(-200)}` : whole;
    const cut = tooLong || !!wasCut;
    let entry = this.#byValue.get(value);
    if (!entry) {
      // A slice would keep all of the text that it was cut from in memory.
      entry = {
        number: this.#nextNumber(),
        value: structuredClone(value),
        cut,
        firstSite: site,
        sites: new Set(),
        sightings: [],
      };
      this.#byNumber.set(entry.number, entry);
      this.#byValue.set(entry.value, entry);
    }
    entry.cut &&= cut;
    if (sighting && !cut) addSighting(entry, sighting);
    this.#keep(entry);
    return entry.number;
  }

  #keep({ firstSite, value }: MaskEntry): void {
    const dropped = this.#byValue.get(this.#shares.add([firstSite, `${value.length}`, value])?.at(-1) ?? '');
    if (!dropped) return;
    this.#byValue.delete(dropped.value);
    this.#byNumber.delete(dropped.number);
  }
}

function addSighting({ sites, sightings }: MaskEntry, sighting: SecretSighting): void {
  const { site, before, written } = sighting;
  sites.add(site);
  if (sightings.some((old) => old.site === site && old.before === before && old.written === written)) return;
  sightings.unshift({ ...sighting, before: structuredClone(before), written: structuredClone(written) });
  sightings.length = Math.min(sightings.length, MAX_SIGHTINGS);
}

function sharedEnd(a: string, b: string): number {
  let count = 0;
  while (count < a.length && a.at(-1 - count) === b.at(-1 - count)) count++;
  return count;
}

/**
 * The text to put in place of a mask. It is encoded as it was when the agent saw it after the same text; failing that,
 * as a URL or plain text needs it.
 */
export function encodeAsSeen(entry: MaskEntry, site: string, before: string, inUrl: boolean): string {
  let [best, bestCount] = [inUrl ? encodeURIComponent(entry.value.replace(/\p{Cs}/gu, '\ufffd')) : entry.value, 0];
  for (const sighting of entry.sightings) {
    if (sighting.site !== site || (inUrl && !sighting.inUrl)) continue;
    const shared = sharedEnd(before, sighting.before);
    const isSame = before === sighting.before;
    // Among equals the plain value wins, since a mask by itself is most often typed into a field.
    const count = shared + (isSame ? 1 : 0) + (sighting.written === entry.value ? 0.5 : 0);
    if ((isSame || shared >= 4) && count > bestCount) [best, bestCount] = [sighting.written, count];
  }
  return best;
}
