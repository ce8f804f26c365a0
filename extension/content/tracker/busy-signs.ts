// The signs by which a page says that it is at work: spinners, progress bars, a disabled button, "Saving…".
// A user would wait on seeing one, so the worker does too, even where the work itself cannot be tracked.
import type { BusySign } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { isInView, isVisible } from '../visible.ts';
import { spinners } from './animations.ts';
import {
  boxOf,
  childCountOf,
  closest,
  find,
  isConnected,
  matches,
  parentOf,
  safely,
  shownTextOf,
  textOf,
  topElementAt,
} from './built-ins.ts';

const MARKED_BUSY = '[aria-busy=true],progress:indeterminate,[role=progressbar]:not([aria-valuenow])';
const PROGRESS = '[role=progressbar],progress';
const MODAL = 'dialog:modal,[aria-modal=true]';
/** A short text such as "Saving…", in any language. It is no sure sign, since an outcome may end so too. */
const TRAILS_OFF = /(?:…|\.\.\.)$/;
const PICTURE_TRAILS_OFF = `:is(img,[role=img]):is([alt$='...'],[alt$='…'],[aria-label$='...'],[aria-label$='…'])`;
const MAX_SUSPECTS = 100;

/** The elements that the action has changed most recently. */
let suspects = new Set<Element>();
/** The element whose `disabled` changed last. */
let disabled: Element | undefined;
/** The action has changed more than attributes. */
let wrote = false;

export function forgetSigns(): void {
  [suspects, disabled, wrote] = [new Set(), undefined, false];
}

export function noteSigns(records: MutationRecord[]): void {
  for (const { type, target, addedNodes, attributeName } of records.slice(-MAX_SUSPECTS)) {
    wrote ||= type !== 'attributes';
    if (attributeName === 'disabled') disabled = target as Element;
    // A changed class on a container does not make a spinner inside it new.
    if (type === 'attributes' && !matches(target, `${MARKED_BUSY},${PROGRESS}`)) continue;
    const node = type === 'childList' ? addedNodes[0] : target;
    const element = node instanceof Element ? node : node && parentOf(node);
    if (element) suspects.add(element);
  }
  if (suspects.size > 2 * MAX_SUSPECTS) suspects = new Set([...suspects].slice(-MAX_SUSPECTS));
}

/** In view, and not behind a modal dialog. A spinner behind one is waiting for the user's answer. */
function isInFront(element: Element | null | undefined): boolean {
  const box = element && isVisible(element) && boxOf(element);
  if (!box || !isInView(box) || box.width * box.height === 0) return false;
  const modal = topElementAt(MODAL, innerWidth / 2, innerHeight / 2);
  return !modal || modal.contains(element);
}

function trailsOff(element: Element): boolean {
  if (isInFront(marked(element, PICTURE_TRAILS_OFF))) return true;
  if ((childCountOf(element) ?? 0) > 3 || matches(element, ':read-write,a,a *,[role^=menuitem],[role^=menuitem] *'))
    return false;
  const text = textOf(element) ?? '';
  if (text.length > 10 * WAIT.noteChars || !TRAILS_OFF.test(text.trim())) return false;
  // A button may hold a hidden label for each of its states.
  const shown = shownTextOf(element)?.trim() ?? '';
  return shown.length <= WAIT.noteChars && TRAILS_OFF.test(shown) && isInFront(element);
}

const marked = (element: Element, selector: string) => (matches(element, selector) ? element : find(element, selector));

/**
 * A toast's bar, which runs down until the toast goes. Its animation has an end, unlike that of a bar that shows work.
 */
function isCountdown(bar: Element): boolean {
  const hasEnd = ({ effect }: Animation) => Number.isFinite(effect?.getComputedTiming().endTime);
  return (
    !!closest(bar, '[role=alert],[role=status]') &&
    Element.prototype.getAnimations.call(bar).some((each) => each instanceof CSSAnimation && hasEnd(each))
  );
}

function isMarkedBusy(element: Element): boolean {
  const sign = marked(element, MARKED_BUSY);
  return !!sign && isInFront(sign) && !isCountdown(sign);
}

function isPartDone(element: Element): boolean {
  const bar = marked(element, PROGRESS);
  if (!bar || !isInFront(bar)) return false;
  if (bar instanceof HTMLProgressElement) return bar.position < 1;
  return Number(bar.ariaValueNow) < Number(bar.ariaValueMax ?? 100);
}

/** In a new document a sign may be there for good, so none is sure. */
export function busySign(isNewDocument: boolean): BusySign | undefined {
  return safely(() => {
    const spins = spinners().some(isInFront);
    if (isNewDocument) return spins || isMarkedBusy(document.body) || trailsOff(document.body) ? 'possible' : undefined;
    const present = [...suspects].filter((element) => isConnected(element));
    if (spins || present.some(isMarkedBusy)) return 'sure';
    const isLocked = !wrote && disabled && matches(disabled, ':disabled');
    if (isLocked || present.some(trailsOff)) return 'possible';
    return present.some(isPartDone) ? 'part done' : undefined;
  });
}
