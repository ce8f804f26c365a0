// Runs in the page's world: writes out a value that was logged while the debugger was attached.
import { CONSOLE_ENTRY_CHARS } from '../../protocol/limits.ts';
import { describeLogged } from '../shared/describe-logged.ts';

/**
 * `known` holds proxies, each followed by its target, which only the debugger can get. If it meets other proxies, it
 * returns a list of the text and those, and the worker calls again with their targets.
 */
export default function describe(value: unknown, frames: string, ...known: unknown[]): string | unknown[] {
  const unknown: object[] = [];
  const text = describeLogged(value, CONSOLE_ENTRY_CHARS, {
    targetOf(proxy) {
      for (let index = 0; index < known.length; index += 2)
        if (known[index] === proxy) return known[index + 1] as object | undefined;
      if (!unknown.includes(proxy)) unknown.push(proxy);
      return undefined;
    },
    framesOf: (error) => (error === value ? frames : undefined),
  });
  return unknown.length > 0 ? [text, ...unknown] : text;
}
