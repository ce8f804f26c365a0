// What changed on the page since an agent last saw it.

import type { PageChanges, VisualChange } from '../../../shared/page-model.ts';
import { findElement } from '../dom/ids.ts';
import { isStructureRole } from '../dom/roles.ts';
import { pause } from '../dom/timing.ts';
import { focusedElement, isFrameElement } from '../dom/tree.ts';
import { describe, toLine } from '../read/items.ts';
import type { Control, PageLine } from '../read/lines.ts';
import { hasUnsearched } from '../read/pointer-listeners.ts';
import { findSecrets } from '../read/secrets.ts';
import { keepWatching, onMutations, onStop, reader } from '../read/watcher.ts';
import { ActionEvents, KEY_GAP_MS } from './action-events.ts';
import { diffLines, type LineChange, transientLines } from './diff.ts';
import { noteChanges, selfChangingTest } from './self-changing.ts';
import { foldRuns, isOnlyScrollRange, toChange } from './shorten.ts';
import {
  drawingsSince,
  findVisualChanges,
  noteRipples,
  pageBackground,
  type Selected,
  selectedText,
  selectionChange,
  themeChange,
} from './visual-changes.ts';

const MAX_CHANGES_CHARS = 12_000;
const LISTED_SELF_CHANGING = 3;
const LISTED_REDRAWN = 12;
const LISTED_ORDER = 40;
const LISTED_VISUAL_CHANGES = 4;
/** The least side of a canvas worth reporting. Beside changed text, a small one like a minimap only repeats that. */
const CANVAS_SIDE = { alone: 8, besideText: 140 };
const LONG_VALUE_CHARS = 1000;
/** Nobody can read text that shows for less than this, and sampling more often would slow the page. */
const SAMPLE_GAP_MS = 25;

interface SeenPage {
  lines: PageLine[];
  focused: Element | null;
  at: number;
  selected: Selected;
  background: string;
  /** The whole values of long text areas, since a line has only their start. */
  longValues: Map<Element, string>;
}

/** The search for transient text during one action. */
interface Sampling {
  /** The lines that were seen to appear, by their text. */
  seen: Map<string, PageLine>;
  last: PageLine[];
  startedAt: number;
  /** What sampling has cost so far. It stops at about a tenth of the action's time. */
  spentMs: number;
  /** A sample is already scheduled. */
  due: boolean;
  isWanted: boolean;
  events: ActionEvents;
}

/** How much of an action's effect is explained by the text that changed. */
type TextChange = 'nothing' | 'a little' | 'the outcome';

/** The page as each agent last saw it. What one agent has seen is still news to another. */
const baselines = new Map<string, SeenPage>();
/** Set while an action runs. */
let sampling: Sampling | undefined;
let idleSince = 0;

onMutations((records) => {
  noteChanges(records, !sampling);
  if (!sampling) return;
  sampling.events.note(records);
  if (sampling.isWanted) void sample(sampling);
});

// A document that comes back from the back-forward cache is new to the agent.
onStop(() => baselines.clear(), endChanges);

