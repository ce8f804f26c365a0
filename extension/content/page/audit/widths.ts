// For the layout audit at other widths: finds the page's breakpoints, and protects what resizing could lose.

import { ScrollPositions } from '../dom/scrollers.ts';
import { cachedPerSheet, sheetsOf } from '../dom/style-sheets.ts';
import { nextFrame, untilAnimationsEnd } from '../dom/timing.ts';
import { queryDeep, rootsIn, unclobbered } from '../dom/tree.ts';
import { editedFields } from '../read/watcher.ts';
import { breakpointsIn } from './breakpoints.ts';

const TRANSITION_MS = 600;
const HOLDS_TEXT = `:read-write:not(input[type=range],input[type=color],[contenteditable] *)`;

let positions: ScrollPositions | undefined;

const queriesOf = cachedPerSheet((rules) => [...new Set(rules.flatMap(({ media }) => media))]);

/** The first width of each range that the style sheets treat differently. */
export function breakpoints(): number[] {
  const sheets = [...rootsIn(document)].flatMap(sheetsOf);
  return sheets.flatMap((sheet) => [sheet.media.mediaText, ...(queriesOf(sheet) ?? [])]).flatMap(breakpointsIn);
}

/** Whether a field may hold typed text. With `sawAllInput`, text that the app filled in is known not to be typed. */
export function holdsTypedText(sawAllInput: boolean): boolean {
  return queryDeep(`${HOLDS_TEXT},input,select,textarea,[contenteditable]`).some((field) => {
    const isText = unclobbered(field).matches(HOLDS_TEXT);
    const text =
      field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : field.textContent;
    if (isText && !text.trim()) return false;
    return editedFields.has(field) || (isText && !sawAllInput);
  });
}

export function keepScrollPositions(): void {
  positions = new ScrollPositions();
  positions.keep(queryDeep('*').filter((element) => unclobbered(element).scrollTop || unclobbered(element).scrollLeft));
}

/** A page learns of a new size in one frame, and its framework renders in the next. */
export async function awaitResize(): Promise<void> {
  await nextFrame();
  await nextFrame();
  await untilAnimationsEnd(TRANSITION_MS);
}

export async function restoreScrollPositions(): Promise<void> {
  await awaitResize();
  positions?.restore();
  positions = undefined;
}
