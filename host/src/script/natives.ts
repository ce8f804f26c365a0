// What the sandbox lacks and Node has. Each is a pure function from JSON to JSON, and the script reaches nothing else.

const URL_PARTS = 'href origin protocol username password host hostname port pathname search hash'.split(' ');

export type Locales = string | string[];
const FORMATS = {
  number: (value: string, locales?: Locales | null, options?: object) =>
    Number(value).toLocaleString(locales ?? undefined, options ?? undefined),
  dateAndTime: (value: string, locales?: Locales | null, options?: object) =>
    new Date(Number(value)).toLocaleString(locales ?? undefined, options ?? undefined),
  date: (value: string, locales?: Locales | null, options?: object) =>
    new Date(Number(value)).toLocaleDateString(locales ?? undefined, options ?? undefined),
  time: (value: string, locales?: Locales | null, options?: object) =>
    new Date(Number(value)).toLocaleTimeString(locales ?? undefined, options ?? undefined),
  intlDate: (value: string, locales?: Locales | null, options?: object) =>
    new Intl.DateTimeFormat(locales ?? undefined, options ?? undefined).format(Number(value)),
};

export const natives = {
  url(address: string, base: string | null, change?: [part: string, value: string]): Record<string, string> | null {
    if (!URL.canParse(address, base ?? undefined)) return null;
    const url = new URL(address, base ?? undefined);
    if (change && URL_PARTS.includes(change[0])) Reflect.set(url, ...change);
    return Object.fromEntries(URL_PARTS.map((part) => [part, Reflect.get(url, part)]));
  },
  parseQuery: (query: string): [string, string][] => [...new URLSearchParams(query)],
  writeQuery: (pairs: [string, string][]): string => new URLSearchParams(pairs).toString(),
  toBase64: (text: string, encoding: BufferEncoding): string => Buffer.from(text, encoding).toString('base64'),
  fromBase64: (base64: string, encoding: BufferEncoding): string => Buffer.from(base64, 'base64').toString(encoding),
  format: (kind: keyof typeof FORMATS, value: string, locales?: Locales | null, options?: object): string =>
    FORMATS[kind](value, locales, options),
  compare: (a: string, b: string, locales?: Locales | null, options?: object): number =>
    a.localeCompare(b, locales ?? undefined, options ?? undefined),
  randomUUID: (): string => crypto.randomUUID(),
};

export type Natives = typeof natives;
