// Chooses among the changes of a step the few that a person would check.
import { diffLines, type LineChange } from '../diff.ts';
import { isControl, type PageLine } from '../flow.ts';
import { selfChangingTest } from '../self-changing.ts';
import { type Candidate, candidatesOf, type Occasion, WEIGHT } from './candidates.ts';
import { type Assertion, classChanged } from './claims.ts';
import { changesByItself, shapeOf } from './steadiness.ts';
import { wasUnprompted } from './unprompted.ts';

const KEPT = 3;
const TRIED = 8;
/** Of a long list of changes, or of a new page. */
const LINES_WEIGHED = { first: 270, last: 30 };
/** All that so short a page says is to the point. */
const FEW_LINES = 25;
const SHORT_BLOCK = 12;
/** What a list says while it is empty, which the flow itself is likely to change. */
const EMPTY_STATE = /^(?:no|nothing|there (?:are|is) no)\b/i;

const hashes = new WeakMap<PageLine, number>();

export function hashOf(line: PageLine): number {
  let hash = hashes.get(line);
  if (hash !== undefined) return hash;
  const text = line.text.slice(0, 100);
  hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  hashes.set(line, hash);
  return hash;
}

/** A message about a long list comes before it or after it. */
export function firstAndLast<T>(all: T[]): T[] {
  const { first, last } = LINES_WEIGHED;
  return all.length > first + last ? [...all.slice(0, first), ...all.slice(-last)] : all;
}

function choose(candidates: Candidate[], most = KEPT): Assertion[] {
  const chosen = new Map<unknown, Assertion>();
  const tries = new Map<unknown, number>();
  let left = TRIED;
  for (const { weight, group, make } of candidates.sort((a, b) => b.weight - a.weight)) {
    // Beside a message or a changed value, a new button or a text that went adds nothing.
    if (left === 0 || chosen.size === most || (weight < WEIGHT.text && chosen.size > 0)) break;
    const tried = tries.get(group) ?? 0;
    if (chosen.has(group) || tried === TRIED / 2) continue;
    tries.set(group, tried + 1);
    left--;
    const assertion = make();
    if (!assertion || (assertion.element && changesByItself(assertion.element))) continue;
    chosen.set(group, assertion);
  }
  return [...chosen.values()];
}

export function outcomesOfChange(before: PageLine[], now: PageLine[], occasion: Occasion): Assertion[] {
  const { changes, order } = diffLines(before, now);
  const isSelfChanging = selfChangingTest();
  const { come = [], gone = [] } = Object.groupBy(changes, ({ sign }) => (sign === '-' ? 'gone' : 'come'));
  const moved = order.slice(0, 3).map((line): LineChange => ({ sign: '>', line }));
  const weighed = [...firstAndLast(come), ...moved, ...gone.slice(0, TRIED)];
  const caused = weighed.filter(({ line }) => !line.transparent && !isSelfChanging(line));
  // A text that has only become a control's name, or the other way round, was there all along.
  const former = firstAndLast(changes).flatMap(({ sign, line, was }) => (sign === '-' ? line : was)?.pieces ?? []);
  const said = former.flatMap((piece) => (isControl(piece) ? [piece.name, piece.text, piece.value] : piece));
  const isNew = ({ text, weight }: Candidate) =>
    text === undefined || weight >= WEIGHT.edit || !said.some((old) => old?.startsWith(text));
  const restyled = (occasion.classes ?? []).map(([element, classes]) => ({
    weight: WEIGHT.control,
    group: 'state',
    make: () => classChanged(element, classes, occasion),
  }));
  const weigh = (some: LineChange[]) => some.flatMap((change) => candidatesOf(change, occasion)).filter(isNew);
  const { prompted = [], unprompted = [] } = Object.groupBy(caused, ({ sign, line }) =>
    sign !== '-' && wasUnprompted(line.owner) ? 'unprompted' : 'prompted',
  );
  const candidates = weigh(prompted);
  // A short entry, as in a log or a chat, begins with who and when, and ends with what.
  const last = come.length <= SHORT_BLOCK ? candidates.findLast(({ group }) => group === 'text') : undefined;
  if (last) last.group = 'last text';
  const chosen = choose([...candidates, ...restyled]);
  if (chosen.length > 0) return chosen;
  // An outcome may also come by the page's polling. A number that ticks is none.
  const polled = unprompted.filter(({ line, was }) => !was || shapeOf(was.text) !== shapeOf(line.text));
  return choose(weigh(polled), 1).map((each) => ({ ...each, isIncidental: true }));
}

/** `seen` has the hashes of the lines of the page before. What this one shares with that says little. */
export function outcomesOfArrival(all: PageLine[], seen: number[], occasion: Occasion): Assertion[] {
  const known = new Set(seen);
  const lines = firstAndLast(all).filter((line) => !line.transparent);
  const { old = [], fresh = [] } = Object.groupBy(lines, (line) => (known.has(hashOf(line)) ? 'old' : 'fresh'));
  const weigh = (some: PageLine[]) =>
    some
      .flatMap((line) => candidatesOf({ sign: '+', line }, occasion))
      .filter(({ text = '' }) => !EMPTY_STATE.test(text));
  const least = all.length <= FEW_LINES ? WEIGHT.text : WEIGHT.title;
  const { telling = [], rest = [] } = Object.groupBy(weigh(fresh), ({ weight }) =>
    weight >= least ? 'telling' : 'rest',
  );
  // After a reload, that something is still there is the point.
  if (fresh.length < old.length / 4) telling.push(...weigh(old).filter(({ weight }) => weight >= WEIGHT.entered));
  const chosen = choose(telling, seen.length > 0 ? KEPT : 1);
  const isSamePage = fresh.length < old.length;
  const notable = rest.filter(({ weight }) => weight > WEIGHT.minor);
  const more = isSamePage ? notable.map((each) => ({ ...each, weight: Math.min(each.weight, WEIGHT.text) })) : notable;
  if (chosen.length > 0 && !isSamePage) return chosen;
  const [next = choose(chosen.length > 0 ? [] : weigh(old), 1)[0]] = choose(more, 1);
  return next ? [...chosen, { ...next, isIncidental: true }] : chosen;
}
