// Finds a point at which the pointer really reaches an element, scrolling if it must, or says what is in the way.

import { TabwireError } from '../../../../protocol/errors.ts';
import type { Aim, Item, Obstacle, Point } from '../../../shared/page-model.ts';
import { clip } from '../../../shared/text.ts';
import { rectsOf, toOuter } from '../dom/geometry.ts';
import { elementOf, idOf } from '../dom/ids.ts';
import { isControlRole, roleOf } from '../dom/roles.ts';
import { scrollPointTo } from '../dom/scrollers.ts';
import { closest, elementAt, encloses, isFrameElement, isRootElement, selfAndAncestors } from '../dom/tree.ts';
import { isRendered, isShown, isVisible, whyNotShown } from '../dom/visibility.ts';
import { contentName, forgetLabels, labelsOf } from '../read/accessible-names.ts';
import { surfaceOf } from '../read/editors.ts';
import { hintFor } from '../read/hints.ts';
import { describe } from '../read/items.ts';
import { reader } from '../read/watcher.ts';

export interface AimOptions {
  /** From the element's top left corner. */
  offset?: Point;
  /** For a frame's element: a point in that frame's viewport. */
  inner?: Point;
  needsEnabled?: boolean;
  /** Another element may lie over it, as the dragged element lies over a drop target. */
  mayBeCovered?: boolean;
  needsStill?: boolean;
  /** Arms the click guard as soon as a point is found. */
  guard?: boolean;
  noScrolling?: boolean;
}

/**
 * Where in the view to scroll the point to, as shares down and across. They are tried in turn, to avoid sticky bars.
 */
const SCROLL_TARGETS: [number, number?][] = [[0.5], [0.85], [0.15], [0.97], [0.03], [0.5, 0.9], [0.5, 0.1]];
/** The points of a rectangle to try in turn, as shares across and down. */
const SPOTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.05, 0.1],
  [0.95, 0.1],
  [0.05, 0.9],
  [0.95, 0.9],
] as const;

/** More points for an SVG shape, since a ring or a curve fills little of its box. */
const GRID = Array.from(
  { length: 15 * 15 },
  (_, index) => [((index % 15) + 0.5) / 15, (Math.floor(index / 15) + 0.5) / 15] as const,
);

/**
 * The element to click. An editor or a custom select may keep the focus in a tiny input, and take clicks on its box.
 */
export function pointerTarget(element: Element): Element {
  const surface = surfaceOf(element);
  if (surface) return surface;
  const isTiny = (each: Element) => {
    const { width, height } = each.getBoundingClientRect();
    return width < 2 || height < 2;
  };
  if (!element.matches('input[role=combobox]') || !isRendered(element) || !isTiny(element)) return element;
  return (
    selfAndAncestors(element)
      .take(4)
      .find((outer) => !isTiny(outer) && !isRootElement(outer)) ?? element
  );
}

export function isDisabled(element: Element): boolean {
  const field = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  return !!closest(field, ':is(button,input,select,textarea,option):disabled,[aria-disabled="true"]');
}

/** A caption or an icon with `pointer-events: none` passes clicks on to the control that it is a part of. */
function passesPointerTo(hit: Element | null, element: Element): boolean {
  if (!hit || getComputedStyle(element).pointerEvents !== 'none') return false;
  const isControl = (outer: Element) => isControlRole(roleOf(outer)) || outer.matches('label,summary');
  const control = selfAndAncestors(element).find((outer) => outer === hit || isControl(outer));
  return control === hit && (selfAndAncestors(hit).some(isControl) || getComputedStyle(hit).cursor === 'pointer');
}

/** Whether an event at `hit` is an event for `element`. A click on a label is one on its control. */
export function landsOn(hit: Element | null, element: Element): boolean {
  const isFor = (outer: Element) =>
    outer === element || (outer instanceof HTMLLabelElement && outer.control === element);
  return selfAndAncestors(hit).some(isFor) || passesPointerTo(hit, element);
}

