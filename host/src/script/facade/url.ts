// URL and URLSearchParams. Node does the parsing.
import { native } from './link.ts';

type Pair = [string, string];

/** How the parameters of a URL read and write its query. */
interface Query {
  get(): Pair[];
  set(pairs: Pair[]): void;
}
const queries = new WeakMap<URLSearchParams, Query>();

export class URLSearchParams {
  #own: Pair[];

  constructor(init: string | Iterable<Pair> | Record<string, unknown> = '') {
    const pairs =
      typeof init === 'string'
        ? native('parseQuery', init)
        : Symbol.iterator in init
          ? [...init]
          : Object.entries(init);
    this.#own = pairs.map(([name, value]) => [`${name}`, `${value}`]);
  }

  get #pairs(): Pair[] {
    return queries.get(this)?.get() ?? this.#own;
  }

  set #pairs(pairs: Pair[]) {
    this.#own = pairs;
    queries.get(this)?.set(pairs);
  }

  get size(): number {
    return this.#pairs.length;
  }

  get(name: string): string | null {
    return this.getAll(name)[0] ?? null;
  }

  getAll(name: string): string[] {
    return this.#pairs.flatMap(([key, value]) => (key === name ? [value] : []));
  }

  has(name: string, value?: string): boolean {
    return this.getAll(name).some((each) => value === undefined || each === `${value}`);
  }

  append(name: string, value: unknown): void {
    this.#pairs = [...this.#pairs, [name, `${value}`]];
  }

  set(name: string, value: unknown): void {
    const first = this.#pairs.findIndex(([key]) => key === name);
    const others = this.#pairs.filter(([key]) => key !== name);
    this.#pairs = others.toSpliced(first < 0 ? others.length : first, 0, [name, `${value}`]);
  }

  delete(name: string, value?: string): void {
    this.#pairs = this.#pairs.filter(([key, each]) => key !== name || (value !== undefined && each !== `${value}`));
  }

  sort(): void {
    this.#pairs = this.#pairs.toSorted(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
  }

  forEach(visit: (value: string, name: string) => void): void {
    for (const [name, value] of this.#pairs) visit(value, name);
  }

  keys(): Iterable<string> {
    return this.#pairs.map(([name]) => name).values();
  }

  values(): Iterable<string> {
    return this.#pairs.map(([, value]) => value).values();
  }

  entries(): IterableIterator<Pair> {
    return this.#pairs.values();
  }

  [Symbol.iterator](): IterableIterator<Pair> {
    return this.entries();
  }

  toString(): string {
    return native('writeQuery', this.#pairs);
  }
}

export class URL {
  declare href: string;
  declare search: string;
  #parts: Record<string, string>;

  static {
    for (const part of 'href origin protocol username password host hostname port pathname search hash'.split(' ')) {
      Object.defineProperty(URL.prototype, part, {
        get(this: URL) {
          return this.#parts[part];
        },
        set(this: URL, value: unknown) {
          this.#parts = native('url', this.href, null, [part, `${value}`]) ?? this.#parts;
        },
      });
    }
  }

  static canParse(address: unknown, base?: unknown): boolean {
    return !!native('url', `${address}`, base === undefined ? null : `${base}`);
  }

  constructor(address: unknown, base?: unknown) {
    const parts = native('url', `${address}`, base === undefined ? null : `${base}`);
    if (!parts) throw new TypeError(`Invalid URL: ${address}`);
    this.#parts = parts;
  }

  get searchParams(): URLSearchParams {
    const params = new URLSearchParams();
    queries.set(params, {
      get: () => native('parseQuery', this.search),
      set: (pairs) => {
        this.search = native('writeQuery', pairs);
      },
    });
    return params;
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }
}
