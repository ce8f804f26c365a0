// A page that was rendered on the server looks ready, but ignores clicks until its framework has hydrated it.
// The signs of that are in the table of dev servers.
import { type Hydration, ofDevServers } from '../../shared/dev-servers.ts';
import { builtIn, peek } from '../../shared/inert.ts';
import type { Work } from '../../shared/waiting/facts.ts';
import { listen } from './built-ins.ts';
import { now } from './work.ts';

const SIGNS = ofDevServers('hydration');

const { keys } = Object;
const first: (self: unknown, selector: string) => Element | null | undefined = builtIn(
  Document.prototype,
  'querySelector',
);
const hasKey = (object: object, prefix: string): boolean => keys(object).some((key) => key.startsWith(prefix));

/** After a script has failed, hydration may never end. */
let failedAt: number | undefined;

function holds({ global, has, lacks, lacksKey, flag }: Hydration, globals: string[]): boolean {
  if (global && !globals.some((key) => key.startsWith(global))) return false;
  if ((has && !first(document, has)) || (lacks && first(document, lacks))) return false;
  if (lacksKey && hasKey(first(document, lacksKey[0]) ?? {}, lacksKey[1])) return false;
  return !flag || flag.slice(1).reduce<unknown>(peek, first(document, flag[0])) === true;
}

export function trackHydration(): void {
  const fail = ({ target }: Event) => {
    if (target === window || target instanceof HTMLScriptElement) failedAt ??= now();
  };
  for (const type of ['error', 'unhandledrejection']) listen(window, type, fail, { capture: true });
}

export function hydration(): Work[] {
  try {
    const globals = keys(window);
    return SIGNS.some((sign) => holds(sign, globals))
      ? [{ kind: 'hydration', startedAt: failedAt ?? 0, isDoubtful: !!failedAt }]
      : [];
  } catch {
    // The page has broken a built-in.
    return [];
  }
}
