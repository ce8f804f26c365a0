// Which elements scroll, how to scroll them, and what no scrolling can bring into view.

import type { Point } from '../../../shared/page-model.ts';
import { cachedPerTask } from './timing.ts';
import { flatParent, isRootElement, rootElement, selfAndAncestors, unclobbered } from './tree.ts';

const scrolls = (overflow: string): boolean => overflow === 'auto' || overflow === 'scroll';

export const mayScroll = (style: CSSStyleDeclaration): boolean => scrolls(style.overflowY) || scrolls(style.overflowX);

export function isScroller(element: Element, style = getComputedStyle(element)): boolean {
  if (style.overflow === 'visible' || propagatesOverflow(element)) return false;
  return (
    (scrolls(style.overflowY) && element.scrollHeight > element.clientHeight + 1) ||
    (scrolls(style.overflowX) && element.scrollWidth > element.clientWidth + 1)
  );
}

/** Such as `scrolled 0 of 1200 px`; empty if there is nowhere to scroll. */
export function scrollPosition(element: Element): string {
  const down = element.scrollHeight - element.clientHeight;
  const across = element.scrollWidth - element.clientWidth;
  const axes = [
    down > 1 && `${Math.round(element.scrollTop)} of ${down} px`,
    across > 1 && `${Math.round(element.scrollLeft)} of ${across} px across`,
  ].filter(Boolean);
  return axes.length > 0 ? `scrolled ${axes.join(', ')}` : '';
}

/**
 * Scrolls until a point of `element` lies at `height` (0 is the top, 1 the bottom) of each box around it,
 * and with `across` at that share of its width too.
 * Unlike scrollIntoView, this works for a point of an element larger than the view, and stays within the frame.
 */
export function scrollPointTo(element: Element, pointNow: () => Point, height: number, across?: number): boolean {
  let moved = false;
  const align = (scroller: Element, view: DOMRect, onlyIfOutside: boolean) => {
    const { x, y } = pointNow();
    const beside = x < view.left || x >= view.right;
    if (onlyIfOutside && !beside && y >= view.top && y < view.bottom) return;
    const { scrollLeft, scrollTop } = scroller;
    const left = beside || across ? x - (view.left + view.width * (across ?? 0.5)) : 0;
    scroller.scrollBy({ left, top: y - (view.top + view.height * height), behavior: 'instant' });
    moved ||= scroller.scrollLeft !== scrollLeft || scroller.scrollTop !== scrollTop;
  };
  for (const outer of selfAndAncestors(element)) {
    const style = getComputedStyle(outer);
    if (outer !== element && style.overflow !== 'visible' && !propagatesOverflow(outer)) {
      align(outer, outer.getBoundingClientRect(), !isScroller(outer, style));
    }
    if (isFixedToWindow(outer, style)) return moved;
  }
  align(pageScroller(), new DOMRect(0, 0, innerWidth, innerHeight), false);
  return moved;
}

/** Where elements were scrolled to before an audit moved them. */
export class ScrollPositions {
  readonly #kept = new Map<Element, { left: number; top: number }>();

  keep(elements: Iterable<Element>): void {
    for (const element of elements) {
      const { scrollLeft: left, scrollTop: top } = unclobbered(element);
      if (!this.#kept.has(element)) this.#kept.set(element, { left, top });
    }
  }

  restore(): void {
    for (const [element, { left, top }] of this.#kept) {
      const own = unclobbered(element);
      if (own.scrollLeft !== left || own.scrollTop !== top) own.scrollTo({ left, top, behavior: 'instant' });
    }
  }
}

// What a page has put where no scrolling leads: a closed drawer, or a row that a virtual list keeps for later.

/** Smaller things beyond the edge of a box that hides its overflow are rows and cells, which it scrolls by script. */
export const PANEL_PX = 150;

/** The root's overflow belongs to the viewport, and so does the body's unless the root has one of its own. */
function propagatesOverflow(element: Element): boolean {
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
