// Chooses the outcomes of a step: the few changes of the page that a person would assert in a test.
import type { Outcome } from '../../../shared/export/model.ts';
import { diffLines, type LineChange } from '../changes/diff.ts';
import { selfChangingTest } from '../changes/self-changing.ts';
import { findElement } from '../dom/ids.ts';
import { pause } from '../dom/timing.ts';
import { unclobbered } from '../dom/tree.ts';
import { isControl, type PageLine } from '../read/lines.ts';
import { onStop, reader } from '../read/watcher.ts';
import { classChanged, type PageAssertion } from './assertions.ts';
import { type Candidate, candidatesOf, type StepContext, WEIGHT } from './candidates.ts';
import { classesAround } from './targets.ts';

const KEPT = 3;
const TRIED = 8;
/** How many lines are weighed, of a long list of changes or of a new page. */
const LINES_WEIGHED = { first: 270, last: 30 };
/** On a page with no more lines than this, any text may be the outcome. */
const FEW_LINES = 25;
const SHORT_BLOCK = 12;
/** The text of an empty list is not asserted, since running the test is likely to fill the list. */
const EMPTY_STATE = /^(?:no|nothing|there (?:are|is) no)\b/i;
/** Long enough to see a number change that ticks once a second. */
const TICK_MS = 1200;

export interface OutcomeRequest {
  entered: string[];
  /** The ids of the elements that got the steps' input. */
  targets: number[];
  /** The beginnings of the lines of the agent's previous page. */
  seen: string[];
  /**
   * The reply did not show the page, so nothing has looked for changes that raise no mutation, such as a checked box.
   */
  isUnread: boolean;
  /** False after a script that has its own assertions. The next outcomes still count from here. */
  areWanted: boolean;
}

/** The lines from which the report's changes count. Undefined in a document that was loaded during the action. */
let before: PageLine[] | undefined;
/** Assertions on changed numbers, until `stableNumbers` has checked them. */
let changedNumbers: PageAssertion[] = [];

onStop(() => (before = undefined));

const shapeOf = ({ text }: PageLine): string => text.replace(/[\d.,]+/g, '0');
const startOf = ({ text }: PageLine): string => text.slice(0, 60);
const asOutcome = ({ element: _, ...outcome }: PageAssertion): Outcome => outcome;

/** A message about a long list comes before or after it, so the middle can be skipped. */
function firstAndLast<T>(all: T[]): T[] {
  const { first, last } = LINES_WEIGHED;
  return all.length > first + last ? [...all.slice(0, first), ...all.slice(-last)] : all;
}

function choose(candidates: Candidate[], most: number): PageAssertion[] {
  const chosen = new Map<unknown, PageAssertion>();
  const tries = new Map<unknown, number>();
  let left = TRIED;
  for (const { weight, group, make } of candidates.sort((a, b) => b.weight - a.weight)) {
    // Once there is a message or a changed value, a new button or a removed text adds nothing.
    if (left === 0 || chosen.size === most || (weight < WEIGHT.text && chosen.size > 0)) break;
    const tried = tries.get(group) ?? 0;
    if (chosen.has(group) || tried === TRIED / 2) continue;
    tries.set(group, tried + 1);
    left--;
    const assertion = make();
    if (assertion) chosen.set(group, assertion);
  }
  return [...chosen.values()];
}

