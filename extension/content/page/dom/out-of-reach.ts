// What a page has put where no scrolling leads: a closed drawer, or a row that a virtual list keeps for later.
import { cachedPerTask, flatParent, rootElement, unclobbered } from './tree.ts';

/** Smaller things beyond the edge of a box that hides its overflow are rows and cells, which it scrolls by script. */
export const PANEL_PX = 150;

export function isRootElement(element: Element): boolean {
  return element === document.documentElement || element === document.body;
}

/** The root's overflow belongs to the viewport, and so does the body's unless the root has one of its own. */
export function propagatesOverflow(element: Element): boolean {
  if (!isRootElement(element)) return false;
  return element === document.documentElement || getComputedStyle(document.documentElement).overflow === 'visible';
}

export function pageScroller(): Element {
  return document.scrollingElement ?? rootElement();
}

export function isFixedToWindow(element: Element, { position }: CSSStyleDeclaration): boolean {
  return position === 'fixed' && element instanceof HTMLElement && !unclobbered(element).offsetParent;
}

/** What would have to scroll to show more of an element's content. Nothing does for content fixed to the window. */
const scrollerOfContent: (element: Element | null) => Element | undefined = cachedPerTask((element) => {
  if (!element) return pageScroller();
  const style = getComputedStyle(element);
  if (style.overflow !== 'visible' && !propagatesOverflow(element)) return element;
  return isFixedToWindow(element, style) ? undefined : scrollerOfContent(flatParent(element));
});

/** Content can be scrolled to however far it overflows at the end, but not before the start. */
function liesBeforeStart(box: DOMRect, view: DOMRect, scroller: Element): boolean {
  if (box.bottom > view.top && box.right > view.left) return false;
  const { scrollTop, scrollLeft, scrollHeight, scrollWidth, clientHeight, clientWidth } = unclobbered(scroller);
  const { flexFlow, direction, writingMode } = getComputedStyle(
    isRootElement(scroller) ? (document.body ?? scroller) : scroller,
  );
  // A chat that starts at its bottom, or a page that runs from right to left, scrolls from zero downwards.
  const isReversed = flexFlow.includes('reverse') || direction === 'rtl' || writingMode !== 'horizontal-tb';
  const above = scrollTop + (isReversed ? scrollHeight - clientHeight : 0);
  const left = scrollLeft + (isReversed ? scrollWidth - clientWidth : 0);
  return box.bottom <= view.top - above || box.right <= view.left - left;
}

const isBeside = (box: DOMRect, view: DOMRect): boolean => box.left >= view.right - 1 || box.right <= view.left + 1;
const isAboveOrBelow = (box: DOMRect, view: DOMRect): boolean => box.top >= view.bottom || box.bottom <= view.top;

/** A drawer that is as high as the box that hides it, and has slid out to its side. */
function isClosedPanel(box: DOMRect, view: DOMRect, scroller: Element): boolean {
  const isPanel = box.width >= PANEL_PX && box.height >= Math.max(PANEL_PX, view.height * 0.8);
  return isPanel && isBeside(box, view) && /hidden|clip/.test(getComputedStyle(scroller).overflowX);
}

/** For an element that is placed by offsets or a transform, and whose `box` has an area. */
export function isBeyondScrolling(element: Element, style: CSSStyleDeclaration, box: DOMRect): boolean {
  const windowBox = new DOMRect(0, 0, innerWidth, innerHeight);
  const isOutside = (rect: DOMRect) => isBeside(rect, windowBox) || isAboveOrBelow(rect, windowBox);
  if (isFixedToWindow(element, style)) return isOutside(box);
  const parent = flatParent(element);
  const scroller = scrollerOfContent(parent);
  const view = !scroller || scroller === pageScroller() ? windowBox : unclobbered(scroller).getBoundingClientRect();
  const isBeyond = (rect: DOMRect) =>
    scroller ? liesBeforeStart(rect, view, scroller) || isClosedPanel(rect, view, scroller) : isOutside(rect);
  if (!isBeyond(box)) return false;
  // Where its parent lies there too, that is what has moved, as when a page scrolls by a transform.
  const around = parent && unclobbered(parent).getBoundingClientRect();
  return !around || around.width * around.height === 0 || !isBeyond(around);
}