/** Reads the page shortly after a mutation, to catch text that will be gone by the end of the action. */
async function sample(current: Sampling): Promise<void> {
  if (current.due) return;
  current.due = true;
  await pause(SAMPLE_GAP_MS);
  // What shows between two keys is of no interest, and reading it would delay the next key.
  while (current.events.isTyping) await pause(KEY_GAP_MS);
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

/** Notes that the agent has seen the page as it is now, so that its next changes count from here. */
export function markSeen(agentId: string): void {
  const longValues = new Map<Element, string>();
  for (const area of document.getElementsByTagName('textarea'))
    if (area.value.length > LONG_VALUE_CHARS) longValues.set(area, area.value);
  const [lines, at] = [reader.lines(false), performance.now()];
  followFocus();
  const [focused, selected, background] = [focusedElement(), selectedText(), pageBackground()];
  baselines.set(agentId, { lines, focused, at, selected, background, longValues });
}

/** Whether somebody's input has moved the focus since the agent last saw the page. */
export function focusMovedFor(agentId: string): boolean {
  const baseline = baselines.get(agentId);
  return !!baseline && baseline.focused !== focusedElement() && wasFocusedByInput();
}

export function forgetAgent(agentId: string): void {
  baselines.delete(agentId);
}

/** With `keepBaseline`, changes count from when the agent last saw the page rather than from now. */
export function beginChanges(agentId: string, keepBaseline: boolean, wantsTransient: boolean): void {
  const last = reader.lines();
  findSecrets();
  if (!keepBaseline) {
    markSeen(agentId);
    reader.newElements.clear();
  }
  endChanges();
  sampling = {
    seen: new Map(),
    last,
    startedAt: performance.now(),
    spentMs: 0,
    due: false,
    isWanted: wantsTransient,
    events: new ActionEvents(),
  };
}

export function endChanges(): void {
  if (!sampling) return;
  sampling.events.stop();
  noteRipples(sampling.events);
  idleSince = performance.now();
  sampling = undefined;
}

/** A heading or a container that was redrawn is not reported, since no agent needs its new ref. */
const takesInput = ({ role }: Control): boolean => !isStructureRole(role) && role !== 'img';

/** A tooltip that came or went is not the outcome of a click, whose real effect may be only visual. */
function isOutcome(changes: LineChange[]): boolean {
  const isTooltip = ({ sign, line }: LineChange) =>
    line.controls[0]?.role === 'tooltip' || (sign === '-' && line.controls.length === 0);
  return changes.length > 2 || !changes.every(isTooltip);
}

/** Where the text shows the outcome, only a drawing on a canvas or a new theme is worth adding. */
function visualChangesSince(
  before: SeenPage,
  now: SeenPage,
  idleFrom: number,
  textChange: TextChange,
  events?: ActionEvents,
): VisualChange[] {
  const minSide = textChange === 'nothing' ? CANVAS_SIDE.alone : CANVAS_SIDE.besideText;
  const drawings = drawingsSince(before.at, idleFrom, now.lines, minSide);
  const drawn = (certain: boolean) =>
    drawings
      .filter((drawing) => drawing.certain === certain)
      .map(({ canvas }): VisualChange => ({ kind: certain ? 'drawn' : 'maybe drawn', item: describe(canvas) }));
  const theme = themeChange(before.background, now.background);
  if (theme || textChange === 'the outcome') return drawn(true).concat(theme ?? []);
  const selection = selectionChange(before.selected, now.selected);
  // A code editor draws its selection with elements, which would otherwise be listed as changes too.
  if (selection?.item && textChange === 'nothing') return [selection];
  const visualChanges = events ? findVisualChanges(events, before.focused === now.focused ? null : before.focused) : [];
  if (textChange === 'a little')
    return [...drawn(true), ...visualChanges.filter(({ kind }) => kind === 'styled' || kind === 'picture')];
  return drawn(true).concat(selection ?? [], visualChanges, drawn(false).slice(0, 1));
}

/**
 * Undefined if the agent has never seen this document, and so needs a snapshot. Focus on the element that was `actedOn`
 * is expected, and is not reported.
 */
export function takeChanges(agentId: string, actedOn: number | undefined): PageChanges | undefined {
  const [before, action, idleFrom] = [baselines.get(agentId), sampling, idleSince];
  endChanges();
  if (!before) return undefined;
  markSeen(agentId);
  const now = baselines.get(agentId) ?? before;
  const { lines, focused } = now;
  const isSelfChanging = selfChangingTest(action?.events.inputTargets);
  const isCaused = (line: PageLine) => !isSelfChanging(line);
  const difference = diffLines(before.lines, lines);
  const news =
    difference.changes.length > 1
      ? difference.changes.filter((change) => !isOnlyScrollRange(change))
      : difference.changes;
  const { selfChanging = [], caused = [] } = Object.groupBy(news, ({ line }) =>
    isCaused(line) ? 'caused' : 'selfChanging',
  );
  const redrawn = difference.redrawn.filter((line) => isCaused(line) && line.controls.some(takesInput));
  const order = difference.order.filter(isCaused);
  let [chars, omitted] = [0, 0];
  const changes = foldRuns(caused).flatMap(({ change, alike }) => {
    chars += change.line.size + 2;
    if (chars <= MAX_CHANGES_CHARS) return { ...toChange(change, lines, before.longValues), alike };
    omitted += 1 + alike;
    return [];
  });
  const focusMoved =
    focused && !isFrameElement(focused) && focused !== before.focused && focused !== findElement(actedOn ?? 0);
  // Rows that a scroll passed over are not transient text.
  const seen = action && !action.events.onlyScrolled ? [...action.seen.values()] : [];
  const cameAndWent = transientLines(seen.filter(isCaused), before.lines, lines);
  const textChange = order.length > 0 || isOutcome(caused) ? 'the outcome' : caused.length > 0 ? 'a little' : 'nothing';
  const visualChanges = visualChangesSince(before, now, idleFrom, textChange, action?.events);
  // Added lines first, since an action's outcome is more often among those.
  const ranked = selfChanging.toSorted((a, b) => Number(b.sign === '+') - Number(a.sign === '+'));
  return {
    changes,
    omitted,
    selfChanging: ranked.slice(0, LISTED_SELF_CHANGING).map((change) => toChange(change, lines)),
    selfChangingCount: selfChanging.length,
    cameAndWent: cameAndWent.map(toLine),
    redrawn: redrawn.slice(0, LISTED_REDRAWN).map(toLine),
    redrawnCount: redrawn.length,
    order: order.slice(0, LISTED_ORDER).map(toLine),
    orderCount: order.length,
    visualChanges: visualChanges.slice(0, LISTED_VISUAL_CHANGES),
    visualChangeCount: visualChanges.length,
    focus: focusMoved ? describe(focused) : undefined,
    snapshotIsShorter: caused.length > 3 && chars > lines.reduce((sum, line) => sum + line.size, 0),
  };
}

/** Like `takeChanges`, unless there are new elements that the worker must first search for listeners. */
export function takeChangesOrNewElements(
  agentId: string,
  actedOn: number | undefined,
  sweep: boolean,
): ReturnType<typeof takeChanges> | 'new elements' {
  const wasSeen = baselines.has(agentId);
  if (wasSeen) reader.lines(sweep);
  return wasSeen && hasUnsearched() ? 'new elements' : takeChanges(agentId, actedOn);
}

// The rest tells whether the focus was moved by a click or a key, or later by the page itself.

const ENDS_OF_INPUT = ['pointerup', 'click', 'keydown', 'keyup', 'input'];

let focusAtLastInput: Element | null = null;

function noteFocus(event: Event): void {
  if (event.isTrusted) focusAtLastInput = focusedElement();
}

function followFocus(): void {
  for (const type of ENDS_OF_INPUT) addEventListener(type, noteFocus, { capture: true, passive: true });
}

const wasFocusedByInput = (): boolean => focusAtLastInput === focusedElement();

onStop(() => {
  for (const type of ENDS_OF_INPUT) removeEventListener(type, noteFocus, { capture: true });
  focusAtLastInput = null;
});
