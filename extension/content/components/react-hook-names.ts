// React keeps a component's hooks as a list without names, so the names are read from the component's source.

/** A call of a hook, with the variable that takes it if it is a state: `[open, setOpen] = React.useState(`. */
const CALLS = /(?:\[\s*([\w$]+)[^[\]=]*\]\s*=[^=;\n]*?)?\b(use(?:[A-Z]\w*)?)\)?\(/g;
const STATEFUL = /^use(?:State|Reducer)$/;
const STATELESS =
  /^use(?:|Callback|Context|DebugValue|DeferredValue|Effect|EffectEvent|Id|ImperativeHandle|InsertionEffect|LayoutEffect|Memo|Ref|SyncExternalStore)$/;

/**
 * A name for each of a component's `count` states. A custom hook may hold any number of them, so only those
 * before the first such hook and after the last are sure. The others are numbered, with the hooks that may hold them.
 */
export function stateNames(source: string, count: number): string[] {
  const calls = [...source.matchAll(CALLS)].flatMap(([, variable, hook = '']) =>
    STATELESS.test(hook) ? [] : { hook, state: STATEFUL.test(hook) ? (variable ?? '') : undefined },
  );
  const direct = calls.flatMap(({ state }) => state ?? []);
  const numbered = (index: number, name?: string) => name || `#${index + 1}`;
  const [first, last] = [calls.findIndex(isCustom), calls.findLastIndex(isCustom)];
  return Array.from({ length: count }, (_, index) => {
    if (direct.length === count) return numbered(index, direct[index]);
    if (first < 0 || direct.length > count) return numbered(index);
    const fromEnd = calls.length - (count - index);
    if (index < first || fromEnd > last) return numbered(index, calls[index < first ? index : fromEnd]?.state);
    const between = calls.slice(first, last + 1);
    return between.length === 1 ? `${numbered(index)} in ${between[0]?.hook}` : numbered(index);
  });
}

const isCustom = ({ state }: { state?: string }): boolean => state === undefined;
