// The layout audit: finds what overflows the viewport or is cut off, in one walk over all rendered elements.

import type { LayoutFault, LayoutFindings, Side } from '../../../shared/layout-faults.ts';
import type { Item } from '../../../shared/page-model.ts';
import { isControlRole, roleOf } from '../dom/roles.ts';
import { isFixedToWindow, pageScroller } from '../dom/scrollers.ts';
import { atOnce, type Walk } from '../dom/timing.ts';
import { flatChildren, isElement, isRootElement, pageRoot, unclobbered } from '../dom/tree.ts';
import { hiddenByLayout, hiddenByStyle, isClippedToDot, isVisible } from '../dom/visibility.ts';
import { hintFor } from '../read/hints.ts';
import { describe } from '../read/items.ts';
import { DEV_TOOLBARS } from '../read/visible-text.ts';
import { reader } from '../read/watcher.ts';
import { type AuditExtent, type ContentBox, coveredAmong } from './covered.ts';

const MAX_ELEMENTS = 20_000;
const LISTED = 12;
const SCROLL_BAR_PX = 30;
/** A line's box is taller than its letters, so this share of it can be cut off unnoticed. */
const LEADING = 0.3;

/** The nearest clipping edges along one axis, and what happens to content beyond them. */
interface ClipEdges {
  beyond: 'widens the page' | 'is cut' | 'is fine';
  from: number;
  to: number;
  element?: Element;
}

interface Clip {
  x: ClipEdges;
  y: ClipEdges;
  /** It is moved by a transform or is `aria-hidden`, as a carousel's other slides are. */
  mayBeOffstage: boolean;
}

const NO_EDGES: ClipEdges = { beyond: 'is fine', from: Number.NEGATIVE_INFINITY, to: Number.POSITIVE_INFINITY };
const cuts = (overflow: string): boolean => overflow === 'hidden' || overflow === 'clip';

function clipInside(element: Element, style: CSSStyleDeclaration, box: DOMRect, outer: Clip): Clip {
  const mayBeOffstage = outer.mayBeOffstage || style.transform !== 'none' || element.ariaHidden === 'true';
  if (style.overflow === 'visible' || isRootElement(element) || /^(?:inline|contents)$/.test(style.display))
    return { ...outer, mayBeOffstage };
  const { scrollLeft, scrollTop } = unclobbered(element);
  // A box with hidden overflow that a script has scrolled is a scroller, and cuts nothing off.
  const limit = (overflow: string, scrolled: number, from: number, to: number, around: ClipEdges): ClipEdges =>
    overflow === 'visible' ? around : { beyond: cuts(overflow) && !scrolled ? 'is cut' : 'is fine', from, to, element };
  const x = limit(style.overflowX, scrollLeft, box.left, box.right, outer.x);
  // If an outer box or the viewport cuts sooner, that is the edge that a person sees.
  const isCutSooner = x.beyond === 'is cut' && outer.x.beyond === 'is cut' && outer.x.to < x.to - 1;
  const y = limit(style.overflowY, scrollTop, box.top, box.bottom, outer.y);
  return { x: isCutSooner ? outer.x : x, y, mayBeOffstage: false };
}

function excessOf(box: DOMRect, { x, y }: Clip, slack: number): { side: Side; amount: number; limit: ClipEdges }[] {
  const sides = [
    { side: 'right', amount: box.right - x.to, limit: x, slack: 1 },
    { side: 'left', amount: x.from - box.left, limit: x, slack: 1 },
    { side: 'bottom', amount: box.bottom - y.to, limit: y, slack },
    { side: 'top', amount: y.from - box.top, limit: y, slack },
  ] as const;
  return sides.filter(({ amount, slack: allowed }) => amount > allowed);
}

function isShortened(element: Element | undefined): boolean {
  const style = element && getComputedStyle(element);
  return !!style && (style.textOverflow === 'ellipsis' || style.webkitLineClamp !== 'none');
}

class OverflowScan {
  readonly faults = new Map<Element, LayoutFault<Element>>();
  readonly contents: ContentBox[] = [];
  left = MAX_ELEMENTS;
  readonly #width = document.documentElement.clientWidth;
  readonly #isRightToLeft = getComputedStyle(pageRoot()).direction === 'rtl';

