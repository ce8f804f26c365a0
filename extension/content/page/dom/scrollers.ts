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
 * Scrolls every scroller around `element` until the point lies at `height` of its view (0 is the top, 1 the bottom),
 * and if `across` is given, at that share of its width. Unlike `scrollIntoView`, this works for a point of an element
 * that is larger than the view, and never scrolls the parent frame. Returns whether anything moved.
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

/** Saves scroll positions, so that an audit can put back what it has scrolled. */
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
      const safe = unclobbered(element);
      if (safe.scrollLeft !== left || safe.scrollTop !== top) safe.scrollTo({ left, top, behavior: 'instant' });
    }
  }
}

// The rest finds elements that no scrolling brings into view, such as a closed drawer or a virtual list's spare row.

/** The least size of a drawer. Smaller things outside an `overflow: hidden` box are rows that a script scrolls in. */
export const PANEL_PX = 150;

/** CSS applies the root's overflow to the viewport instead, and the body's too unless the root sets one. */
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

/** The scroller that moves an element's content. Undefined for content that is fixed to the window. */
const scrollerOfContent: (element: Element | null) => Element | undefined = cachedPerTask((element) => {
  if (!element) return pageScroller();
  const style = getComputedStyle(element);
  if (style.overflow !== 'visible' && !propagatesOverflow(element)) return element;
  return isFixedToWindow(element, style) ? undefined : scrollerOfContent(flatParent(element));
});

/** Overflow at the end of a scroller can be scrolled to, but overflow before its start (`left: -9999px`) cannot. */
function liesBeforeStart(box: DOMRect, view: DOMRect, scroller: Element): boolean {
  if (box.bottom > view.top && box.right > view.left) return false;
  const { scrollTop, scrollLeft, scrollHeight, scrollWidth, clientHeight, clientWidth } = unclobbered(scroller);
  const { flexFlow, direction, writingMode } = getComputedStyle(
    isRootElement(scroller) ? (document.body ?? scroller) : scroller,
  );
  // In a chat that starts at its bottom, or on a right-to-left page, scroll offsets run from zero to negative.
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

/** Expects a positioned element whose `box` has an area. */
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
  // If the parent lies outside too, the whole area has been moved, as on a page that scrolls by a transform.
  const around = parent && unclobbered(parent).getBoundingClientRect();
  return !around || around.width * around.height === 0 || !isBeyond(around);
}
