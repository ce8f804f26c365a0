// How a script's values are written: its result, its logs, and what an `expect` got.

/** JSON would write these as `{}`, or not at all. */
function replacer(_: string, value: unknown): unknown {
  if (typeof value === 'bigint' || value instanceof RegExp || value instanceof Error) return `${value}`;
  if (value instanceof Set) return [...value];
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Promise) throw new TypeError('it holds a promise, so an await is missing');
  return value;
}

/** Throws for a cycle. */
export function asJson(value: unknown): string | undefined {
  if (typeof value === 'function' || typeof value === 'symbol') throw new TypeError(`it is a ${typeof value}`);
  return JSON.stringify(value, replacer);
}

/** Writes any value as it would stand in code, and never throws. */
export function asCode(value: unknown): string {
  if (typeof value !== 'string' && (typeof value !== 'object' || value instanceof RegExp)) return String(value);
  try {
    return `${asJson(value)}`;
  } catch {
    return String(value);
  }
}

export function asText(value: unknown): string {
  return typeof value === 'string' || value instanceof Error ? `${value}` : asCode(value);
}
