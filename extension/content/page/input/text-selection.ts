// Selects a phrase in a field, in an editor or in plain text.
import type { Point } from '../../../shared/page-model.ts';
import { quoted, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { elementOf, idOf } from '../dom/ids.ts';
import { isEditingHost } from '../dom/roles.ts';
import { focusedElement, selfAndAncestors } from '../dom/tree.ts';
import { hiddenInputBehind, surfaceOf, textNodesIn } from '../read/editors.ts';
import { INVISIBLE, withoutInvisibleChars } from '../read/visible-text.ts';
import { cornerOf } from './aim.ts';

/** How far inside the first or last letter to click, so that the caret lands on its outer side. */
const INSET_PX = 1.5;

export function isTextField(element: Element | null): element is HTMLInputElement | HTMLTextAreaElement {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

function findPhrase(text: string, phrase: string): [start: number, end: number] {
  const letters = [...withoutInvisibleChars(phrase).trim().replace(/\s+/g, ' ')];
  const pattern = letters.map((letter) => (letter === ' ' ? '\\s+' : RegExp.escape(letter))).join(`${INVISIBLE}*`);
  const match = new RegExp(pattern).exec(text);
  if (!match) throw new Refusal(say`The element does not hold the text ${quoted(phrase)}. Letter case counts.`);
  return [match.index, match.index + match[0].length];
}

function rangeOf(element: Element, phrase: string): Range {
  const nodes = textNodesIn(element);
  const [start, end] = findPhrase(nodes.map((node) => node.data).join(''), phrase);
  const range = document.createRange();
  let passed = 0;
  for (const node of nodes) {
    if (start >= passed && start < passed + node.length) range.setStart(node, start - passed);
    if (end > passed && end <= passed + node.length) range.setEnd(node, end - passed);
    passed += node.length;
  }
  return range;
}

/** Where the phrase starts, from the element's corner. Undefined in a field, whose text has no rectangles. */
export function phraseOffset(id: number, phrase: string): Point | undefined {
  const element = elementOf(id);
  if (isTextField(element)) return void findPhrase(element.value, phrase);
  const [first] = rangeOf(element, phrase).getClientRects();
  const { left, top } = cornerOf(element);
  return first && { x: first.left - left + 1, y: first.top - top + first.height / 2 };
}

/**
 * An editor that draws its own selection ignores the browser's, so it has to be clicked. This gives the element and the
 * point at which the phrase starts or ends. Undefined outside such an editor.
 */
export function phraseEdgeInEditor(
  id: number,
  phrase: string,
  edge: 'start' | 'end',
): { id: number; offset: Point } | undefined {
  const element = elementOf(id);
  const surface = surfaceOf(element);
  if (!surface && (isTextField(element) || !hiddenInputBehind(element))) return undefined;
  const range = rangeOf(surface ?? element, phrase);
  const rects = [...range.getClientRects()].filter(({ width }) => width > 0);
  const [rect, node] = edge === 'start' ? [rects[0], range.startContainer] : [rects.at(-1), range.endContainer];
  // The text itself may have `pointer-events: none`.
  const holder = selfAndAncestors(node.parentElement).find((outer) => getComputedStyle(outer).pointerEvents !== 'none');
  if (!rect || !holder) return undefined;
  const { left, top } = cornerOf(holder);
  const x = edge === 'start' ? rect.left + INSET_PX : rect.right - INSET_PX;
  return { id: idOf(holder), offset: { x: x - left, y: rect.top + rect.height / 2 - top } };
}

export function selectPhrase(id: number, phrase: string): void {
  const element = elementOf(id);
  const editor = selfAndAncestors(element).find((outer) => isTextField(outer) || isEditingHost(outer));
  if (editor) (editor as HTMLElement).focus({ preventScroll: true });
  else (focusedElement() as HTMLElement | null)?.blur();
  if (isTextField(element)) {
    element.setSelectionRange(...findPhrase(element.value, phrase));
    return;
  }
  const { startContainer, startOffset, endContainer, endOffset } = rangeOf(element, phrase);
  getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
  // Selection toolbars appear when the mouse button is released.
  for (const type of ['pointerup', 'mouseup'])
    element.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true }));
}
