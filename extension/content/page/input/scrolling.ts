// The page's half of the scroll tool.

import type { Line } from '../../../shared/page-model.ts';
import { elementOf, findElement, idOf } from '../dom/ids.ts';
import { isScroller, pageScroller, scrollPosition } from '../dom/scrollers.ts';
import { nextFrame } from '../dom/timing.ts';
import { elementAt, encloses, queryDeep, selfAndAncestors } from '../dom/tree.ts';
import { isInView } from '../dom/visibility.ts';
import type { PageLine } from '../read/lines.ts';
import { findLines, narrowTo, withTextRef } from '../read/snapshot.ts';
import { keepWatching, nextChange, reader } from '../read/watcher.ts';

const area = (element: Element): number => element.clientWidth * element.clientHeight;

/** The scroller around an element. Without an element: the page, or if that does not scroll, the app's main pane. */
export function scrollerFor(
  id: number | undefined,
  preferInner = false,
): { id: number; position: string; isOutside: boolean } {
  let scroller: Element | undefined;
  if (id !== undefined) {
    const element = elementOf(id);
    const inner =
      preferInner && !isScroller(element) ? queryDeep('*', element).find((child) => isScroller(child)) : undefined;
    scroller = inner ?? selfAndAncestors(element).find((outer) => isScroller(outer));
  } else if (!scrollPosition(pageScroller())) {
    scroller =
      selfAndAncestors(elementAt(innerWidth / 2, innerHeight / 2)).find((outer) => isScroller(outer)) ??
      queryDeep('*')
        .filter((element) => isScroller(element) && isInView(element.getBoundingClientRect()))
        .sort((a, b) => area(b) - area(a))[0];
  }
  scroller ??= pageScroller();
  const isOutside = id !== undefined && !encloses(elementOf(id), scroller);
  return { id: idOf(scroller), position: scrollPosition(scroller), isOutside };
}

export function positionOf(id: number): string {
  return scrollPosition(elementOf(id));
}

export function scrollBy(id: number, left: number, top: number): void {
  elementOf(id).scrollBy({ left, top, behavior: 'instant' });
}

export function scrollToTop(id: number): void {
  // A list that starts at its bottom has negative offsets, so its top is not at 0.
  elementOf(id).scrollTo({ top: -elementOf(id).scrollHeight, behavior: 'instant' });
}

export function scrollIntoView(id: number, block: ScrollLogicalPosition): void {
  elementOf(id).scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
}

function linesIn(scroller: Element): PageLine[] {
  keepWatching();
  const all = reader.lines(false);
  return scroller === pageScroller() ? all : reader.linesOf(scroller);
}

export function lineWithText(id: number, text: string): Line | undefined {
  const [line] = findLines(linesIn(elementOf(id)), text);
  return line && withTextRef(line, text);
}

/**
 * Scrolls page by page until the text shows, for about a second at most. After each scroll it waits, since a virtual
 * list draws its rows a frame or two later.
 */
export async function seekText(id: number, text: string, direction: 'up' | 'down'): Promise<'found' | 'more' | 'end'> {
  const scroller = elementOf(id);
  const allText = () =>
    linesIn(scroller)
      .map((line) => line.text)
      .join();
  for (const deadline = performance.now() + 1000; performance.now() < deadline; ) {
    const [line] = findLines(linesIn(scroller), text);
    if (line) {
      narrowTo(line.owner, text).scrollIntoView({ block: 'center', behavior: 'instant' });
      return 'found';
    }
    const [from, before] = [scroller.scrollTop, allText()];
    scroller.scrollBy({ top: scroller.clientHeight * (direction === 'up' ? -0.9 : 0.9), behavior: 'instant' });
    const moved = scroller.scrollTop !== from;
    await nextFrame();
    if (!moved) return 'end';
    if (allText() === before) await nextChange(40);
  }
  return 'more';
}

export const scrollTopOf = (id: number): number => Math.round(findElement(id)?.scrollTop ?? 0);