function outcomesOfChanges(from: PageLine[], now: PageLine[], step: StepContext): PageAssertion[] {
  const { changes, order } = diffLines(from, now);
  const { added = [], removed = [] } = Object.groupBy(changes, ({ sign }) => (sign === '-' ? 'removed' : 'added'));
  const moved = order.slice(0, 3).map((line): LineChange => ({ sign: '>', line }));
  const weighed = [...firstAndLast(added), ...moved, ...removed.slice(0, TRIED)];
  const isSelfChanging = selfChangingTest();
  const former = firstAndLast(changes).flatMap(({ sign, line, was }) => (sign === '-' ? line : was) ?? []);
  const [oldShapes, newShapes] = [former, firstAndLast(added).map(({ line }) => line)].map(
    (lines) => new Set(lines.filter(({ text }) => /\d/.test(text)).map(shapeOf)),
  );
  const { numbers = [], words = [] } = Object.groupBy(
    weighed.filter(({ line }) => !line.transparent && !isSelfChanging(line)),
    ({ sign, line, was }) => {
      if (sign === '-') return newShapes?.has(shapeOf(line)) ? 'replaced' : 'words';
      return sign !== '>' && line.text !== was?.text && oldShapes?.has(shapeOf(line)) ? 'numbers' : 'words';
    },
  );
  // A text that has only become a control's name, or the reverse, is not new.
  const formerTexts = former
    .flatMap(({ pieces }) => pieces)
    .flatMap((piece) => (isControl(piece) ? [piece.name, piece.text, piece.value] : piece));
  const isNew = ({ text, weight }: Candidate) =>
    text === undefined || weight >= WEIGHT.edit || !formerTexts.some((old) => old?.startsWith(text));
  const weigh = (some: LineChange[]) => some.flatMap((change) => candidatesOf(change, step)).filter(isNew);
  const candidates = weigh(words);
  // A new entry in a log or a chat begins with who and when, and its message comes last, so that is asserted too.
  const last = added.length <= SHORT_BLOCK ? candidates.findLast(({ group }) => group === 'text') : undefined;
  if (last) last.group = 'last text';
  const restyled = classesAround(step.targets).map(([element, classes]) => ({
    weight: WEIGHT.control,
    group: 'state',
    make: () => classChanged(element, classes, step),
  }));
  changedNumbers = choose(weigh(numbers), KEPT - 1);
  // The steps of a batch share one report, and so get more outcomes.
  return choose([...candidates, ...restyled], step.targets.length > 1 ? 2 * KEPT : KEPT);
}

/** Lines that a new document shares with the previous one, such as its menus, are chosen last. */
function outcomesOfNewPage(all: PageLine[], seen: string[], step: StepContext): PageAssertion[] {
  const known = new Set(seen);
  const lines = firstAndLast(all).filter((line) => !line.transparent);
  const { old = [], fresh = [] } = Object.groupBy(lines, (line) => (known.has(startOf(line)) ? 'old' : 'fresh'));
  const weigh = (some: PageLine[], least: number) =>
    some
      .flatMap((line) => candidatesOf({ sign: '+', line }, step))
      .filter(({ text = '', weight }) => weight >= least && !EMPTY_STATE.test(text));
  // A form that posts back to its own page reports its result in a line or two of plain text.
  const least = all.length <= FEW_LINES || fresh.length < old.length / 4 ? WEIGHT.text : WEIGHT.title;
  const { numbers = [], words = [] } = Object.groupBy(weigh(fresh, least), ({ text = '', weight }) =>
    weight < WEIGHT.heading && /\d/.test(text) ? 'numbers' : 'words',
  );
  changedNumbers = seen.length > 0 ? choose(numbers, 1) : [];
  const best = choose(words, seen.length > 0 ? KEPT : 1);
  if (best.length > 0) return best;
  // After a reload, the point is that something the agent typed is still there.
  const kept = fresh.length < old.length / 4 ? choose(weigh(old, WEIGHT.entered), 1) : [];
  if (kept.length > 0) return kept;
  const rest = [...weigh(fresh, WEIGHT.control), ...weigh(old, WEIGHT.heading)];
  return choose(
    rest.filter(({ text = '' }) => !/\d/.test(text)),
    1,
  ).map((each) => ({ ...each, isIncidental: true }));
}

/** Takes the same lines as the report, so that `diffLines` can reuse the report's comparison. */
export function beginOutcomes(keepBaseline: boolean): void {
  if (!keepBaseline || !before) before = reader.lines(false);
}

export function chooseOutcomes({ entered, targets: ids, seen, isUnread, areWanted }: OutcomeRequest) {
  const targets = ids.flatMap((id) => findElement(id) ?? []);
  if (isUnread) for (const target of targets) reader.invalidate(target);
  const [now, step] = [reader.lines(false), { entered, targets }];
  const chosen = !areWanted ? [] : before ? outcomesOfChanges(before, now, step) : outcomesOfNewPage(now, seen, step);
  before = now;
  const viewport = { width: innerWidth, height: innerHeight };
  return { outcomes: chosen.map(asOutcome), seen: firstAndLast(now).map(startOf), viewport };
}

/**
 * A changed number may be a cart's count or a ticker. A ticker that the action itself has started is not yet known to
 * change by itself, so this waits, and gives the assertions whose numbers have stood still.
 */
export async function stableNumbers(): Promise<Outcome[]> {
  const chosen = changedNumbers.splice(0);
  const textOf = ({ element }: PageAssertion) => !element || (element.isConnected && unclobbered(element).textContent);
  const texts = chosen.map(textOf);
  if (chosen.length > 0) await pause(TICK_MS);
  return chosen.filter((each, index) => textOf(each) === texts[index]).map(asOutcome);
}
