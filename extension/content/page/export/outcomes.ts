// Chooses among the changes that an action's report has found the few that a person would check.
import type { Outcome } from '../../../shared/export/model.ts';
import { diffLines, type LineChange } from '../changes/diff.ts';
import { selfChangingTest } from '../changes/self-changing.ts';
import { findElement } from '../dom/ids.ts';
import { pause } from '../dom/timing.ts';
import { unclobbered } from '../dom/tree.ts';
import { isControl, type PageLine } from '../read/lines.ts';
import { onStop, reader } from '../read/watcher.ts';
import { type Assertion, classChanged } from './assertions.ts';
import { type Candidate, candidatesOf, type StepContext, WEIGHT } from './candidates.ts';
import { classesBefore } from './targets.ts';

const KEPT = 3;
const TRIED = 8;
/** Of a long list of changes, or of a new page. */
const LINES_WEIGHED = { first: 270, last: 30 };
/** All that so short a page says is to the point. */
const FEW_LINES = 25;
const SHORT_BLOCK = 12;
/** What a list says while it is empty, which the flow itself is likely to change. */
const EMPTY_STATE = /^(?:no|nothing|there (?:are|is) no)\b/i;
/** Long enough for what ticks once a second. */
const TICK_MS = 1200;

export interface OutcomeRequest {
  entered: string[];
  /** What the input of the report's steps went to. */
  targets: number[];
  /** The first lines of the page that the agent was on before. */
  seen: string[];
  /** The reply did not show the page, so nothing has looked for changes that raise no mutation, such as a tick. */
  isUnread: boolean;
  /** False after a script that checks for itself. The next outcomes still count from here. */
  areWanted: boolean;
}

/** Where the report's changes count from. Missing in a document that came during the action. */
let before: PageLine[] | undefined;
/** Chosen, and yet to stand still. */
let changedNumbers: Assertion[] = [];

onStop(() => (before = undefined));

const shapeOf = ({ text }: PageLine): string => text.replace(/[\d.,]+/g, '0');
const startOf = ({ text }: PageLine): string => text.slice(0, 60);
const asOutcome = ({ element: _, ...outcome }: Assertion): Outcome => outcome;

/** A message about a long list comes before it or after it. */
function firstAndLast<T>(all: T[]): T[] {
  const { first, last } = LINES_WEIGHED;
  return all.length > first + last ? [...all.slice(0, first), ...all.slice(-last)] : all;
}

function choose(candidates: Candidate[], most: number): Assertion[] {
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
    if (assertion) chosen.set(group, assertion);
  }
  return [...chosen.values()];
}

function outcomesOfChanges(from: PageLine[], now: PageLine[], step: StepContext): Assertion[] {
  const { changes, order } = diffLines(from, now);
  const { come = [], gone = [] } = Object.groupBy(changes, ({ sign }) => (sign === '-' ? 'gone' : 'come'));
  const moved = order.slice(0, 3).map((line): LineChange => ({ sign: '>', line }));
  const weighed = [...firstAndLast(come), ...moved, ...gone.slice(0, TRIED)];
  const isSelfChanging = selfChangingTest();
  const former = firstAndLast(changes).flatMap(({ sign, line, was }) => (sign === '-' ? line : was) ?? []);
  const [oldShapes, newShapes] = [former, firstAndLast(come).map(({ line }) => line)].map(
    (lines) => new Set(lines.filter(({ text }) => /\d/.test(text)).map(shapeOf)),
  );
  const { numbers = [], words = [] } = Object.groupBy(
    weighed.filter(({ line }) => !line.transparent && !isSelfChanging(line)),
    ({ sign, line, was }) => {
      if (sign === '-') return newShapes?.has(shapeOf(line)) ? 'replaced' : 'words';
      return sign !== '>' && line.text !== was?.text && oldShapes?.has(shapeOf(line)) ? 'numbers' : 'words';
    },
  );
  // A text that has only become a control's name, or the other way round, was there all along.
  const said = former
    .flatMap(({ pieces }) => pieces)
    .flatMap((piece) => (isControl(piece) ? [piece.name, piece.text, piece.value] : piece));
  const isNew = ({ text, weight }: Candidate) =>
    text === undefined || weight >= WEIGHT.edit || !said.some((old) => old?.startsWith(text));
  const weigh = (some: LineChange[]) => some.flatMap((change) => candidatesOf(change, step)).filter(isNew);
  const candidates = weigh(words);
  // A short entry, as in a log or a chat, begins with who and when, and ends with what.
  const last = come.length <= SHORT_BLOCK ? candidates.findLast(({ group }) => group === 'text') : undefined;
  if (last) last.group = 'last text';
  const restyled = (step.targets.includes(classesBefore[0]?.[0] as Element) ? classesBefore : []).map(
    ([element, classes]) => ({
      weight: WEIGHT.control,
      group: 'state',
      make: () => classChanged(element, classes, step),
    }),
  );
  changedNumbers = choose(weigh(numbers), KEPT - 1);
  // The steps of a batch share one report.
  return choose([...candidates, ...restyled], step.targets.length > 1 ? 2 * KEPT : KEPT);
}

/** What a new document shares with the one before, such as its menus, says little. */
function outcomesOfNewPage(all: PageLine[], seen: string[], step: StepContext): Assertion[] {
  const known = new Set(seen);
  const lines = firstAndLast(all).filter((line) => !line.transparent);
  const { old = [], fresh = [] } = Object.groupBy(lines, (line) => (known.has(startOf(line)) ? 'old' : 'fresh'));
  const weigh = (some: PageLine[], least: number) =>
    some
      .flatMap((line) => candidatesOf({ sign: '+', line }, step))
      .filter(({ text = '', weight }) => weight >= least && !EMPTY_STATE.test(text));
  // A form that comes back to its own page says in a line or two what it did.
  const least = all.length <= FEW_LINES || fresh.length < old.length / 4 ? WEIGHT.text : WEIGHT.title;
  const { numbers = [], words = [] } = Object.groupBy(weigh(fresh, least), ({ text = '', weight }) =>
    weight < WEIGHT.heading && /\d/.test(text) ? 'numbers' : 'words',
  );
  changedNumbers = seen.length > 0 ? choose(numbers, 1) : [];
  const best = choose(words, seen.length > 0 ? KEPT : 1);
  if (best.length > 0) return best;
  // After a reload, that something is still there is the point.
  const kept = fresh.length < old.length / 4 ? choose(weigh(old, WEIGHT.entered), 1) : [];
  if (kept.length > 0) return kept;
  const rest = [...weigh(fresh, WEIGHT.control), ...weigh(old, WEIGHT.heading)];
  return choose(
    rest.filter(({ text = '' }) => !/\d/.test(text)),
    1,
  ).map((each) => ({ ...each, isIncidental: true }));
}

/** These are the lines that the report counts from, so its comparison is not made again. */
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

/** A changed number may be the cart's count, or a ticker. Gives those of the last outcomes that then stand still. */
export async function stableNumbers(): Promise<Outcome[]> {
  const chosen = changedNumbers.splice(0);
  const textOf = ({ element }: Assertion) => !element || (element.isConnected && unclobbered(element).textContent);
  const texts = chosen.map(textOf);
  if (chosen.length > 0) await pause(TICK_MS);
  return chosen.filter((each, index) => textOf(each) === texts[index]).map(asOutcome);
}
