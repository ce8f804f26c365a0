// Tells clocks, tickers and blinking from what an action caused: they also change while no action runs.
import { encloses, flatParent, isElement, selfAndAncestors } from '../dom/tree.ts';
import { isVisible } from '../dom/visibility.ts';
import type { PageLine } from '../read/lines.ts';

const LONGEST_GAP_MS = 10_000;
const MIN_IDLE_CHANGES = 3;
/** For a timer that fires late on a busy page. */
const LATE_MS = 500;

interface Pace {
  /** How often it changed while no action ran. */
  count: number;
  at: number;
  longestGap: number;
}

type Paces = WeakMap<Element, Pace>;
const [contents, attributes]: [Paces, Paces] = [new WeakMap(), new WeakMap()];

/** A part that loads in stages changes a few times and stops. A clock keeps its pace. */
function isOnPace({ count, at, longestGap }: Pace, now: number): boolean {
  return now - at < (count < 2 ? LONGEST_GAP_MS : Math.min(LONGEST_GAP_MS, 3 * longestGap + LATE_MS));
}

export function noteChanges(records: MutationRecord[], isIdle: boolean): void {
  const now = performance.now();
  for (const { type, target } of records) {
    const element = isElement(target) ? target : flatParent(target);
    const paces = type === 'attributes' ? attributes : contents;
    const pace = element && paces.get(element);
    if (!element || pace?.at === now) continue;
    if (pace && isOnPace(pace, now)) {
      const longestGap = Math.max(pace.longestGap, now - pace.at);
      paces.set(element, { count: pace.count + Number(isIdle), at: now, longestGap });
    } else if (pace || isIdle) paces.set(element, { count: Number(isIdle), at: now, longestGap: 0 });
  }
}

function keepsChanging(element: Element, paces = contents): boolean {
  const pace = paces.get(element);
  return !!pace && pace.count >= MIN_IDLE_CHANGES && isOnPace(pace, performance.now());
}

export function changesByItself(element: Element): boolean {
  return keepsChanging(element, attributes) || keepsChanging(element);
}

/** An editor with a hidden field shows what is typed in an element around that. */
function editorOf(field: Element): Element {
  const showsText = (element: Element) => {
    const { width, height } = element.getBoundingClientRect();
    const holdsText = element.matches('input,textarea,select') || !!element.textContent;
    return width >= 20 && height >= 10 && holdsText && isVisible(element);
  };
  return selfAndAncestors(field).take(5).find(showsText) ?? field;
}

/** Gives the test for a line. What is in a field or list that the action worked in is always its doing. */
export function selfChangingTest(workedIn: Iterable<Element> = []): (line: PageLine) => boolean {
  const editors = [...workedIn].map(editorOf);
  return ({ owner, controls }) => {
    // An alert comes once, and buttons come and go with the pointer, whatever else goes on around them.
    const role = controls[0]?.role ?? '';
    if (/^toolbar$|dialog$/.test(role) || (/^(?:alert|button)$/.test(role) && !keepsChanging(owner))) return false;
    const around = owner.isConnected ? [...selfAndAncestors(owner).take(3)] : [owner];
    const parts = owner.childElementCount < 10 ? [...owner.children] : [];
    if (![...around, ...parts].some((element) => element !== document.body && keepsChanging(element))) return false;
    const elements = [owner, ...controls.map(({ element }) => element)];
    // No mutation around a native field changes what it holds.
    if (owner.matches('input,textarea,select') && owner.isConnected && owner.matches(':focus')) return false;
    return !editors.some((editor) => elements.some((element) => encloses(editor, element)));
  };
}
