// Whether an element with no role is something to click or drag.

import { rectsOf } from '../dom/geometry.ts';
import { CELLS } from '../dom/roles.ts';
import { isRootElement, unclobbered } from '../dom/tree.ts';
import { isDraggable } from './control-state.ts';
import { type ElementContext, isDecoration } from './element-context.ts';
import { fallbackName } from './hints.ts';
import type { PageLine } from './lines.ts';
import { areAlike } from './visible-text.ts';

const MAX_CLICKABLE_LINES = 12;
const MAX_CLICKABLE_CHARS = 2000;
const MAX_LINE_PX = 2;
const MIN_PANE_PX = 150;

/** Whether it is one of several similar items whose clicks are delegated to a listener on an ancestor. */
export function isRowOfList({ element, role, style, levelsBelowHandler, inControl }: ElementContext): boolean {
  // A cell is left out: a listener on its row is no reason to give every cell a ref.
  if (!levelsBelowHandler || inControl || CELLS.has(role) || !(element instanceof HTMLElement)) return false;
  const safe = unclobbered(element);
  const isItem = role === 'row' || safe.localName === 'li';
  const hasSimilarSibling = () =>
    areAlike(element, safe.nextElementSibling) || areAlike(element, safe.previousElementSibling);
  if (!isItem && ((levelsBelowHandler > 1 && !safe.hasAttribute('tabindex')) || !hasSimilarSibling())) return false;
  if (style.cursor === 'text' || style.display === 'inline' || style.pointerEvents === 'none') return false;
  const keyed = safe
    .getAttributeNames()
    .some((name) => /^(?:data-|tabindex$|title$)/.test(name) && safe.getAttribute(name));
  if (!isItem) return keyed || (!!safe.className && (safe.parentElement?.childElementCount ?? 0) > 2);
  // A listener further up than the parent may be there for anything, so the item itself must look clickable.
  return levelsBelowHandler === 1 || style.cursor === 'pointer' || (keyed && style.userSelect === 'none');
}

/** A dialog may have eight resize handles. Only the one in the bottom right corner is listed. */
function isRedundantResizeHandle(element: Element, { cursor }: CSSStyleDeclaration): boolean {
  const CORNER = /^(?:se|nwse)-resize$/;
  const { parentElement } = unclobbered(element);
  if (!cursor.endsWith('-resize') || CORNER.test(cursor) || !parentElement || parentElement.childElementCount > 20)
    return false;
  return [...parentElement.children].some((other) => CORNER.test(getComputedStyle(other).cursor));
}

/** Whether an element that shows no text is a thing to point at, rather than a focus trap, a layer or an empty pane. */
function isPointerTarget({ element, style, transparent }: ElementContext): boolean {
  const [box] = rectsOf(element);
  if (!box || style.pointerEvents === 'none') return false;
  const safe = unclobbered(element);
  // A grid may repeat a column's resize handle in every row. Only the one in the header is listed.
  if (safe.parentElement?.role === 'row' && !safe.role && safe.previousElementSibling?.role === 'gridcell')
    return false;
  if (style.cursor === 'pointer') return true;
  if (isRedundantResizeHandle(element, style)) return false;
  // A line, such as the border around a selection.
  const isLine = element instanceof HTMLElement && Math.min(box.width, box.height) <= MAX_LINE_PX;
  if (isLine && /^(?:auto|default)$/.test(style.cursor)) return false;
  if (transparent) return !!safe.querySelector('svg,img,i') || !!fallbackName(element);
  return !safe.firstElementChild || Math.min(box.width, box.height) < MIN_PANE_PX;
}

/** The role for an element that has none of its own. Undefined if it cannot be clicked or dragged. */
export function pointerRole(context: ElementContext, content: () => PageLine[]): 'clickable' | 'draggable' | undefined {
  const { element, style } = context;
  if (context.inert) return undefined;
  const draggable = isDraggable(element);
  const listed = isRowOfList(context);
  if (!draggable && !listed && !context.isInteractive) return undefined;
  if (isRootElement(element)) return undefined;
  const lines = content();
  // Inside a control, only an icon with its own listener counts as another control, like the cross on a tab.
  if (!draggable && context.inControl && (lines.length > 0 || !context.hasOwnListener)) return undefined;
  if (lines.length > MAX_CLICKABLE_LINES || lines.reduce((sum, line) => sum + line.size, 0) >= MAX_CLICKABLE_CHARS)
    return undefined;
  const pointed = draggable || listed || style.cursor === 'pointer';
  // An item without text counts only if it has a picture, since a list may end in an empty row.
  const isPicture = () => listed && !!unclobbered(element).querySelector('img');
  if (lines.length === 0 && !(draggable || isPicture() || (context.isInteractive && isPointerTarget(context))))
    return undefined;
  // A listener on a large area, or on an element that holds only controls, is there for its children's events.
  const fits = lines.every(isDecoration) ? pointed || lines.length <= 3 : pointed && lines.some(isDecoration);
  if (!fits) return undefined;
  return draggable || /^(?:grab|move|all-scroll)$|-resize$/.test(style.cursor) ? 'draggable' : 'clickable';
}
