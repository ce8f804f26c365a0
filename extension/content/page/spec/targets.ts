// What a test must act on to do what a step did, read off the calls by which the step finds its way.
import type { Aim, Item, Point } from '../../../shared/page-model.ts';
import type { Located } from '../../../shared/spec/model.ts';
import { type AimOptions, cornerOf, pointerTarget } from '../aim.ts';
import { closest, elementAt, encloses, isFrameElement } from '../dom.ts';
import { findElement } from '../ids.ts';
import { isControlRole } from '../roles.ts';
import { isShown } from '../visibility.ts';
import { ariaRole } from './aria.ts';
import { textNodesIn } from './queries.ts';

export interface Use extends Omit<Located, 'locator'> {
  element: Element;
}

/** Playwright counts from inside the border. */
function within(element: Element, { x, y }: Point): Point {
  const { left, top } = cornerOf(element);
  return { x: Math.round(x - left - element.clientLeft), y: Math.round(y - top - element.clientTop) };
}

/** The one text in an element that has no role. A click on it is a click on that, and reads better. */
function captionOf(element: Element): Element | undefined {
  const [text, other] = textNodesIn(element).take(2);
  const caption = other ? undefined : text?.parentElement;
  if (!caption || caption === element || caption.closest('a,button') !== element.closest('a,button')) return undefined;
  const { x, y, width, height } = caption.getBoundingClientRect();
  return encloses(caption, elementAt(x + width / 2, y + height / 2)) ? caption : undefined;
}

function aimed(id: number, own: Element, { offset, inner, guard }: AimOptions, point: Point): Use {
  if (inner) return { id, element: own };
  const hit = elementAt(point.x, point.y);
  const surface = pointerTarget(own);
  const isLetThrough = getComputedStyle(surface).pointerEvents === 'none';
  // A styled checkbox is clicked through its label, and a caption through what it lies on.
  const element = (!encloses(surface, hit) && (closest(hit, 'label') ?? (isLetThrough && hit))) || surface;
  const isClick = guard !== undefined;
  const caption = isClick && !offset && !ariaRole(element) ? captionOf(element) : undefined;
  if (caption) return { id, element: caption };
  const [rect] = element.getClientRects();
  const middle = (from: number, to: number, end: number) => (Math.max(from, 0) + Math.min(to, end)) / 2;
  const isMiddle =
    !rect ||
    Math.hypot(
      point.x - middle(rect.left, rect.right, innerWidth),
      point.y - middle(rect.top, rect.bottom, innerHeight),
    ) < 1;
  return { id, element, position: isMiddle && !offset ? undefined : within(element, point) };
}

/** The element that a call of the page script was about, if a step may go on to act on it. */
export function useOf(method: string, args: unknown[], value: unknown): Use | undefined {
  const plain = (id: unknown): Use | undefined => {
    const element = typeof id === 'number' && findElement(id);
    return element ? { id: id as number, element } : undefined;
  };
  switch (method) {
    case 'aim': {
      const [use, aim] = [plain(args[0]), value as Aim];
      return use && 'point' in aim ? aimed(use.id, use.element, args[1] as AimOptions, aim.point) : use;
    }
    case 'lookAt': {
      const { item, frame } = (value ?? {}) as { item?: Item; frame?: number };
      const use = plain(frame ?? item?.id);
      const takesPoint = use && frame === undefined && (!isControlRole(item?.role ?? '') || item?.role === 'slider');
      return takesPoint ? { ...use, position: within(use.element, args[0] as Point) } : use;
    }
    case 'checkField':
    case 'optionLabels':
      return plain(args[0]);
    case 'fileInputFor':
      return plain(value ?? args[0]);
    case 'scrollerFor':
      return plain((value as { id: number }).id);
    case 'isShown': {
      const use = plain(args[0]);
      if (!use || !isFrameElement(use.element)) return undefined;
      return isShown(use.element) ? use : { ...use, isHidden: true };
    }
    default:
      return undefined;
  }
}