/** The origin for an offset in an element. For an element without a box, it is where its content begins. */
export function cornerOf(element: Element): { left: number; top: number } {
  return (element.getClientRects().length === 0 && rectsOf(element)[0]) || element.getBoundingClientRect();
}

/** Whether the point hits another control inside the element, such as a button in a card or a link in a label. */
function hitsOtherControl(hit: Element | null, element: Element): boolean {
  for (const outer of selfAndAncestors(hit)) {
    if (outer === element || outer instanceof HTMLLabelElement) return false;
    if (isControlRole(roleOf(outer)) || isFrameElement(outer)) return true;
  }
  return false;
}

const inViewport = ({ x, y }: Point): boolean => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;

function spotsOn(surface: Element): Point[] {
  const rects = rectsOf(surface).slice(0, 4);
  return [...SPOTS, ...(surface instanceof SVGElement ? GRID : [])].flatMap(([across, down]) =>
    rects.flatMap((rect) => {
      const [left, top] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
      const [width, height] = [Math.min(rect.right, innerWidth) - left, Math.min(rect.bottom, innerHeight) - top];
      return width > 0 && height > 0 ? { x: left + width * across, y: top + height * down } : [];
    }),
  );
}

function centreOf(surface: Element): Point {
  const rect = rectsOf(surface)[0] ?? surface.getBoundingClientRect();
  return { x: rect.left + rect.width / 2, y: rect.top + rect.height / 2 };
}

function isAnimating(element: Element): boolean {
  return document.getAnimations().some((animation) => {
    const { effect } = animation;
    if (animation.playState !== 'running' || !(effect instanceof KeyframeEffect) || !effect.target) return false;
    if (effect.pseudoElement || effect.getComputedTiming().endTime === Number.POSITIVE_INFINITY) return false;
    const properties = effect.getKeyframes().flatMap(Object.keys).join();
    return (
      /transform|translate|scale|left|top|right|bottom|margin/i.test(properties) && encloses(effect.target, element)
    );
  });
}

/** The covering element as a person would name it: the dialog or banner, not a span inside it. */
export function coverAround(hit: Element, element: Element): Element {
  const apart = [...selfAndAncestors(hit)].filter((outer) => !encloses(outer, element));
  return apart.findLast((outer) => getComputedStyle(outer).position !== 'static') ?? hit;
}

function describeCover(hit: Element, element: Element): Item {
  const cover = coverAround(hit, element);
  reader.lines(false);
  const item = describe(cover);
  return {
    ...item,
    hint: hintFor(cover) || undefined,
    states: isVisible(hit) ? item.states : 'transparent',
    text: item.name ? undefined : clip(contentName(cover), 80) || undefined,
  };
}

/** What covers the element's middle, where a person would click, if the point that was `reached` is elsewhere. */
function coverOfMiddle(surface: Element, element: Element, reached: Point): Item | undefined {
  const [{ x, y } = reached] = spotsOn(surface);
  const hit = x === reached.x && y === reached.y ? null : elementAt(x, y);
  if (!hit || landsOn(hit, element) || encloses(hit, element)) return undefined;
  // Where a scroller clips the element, another element is hit without covering it.
  const layers = (surface.getRootNode() as Document | ShadowRoot).elementsFromPoint(x, y);
  return layers.includes(surface) ? describeCover(hit, element) : undefined;
}

/** The nearest ancestor that can be hovered to reveal the element, if that is a row or a card and not a whole pane. */
function holderOf(element: Element): number | undefined {
  const holder = selfAndAncestors(element)
    .drop(1)
    .find((outer) => isShown(outer) && rectsOf(outer).length > 0 && getComputedStyle(outer).pointerEvents !== 'none');
  const isPart = holder && !isRootElement(holder) && holder.getBoundingClientRect().height < innerHeight * 0.6;
  return isPart ? idOf(holder) : undefined;
}

