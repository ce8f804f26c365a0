// The locator of what an action is about to act on. That may be another element than the agent named, such as its label.
import type { ElementUse, NamedElement, SpecLocator } from '../../../shared/export/model.ts';
import type { Point } from '../../../shared/page-model.ts';
import { findElement } from '../dom/ids.ts';
import { isControlRole, roleOf } from '../dom/roles.ts';
import { closest, elementAt, encloses, unclobbered } from '../dom/tree.ts';
import { isShown } from '../dom/visibility.ts';
import { aim, cornerOf, pointerTarget } from '../input/aim.ts';
import { forgetLabels } from '../read/accessible-names.ts';
import { isOutsideClosedRoots, locate } from './locator-search.ts';
import { ariaRole, domAncestors } from './playwright-aria.ts';
import { type LocatorOptions, textNodesIn } from './queries.ts';

/** Chrome keeps the timings of only this many files. A page with more is taken for a dev server's, which loads late. */
const TIMED_FILES = 250;

/** The last action's element and its nearest ancestors, with the classes that they had before the input. */
let classesBefore: [Element, string[]][] = [];
let hasLateScripts: boolean | undefined;

type LocatorRequest = NamedElement & ElementUse & LocatorOptions;

interface PointerTarget {
  element: Element;
  position?: Point;
}

/** A point as Playwright's `position`, which counts from inside the element's border. */
function within(element: Element, { x, y }: Point): Point {
  const { left, top } = cornerOf(element);
  return { x: Math.round(x - left - element.clientLeft), y: Math.round(y - top - element.clientTop) };
}

/** For an element without a role: the child with its only text. A click there works too, and reads better in a test. */
function captionOf(element: Element): Element | undefined {
  const [text, other] = textNodesIn(element).take(2);
  const caption = other ? undefined : text?.parentElement;
  if (!caption || caption === element || caption.closest('a,button') !== element.closest('a,button')) return undefined;
  const { x, y, width, height } = caption.getBoundingClientRect();
  return encloses(caption, elementAt(x + width / 2, y + height / 2)) ? caption : undefined;
}

function pointerTargetOf(id: number, named: Element, { pointer, offset, at, locator }: LocatorRequest): PointerTarget {
  const role = roleOf(named);
  if (at) return { element: named, position: isControlRole(role) && role !== 'slider' ? undefined : within(named, at) };
  const aimed = pointer && aim(id, { offset, noScrolling: true });
  if (!aimed || !('point' in aimed)) return { element: named };
  const { point } = aimed;
  const hit = elementAt(point.x, point.y);
  const surface = pointerTarget(named);
  const isLetThrough = getComputedStyle(surface).pointerEvents === 'none';
  // A styled checkbox is clicked through its label, and an element with `pointer-events: none` through what is under
  // it.
  const element = (!encloses(surface, hit) && (closest(hit, 'label') ?? (isLetThrough && hit))) || surface;
  const caption = pointer === 'click' && !offset && !locator && !ariaRole(element) && captionOf(element);
  if (caption) return { element: caption };
  const [rect] = element.getClientRects();
  const middle = (from: number, to: number, end: number) => (Math.max(from, 0) + Math.min(to, end)) / 2;
  const isMiddle =
    !rect ||
    Math.hypot(
      point.x - middle(rect.left, rect.right, innerWidth),
      point.y - middle(rect.top, rect.bottom, innerHeight),
    ) < 1;
  return { element, position: isMiddle && !offset ? undefined : within(element, point) };
}

/**
 * Whether scripts came after the load event. Playwright goes on at that event, when such a page has no listeners yet.
 */
function loadedScriptsLate(): boolean {
  const [loading] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const files = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
  const isLateScript = ({ initiatorType, name, responseEnd }: PerformanceResourceTiming) =>
    responseEnd > (loading?.loadEventStart || Infinity) && (initiatorType === 'script' || /\.m?js(?:\?|$)/.test(name));
  return files.length >= TIMED_FILES || files.some(isLateScript);
}

/** Call before the input. Undefined inside a closed shadow root. */
export function specTargetOf(request: LocatorRequest) {
  const { id, usedId = id, locator, holders = [] } = request;
  const used = findElement(usedId);
  if (!used || !isOutsideClosedRoots(used)) return undefined;
  forgetLabels();
  hasLateScripts ??= loadedScriptsLate();
  const around = request.pointer ? [...domAncestors(used).take(3)] : [];
  classesBefore = around.map((each) => [each, [...unclobbered(each).classList]]);
  const { element, position } = pointerTargetOf(usedId, used, request);
  return {
    locator: locator && element === findElement(id) ? locator : locate(element, request),
    position,
    holders: holders.flatMap((holder) => findElement(holder) ?? []).map((holder) => locate(holder, request)),
    hasLateScripts,
  };
}

/** Undefined if the frame is hidden, or out of Playwright's reach. */
export function frameLocator(id: number): SpecLocator | undefined {
  const element = findElement(id);
  return element && isShown(element) && isOutsideClosedRoots(element) ? locate(element, { entered: [] }) : undefined;
}

/** Empty unless the last action's element is one of `targets`. */
export function classesAround(targets: Element[]): [Element, string[]][] {
  const [[element] = []] = classesBefore;
  return element && targets.includes(element) ? classesBefore : [];
}
