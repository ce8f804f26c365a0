// What changed on the page since a moment that the worker marked.
import type { Change, PageChanges } from '../../shared/page-model.ts';
import { diffLines, type LineChange } from './diff.ts';
import { drawnParent, focusedElement, isElement, isFrameElement, lineage, pause } from './dom.ts';
import type { PageLine } from './flow.ts';
import { findElement } from './ids.ts';
import { describe, toLine } from './items.ts';
import { findSecrets } from './secrets.ts';
import { keepWatching, onMutations, onStop, reader } from './watcher.ts';

const MAX_CHANGES_CHARS = 12_000;
const LISTED_REMOVALS = 8;
const LISTED_SELF_CHANGING = 3;
const LISTED_PASSING = 6;
const SELF_CHANGING_MEMORY_MS = 10_000;

/** By agent, the page as it was last told: what one agent has seen is still news to another. */
const baselines = new Map<string, { lines: PageLine[]; focused: Element | null }>();
/** While an action runs: the lines seen to appear, and what looking for them has cost. */
let sampling:
  | { seen: Map<string, PageLine>; last: PageLine[]; startedAt: number; spentMs: number; due: boolean }
  | undefined;
let changedAtAll = false;
const unprompted = new WeakMap<Element, { count: number; at: number }>();

onMutations((records) => {
  changedAtAll = true;
  if (sampling) return void sample(sampling);
  const now = performance.now();
  const targets = records.filter(({ type }) => type !== 'attributes').map(({ target }) => target);
  for (const element of new Set(targets.map((node) => (isElement(node) ? node : drawnParent(node))))) {
    if (!element) continue;
    const earlier = unprompted.get(element);
    unprompted.set(element, {
      count: earlier && now - earlier.at < SELF_CHANGING_MEMORY_MS ? earlier.count + 1 : 1,
      at: now,
    });
  }
});

// A document that comes back from the back-forward cache is new to the agent.
onStop(() => baselines.clear());

/** Looks at the page between mutations, to catch text that will be gone by the end. */
async function sample(current: NonNullable<typeof sampling>): Promise<void> {
  if (current.due) return;
  current.due = true;
  await pause();
  current.due = false;
  const start = performance.now();
  if (sampling !== current || current.spentMs > 30 + (start - current.startedAt) / 5) return;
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
  return !!record && record.count >= 3 && performance.now() - record.at < SELF_CHANGING_MEMORY_MS;
}

function isSelfChanging({ owner }: PageLine): boolean {
  const around = owner.isConnected ? [...lineage(owner).take(3)] : [owner];
  const parts = owner.childElementCount < 10 ? [...owner.children] : [];
  return [...around, ...parts].some((element) => element !== document.body && keepsChanging(element));
}

/** The agent has now been told how the page stands. */
export function markSeen(agentId: string): void {
  baselines.set(agentId, { lines: reader.lines(false), focused: focusedElement() });
}

/** Whether the focus is somewhere else than when the agent last saw the page. */
export function focusMovedFor(agentId: string): boolean {
  const baseline = baselines.get(agentId);
  return !!baseline && baseline.focused !== focusedElement();
}

export function forgetAgent(agentId: string): void {
  baselines.delete(agentId);
}

/** With `keepBaseline`, changes count from when the agent last saw the page rather than from now. */
export function beginChanges(agentId: string, keepBaseline: boolean): void {
  const last = reader.lines();
  findSecrets();
  if (!keepBaseline) markSeen(agentId);
  reader.newElements.clear();
  changedAtAll = false;
  sampling = { seen: new Map(), last, startedAt: performance.now(), spentMs: 0, due: false };
}

export function endChanges(): void {
  sampling = undefined;
}

/** Whether the action has had any effect on this frame so far. */
export function hasChanged(agentId: string): boolean {
  return !baselines.has(agentId) || reader.lines() !== sampling?.last || changedAtAll;
}

/** The smallest element that holds all that is new, where the worker then looks for listeners. */
export function takeNewElements(): Element {
  const fresh = [...reader.newElements].filter((element) => element.isConnected);
  reader.newElements.clear();
  const holdsAll = (outer: Element) => fresh.every((element) => outer.contains(element));
  return lineage(fresh[0] ?? null).find(holdsAll) ?? document.documentElement;
}

function passingLines(seen: Map<string, PageLine>, before: PageLine[], after: PageLine[]): PageLine[] {
  const lasting = new Set(after);
  const passing = [...seen.values()].filter(
    (line) => line.text && !line.transparent && !lasting.has(line) && !isSelfChanging(line),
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
  return real.length > LISTED_PASSING ? [...real.slice(0, 2), ...real.slice(2 - LISTED_PASSING)] : real;
}

const toChange = ({ sign, line }: LineChange): Change => ({ sign, line: toLine(line) });

/** Undefined if this document was never shown, so that only a snapshot will do. `actedOn` is expected to have the focus. */
export function takeChanges(agentId: string, actedOn: number | undefined): PageChanges | undefined {
  const [before, seen] = [baselines.get(agentId), sampling?.seen];
  sampling = undefined;
  if (!before) return undefined;
  const lines = reader.lines(false);
  markSeen(agentId);
  const { changes, redrawn } = diffLines(before.lines, lines);
  const { selfChanging = [], caused = [] } = Object.groupBy(changes, ({ line }) =>
    isSelfChanging(line) ? 'selfChanging' : 'caused',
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
  const cameAndWent = seen ? passingLines(seen, before.lines, lines) : [];
  // New lines first: an action's outcome is more often among them.
  const ranked = selfChanging.toSorted((a, b) => Number(b.sign === '+') - Number(a.sign === '+'));
  return {
    changes: listed.map(toChange),
    omitted: caused.length - listed.length,
    selfChanging: ranked.slice(0, LISTED_SELF_CHANGING).map(toChange),
    selfChangingCount: selfChanging.length,
    cameAndWent: cameAndWent.map(toLine),
    redrawn: redrawn.filter((line) => !isSelfChanging(line)).length,
    focus: focusMoved ? describe(focused) : undefined,
    snapshotIsShorter: caused.length > 3 && chars > lines.reduce((sum, line) => sum + line.size, 0),
  };
}

/** Takes nothing while there are new elements, whose listeners the worker must look for first. */
export function takeChangesOrNewElements(
  agentId: string,
  actedOn: number | undefined,
  sweep: boolean,
): ReturnType<typeof takeChanges> | 'new elements' {
  const wasSeen = baselines.has(agentId);
  if (wasSeen) reader.lines(sweep);
  return wasSeen && reader.newElements.size > 0 ? 'new elements' : takeChanges(agentId, actedOn);
}