function obstacleAt(point: Point, element: Element): Obstacle {
  const hit = inViewport(point) ? elementAt(point.x, point.y) : null;
  if (!hit) return { reason: 'off screen' };
  const modal = [
    ...document.querySelectorAll('dialog:modal,[aria-modal="true"],[role=dialog],[role=menu],[role=listbox]'),
  ].findLast((dialog) => isShown(dialog) && !encloses(dialog, element));
  if (!encloses(hit, element)) return { reason: 'covered', cover: describeCover(hit, element) };
  const blocked = getComputedStyle(element).pointerEvents === 'none' || closest(element, '[inert]');
  if (blocked)
    return modal
      ? { reason: 'covered', cover: describeCover(modal, element) }
      : { reason: 'ignoring the pointer', holder: holderOf(element) };
  return isRootElement(hit) ? { reason: 'off screen' } : { reason: 'covered', cover: describeCover(hit, element) };
}

/** The element and its labels, as far as they show. A styled checkbox hides its input, and is clicked by its label. */
function surfacesOf(element: Element): Element[] {
  forgetLabels();
  const labels = element instanceof HTMLInputElement ? labelsOf(element) : [];
  return [element, ...labels].filter((surface) => isShown(surface) && rectsOf(surface).length > 0);
}

export function aim(id: number, options: AimOptions): Aim {
  const element = pointerTarget(elementOf(id));
  const { offset, inner } = options;
  const surfaces = surfacesOf(element);
  const [main] = surfaces;
  if (!main && element.matches('select option'))
    throw new TabwireError(
      'This is an option of a closed <select>, so nothing was done. Choose it with select_option.',
    );
  if (!main) {
    const isAside = ['beyond scrolling', 'for screen readers'].includes(whyNotShown(element) ?? '');
    return { reason: isAside ? 'off screen' : 'hidden', holder: holderOf(element) };
  }
  if (options.needsEnabled && isDisabled(elementOf(id))) return { reason: 'disabled' };
  if (options.needsStill && isAnimating(main)) return { reason: 'moving' };

  const mainPoint = (): Point => {
    if (inner) return toOuter(element, inner);
    if (!offset) return centreOf(main);
    const { left, top } = cornerOf(main);
    return { x: left + offset.x, y: top + offset.y };
  };
  const findPoint = (): Point | undefined => {
    let shared: Point | undefined;
    for (const point of inner || offset ? [mainPoint()].filter(inViewport) : surfaces.flatMap(spotsOn)) {
      const hit = elementAt(point.x, point.y);
      if (!landsOn(hit, element)) continue;
      if (!hitsOtherControl(hit, element)) return point;
      shared ??= point;
    }
    return shared;
  };

  const aimed = (point: Point, scrolled: boolean): Aim => ({
    point,
    scrolled,
    cover: inner || offset ? undefined : coverOfMiddle(main, element, point),
  });

  let point = findPoint();
  if (point) return aimed(point, false);
  if (options.noScrolling) return obstacleAt(mainPoint(), element);
  if (options.mayBeCovered) {
    const clipped = obstacleAt(mainPoint(), element).reason === 'off screen';
    const scrolled = clipped && scrollPointTo(main, mainPoint, 0.5);
    return inViewport(mainPoint()) ? { point: mainPoint(), scrolled } : { reason: 'off screen' };
  }
  for (const place of SCROLL_TARGETS) {
    if (scrollPointTo(main, mainPoint, ...place)) point = findPoint();
    if (point) return aimed(point, true);
  }
  scrollPointTo(main, mainPoint, 0.5, 0.5);
  return obstacleAt(mainPoint(), element);
}

/** What lies at a point of this frame's viewport. */
export function elementAtPoint(point: Point): { item: Item; frame?: number } | undefined {
  const hit = inViewport(point) ? elementAt(point.x, point.y) : null;
  if (!hit) return undefined;
  reader.lines(false);
  const control = selfAndAncestors(hit).find((outer) => isControlRole(roleOf(outer)));
  return { item: describe(control ?? hit), frame: isFrameElement(hit) ? idOf(hit) : undefined };
}
