// A toast can be read long before it has slid or faded in, and the end of that leads to nothing.
import { WAIT } from '../../shared/waiting/numbers.ts';
import { boxOf, closest, find, isVisible, parentOf, textOf } from './built-ins.ts';
import { now, tracking } from './work.ts';

const MAX_RECORDS = 500;
const MAX_DEPTH = 4;
const MAX_CHARS = 300;
const LEAST_PX = 10;
const SAME_MOMENT_MS = 50;
const MESSAGE = '[role=alert],[role=status]';
const ASKS_FOR_MORE = 'input,textarea,select,dialog,[role$=dialog],[role=menu],[role=listbox]';

let arrivedAt = new WeakMap<Node, number>();

export function forgetArrivals(): void {
  arrivedAt = new WeakMap();
}

export function noteArrivals(records: MutationRecord[]): void {
  const at = now();
  for (const { addedNodes } of records.slice(-MAX_RECORDS)) if (addedNodes[0]) arrivedAt.set(addedNodes[0], at);
}

function isToast(element: Node, at: number): boolean {
  const length = textOf(element)?.trim().length ?? 0;
  if (length === 0 || length > MAX_CHARS || closest(element, ASKS_FOR_MORE) || find(element, ASKS_FOR_MORE))
    return false;
  if (closest(element, MESSAGE) || find(element, MESSAGE)) return true;
  // One without a role is known by the timer that will take it away.
  return [...tracking.pending].some(
    ({ kind, ms = 0, startedAt }) =>
      kind === 'timer' && ms > WAIT.namedTimer && Math.abs(startedAt - at) < SAME_MOMENT_MS,
  );
}

function liesInToast(node: Node | null | undefined, depth = 0): boolean {
  if (!node || depth > MAX_DEPTH) return false;
  const at = arrivedAt.get(node);
  return at === undefined ? liesInToast(parentOf(node), depth + 1) : isToast(node, at);
}

/** A bar that runs down until its toast goes. One that shows work has no end. */
export function isCountdown(bar: Element): boolean {
  const hasEnd = ({ effect }: Animation) => Number.isFinite(effect?.getComputedTiming().endTime);
  return (
    !!closest(bar, MESSAGE) &&
    Element.prototype.getAnimations.call(bar).some((each) => each instanceof CSSAnimation && hasEnd(each))
  );
}

/** Whether this is, or lies in, a toast that the action has brought and that can be seen already. */
export function isInShownToast(node: Node | null): boolean {
  if (!liesInToast(node) || !isVisible(node, { visibilityProperty: true, opacityProperty: true })) return false;
  const { top = 0, bottom = 0, left = 0, right = 0 } = boxOf(node) ?? {};
  const [height, width] = [
    Math.min(bottom, innerHeight) - Math.max(top, 0),
    Math.min(right, innerWidth) - Math.max(left, 0),
  ];
  return Math.min(height, width) >= LEAST_PX;
}
