import { Signal } from '../signal.ts';
import { FairShares } from './fair-shares.ts';
import type { KnownValue, ValueIndex } from './value-index.ts';

export const MAX_SECRET_CHARS = 16_384;

interface Pooled {
  known: KnownValue;
  /** By site, the header or cookie that it first came in. */
  names: Map<string, string>;
}

export type PoolEntry = [value: string, site: string, name: string];

/** One-time tokens are alike in length, and mostly in name, which keeps them apart from a site's lasting keys. */
const pathOf = (value: string, site: string, name: string) => [site, `${value.length}`, name, value];

/** A bounded share of an index. Values push out only others of the same pool, and those of the busiest site first. */
export class Pool {
  readonly grew = new Signal();
  readonly #index: ValueIndex;
  readonly #values = new Map<string, Pooled>();
  readonly #shares: FairShares;
  readonly #onEviction: (() => void) | undefined;

  constructor(index: ValueIndex, maxSize: number, onEviction?: () => void) {
    this.#index = index;
    this.#shares = new FairShares(maxSize);
    this.#onEviction = onEviction;
  }

  get entries(): PoolEntry[] {
    return [...this.#values].flatMap(([value, { names }]) =>
      [...names].map(([site, name]): PoolEntry => [value, site, name]),
    );
  }

  /** Returns whether the value is new for this site. */
  add(value: string, site: string, name = ''): boolean {
    if (!value || value.length > MAX_SECRET_CHARS) return false;
    const { known, names } = this.#values.get(value) ?? this.#insert(value);
    const isNew = !names.has(site);
    if (isNew) names.set(site, structuredClone(name));
    known.sites.add(site);
    const [droppedSite = '', , , dropped] = this.#shares.add(pathOf(known.value, site, names.get(site) ?? '')) ?? [];
    if (dropped) {
      this.delete(dropped, droppedSite);
      this.#onEviction?.();
    }
    if (isNew) this.grew.emit();
    return isNew;
  }

  delete(value: string, site: string): void {
    const pooled = this.#values.get(value);
    const name = pooled?.names.get(site);
    if (!pooled || name === undefined) return;
    this.#shares.delete(pathOf(value, site, name));
    pooled.names.delete(site);
    pooled.known.sites.delete(site);
    if (pooled.names.size > 0) return;
    this.#values.delete(value);
    this.#index.delete(pooled.known);
  }

  #insert(value: string): Pooled {
    // A slice would keep all of the text that it was cut from in memory.
    const pooled: Pooled = { known: { value: structuredClone(value), sites: new Set() }, names: new Map() };
    this.#index.add(pooled.known);
    this.#values.set(pooled.known.value, pooled);
    return pooled;
  }
}
