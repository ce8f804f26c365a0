// Charges the time of each stack to the app's own function that was innermost in it.
import { isLibrary } from '../../model/project-paths.ts';
import type { ScriptPosition, SourcePlace } from '../../model/stack.ts';
import type { TraceTimes } from './trace.ts';

export interface ProfiledCall {
  position: ScriptPosition;
  place: SourcePlace;
}

export interface FunctionCost extends ProfiledCall {
  /** With the libraries, built-ins and layout that it called, but not the app's other functions. */
  ms: number;
  libraryMs: number;
  layoutMs: number;
  /** The app's function from which most of that time came. */
  caller?: ProfiledCall;
  inWorker: boolean;
}

/** No time is counted in two of its totals. */
export interface Profile extends Omit<TraceTimes, 'stacks'> {
  appMs: number;
  /** Both are in the order of their cost. */
  functions: FunctionCost[];
  libraries: { name: string; ms: number }[];
}

const keyOf = ({ url, line, column }: ScriptPosition): string => `${url} ${line} ${column}`;

const MAPPED_BUNDLES = 4;

const packageOf = (path: string): string | undefined =>
  [...path.matchAll(/node_modules\/((?:@[^/]+\/)?[^./][^/]*)\//g)].at(-1)?.[1];

/** The costliest bundles of libraries, such as a dev server's `chunk-4XK2.js`. Only their maps name the packages. */
export function libraryBundles({ stacks }: TraceTimes): string[] {
  const costs = new Map<string, number>();
  for (const { stack, ms } of stacks) {
    const url = stack[0]?.url ?? '';
    if (isLibrary(url) && !packageOf(url)) costs.set(url, (costs.get(url) ?? 0) + ms);
  }
  return [...costs]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAPPED_BUNDLES)
    .map(([url]) => url);
}

/** Its package, or for a bundle of packages its file. */
function libraryName(path: string): string {
  return packageOf(path) ?? path.replace(/^.*(?:\/|node_modules_|_compiled_)|(?:[_-][\w-]{7,8})?(?:\._)?\.m?js$/g, '');
}

export function profileOf(
  { stacks, ...totals }: TraceTimes,
  locate: (position: ScriptPosition) => SourcePlace,
): Profile {
  const places = new Map<string, SourcePlace>();
  const callAt = (position: ScriptPosition): ProfiledCall => {
    const place = places.get(keyOf(position)) ?? locate(position);
    places.set(keyOf(position), place);
    return { position, place };
  };
  const functions = new Map<string, FunctionCost>();
  const libraries = new Map<string, number>();
  let appMs = 0;
  for (const { stack, ms, layoutMs, inWorker } of stacks) {
    const calls = stack.map(callAt);
    const [innermost, ...outer] = calls.filter(({ place }) => !place.isLibrary);
    const library = calls[0]?.place.isLibrary ? libraryName(calls[0].place.path) : undefined;
    if (library === undefined) appMs += ms - layoutMs;
    else libraries.set(library, (libraries.get(library) ?? 0) + ms - layoutMs);
    if (!innermost) continue;
    // The costliest stack comes first.
    const caller = outer.find(({ place }) => place !== innermost.place);
    const cost = functions.get(keyOf(innermost.position)) ?? {
      ...innermost,
      ms: 0,
      libraryMs: 0,
      layoutMs: 0,
      caller,
      inWorker,
    };
    cost.ms += ms;
    cost.layoutMs += layoutMs;
    if (library !== undefined) cost.libraryMs += ms - layoutMs;
    functions.set(keyOf(innermost.position), cost);
  }
  return {
    ...totals,
    appMs,
    functions: [...functions.values()].sort((a, b) => b.ms - a.ms),
    libraries: [...libraries].map(([name, ms]) => ({ name, ms })).sort((a, b) => b.ms - a.ms),
  };
}
