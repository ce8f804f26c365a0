// The one test of whether an element changes by itself, like a clock, a ticker or a blinking light: it has changed
// several times while no action ran, and is still keeping that pace. Reports, waiting, exported tests and edits all ask
// here, so that none of them takes such a change for the effect of an action.
import { encloses, flatParent, isElement, selfAndAncestors } from '../dom/tree.ts';
import { isVisible } from '../dom/visibility.ts';
import type { PageLine } from '../read/lines.ts';

const LONGEST_GAP_MS = 10_000;
const MIN_IDLE_CHANGES = 3;
/** Allows for a timer that fires late on a busy page. */
const LATE_MS = 500;
/** What is drawn on a canvas this soon after an action may still be caused by it. */
const AFTER_ACTION_MS = 300;
const CANVAS_HISTORY_MS = 3000;

interface Pace {
  /** How often it changed while no action ran. */
  count: number;
  at: number;
  longestGap: number;
}

type Paces = WeakMap<Element, Pace>;
const [contents, attributes]: [Paces, Paces] = [new WeakMap(), new WeakMap()];

/** A clock keeps its pace, while a part that loads in stages changes a few times and then stops. */
function isOnPace({ count, at, longestGap }: Pace, now: number): boolean {
  return now - at < (count < 2 ? LONGEST_GAP_MS : Math.min(LONGEST_GAP_MS, 3 * longestGap + LATE_MS));
}

/** Call with all mutations. `isIdle` says that no action is running. */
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

function keepsPace(element: Element, paces = contents): boolean {
  const pace = paces.get(element);
  return !!pace && pace.count >= MIN_IDLE_CHANGES && isOnPace(pace, performance.now());
}

/** In its content or in its attributes. */
export function changesByItself(element: Element): boolean {
  return keepsPace(element, attributes) || keepsPace(element);
}

/**
 * The variant for a canvas, where drawing raises no mutation: `times` are when the tracker saw it drawn on. No action
 * ran between `idleFrom` and `idleTo`.
 */
export function isDrawnOnByItself(times: number[], idleFrom: number, idleTo: number): boolean {
  const from = Math.max(idleFrom + AFTER_ACTION_MS, idleTo - CANVAS_HISTORY_MS);
  return times.filter((time) => time > from && time < idleTo).length >= MIN_IDLE_CHANGES;
}

/** Where typed text shows. For an editor with a hidden input, that is an element around the input. */
function editorOf(field: Element): Element {
  const showsText = (element: Element) => {
    const { width, height } = element.getBoundingClientRect();
    const holdsText = element.matches('input,textarea,select') || !!element.textContent;
    return width >= 20 && height >= 10 && holdsText && isVisible(element);
  };
  return selfAndAncestors(field).take(5).find(showsText) ?? field;
}

/**
 * Makes the variant of the test for lines. A line changes by itself if the content of its element does, or that of a
 * near ancestor or a child. Lines inside `inputTargets`, where the action typed or scrolled, never do.
 */
export function selfChangingTest(inputTargets: Iterable<Element> = []): (line: PageLine) => boolean {
  const editors = [...inputTargets].map(editorOf);
  return ({ owner, controls }) => {
    // A dialog, an alert or a button that appears beside a ticker is still the action's effect.
    const role = controls[0]?.role ?? '';
    if (/^toolbar$|dialog$/.test(role) || (/^(?:alert|button)$/.test(role) && !keepsPace(owner))) return false;
    const around = owner.isConnected ? [...selfAndAncestors(owner).take(3)] : [owner];
    const parts = owner.childElementCount < 10 ? [...owner.children] : [];
    if (![...around, ...parts].some((element) => element !== document.body && keepsPace(element))) return false;
    const elements = [owner, ...controls.map(({ element }) => element)];
    // The value of the focused field changes by typing, whatever mutates around it.
    if (owner.matches('input,textarea,select') && owner.isConnected && owner.matches(':focus')) return false;
    return !editors.some((editor) => elements.some((element) => encloses(editor, element)));
  };
}
