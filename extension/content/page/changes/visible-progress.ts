// How much an action has shown so far, which decides how long its work is waited for.
import { SHOWN, type Shown } from '../../../shared/waiting/facts.ts';
import { WAIT } from '../../../shared/waiting/numbers.ts';
import { focusedElement } from '../dom/tree.ts';
import type { PageLine } from '../read/lines.ts';
import { onMutations, reader } from '../read/watcher.ts';
import { ActionEvents } from './action-events.ts';
import { drawingsSince } from './canvases.ts';
import { selfChangingTest } from './self-changing.ts';
import { findVisualChanges, selectedText } from './visual-changes.ts';

export interface ShownSoFar {
  shown: Shown;
  /** Its text has changed since this was last asked, and not by itself. */
  hasProgressed: boolean;
  /** The page has just been searched for changes that raise no mutation. */
  swept: boolean;
}

/** A smaller canvas is a speck. */
const CANVAS_SIDE = 8;

interface Progress {
  before: { lines: PageLine[]; at: number; focused: Element | null; selected: string };
  last: PageLine[];
  shown: Shown;
  wasSwept: boolean;
  /** Until the action's report. */
  events?: ActionEvents;
}

let progress: Progress | undefined;

onMutations((records) => progress?.events?.note(records));

/** What a field holds is the input, not its outcome. */
const charsIn = (lines: PageLine[]): number =>
  lines.reduce((sum, line) => sum + (line.controls[0]?.value === undefined ? line.size : 1), 0);

function notIn(others: PageLine[], lines: PageLine[]): PageLine[] {
  const fingerprints = new Set(others.map(({ fingerprint }) => fingerprint));
  return lines.filter(({ fingerprint }) => !fingerprints.has(fingerprint));
}

/** The lines that have gone and come, without those of clocks. */
function difference(old: PageLine[], lines: PageLine[]): [gone: PageLine[], come: PageLine[]] {
  if (old === lines) return [[], []];
  const [was, now] = [new Set(old), new Set(lines)];
  const [left, arrived] = [[...was.difference(now)], [...now.difference(was)]];
  const isSelfChanging = selfChangingTest(progress?.events?.typedInto);
  const isCaused = (line: PageLine) => !isSelfChanging(line);
  return [notIn(arrived, left).filter(isCaused), notIn(left, arrived).filter(isCaused)];
}

/** A count or a position that has changed is an outcome, however short. */
function hasChangedNumber(gone: PageLine[], come: PageLine[]): boolean {
  const isOf = (line: PageLine, old: PageLine) => line.text !== old.text && line.digitless === old.digitless;
  return come.some((line) => charsIn([line]) > 1 && gone.some((old) => isOf(line, old)));
}

function amountOf([gone, come]: [PageLine[], PageLine[]]): Shown {
  const chars = Math.max(charsIn(gone), charsIn(come));
  return chars > WAIT.noteChars || hasChangedNumber(gone, come) ? 'content' : chars > 0 ? 'note' : 'nothing';
}

/** What a report tells where no text has changed. Any button takes the focus, so only a field's counts. */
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

/** In a document where no step has begun, it counts from the first time that this is asked. */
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

/** What has been shown is kept for a `wait_for` that goes on with the action. */
export function pauseShowing(): void {
  progress?.events?.stop();
  if (progress) progress.events = undefined;
}

export function endShowing(): void {
  pauseShowing();
  progress = undefined;
}
