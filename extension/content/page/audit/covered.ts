// The layout audit's search for text and controls that another element covers.

import type { LayoutFault } from '../../../shared/layout-faults.ts';
import { colorOf } from '../dom/colors.ts';
import { pageScroller, ScrollPositions } from '../dom/scrollers.ts';
import type { Walk } from '../dom/timing.ts';
import { closest, elementAt, encloses, selfAndAncestors, unclobbered } from '../dom/tree.ts';
import { isRendered, isVisible } from '../dom/visibility.ts';
import { coverAround, landsOn } from '../input/aim.ts';

/** A control, or one line of an element's text. */
export interface ContentBox {
  element: Element;
  box: DOMRect;
  isControl: boolean;
  /** It is scrolled out of its scroller's view. */
  isScrolledAway?: boolean;
}

/** Without scrolling, the only fault that can be found out of view is text that overlaps other text. */
export type AuditExtent = 'whole page' | 'without scrolling';

interface Cover {
  by: Element;
  share: number;
  isInvisible?: boolean;
}

const SAMPLE_POINTS = [0.1, 0.3, 0.5, 0.7, 0.9].flatMap((across) => [0.3, 0.7].map((down) => ({ across, down })));
/** Most content is not covered, and these three points are enough to rule it out. */
const FIRST_POINTS = SAMPLE_POINTS.filter((_, index) => [0, 5, 8].includes(index));
type SamplePoint = (typeof SAMPLE_POINTS)[number];
/** The least covered share that is a fault. An icon in a field, or a badge on a corner, covers less. */
const NOTICEABLE = 0.3;
const MAX_TESTED = 600;
const MAX_OUT_OF_VIEW = 1500;
const MAX_NEIGHBOURS = 200;
const NAMED_OTHERS = 3;
/** These lie over the page on purpose. */
const POPUP = 'dialog,[aria-modal=true],[role=dialog],[role=menu],[role=listbox],[role=tooltip],:popover-open';
const DRAWS_ITSELF = 'svg,svg *,input,select,textarea,button';
const MODAL = 'dialog:modal,[aria-modal=true]';

const areRelated = (a: Element, b: Element): boolean => encloses(a, b) || landsOn(a, b) || landsOn(b, a);
const barAround = (element: Element): Element | undefined =>
  selfAndAncestors(element).find((outer) => /fixed|sticky/.test(getComputedStyle(outer).position));

const pointIn = (box: DOMRect, { across, down }: SamplePoint): [x: number, y: number] => [
  box.left + box.width * across,
  box.top + box.height * down,
];

const isAt = (element: Element, x: number, y: number): boolean =>
  (unclobbered(element).getRootNode() as Document | ShadowRoot).elementsFromPoint(x, y).includes(element);

function hasFill(element: Element): boolean {
  return isOpaque(element) || colorOf(getComputedStyle(element).backgroundColor).alpha > 0;
}

/** Whether it paints enough to hide what is behind it. */
function isOpaque(element: Element): boolean {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  const isFilled = backgroundImage !== 'none' || !/^rgba\(.*, 0(?:\.[0-4]\d*)?\)$/.test(backgroundColor);
  return isVisible(element) && (isFilled || unclobbered(element).matches('img,video,canvas,iframe'));
}

/** The share of `a` that lies in `b`. */
function shareIn(a: DOMRect, b: DOMRect): number {
  const width = Math.min(a.right, b.right) - Math.max(a.left, b.left);
  const height = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
  return width > 0 && height > 0 ? (width * height) / (a.width * a.height) : 0;
}

/** Content passes under a fixed bar as it scrolls. That is a fault only if no scrolling gets it clear of the bar. */
function scrollsClear({ element, box }: ContentBox, bar: Element): boolean {
  if (barAround(element)) return false;
  const scroller = selfAndAncestors(element).find(
    (outer) => outer.scrollHeight > outer.clientHeight && /auto|scroll/.test(getComputedStyle(outer).overflowY),
  );
  const { scrollTop, scrollHeight, clientHeight } = scroller ?? pageScroller();
  const { top, bottom } = bar.getBoundingClientRect();
  const clearsBelow = bottom + box.height <= innerHeight && box.top + scrollTop >= bottom;
  return clearsBelow || (top >= box.height && box.bottom - (scrollHeight - clientHeight - scrollTop) <= top);
}

/** For content in view, where the browser's hit test says what is on top. */
function coverOf(content: ContentBox): Cover | undefined {
  const { element, box, isControl } = content;
  const apartFrom = (hit: Element) => selfAndAncestors(hit).filter((outer) => !encloses(outer, element));
  const hitAt = (point: SamplePoint): Element[] => {
    const [x, y] = pointIn(box, point);
    const hit = elementAt(x, y);
    if (!hit || areRelated(hit, element) || closest(hit, POPUP)) return [];
    // Beyond a scroller's edge, another element is hit without covering it.
    if (content.isScrolledAway && !isAt(element, x, y)) return [];
    // A transparent layer blocks the clicks on a control, but hides no text.
    return isControl || apartFrom(hit).some(isOpaque) ? [hit] : [];
  };
  if (getComputedStyle(element).pointerEvents === 'none' || FIRST_POINTS.flatMap(hitAt).length === 0) return undefined;
  const hits = SAMPLE_POINTS.flatMap(hitAt);
  const [hit] = hits;
  if (!hit || hits.length < SAMPLE_POINTS.length * NOTICEABLE) return undefined;
  const bar = barAround(hit);
  if (bar && !encloses(bar, element) && scrollsClear(content, bar)) return undefined;
  const isBlank = !hit.textContent.trim() && !unclobbered(hit).matches(DRAWS_ITSELF);
  const isInvisible = !isVisible(hit) || (isBlank && !apartFrom(hit).some(hasFill));
  return { by: coverAround(hit, element), share: hits.length / SAMPLE_POINTS.length, isInvisible };
}

