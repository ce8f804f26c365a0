// Writes out a logged value for the debugger, which alone can look inside a proxy.
import { CONSOLE_ENTRY_CHARS } from '../../protocol/limits.ts';
import { describeLogged } from '../shared/describe-logged.ts';

/** `known` holds proxies, each followed by its target. If there are others, they follow the text in a list. */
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
