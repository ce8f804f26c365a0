// What changed on the page since a moment that the worker marked.
import type { Change, PageChanges } from '../../shared/page-model.ts';
import { diffLines, type LineChange } from './diff.ts';
import { drawnParent, focusedElement, isElement, isFrameElement, lineage, pause } from './dom.ts';
import { type PageLine, TRANSPARENT_MARK } from './flow.ts';
import { findElement } from './ids.ts';
import { describe, toLine } from './items.ts';
import { keepWatching, onMutations, reader } from './watcher.ts';

const MAX_CHANGES_CHARS = 12_000;
const LISTED_REMOVALS = 8;
const LISTED_RESTLESS = 3;
const LISTED_FLASHES = 6;
const RESTLESS_MEMORY_MS = 10_000;

let baseline: { lines: PageLine[]; focused: Element | null } | undefined;
/** While an action runs: the lines seen to appear, and what looking for them has cost. */
let recording:
  | { seen: Map<string, PageLine>; last: PageLine[]; startedAt: number; spentMs: number; due: boolean }
  | undefined;
let changedAtAll = false;
const unprompted = new WeakMap<Element, { count: number; at: number }>();

onMutations((records) => {
  changedAtAll = true;
  if (recording) return void glimpse(recording);
  const now = performance.now();
  const targets = records.filter(({ type }) => type !== 'attributes').map(({ target }) => target);
  for (const element of new Set(targets.map((node) => (isElement(node) ? node : drawnParent(node))))) {
    if (!element) continue;
    const earlier = unprompted.get(element);
    unprompted.set(element, {
      count: earlier && now - earlier.at < RESTLESS_MEMORY_MS ? earlier.count + 1 : 1,
      at: now,
    });
  }
});

// A document that comes back from the back-forward cache is new to the agent.
addEventListener('pagehide', () => {
  baseline = undefined;
});

/** Looks at the page between mutations, to catch text that will be gone by the end. */
async function glimpse(current: NonNullable<typeof recording>): Promise<void> {
  if (current.due) return;
  current.due = true;
  await pause();
  current.due = false;
  const start = performance.now();
  if (recording !== current || current.spentMs > 30 + (start - current.startedAt) / 5) return;
  keepWatching();
  const lines = reader.lines(false);
  for (const { sign, line } of diffLines(current.last, lines).changes) {
    if (sign === '+' || sign === '~') current.seen.set(line.text, line);
  }
  current.last = lines;
  current.spentMs += performance.now() - start;
}

function keepsChanging(element: Element): boolean {
  const record = unprompted.get(element);
  return !!record && record.count >= 3 && performance.now() - record.at < RESTLESS_MEMORY_MS;
}

function isRestless({ owner }: PageLine): boolean {
  const around = owner.isConnected ? [...lineage(owner).take(3)] : [owner];
  const parts = owner.childElementCount < 10 ? [...owner.children] : [];
  return [...around, ...parts].some((element) => element !== document.body && keepsChanging(element));
}

/** The agent has now been told how the page stands. */
export function markSeen(): void {
  baseline = { lines: reader.lines(false), focused: focusedElement() };
}

/** With `keepBaseline`, changes count from when the agent last saw the page rather than from now. */
export function startRecording(keepBaseline: boolean): void {
  const last = reader.lines();
  if (!keepBaseline) markSeen();
  reader.newcomers.clear();
  changedAtAll = false;
  recording = { seen: new Map(), last, startedAt: performance.now(), spentMs: 0, due: false };
}

export function stopRecording(): void {
  recording = undefined;
}

/** Whether the action has had any effect on this frame so far. */
export function hasChanged(): boolean {
  return !baseline || reader.lines() !== recording?.last || changedAtAll;
}

/** The smallest element that holds all that is new, where the worker then looks for listeners. */
export function takeNewcomers(): Element {
  const fresh = [...reader.newcomers].filter((element) => element.isConnected);
  reader.newcomers.clear();
  const holdsAll = (outer: Element) => fresh.every((element) => outer.contains(element));
  return lineage(fresh[0] ?? null).find(holdsAll) ?? document.documentElement;
}

function flashes(seen: Map<string, PageLine>, before: PageLine[], after: PageLine[]): PageLine[] {
  const lasting = new Set(after);
  const passing = [...seen.values()].filter(
    (line) => line.text && !line.text.startsWith(TRANSPARENT_MARK) && !lasting.has(line) && !isRestless(line),
  );
  if (passing.length === 0) return [];
  const known = new Set([...before, ...after].map((line) => line.text));
  const finals = Map.groupBy(after, (line) => line.owner);
  // Text that merely grew, key by key or chunk by chunk, did not go.
  const grew = (line: PageLine) =>
    [...(finals.get(line.owner) ?? []), ...passing.slice(-50)].some(
      (other) => other !== line && other.owner === line.owner && other.text.startsWith(line.text),
    );
  const real = passing.filter(
    (line) => !known.has(line.text) && !line.controls.some(({ value }) => value) && !grew(line),
  );
  return real.length > LISTED_FLASHES ? [...real.slice(0, 2), ...real.slice(2 - LISTED_FLASHES)] : real;
}

const toChange = ({ sign, line }: LineChange): Change => ({ sign, line: toLine(line) });

/** Undefined if this document was never shown, so that only a snapshot will do. `actedOn` is expected to have the focus. */
export function takeChanges(actedOn: number | undefined): PageChanges | undefined {
  const [before, seen] = [baseline, recording?.seen];
  recording = undefined;
  if (!before) return undefined;
  const lines = reader.lines(false);
  markSeen();
  const { changes, redrawn } = diffLines(before.lines, lines);
  const { restless = [], caused = [] } = Object.groupBy(changes, ({ line }) =>
    isRestless(line) ? 'restless' : 'caused',
  );
  let [chars, removals] = [0, 0];
  const listed = caused.filter(({ sign, line }) => {
    if (sign === '-' && ++removals > LISTED_REMOVALS) return false;
    chars += line.size + 2;
    return chars <= MAX_CHANGES_CHARS;
  });
  const focused = focusedElement();
  const focusMoved =
    focused && !isFrameElement(focused) && focused !== before.focused && focused !== findElement(actedOn ?? 0);
  const cameAndWent = seen ? flashes(seen, before.lines, lines) : [];
  // New lines first: an action's outcome is more often among them.
  const ranked = restless.toSorted((a, b) => Number(b.sign === '+') - Number(a.sign === '+'));
  return {
    changes: listed.map(toChange),
    omitted: caused.length - listed.length,
    restless: ranked.slice(0, LISTED_RESTLESS).map(toChange),
    restlessCount: restless.length,
    cameAndWent: cameAndWent.map(toLine),
    redrawn: redrawn.filter((line) => !isRestless(line)).length,
    focus: focusMoved ? describe(focused) : undefined,
    snapshotIsShorter: caused.length > 3 && chars > lines.reduce((sum, line) => sum + line.size, 0),
  };
}

/** Takes nothing while there are new elements, whose listeners the worker must look for first. */
export function takeChangesOrNewcomers(
  actedOn: number | undefined,
  sweep: boolean,
): ReturnType<typeof takeChanges> | 'newcomers' {
  if (baseline) reader.lines(sweep);
  return baseline && reader.newcomers.size > 0 ? 'newcomers' : takeChanges(actedOn);
}
