// The boxes that a code or a card number is split into, which pass the focus on as they fill.

import { findElement } from '../dom/ids.ts';
import { encloses, focusedElement, nextFrame, queryDeep, selfAndAncestors } from '../dom/tree.ts';

const BOX_CHARS = 6;
const BOX_WIDTH_PX = 90;
const GROUP_DEPTH = 5;
/** A row of this many boxes is taken for a code, although they have no limit of one character. */
const CODE_BOXES = 4;
const FOCUS_MOVE_MS = { expected: 1000, possible: 250 };

function isBox(element: Element | null): element is HTMLInputElement {
  if (!(element instanceof HTMLInputElement)) return false;
  return element.maxLength > 0 ? element.maxLength <= BOX_CHARS : element.getBoundingClientRect().width < BOX_WIDTH_PX;
}

export function isNextBox(last: Element, next: Element): boolean {
  if (!isBox(last) || !isBox(next) || last.type !== next.type) return false;
  return selfAndAncestors(last)
    .take(GROUP_DEPTH)
    .some((outer) => encloses(outer, next));
}

/** The boxes in a row with this one, if it is not the last of them. */
export function rowOfBoxes(box: Element | null): HTMLInputElement[] | undefined {
  if (!isBox(box)) return undefined;
  const { top, height } = box.getBoundingClientRect();
  const group = [...selfAndAncestors(box).take(GROUP_DEPTH)].at(-1);
  const row = queryDeep('input', group)
    .filter(isBox)
    .filter((other) => other.type === box.type && Math.abs(other.getBoundingClientRect().top - top) < height / 2);
  return row.includes(box) && row.at(-1) !== box ? row : undefined;
}

/** Call between two keys: a page may pass the focus on in a timer, or when it next renders. */
export async function untilFocusPassed(box: Element | null, keysInBox: number, keysInLastBox: number): Promise<void> {
  const row = rowOfBoxes(box);
  if (!row || !isBox(box)) return;
  await nextFrame();
  const isFull = keysInBox === box.maxLength || box.value.length === box.maxLength || keysInBox === keysInLastBox;
  const mayBeFull = row.length >= CODE_BOXES && keysInBox === 1 && !keysInLastBox;
  const deadline = performance.now() + (isFull ? FOCUS_MOVE_MS.expected : mayBeFull ? FOCUS_MOVE_MS.possible : 0);
  while ([box, null].includes(focusedElement() as HTMLInputElement | null) && performance.now() < deadline)
    await nextFrame();
}

/** Then the box holds only its share of the text. */
export function passedFocusOn(id: number): boolean {
  const [box, focused] = [findElement(id), focusedElement()];
  if (!box || box === focused) return false;
  return (!!focused && isNextBox(box, focused)) || !!rowOfBoxes(box)?.every(({ value }) => value);
}