/** Finds texts that overlap, anywhere on the page. `contents` must be sorted from the top. */
function* collisions(contents: ContentBox[]): Walk<[ContentBox, Cover][]> {
  const found: [ContentBox, Cover][] = [];
  for (const [index, content] of contents.entries()) {
    yield;
    for (const other of contents.slice(index + 1, index + MAX_NEIGHBOURS)) {
      if (other.box.top >= content.box.bottom) break;
      const share = shareIn(content.box, other.box);
      // Controls are skipped: a field's icon and floating label lie inside it, and a wrapped link spans its neighbours.
      if (share < NOTICEABLE || content.isControl || other.isControl || areRelated(content.element, other.element))
        continue;
      const [first, second] = [content, other].map(({ element }) => barAround(element) ?? closest(element, POPUP));
      // A shadow or an outline may be drawn with a second copy of the text.
      if (first === second && content.element.textContent !== other.element.textContent)
        found.push([content, { by: other.element, share }]);
    }
  }
  return found;
}

/** Scrolls the content to the middle of the view, unless it is plainly free where an earlier one has left the page. */
function coverWhenScrolledTo(content: ContentBox, elementBox: DOMRect, positions: ScrollPositions): Cover | undefined {
  const { element, box } = content;
  const currentBox = () => {
    const { left, top } = unclobbered(element).getBoundingClientRect();
    return new DOMRect(box.x + left - elementBox.left, box.y + top - elementBox.top, box.width, box.height);
  };
  const before = currentBox();
  const isFreeAt = (point: SamplePoint) => {
    const hit = elementAt(...pointIn(before, point));
    return !!hit && areRelated(hit, element);
  };
  if (FIRST_POINTS.every(isFreeAt)) return undefined;
  positions.keep(selfAndAncestors(element));
  unclobbered(element).scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  return coverOf({ ...content, box: currentBox() });
}

/** It scrolls back before the next frame, so neither the user nor a lazy list sees the page move. */
function coversOutOfView(contents: ContentBox[]): [ContentBox, Cover][] {
  const positions = new ScrollPositions();
  const placed = contents.map((content) => ({
    content,
    elementBox: unclobbered(content.element).getBoundingClientRect(),
  }));
  try {
    return placed.flatMap<[ContentBox, Cover]>(({ content, elementBox }) => {
      const cover = coverWhenScrolledTo(content, elementBox, positions);
      return cover ? [[content, cover]] : [];
    });
  } finally {
    positions.restore();
  }
}

/** Gives one fault for each covering element. */
export function* coveredAmong(
  all: ContentBox[],
  extent: AuditExtent,
): Walk<{ faults: LayoutFault<Element>[]; isPartial: boolean }> {
  const modal = [...document.querySelectorAll(MODAL)].findLast(isRendered);
  const contents = all
    .filter(({ element }) => !modal || encloses(modal, element))
    .sort((a, b) => a.box.top - b.box.top);
  const found: [ContentBox, Cover][] = [];
  const { inView = [], away = [] } = Object.groupBy(contents, ({ box, isScrolledAway }) =>
    !isScrolledAway && box.bottom > 0 && box.top < innerHeight ? 'inView' : 'away',
  );
  for (const content of inView.slice(0, MAX_TESTED)) {
    const cover = coverOf(content);
    if (cover) found.push([content, cover]);
    yield;
  }
  // Of a very long page only the two ends are tested, since only there can content be stuck under a bar.
  const ends = away.toSpliced(MAX_OUT_OF_VIEW / 2, Math.max(0, away.length - MAX_OUT_OF_VIEW));
  if (extent === 'whole page') found.push(...coversOutOfView(ends));
  found.push(...(yield* collisions(contents.filter(({ isScrolledAway }) => !isScrolledAway))));

  const faults = new Map<Element, LayoutFault<Element>>();
  const covered = new Set<Element>();
  // A control that cannot be clicked matters more than the text beside it.
  found.sort(([a], [b]) => Number(b.isControl) - Number(a.isControl));
  for (const [{ element: subject, isControl }, { by, share, isInvisible }] of found) {
    if (selfAndAncestors(subject).some((outer) => covered.has(outer) || faults.has(outer))) continue;
    covered.add(subject);
    const known = faults.get(by);
    if (!known) faults.set(by, { kind: 'covered', subject, by, amount: share * 100, others: 0, isInvisible });
    else if (++known.others <= NAMED_OTHERS && isControl) known.alsoCovered = [...(known.alsoCovered ?? []), subject];
  }
  return { faults: [...faults.values()], isPartial: inView.length > MAX_TESTED || ends.length < away.length };
}
