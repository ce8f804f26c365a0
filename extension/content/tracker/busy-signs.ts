// What a page shows while it is at work. A user would wait on seeing it, also for work that cannot be followed.
import {
  boxOf,
  childCountOf,
  find,
  isConnected,
  isVisible,
  matches,
  parentOf,
  shownTextOf,
  textOf,
} from './built-ins.ts';

const SURE_ELEMENTS =
  '[aria-busy=true],progress:indeterminate,[role=progressbar]:not([aria-valuenow]),[class*=spinner]';
const SURE_WORDS = /\wing\b.{0,30}(?:…|\.\.\.)|^loading\b|please wait/i;
/** These may as well be an outcome, such as a ticket's new status. */
const POSSIBLE_WORDS = /^\w+ing$|\b(?:queued|pending|processing|in progress)\b|…$|\.\.\.$/i;
const MAX_TEXT_CHARS = 60;
const MAX_SUSPECTS = 100;

export type BusySign = 'sure' | 'possible' | undefined;

/** The elements that the action has changed most recently. */
let suspects: Element[] = [];
let disabled: Element | undefined;
let wrote = false;

export function forgetSigns(): void {
  [suspects, disabled, wrote] = [[], undefined, false];
}

export function noteSigns(records: MutationRecord[]): void {
  for (const { type, target, addedNodes, attributeName } of records.slice(-MAX_SUSPECTS)) {
    wrote ||= type !== 'attributes';
    if (attributeName === 'disabled') disabled = target as Element;
    const node = type === 'childList' ? addedNodes[0] : target;
    const element = node instanceof Element ? node : node && parentOf(node);
    if (element && !suspects.includes(element)) suspects = [...suspects.slice(1 - MAX_SUSPECTS), element];
  }
}

function isInView(element: Element | null | undefined): boolean {
  const box = element && isVisible(element, { visibilityProperty: true, opacityProperty: true }) && boxOf(element);
  return !!box && box.bottom > 0 && box.top < innerHeight;
}

function says(words: RegExp, element: Element): boolean {
  if ((childCountOf(element) ?? 0) > 3 || !(element instanceof HTMLElement) || matches(element, ':read-write'))
    return false;
  const text = textOf(element) ?? '';
  if (text.length > 10 * MAX_TEXT_CHARS || !words.test(text.trim())) return false;
  // A button may hold a hidden label for each of its states.
  const shown = shownTextOf(element)?.trim() ?? '';
  return shown.length <= MAX_TEXT_CHARS && words.test(shown) && isInView(element);
}

function isSurelyBusy(element: Element): boolean {
  return (
    says(SURE_WORDS, element) || isInView(matches(element, SURE_ELEMENTS) ? element : find(element, SURE_ELEMENTS))
  );
}

/** In a new document nothing tells what is new, so no sign there is sure. */
export function busySign(isNewDocument: boolean): BusySign {
  try {
    if (isNewDocument)
      return [document.body, ...document.body.children].slice(0, 10).some(isSurelyBusy) ? 'possible' : undefined;
    const present = suspects.filter((element) => isConnected(element));
    if (present.some(isSurelyBusy)) return 'sure';
    const isLocked = !wrote && disabled && matches(disabled, ':disabled');
    return isLocked || present.some((element) => says(POSSIBLE_WORDS, element)) ? 'possible' : undefined;
  } catch {
    // The page has broken a built-in.
    return undefined;
  }
}
