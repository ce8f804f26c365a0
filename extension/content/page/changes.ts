// What changed on the page since a moment that the worker marked.
import type { Look, PageChanges } from '../../shared/page-model.ts';
import { drawingsSince } from './canvases.ts';
import { foldRuns, toChange } from './change-runs.ts';
import { diffLines } from './diff.ts';
import { Doings, KEY_GAP_MS } from './doings.ts';
import { focusedElement, isFrameElement, pause } from './dom.ts';
import type { PageLine } from './flow.ts';
import { findElement } from './ids.ts';
import { followFocus, wasFocusedByInput } from './input-focus.ts';
import { describe, toLine } from './items.ts';
import { hasUnsearched } from './listeners.ts';
import { changedLooks, noteRipples, type Selected, selectedText, selectionLook } from './looks.ts';
import { findSecrets } from './secrets.ts';
import { noteUnprompted, selfChangingTest } from './self-changing.ts';
import { keepWatching, onMutations, onStop, reader } from './watcher.ts';

const MAX_CHANGES_CHARS = 12_000;
const LISTED_SELF_CHANGING = 3;
const LISTED_PASSING = 6;
const LISTED_REDRAWN = 12;
const LISTED_ORDER = 40;
const LISTED_LOOKS = 4;
/** A small canvas, like an editor's minimap, only echoes the text that changed. */
const CANVAS_SIDE = { alone: 8, besideText: 140 };
const MAX_COMPARED = 200;
/** So little may be part of another text by chance. */
const SHORT_TEXT_CHARS = 20;
const LONG_VALUE_CHARS = 1000;
/** Nobody reads what shows for less than this. Looking more often would slow the page. */
const SAMPLE_GAP_MS = 25;

interface Baseline {
  lines: PageLine[];
  focused: Element | null;
  at: number;
  selected: Selected;
  /** A line has only the start of a long value. */
  longValues: Map<Element, string>;
}

/** By agent, the page as it was last told: what one agent has seen is still news to another. */
const baselines = new Map<string, Baseline>();
/** While an action runs: the lines seen to appear, and what looking for them has cost. */
let sampling:
  | { seen: Map<string, PageLine>; last: PageLine[]; startedAt: number; spentMs: number; due: boolean; doings: Doings }
  | undefined;
let changedAtAll = false;
let idleSince = 0;

onMutations((records) => {
  changedAtAll = true;
  if (!sampling) return noteUnprompted(records);
  sampling.doings.note(records);
  void sample(sampling);
});

// A document that comes back from the back-forward cache is new to the agent.
onStop(() => baselines.clear(), endChanges);

/** Looks at the page between mutations, to catch text that will be gone by the end. */
async function sample(current: NonNullable<typeof sampling>): Promise<void> {
  if (current.due) return;
  current.due = true;
  await pause(SAMPLE_GAP_MS);
  // What shows between two keys is of no interest, and reading it would hold up the next.
  while (current.doings.isAmidKeys) await pause(KEY_GAP_MS);
  current.due = false;
  const start = performance.now();
  if (sampling !== current || current.spentMs > 30 + (start - current.startedAt) / 10) return;
  keepWatching();
  const lines = reader.lines(false);
  for (const { sign, line } of diffLines(current.last, lines).changes) {
    if (sign === '+' || sign === '~') current.seen.set(line.text, line);
  }
  current.last = lines;
  current.spentMs += performance.now() - start;
}

/** The agent has now been told how the page stands. */
export function markSeen(agentId: string): void {
  const longValues = new Map<Element, string>();
  for (const area of document.getElementsByTagName('textarea'))
    if (area.value.length > LONG_VALUE_CHARS) longValues.set(area, area.value);
  const [lines, at] = [reader.lines(false), performance.now()];
  followFocus();
  baselines.set(agentId, { lines, focused: focusedElement(), at, selected: selectedText(), longValues });
}

/** Whether the focus is somewhere else than when the agent last saw the page. */
export function focusMovedFor(agentId: string): boolean {
  const baseline = baselines.get(agentId);
  return !!baseline && baseline.focused !== focusedElement() && wasFocusedByInput();
}

export function forgetAgent(agentId: string): void {
  baselines.delete(agentId);
}

/** With `keepBaseline`, changes count from when the agent last saw the page rather than from now. */
export function beginChanges(agentId: string, keepBaseline: boolean): void {
  const last = reader.lines();
  findSecrets();
  if (!keepBaseline) {
    markSeen(agentId);
    reader.newElements.clear();
  }
  endChanges();
  changedAtAll = false;
  sampling = { seen: new Map(), last, startedAt: performance.now(), spentMs: 0, due: false, doings: new Doings() };
}

export function endChanges(): void {
  if (!sampling) return;
  sampling.doings.stop();
  noteRipples(sampling.doings);
  idleSince = performance.now();
  sampling = undefined;
}

/** Whether the action has had any effect on this frame so far. */
export function hasChanged(agentId: string): boolean {
  return !baselines.has(agentId) || reader.lines() !== sampling?.last || changedAtAll;
}

