import QuickLRU from 'quick-lru';
import type { KnownValue, ValueIndex } from './value-index.ts';

export const MAX_SECRET_CHARS = 16_384;
const MAX_SITES = 100;

/** A bounded share of an index. Values push out only others of the same pool. */
export class Pool {
  readonly #index: ValueIndex;
  readonly #values: QuickLRU<string, KnownValue>;

  constructor(index: ValueIndex, maxSize: number, onEviction?: () => void) {
    this.#index = index;
    this.#values = new QuickLRU({
      maxSize,
      onEviction: (_, known) => {
        index.delete(known);
        onEviction?.();
      },
    });
  }

  /** Returns whether the value is new for this site. */
  add(value: string, site: string): boolean {
    if (!value || value.length > MAX_SECRET_CHARS) return false;
    let known = this.#values.get(value);
    if (!known) {
      // A slice would keep all of the text that it was cut from in memory.
      known = { value: structuredClone(value), sites: new Set() };
      this.#index.add(known);
      this.#values.set(known.value, known);
    }
    const isNew = !known.sites.has(site);
    if (known.sites.size < MAX_SITES) known.sites.add(site);
    return isNew;
  }

  delete(value: string, site: string): void {
    const known = this.#values.peek(value);
    if (!known?.sites.delete(site) || known.sites.size > 0) return;
    this.#values.delete(value);
    this.#index.delete(known);
  }
}
