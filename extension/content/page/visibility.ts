import type { Box } from '../../shared/page-model.ts';
import { drawnChildren, isElement, lineage, unshadowed } from './dom.ts';
import { hasEditContext } from './roles.ts';

const STRICTLY: CheckVisibilityOptions = { visibilityProperty: true, opacityProperty: true };

const BORDERS_PX = 4;

/** The cheap test that nearly every element passes. */
export function isPlainlyVisible(element: Element): boolean {
  return unshadowed(element).checkVisibility(STRICTLY);
}

export function isRootElement(element: Element): boolean {
  return element === document.documentElement || element === document.body;
}

export function isOutOfFlow({ position }: CSSStyleDeclaration): boolean {
  return position === 'fixed' || position === 'absolute';
}

/** What passes this is not tucked away, and no style need be read to know it. */
export function hasRoomInView(element: Element): boolean {
  const box = unshadowed(element).getBoundingClientRect();
  return box.width > 0 && box.height > BORDERS_PX && isInView(box);
}

/** Folded to nothing, like a closed accordion, or parked where no scrolling leads, like a closed drawer. */
export function isTuckedAway(element: Element, style: CSSStyleDeclaration): boolean {
  const placed = isOutOfFlow(style);
  if ((!placed && style.overflow === 'visible') || isRootElement(element)) return false;
  const { position } = style;
  const own = unshadowed(element);
  const box = own.getBoundingClientRect();
  // Folded up to its border.
  if (box.height > 0 && box.height <= BORDERS_PX && own.clientHeight === 0 && style.display !== 'inline')
    box.height = 0;
  if (box.width === 0 || box.height === 0) {
    if (hasEditContext(element)) return false;
    const scaledAway = own instanceof HTMLElement && own.offsetWidth > 0 && own.offsetHeight > BORDERS_PX;
    if (scaledAway) return true;
    const clipped = (box.height === 0 ? style.overflowY : style.overflowX) !== 'visible';
    return clipped && style.display !== 'contents' && style.display !== 'inline' && !holdsEscapee(element, position);
  }
  if (!placed || !(element instanceof HTMLElement)) return false;
  if (position === 'fixed' && !element.offsetParent) {
    return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  }
  return element.offsetLeft + box.width < -1000 || element.offsetTop + box.height < -1000;
}

/** Fixed children, and absolute ones of a static parent, are drawn although the parent clips. */
function holdsEscapee(element: Element, position: string): boolean {
  const escapes = position === 'static' ? ['fixed', 'absolute'] : ['fixed'];
  return drawnChildren(element).some((child) => isElement(child) && escapes.includes(getComputedStyle(child).position));
}

/** Takes up room on the page, whatever its opacity. */
export function isShown(element: Element): boolean {
  if (!unshadowed(element).checkVisibility({ visibilityProperty: true })) {
    const contents = getComputedStyle(element).display === 'contents';
    return contents && rectsOf(element).length > 0;
  }
  return !lineage(element).some((outer) => isTuckedAway(outer, getComputedStyle(outer)));
}

/** Where it is drawn: one rectangle for each line of wrapped text, or its content's if it has no area itself. */
export function rectsOf(element: Element): DOMRect[] {
  const hasArea = (rect: DOMRect) => rect.width > 0 && rect.height > 0;
  const own = [...unshadowed(element).getClientRects()].filter(hasArea);
  if (own.length > 0) return own;
  return drawnChildren(element).flatMap((child) => {
    if (isElement(child)) return rectsOf(child);
    const range = document.createRange();
    range.selectNode(child);
    return [...range.getClientRects()].filter(hasArea);
  });
}

export function isInView(
  { top, bottom, left, right }: DOMRect,
  view: Pick<Window, 'innerWidth' | 'innerHeight'> = window,
): boolean {
  return bottom > 0 && right > 0 && top < view.innerHeight && left < view.innerWidth;
}

export function boxOf(element: Element): Box {
  const { x, y, width, height } = unshadowed(element).getBoundingClientRect();
  return { x, y, width, height };
}

/** How an element that failed the cheap test is hidden: wholly, or in a way that its children may overrule. */
export function concealment(element: Element): 'none' | 'gone' | 'invisible' | 'transparent' {
  const style = getComputedStyle(element);
  if (style.display !== 'contents' && !unshadowed(element).checkVisibility()) return 'gone';
  if (style.visibility !== 'visible') return 'invisible';
  if (style.opacity !== '0') return 'none';
  // Component libraries keep a native twin of their controls for forms, and hide it from everyone.
  if (element.ariaHidden === 'true') return 'gone';
  return style.pointerEvents === 'none' && !(element instanceof HTMLInputElement) ? 'gone' : 'transparent';
}

/** Clipped to a dot like a text for screen readers, and kept from those too: a copy that is there to be measured. */
export function isHiddenFromAll(clipping: Element): boolean {
  const own = unshadowed(clipping);
  // A styled tick or a file button has its real field so.
  if (own.ariaHidden !== 'true' || clipping instanceof HTMLInputElement) return false;
  const { width, height } = own.getBoundingClientRect();
  return width === 1 && height === 1 && !own.querySelector('input,textarea');
}
