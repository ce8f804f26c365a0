// Measures how much an action has changed on the screen so far. The worker uses that to decide how long to wait.
import { SHOWN, type Shown } from '../../../shared/waiting/facts.ts';
import { WAIT } from '../../../shared/waiting/numbers.ts';
import { focusedElement } from '../dom/tree.ts';
import type { PageLine } from '../read/lines.ts';
import { onMutations, reader } from '../read/watcher.ts';
import { ActionEvents } from './action-events.ts';
import { selfChangingTest } from './self-changing.ts';
import { drawingsSince, findVisualChanges, selectedText } from './visual-changes.ts';

export interface ShownSoFar {
  shown: Shown;
  /** The page's text has changed since the last call, and not by itself. */
  hasProgressed: boolean;
  /** The reader has just swept the page for changes that raise no mutation. */
  swept: boolean;
}

/** Drawing on a smaller canvas is not noticed. */
const CANVAS_SIDE = 8;

interface Progress {
  before: { lines: PageLine[]; at: number; focused: Element | null; selected: string };
  last: PageLine[];
  shown: Shown;
  wasSwept: boolean;
  /** Recorded until the action's report is made. */
  events?: ActionEvents;
}

let progress: Progress | undefined;

onMutations((records) => progress?.events?.note(records));

/** A field's value is not counted, since it is the input and not its outcome. */
const charsIn = (lines: PageLine[]): number =>
  lines.reduce((sum, line) => sum + (line.controls[0]?.value === undefined ? line.size : 1), 0);

function notIn(others: PageLine[], lines: PageLine[]): PageLine[] {
  const fingerprints = new Set(others.map(({ fingerprint }) => fingerprint));
  return lines.filter(({ fingerprint }) => !fingerprints.has(fingerprint));
}

/** The removed and the added lines, without those that change by themselves. */
function difference(old: PageLine[], lines: PageLine[]): [gone: PageLine[], come: PageLine[]] {
  if (old === lines) return [[], []];
  const [was, now] = [new Set(old), new Set(lines)];
  const [left, arrived] = [[...was.difference(now)], [...now.difference(was)]];
  const isSelfChanging = selfChangingTest(progress?.events?.typedInto);
  const isCaused = (line: PageLine) => !isSelfChanging(line);
  return [notIn(arrived, left).filter(isCaused), notIn(left, arrived).filter(isCaused)];
}

/** A changed number, such as a count or a position, is an outcome however short its line is. */
function hasChangedNumber(removed: PageLine[], added: PageLine[]): boolean {
  const isOf = (line: PageLine, old: PageLine) => line.text !== old.text && line.digitless === old.digitless;
  return added.some((line) => charsIn([line]) > 1 && removed.some((old) => isOf(line, old)));
}

function amountOf([removed, added]: [PageLine[], PageLine[]]): Shown {
  const chars = Math.max(charsIn(removed), charsIn(added));
  return chars > WAIT.noteChars || hasChangedNumber(removed, added) ? 'content' : chars > 0 ? 'note' : 'nothing';
}

/** Whether something other than text has changed. Focus counts only on a field, since any clicked button gets it. */
function hasVisualChange({ before, events, last }: Progress): boolean {
  const focused = focusedElement();
  const hasMoved = focused !== before.focused;
  if ((hasMoved && focused?.matches(':read-write')) || selectedText().text !== before.selected) return true;
  if (drawingsSince(before.at, before.at, last, CANVAS_SIDE).length > 0) return true;
  return !!events && findVisualChanges(events, hasMoved ? before.focused : null).length > 0;
}

function progressFromNow(): Progress {
  const lines = reader.lines(false);
  const before = { lines, at: performance.now(), focused: focusedElement(), selected: selectedText().text };
  return { before, last: lines, shown: 'nothing', wasSwept: false };
}

/** In a document where no action has begun, it counts from the first call. */
export function shownSoFar(): ShownSoFar {
  progress ??= { ...progressFromNow(), wasSwept: true };
  const swept = !progress.wasSwept && reader.lines(false) === progress.before.lines;
  const lines = reader.lines(swept);
  const hasProgressed = difference(progress.last, lines).flat().length > 0;
  progress.last = lines;
  progress.wasSwept ||= swept;
  const amount = hasProgressed && progress.shown !== 'content' && amountOf(difference(progress.before.lines, lines));
  if (amount && SHOWN.indexOf(amount) > SHOWN.indexOf(progress.shown)) progress.shown = amount;
  if (progress.shown === 'nothing' && hasVisualChange(progress)) progress.shown = 'look';
  return { shown: progress.shown, hasProgressed, swept };
}

export function beginShowing(): void {
  endShowing();
  progress = { ...progressFromNow(), events: new ActionEvents() };
}

/** Stops recording, but keeps the result for a `wait_for` that continues the action. */
export function pauseShowing(): void {
  progress?.events?.stop();
  if (progress) progress.events = undefined;
}

export function endShowing(): void {
  pauseShowing();
  progress = undefined;
}
