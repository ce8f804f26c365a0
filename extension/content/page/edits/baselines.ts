// The page's side of "what did my edit do?": it takes baselines while idle, and compares one with the present.
import type { Baseline, EditEffect } from '../../../shared/edits.ts';
import { atOnce, inSlices, pause, untilAnimationsEnd } from '../dom/timing.ts';
import { isElement } from '../dom/tree.ts';
import { onMutations, onStop } from '../read/watcher.ts';
import type { Appearance } from './appearance.ts';
import { effectSince } from './effect.ts';
import { isTicking, noteBaseline, noteEdit, noteScripted } from './non-edit-changes.ts';
import { mediaNow, survey } from './survey.ts';

const TRANSITION_MS = 2000;
const FONTS_MS = 1000;

let taking: AbortController | undefined;
/** The size, colour scheme and scroll position at the last baseline. Undefined once the page has changed since. */
let baselineView: string | undefined;

const viewNow = (): string => `${mediaNow()} ${innerHeight} ${scrollX} ${scrollY}`;

onMutations((records) => {
  noteScripted(records);
  // Comparisons leave out a clock, so its ticks call for no new baseline.
  const isTick = ({ target }: MutationRecord) => isTicking((isElement(target) ? target : target.parentNode) as Element);
  if (!records.every(isTick)) baselineView = undefined;
});
onStop(stopBaseline, () => {
  baselineView = undefined;
});

function asBaseline(appearance: Appearance): Baseline {
  const sheets = [...document.styleSheets].flatMap(({ href }) => href?.replace(/[?#].*/, '') ?? []);
  return { appearance: JSON.stringify(appearance), sheets };
}

export function stopBaseline(): void {
  if (taking) baselineView = undefined;
  taking?.abort();
  taking = undefined;
}

/** Undefined if it was stopped, or if the worker has the last baseline and the page has not changed since. */
export async function takeBaseline(hasLast: boolean): Promise<Baseline | undefined> {
  stopBaseline();
  if (hasLast && baselineView === viewNow()) return undefined;
  taking = new AbortController();
  const { signal } = taking;
  await untilAnimationsEnd(TRANSITION_MS, [document]);
  if (signal.aborted) return undefined;
  baselineView = viewNow();
  const found = await inSlices(survey(), signal);
  if (signal.aborted || !found) return undefined;
  taking = undefined;
  noteBaseline();
  return asBaseline(found.appearance);
}

/** The page as it is now is the baseline for the next edit. There is no effect if the two cannot be compared. */
export async function compareWithBaseline(
  appearance: string,
  onlyStyles: boolean,
): Promise<{ effect?: EditEffect; next: Baseline }> {
  stopBaseline();
  await Promise.all([untilAnimationsEnd(TRANSITION_MS), Promise.race([document.fonts.ready, pause(FONTS_MS)])]);
  const before: Appearance = JSON.parse(appearance);
  noteEdit();
  const now = atOnce(survey());
  baselineView = viewNow();
  const effect = before.media === now.appearance.media ? effectSince(before, now, onlyStyles) : undefined;
  return { effect, next: asBaseline(now.appearance) };
}