function passingLines(seen: PageLine[], before: PageLine[], after: PageLine[]): PageLine[] {
  if (seen.length === 0) return [];
  const lasting = new Set(after);
  const passing = seen.filter((line) => line.text && !line.transparent && !lasting.has(line));
  if (passing.length === 0) return [];
  const known = new Set([...before, ...after].map((line) => line.text));
  const finals = Map.groupBy(after, (line) => line.owner);
  // Text that merely grew, key by key or chunk by chunk, did not go.
  const grew = (line: PageLine) =>
    [...(finals.get(line.owner) ?? []), ...passing.slice(-50)].some(
      (other) => other !== line && other.owner === line.owner && other.text.startsWith(line.text),
    );
  // The same goes for a text whose elements were made anew as it grew.
  const old = new Set(before);
  const arrived = after.flatMap((line) => (old.has(line) ? [] : line.text)).slice(-MAX_COMPARED);
  const isKept = ({ text, controls }: PageLine) =>
    controls.length === 0 && text.length > SHORT_TEXT_CHARS && arrived.some((other) => other.includes(text));
  // Nor did a counter on its way to where it stands.
  const counted = (line: PageLine) => finals.get(line.owner)?.some((other) => other.digitless === line.digitless);
  const all = passing.filter(
    (line) =>
      !known.has(line.text) &&
      !line.controls.some(({ value }) => value) &&
      !grew(line) &&
      !isKept(line) &&
      !counted(line),
  );
  // One that has gone is told by its last count.
  const real = all.filter((line, index) => {
    const next = all[index + 1];
    return next?.owner !== line.owner || next.digitless !== line.digitless;
  });
  return real.length > LISTED_PASSING ? [...real.slice(0, 2), ...real.slice(2 - LISTED_PASSING)] : real;
}

/** Where text has changed, that tells the story, and only a drawing adds to it. */
function looksSince(before: Baseline, now: Baseline, idleFrom: number, told: boolean, doings?: Doings): Look[] {
  const drawings = drawingsSince(before.at, idleFrom, now.lines, told ? CANVAS_SIDE.besideText : CANVAS_SIDE.alone);
  const drawn = (certain: boolean) =>
    drawings
      .filter((drawing) => drawing.certain === certain)
      .map(({ canvas }): Look => ({ kind: certain ? 'drawn' : 'maybe drawn', item: describe(canvas) }));
  if (told) return drawn(true);
  const selection = selectionLook(before.selected, now.selected) ?? [];
  const seen = drawn(true).concat(
    selection,
    doings ? changedLooks(doings, before.focused === now.focused ? null : before.focused) : [],
  );
  return [...seen, ...drawn(false).slice(0, 1)];
}

/** Undefined if this document was never shown, so that only a snapshot will do. `actedOn` is expected to have the focus. */
export function takeChanges(agentId: string, actedOn: number | undefined): PageChanges | undefined {
  const [before, action, idleFrom] = [baselines.get(agentId), sampling, idleSince];
  endChanges();
  if (!before) return undefined;
  markSeen(agentId);
  const now = baselines.get(agentId) ?? before;
  const { lines, focused } = now;
  const isSelfChanging = selfChangingTest(action?.doings.typedInto);
  const isCaused = (line: PageLine) => !isSelfChanging(line);
  const difference = diffLines(before.lines, lines);
  const { selfChanging = [], caused = [] } = Object.groupBy(difference.changes, ({ line }) =>
    isCaused(line) ? 'caused' : 'selfChanging',
  );
  const [redrawn, order] = [difference.redrawn.filter(isCaused), difference.order.filter(isCaused)];
  let [chars, omitted] = [0, 0];
  const changes = foldRuns(caused).flatMap(({ change, alike }) => {
    chars += change.line.size + 2;
    if (chars <= MAX_CHANGES_CHARS) return { ...toChange(change, before.longValues), alike };
    omitted += 1 + alike;
    return [];
  });
  const focusMoved =
    focused && !isFrameElement(focused) && focused !== before.focused && focused !== findElement(actedOn ?? 0);
  const cameAndWent = passingLines([...(action?.seen.values() ?? [])].filter(isCaused), before.lines, lines);
  const looks = looksSince(before, now, idleFrom, caused.length + order.length > 0, action?.doings);
  // New lines first: an action's outcome is more often among them.
  const ranked = selfChanging.toSorted((a, b) => Number(b.sign === '+') - Number(a.sign === '+'));
  return {
    changes,
    omitted,
    selfChanging: ranked.slice(0, LISTED_SELF_CHANGING).map((change) => toChange(change)),
    selfChangingCount: selfChanging.length,
    cameAndWent: cameAndWent.map(toLine),
    redrawn: redrawn.slice(0, LISTED_REDRAWN).map(toLine),
    redrawnCount: redrawn.length,
    order: order.slice(0, LISTED_ORDER).map(toLine),
    orderCount: order.length,
    looks: looks.slice(0, LISTED_LOOKS),
    lookCount: looks.length,
    focus: focusMoved ? describe(focused) : undefined,
    snapshotIsShorter: caused.length > 3 && chars > lines.reduce((sum, line) => sum + line.size, 0),
  };
}

/** Takes nothing while there are new elements whose listeners the worker must look for first. */
export function takeChangesOrNewElements(
  agentId: string,
  actedOn: number | undefined,
  sweep: boolean,
): ReturnType<typeof takeChanges> | 'new elements' {
  const wasSeen = baselines.has(agentId);
  if (wasSeen) reader.lines(sweep);
  return wasSeen && hasUnsearched() ? 'new elements' : takeChanges(agentId, actedOn);
}
