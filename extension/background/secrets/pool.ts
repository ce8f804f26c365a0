// Bounded stores of secrets, and which secret to forget when one is full.
import { Signal } from '../model/signal.ts';
import type { KnownValue, ValueIndex } from './value-index.ts';

export const MAX_SECRET_CHARS = 16_384;

interface Pooled {
  known: KnownValue;
  /** By site, the header or cookie that it first came in. */
  names: Map<string, string>;
}

export type PoolEntry = [value: string, site: string, name: string];

/** Groups by length and name, so that a stream of one-time tokens does not push out a site's lasting keys. */
const pathOf = (value: string, site: string, name: string) => [site, `${value.length}`, name, value];

/** A bounded share of an index. Values push out only others of the same pool, and those of the busiest site first. */
export class SecretPool {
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

interface ShareGroup {
  size: number;
  /** The one that was last added to comes last. */
  members: Map<string, ShareGroup>;
}

const emptyGroup = (): ShareGroup => ({ size: 0, members: new Map() });

/**
 * A bounded set of paths, such as `[site, name, value]`, all equally long. When it is full the largest group loses one,
 * so that a flood from one site pushes out only that site's values.
 */
export class FairShares {
  readonly #all = emptyGroup();
  readonly #maxSize: number;

  constructor(maxSize: number) {
    this.#maxSize = maxSize;
  }

  /** Adds a path or makes it the newest. Gives the one that had to go for it: the oldest of the largest group. */
  add(path: string[]): string[] | undefined {
    this.delete(path);
    let group = this.#all;
    group.size++;
    for (const key of path) {
      const member = group.members.get(key) ?? emptyGroup();
      group.members.delete(key);
      group.members.set(key, member);
      member.size++;
      group = member;
    }
    if (this.#all.size <= this.#maxSize) return undefined;
    const dropped = oldestOfLargest(this.#all);
    this.delete(dropped);
    return dropped;
  }

  delete(path: string[]): void {
    remove(this.#all, path);
  }
}

/** Returns whether the path was there. */
function remove(group: ShareGroup, [key, ...rest]: string[]): boolean {
  if (key !== undefined) {
    const member = group.members.get(key);
    if (!member || !remove(member, rest)) return false;
    if (member.size === 0) group.members.delete(key);
  }
  group.size--;
  return true;
}

function oldestOfLargest({ size, members }: ShareGroup): string[] {
  let largest: [string, ShareGroup] | undefined;
  for (const member of members) {
    if (!largest || member[1].size > largest[1].size) largest = member;
    // Each has one path, so none is larger than the first.
    if (size === members.size) break;
  }
  return largest ? [largest[0], ...oldestOfLargest(largest[1])] : [];
}
