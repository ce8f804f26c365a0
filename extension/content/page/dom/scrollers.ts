import type { Point } from '../../../shared/page-model.ts';
import { isFixedToWindow, pageScroller, propagatesOverflow } from './out-of-reach.ts';
import { selfAndAncestors } from './tree.ts';

export { pageScroller };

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