  *walk(): Walk<void> {
    const isCut = [document.documentElement, pageRoot()].some((root) => cuts(getComputedStyle(root).overflowX));
    const x: ClipEdges = { beyond: isCut ? 'is cut' : 'widens the page', from: -scrollX, to: this.#width - scrollX };
    const clip = { x, y: NO_EDGES, mayBeOffstage: false };
    yield* this.#visit(pageRoot(), clip, clip, false);
  }

  /** `placed` is the clip for absolutely positioned descendants, which only a positioned ancestor clips. */
  *#visit(element: Element, outer: Clip, placed: Clip, inControl: boolean): Walk<void> {
    yield;
    const hiddenAs = isVisible(element) ? 'none' : hiddenByStyle(element);
    if (this.left-- <= 0 || hiddenAs === 'gone' || hiddenAs === 'transparent') return;
    const style = getComputedStyle(element);
    const box = unclobbered(element).getBoundingClientRect();
    if (isClippedToDot(style, box) || hiddenByLayout(element, style) || unclobbered(element).matches(DEV_TOOLBARS))
      return;
    let clip = style.position === 'absolute' ? placed : outer;
    if (isFixedToWindow(element, style)) {
      const x = { beyond: 'is cut', from: 0, to: Math.max(this.#width, innerWidth) } as const;
      clip = { x, y: { beyond: 'is cut', from: 0, to: innerHeight }, mayBeOffstage: false };
    }
    const isControl = !inControl && isControlRole(roleOf(element));
    if (hiddenAs === 'none' && box.width > 0 && box.height > 0) {
      if (isControl) this.#noteContent({ element, box, isControl }, clip);
      else this.#noteWidening(element, box, clip);
    }
    if (element instanceof SVGElement || unclobbered(element).matches('select,textarea')) return;
    let inner = clipInside(element, style, box, clip);
    // The children of an overflowing element overflow with it, and are not reported again.
    if (this.faults.get(element)?.kind === 'overflows' && inner.x === clip.x) inner = { ...inner, x: NO_EDGES };
    const isPlaced = style.position !== 'static' || style.transform !== 'none';
    for (const child of flatChildren(element)) {
      if (isElement(child)) yield* this.#visit(child, inner, isPlaced ? inner : placed, inControl || isControl);
      else if (child instanceof Text && hiddenAs === 'none' && child.data.trim()) {
        const range = document.createRange();
        range.selectNodeContents(child);
        for (const line of range.getClientRects())
          if (line.width > 1) this.#noteContent({ element, box: line, isControl: false }, inner);
      }
    }
  }

  #noteWidening(element: Element, box: DOMRect, { x }: Clip): void {
    const side = this.#isRightToLeft ? 'left' : 'right';
    const amount = this.#isRightToLeft ? x.from - box.left : box.right - x.to;
    if (x.beyond === 'widens the page' && amount > 1 && amount > (this.faults.get(element)?.amount ?? 0))
      this.faults.set(element, { kind: 'overflows', subject: element, side, amount, others: 0 });
  }

  /** Only text and controls count as cut off: pictures and backgrounds are cropped on purpose. */
  #noteContent(content: ContentBox, clip: Clip): void {
    const { element, box, isControl } = content;
    this.#noteWidening(element, box, clip);
    const excess = excessOf(box, clip, isControl ? 2 : box.height * LEADING);
    const isAway = excess.some(({ side, amount }) => amount >= (/left|right/.test(side) ? box.width : box.height) - 1);
    const beyond = excess.filter(({ limit }) => limit.element);
    if (beyond.every(({ limit }) => limit.beyond === 'is fine'))
      this.contents.push({ ...content, isScrolledAway: beyond.length > 0 });
    const startSide = this.#isRightToLeft ? 'right' : 'left';
    const cut = excess.find(
      ({ side, limit }) => limit.beyond === 'is cut' || (limit.beyond === 'widens the page' && side === startSide),
    );
    // Hidden on purpose: a skip link lies outside the viewport, and an icon's label is indented out of its box.
    if (!cut || (isAway && (clip.mayBeOffstage || cut.side === startSide || cut.side === 'top'))) return;
    const { side, amount, limit } = cut;
    const key = limit.element ?? element;
    const known = this.faults.get(key);
    if (known?.kind === 'overflows') return;
    const kind = isShortened(limit.element) ? 'shortened' : 'cut off';
    const by = limit.element === element ? undefined : limit.element;
    if (!known) this.faults.set(key, { kind, subject: element, by, side, amount, others: 0 });
    else if (known.subject === element) known.amount = Math.max(known.amount, known.side === side ? amount : 0);
    else if (isControl || !known.subject.contains(element)) known.others++;
  }
}

const ORDER: LayoutFault['kind'][] = ['overflows', 'cut off', 'covered', 'shortened'];

export function* findFaults(extent: AuditExtent): Walk<{ faults: LayoutFault<Element>[]; isPartial: boolean }> {
  const scan = new OverflowScan();
  yield* scan.walk();
  const covered = yield* coveredAmong(scan.contents, extent);
  return { faults: [...scan.faults.values(), ...covered.faults], isPartial: scan.left < 0 || covered.isPartial };
}

/** Expects the reader to be up to date. */
export function namedFault({ subject, by, amount, alsoCovered, ...rest }: LayoutFault<Element>): LayoutFault {
  const named = (element: Element): Item => ({ ...describe(element), hint: hintFor(element) || undefined });
  const others = alsoCovered?.map(describe);
  return { ...rest, subject: named(subject), by: by && named(by), amount: Math.round(amount), alsoCovered: others };
}

/** The width that media queries see, with the scroll bar. On a phone, `innerWidth` grows with overflowing content. */
export function viewportWidth(): number {
  const { clientWidth } = document.documentElement;
  return innerWidth - clientWidth < SCROLL_BAR_PX ? innerWidth : clientWidth;
}

export function layoutFaults(): LayoutFindings {
  const { faults: all, isPartial } = atOnce(findFaults('whole page'));
  const listed = ORDER.flatMap((kind) =>
    all
      .filter((fault) => fault.kind === kind)
      .sort((a, b) => b.amount - a.amount)
      .slice(0, kind === 'shortened' ? LISTED / 4 : LISTED),
  );
  // Each new width has the whole page read again, which only the names of faults need.
  if (listed.length > 0) reader.lines(false);
  const { clientWidth } = document.documentElement;
  const { scrollWidth } = pageScroller();
  const width = viewportWidth();
  return {
    width,
    scrollBar: width - clientWidth,
    pageWidth: scrollWidth > clientWidth + 1 ? scrollWidth : undefined,
    faults: listed.map(namedFault),
    unlisted: all.length - listed.length,
    isPartial,
  };
}
