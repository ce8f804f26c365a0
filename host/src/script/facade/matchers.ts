// The matchers of `expect` for plain values, which judge at once.
import { ApiResponse } from './network.ts';
import { refusingOthers } from './refusals.ts';
import { asCode } from './values.ts';

/** Such as `expect.any(Number)`. */
class Asymmetric {
  readonly matches: (value: unknown) => boolean;
  readonly toJSON: () => string;

  constructor(name: string, sample: unknown, matches: (value: unknown) => boolean) {
    this.matches = matches;
    this.toJSON = () => `${name}(${typeof sample === 'function' ? sample.name : asCode(sample)})`;
  }
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** `loose` ignores undefined properties, and `subset` those that were not expected. */
function equals(got: unknown, wanted: unknown, mode: 'loose' | 'strict' | 'subset' = 'loose'): boolean {
  if (wanted instanceof Asymmetric) return wanted.matches(got);
  if (!isObject(got) || !isObject(wanted)) return Object.is(got, wanted);
  const kindOf = (value: object) => Object.prototype.toString.call(value);
  if (kindOf(got) !== kindOf(wanted) && (mode !== 'subset' || kindOf(wanted) !== '[object Object]')) return false;
  if (wanted instanceof Date) return Number(got) === Number(wanted);
  if (wanted instanceof RegExp || wanted instanceof Error || wanted instanceof URL) return `${got}` === `${wanted}`;
  if (wanted instanceof Set || wanted instanceof Map) {
    const items = [...(got as unknown as Set<unknown>)];
    return items.length === wanted.size && [...wanted].every((each) => items.some((item) => equals(item, each, mode)));
  }
  if (Array.isArray(wanted) && got.length !== wanted.length) return false;
  const keys = mode === 'subset' ? Object.keys(wanted) : [...Object.keys(got), ...Object.keys(wanted)];
  return keys.every(
    (key) => (mode === 'loose' || (key in got && key in wanted)) && equals(got[key], wanted[key], mode),
  );
}

const matchesText = (text: unknown, wanted: string | RegExp): boolean =>
  typeof text === 'string' && (typeof wanted === 'string' ? text.includes(wanted) : text.search(wanted) >= 0);
const isCloseTo = (got: unknown, wanted: number, digits = 2): boolean =>
  got === wanted || Math.abs(numberOf(got) - wanted) < 10 ** -digits / 2;

function numberOf(value: unknown): number {
  if (typeof value === 'number' || typeof value === 'bigint') return Number(value);
  throw new TypeError(`This matcher needs a number, and got ${asCode(value)}.`);
}

function propertyAt(value: unknown, path: string | string[]): { value: unknown } | undefined {
  let found = value;
  for (const key of Array.isArray(path) ? path : (path.match(/[^.[\]]+/g) ?? [])) {
    if (found === null || found === undefined || !(key in Object(found))) return undefined;
    found = Object(found)[key];
  }
  return { value: found };
}

type Class = abstract new () => unknown;

export function matchesError(error: unknown, wanted?: string | RegExp | Class): boolean {
  if (typeof wanted === 'function') return error instanceof wanted;
  return wanted === undefined || matchesText(error instanceof Error ? error.message : `${error}`, wanted);
}

function throws(run: () => unknown, wanted?: string | RegExp | Class): boolean {
  try {
    run();
    return false;
  } catch (error) {
    return matchesError(error, wanted);
  }
}

export const VALUE_MATCHERS: Record<string, (got: never, ...args: never[]) => boolean> = {
  toBe: Object.is,
  toEqual: (got: unknown, wanted: unknown) => equals(got, wanted),
  toStrictEqual: (got: unknown, wanted: unknown) => equals(got, wanted, 'strict'),
  toMatchObject: (got: unknown, wanted: unknown) => equals(got, wanted, 'subset'),
  toBeTruthy: (got: unknown) => !!got,
  toBeFalsy: (got: unknown) => !got,
  toBeNull: (got: unknown) => got === null,
  toBeNaN: Number.isNaN,
  toBeDefined: (got: unknown) => got !== undefined,
  toBeUndefined: (got: unknown) => got === undefined,
  toBeGreaterThan: (got: unknown, limit: number) => numberOf(got) > limit,
  toBeGreaterThanOrEqual: (got: unknown, limit: number) => numberOf(got) >= limit,
  toBeLessThan: (got: unknown, limit: number) => numberOf(got) < limit,
  toBeLessThanOrEqual: (got: unknown, limit: number) => numberOf(got) <= limit,
  toBeCloseTo: isCloseTo,
  toBeInstanceOf: (got: unknown, kind: Class) => got instanceof kind,
  toContain: (got: Iterable<unknown>, part: string) => (typeof got === 'string' ? got : [...got]).includes(part),
  toContainEqual: (got: Iterable<unknown>, wanted: unknown) => [...got].some((item) => equals(item, wanted)),
  toHaveLength: (got: { length: number }, length: number) => got.length === length,
  toHaveProperty(got: unknown, path: string | string[], ...wanted: unknown[]) {
    const found = propertyAt(got, path);
    return !!found && (wanted.length === 0 || equals(found.value, wanted[0]));
  },
  toMatch: matchesText,
  toThrow: throws,
  toThrowError: throws,
  toBeOK: (got: unknown) => got instanceof ApiResponse && got.ok(),
};

const ASYMMETRIC: Record<string, (value: unknown, sample: never, more: never) => boolean> = {
  anything: (value) => value !== null && value !== undefined,
  any: (value, kind: Class) => value !== null && value !== undefined && Object(value) instanceof kind,
  arrayContaining: (value, sample: unknown[]) =>
    Array.isArray(value) && sample.every((each) => value.some((item) => equals(item, each))),
  objectContaining: (value, sample: object) =>
    isObject(value) && Object.entries(sample).every(([key, each]) => key in value && equals(value[key], each)),
  stringContaining: matchesText,
  stringMatching: (value, pattern: string | RegExp) => matchesText(value, new RegExp(pattern)),
  closeTo: (value, wanted: number, digits: number) => typeof value === 'number' && isCloseTo(value, wanted, digits),
};

function asymmetric(isNot: boolean): object {
  const makers = Object.entries(ASYMMETRIC).map(([name, matches]) => [
    name,
    (sample: never, more: never) =>
      new Asymmetric(`${isNot ? 'not.' : ''}${name}`, sample, (value) => matches(value, sample, more) !== isNot),
  ]);
  return Object.fromEntries(makers);
}

/** The members of `expect` itself. */
export const asymmetricMatchers = { ...asymmetric(false), not: refusingOthers('expect.not', asymmetric(true)) };
