// For the audit of layout: text and controls that something else lies over. Nothing is scrolled to find out.

import type { Fault } from '../../shared/layout-faults.ts';
import { coverAround, landsOn } from './aim.ts';
import { closest, elementAt, encloses, lineage, unshadowed } from './dom.ts';
import { pageScroller } from './scrollers.ts';

/** A control, or one line of an element's text. */
export interface Piece {
  element: Element;
  box: DOMRect;
  isControl: boolean;
}

const SPOTS = [0.1, 0.3, 0.5, 0.7, 0.9].flatMap((across) => [0.3, 0.7].map((down) => ({ across, down })));
/** An icon in a field, or a badge on a corner, covers less. */
const NOTICEABLE = 0.3;
const MAX_TESTED = 600;
const MAX_NEIGHBOURS = 200;
/** These lie over the page on purpose. */
const POPUP = 'dialog,[aria-modal=true],[role=dialog],[role=menu],[role=listbox],[role=tooltip],:popover-open';
const MODAL = 'dialog:modal,[aria-modal=true]';

const areRelated = (a: Element, b: Element): boolean => encloses(a, b) || landsOn(a, b) || landsOn(b, a);
const barAround = (element: Element): Element | undefined =>
  lineage(element).find((outer) => /fixed|sticky/.test(getComputedStyle(outer).position));

function paints(element: Element): boolean {
  const { backgroundColor, backgroundImage, opacity } = getComputedStyle(element);
  const isFilled = backgroundImage !== 'none' || !/^rgba\(.*, 0(?:\.[0-4]\d*)?\)$/.test(backgroundColor);
  return opacity !== '0' && (isFilled || unshadowed(element).matches('img,video,canvas,iframe'));
}

/** The share of `a` that lies in `b`. */
function shareIn(a: DOMRect, b: DOMRect): number {
  const width = Math.min(a.right, b.right) - Math.max(a.left, b.left);
  const height = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
  return width > 0 && height > 0 ? (width * height) / (a.width * a.height) : 0;
}

/** Content passes under a bar as it scrolls, which is a fault only if no scrolling gets it clear. */
function scrollsClear({ element, box }: Piece, bar: Element): boolean {
  if (barAround(element)) return false;
  const scroller = lineage(element).find(
    (outer) => outer.scrollHeight > outer.clientHeight && /auto|scroll/.test(getComputedStyle(outer).overflowY),
  );
  const { scrollTop, scrollHeight, clientHeight } = scroller ?? pageScroller();
  const { top, bottom } = bar.getBoundingClientRect();
  const clearsBelow = bottom + box.height <= innerHeight && box.top + scrollTop >= bottom;
  return clearsBelow || (top >= box.height && box.bottom - (scrollHeight - clientHeight - scrollTop) <= top);
}

/** In view, the browser says what is on top. */
function coverOf(piece: Piece): { by: Element; share: number } | undefined {
  const { element, box, isControl } = piece;
  const hits = SPOTS.flatMap(({ across, down }) => {
    const hit = elementAt(box.left + box.width * across, box.top + box.height * down);
    if (!hit || areRelated(hit, element) || closest(hit, POPUP)) return [];
    // A clear layer takes clicks, but hides no text.
    const apart = lineage(hit).filter((outer) => !encloses(outer, element));
    return isControl || apart.some(paints) ? hit : [];
  });
  const [hit] = hits;
  if (!hit || hits.length < SPOTS.length * NOTICEABLE) return undefined;
  const bar = barAround(hit);
  if (bar && !encloses(bar, element) && scrollsClear(piece, bar)) return undefined;
  return { by: coverAround(hit, element), share: hits.length / SPOTS.length };
}

/** Pieces that run into each other, wherever on the page. `pieces` are in order from the top. */
function* collisions(pieces: Piece[]): Generator<[Piece, Element, number]> {
  for (const [index, piece] of pieces.entries()) {
    for (const other of pieces.slice(index + 1, index + MAX_NEIGHBOURS)) {
      if (other.box.top >= piece.box.bottom) break;
      const share = shareIn(piece.box, other.box);
      // A field's own icon and floating label lie in it, and a wrapped link's box spans its neighbours.
      if (share < NOTICEABLE || piece.isControl || other.isControl || areRelated(piece.element, other.element))
        continue;
      const [first, second] = [piece, other].map(({ element }) => barAround(element) ?? closest(element, POPUP));
      // A shadow or an outline may be drawn with a second copy of the text.
      if (first === second && piece.element.textContent !== other.element.textContent)
        yield [piece, other.element, share];
    }
  }
}

/** One fault for each cover. */
export function coveredAmong(all: Piece[]): Fault<Element>[] {
  const modal = [...document.querySelectorAll(MODAL)].findLast((dialog) => dialog.checkVisibility());
  const pieces = all.filter(({ element }) => !modal || encloses(modal, element)).sort((a, b) => a.box.top - b.box.top);
  const faults = new Map<Element, Fault<Element>>();
  const covered = new Set<Element>();
  const note = ({ element }: Piece, by: Element, share: number) => {
    if (lineage(element).some((outer) => covered.has(outer) || faults.has(outer))) return;
    covered.add(element);
    const known = faults.get(by);
    if (known) known.others++;
    else faults.set(by, { kind: 'covered', subject: element, by, amount: share * 100, others: 0 });
  };
  const inView = pieces.filter(({ box }) => box.bottom > 0 && box.top < innerHeight).slice(0, MAX_TESTED);
  for (const piece of inView) {
    const cover = getComputedStyle(piece.element).pointerEvents !== 'none' && coverOf(piece);
    if (cover) note(piece, cover.by, cover.share);
  }
  for (const collision of collisions(pieces)) note(...collision);
  return [...faults.values()];
}
