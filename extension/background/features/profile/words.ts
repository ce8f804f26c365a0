// How a profile is written.
import { bare, block, count, joined, type Phrase, say } from '../../../shared/phrase.ts';
import { REASON_KINDS, type RenderReason, type Renders } from '../../../shared/renders.ts';
import { placePhrase } from '../../render/stack.ts';
import type { FunctionCost, Profile, ProfiledCall } from './profile.ts';

export const LISTED_FUNCTIONS = 6;
const LISTED = { libraries: 4, components: 8, reasons: 5 };
/** Less than this, or than a fiftieth of the costliest, is noise. */
const LEAST_MS = 2;

const named = (name: string | undefined): Phrase => name && bare(name.replace(/\s/g, ' '), { max: 60 });
const timed = (ms: number, what: Phrase): Phrase => ms >= LEAST_MS && say`${Math.round(ms)} ms ${what}`;

function callPhrase({ place, position: { line, column } }: ProfiledCall): Phrase {
  return say`${named(place.name) || (line + column === 0 ? '(top level)' : '(anonymous)')} ${placePhrase(place)}`;
}

function functionLine(cost: FunctionCost): Phrase {
  const { ms, libraryMs, layoutMs, caller, inWorker } = cost;
  const share = (part: number, what: Phrase) => part > ms / 10 && timed(part, what);
  const parts = joined(', ', share(libraryMs, say`in libraries`), share(layoutMs, say`in layout that it forced`));
  return joined(
    ', ',
    say`${timed(ms, callPhrase(cost))}${parts && say` (${parts})`}`,
    caller && say`called by ${callPhrase(caller)}`,
    inWorker && 'in a worker',
  );
}

function reasonPhrase({ kind, name }: RenderReason): Phrase {
  const what = name && say` ${named(name)}`;
  if (kind === 'new function') return say`prop${what} is a new function`;
  if (kind === 'equal copy') return say`prop${what} is new but equal`;
  if (kind === 'parent') return say`only its parent rendered`;
  return kind === 'mounted' ? say`mounted` : say`${kind}${what} changed`;
}

function renderLines(all: Renders[]): Phrase[] {
  const rank = ({ kind }: RenderReason) => REASON_KINDS.indexOf(kind);
  const startsIt = ({ reasons }: Renders) => reasons.some(({ kind }) => kind === 'state' || kind === 'store');
  const byCount = all.toSorted((a, b) => b.count - a.count);
  // Components whose state set off the other renders come first, but leave room for the most frequent.
  const ordered = [...new Set([...byCount.filter(startsIt).slice(0, LISTED.components / 2), ...byCount])];
  const lines = ordered.slice(0, LISTED.components).map(({ component, count: times, reasons }) => {
    const listed = reasons.toSorted((a, b) => rank(a) - rank(b)).slice(0, LISTED.reasons);
    const why = joined(', ', ...listed.map(reasonPhrase), reasons.length > listed.length && '…');
    return say`${named(component)}${times > 1 && say` ${times} times`}${why && say`: ${why}`}`;
  });
  return [...lines, all.length > lines.length && say`… ${count(all.length - lines.length, 'more component')}`];
}

export function profileSections(profile: Profile, renders: Renders[]): Phrase[] {
  const { appMs, layoutMs, paintMs, garbageMs, functions, libraries } = profile;
  const libraryMs = libraries.reduce((sum, { ms }) => sum + ms, 0);
  const totals = joined(
    ', ',
    timed(appMs, say`in the app's code`),
    timed(libraryMs, say`in libraries`),
    timed(layoutMs, say`in style and layout`),
    timed(paintMs, say`in painting`),
    timed(garbageMs, say`in garbage collection`),
  );
  const least = Math.max(LEAST_MS, Math.max(functions[0]?.ms ?? 0, libraries[0]?.ms ?? 0) / 50);
  const costly = <Cost extends { ms: number }>(costs: Cost[], max: number) =>
    costs.filter(({ ms }) => ms >= least).slice(0, max);
  const packages = joined(', ', ...costly(libraries, LISTED.libraries).map(({ name, ms }) => timed(ms, named(name))));
  const heading = say`profile: ${totals || 'the page did next to no work'}`;
  const lines = [...costly(functions, LISTED_FUNCTIONS).map(functionLine), packages && say`libraries: ${packages}`];
  return [block(heading, lines) ?? heading, block(say`rendered:`, renderLines(renders))];
}
