// Checks a click as it arrives, and swallows it if another element has moved under the pointer.
import { within } from '../../../../protocol/async.ts';
import { AGENT_TWIST } from '../../../shared/page-model.ts';
import { elementOf } from '../dom/ids.ts';
import { pause } from '../dom/timing.ts';
import { elementAt } from '../dom/tree.ts';
import { landsOn, pointerTarget } from './aim.ts';
import { divertClipboard } from './clipboard.ts';

/**
 * A press that `missed` was swallowed. One that `slipped` reached the element, but its release did not, and was
 * swallowed. It is `unseen` if no press reached the guard.
 */
export type ClickResult = 'landed' | 'missed' | 'slipped' | 'unseen';

const EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
const TOUCH_EVENTS = ['touchstart', 'touchend'];
/** On a page that is not laid out for phones, Chrome delays a tap's click to see whether a second tap follows. */
const TAP_MS = 1000;
/** The guard expires, so that the user's own clicks are not swallowed if the worker never disarms it. */
const ARMED_MS = 6000;

interface ClickGuard {
  result: ClickResult;
  hasMissed?(): boolean;
  tapEnded: Promise<void>;
  stop: AbortController;
}

let armed: ClickGuard | undefined;

const isFromTouch = (event: UIEvent & { sourceCapabilities?: { firesTouchEvents: boolean } }) =>
  !!event.sourceCapabilities?.firesTouchEvents;

/** Without an id, every press in this frame is a miss, because the click is meant for a child frame. */
export function armGuard(id?: number | 'anything'): void {
  void disarmGuard();
  divertClipboard(0);
  const element =
    id === undefined ? undefined : id === 'anything' ? document.documentElement : pointerTarget(elementOf(id));
  const tap = Promise.withResolvers<void>();
  const guard: ClickGuard = { result: 'unseen', tapEnded: tap.promise, stop: new AbortController() };
  const deadline = performance.now() + ARMED_MS;
  const agentTimes = new Set<number>();
  let press: { event: PointerEvent; at: DOMRect } | undefined;

  const isFor = (event: MouseEvent, target: Element) =>
    event.composedPath().includes(target) || landsOn(elementAt(event.clientX, event.clientY), target);
  const liesAt = ({ clientX, clientY }: MouseEvent) => !!element && landsOn(elementAt(clientX, clientY), element);
  const hasSlipped = () => {
    if (guard.result !== 'landed' || !element?.isConnected || !press || press.event.defaultPrevented) return false;
    const now = element.getBoundingClientRect();
    return now.width > 0 && (now.x !== press.at.x || now.y !== press.at.y) && !liesAt(press.event);
  };
  // A press may blur a field, whose error message then pushes the element away before the release.
  const capturePointer = () =>
    press?.event.pointerType === 'mouse' && hasSlipped() && element?.setPointerCapture(press.event.pointerId);
  const noteMove = (event: PointerEvent) => {
    if (event.isTrusted && event.twist === AGENT_TWIST) guard.hasMissed = () => !liesAt(event);
  };
  const check = (event: MouseEvent) => {
    if (performance.now() > deadline) return guard.stop.abort();
    if (!event.isTrusted) return;
    // The user may click at the same moment. The agent's mouse events are known by the time of its pointer event.
    if (event instanceof PointerEvent && event.twist === AGENT_TWIST) agentTimes.add(event.timeStamp);
    const isTap = press?.event.pointerType === 'touch';
    // A tap's mouse events come after its touch events, with a later time stamp.
    if (isTap && isFromTouch(event)) agentTimes.add(event.timeStamp);
    if (!agentTimes.has(event.timeStamp)) return;
    if (guard.result === 'unseen') {
      guard.result = element && isFor(event, element) ? 'landed' : 'missed';
      press = element && { event: event as PointerEvent, at: element.getBoundingClientRect() };
    } else if (event.type === (isTap ? 'click' : 'pointerup')) {
      if (element && hasSlipped() && !isFor(event, element)) guard.result = 'slipped';
      press = undefined;
    }
    if (guard.result !== 'landed') event.stopImmediatePropagation();
    if (event.type === 'mousedown' && guard.result === 'landed' && element?.matches('select:not([multiple],[size])')) {
      // A native select's list is a system window, which would open on the user's screen.
      if (getComputedStyle(element).appearance !== 'base-select') event.preventDefault();
      (element as HTMLElement).focus({ preventScroll: true });
    }
    // On Linux, releasing the middle button pastes the user's selection.
    if (guard.result !== 'landed' || (event.type === 'mouseup' && event.button === 1)) event.preventDefault();
  };
  let touchStart: Event | undefined;
  const followTap = (event: Event) => {
    if (!event.isTrusted) return;
    if (event.type === 'touchstart') touchStart = event;
    // Waits until the page has handled the event. If it prevents a touch, no click follows.
    void pause().then(() => {
      const isPrevented = event.defaultPrevented || touchStart?.defaultPrevented;
      if (!TOUCH_EVENTS.includes(event.type) || (event.type === 'touchend' && isPrevented)) tap.resolve();
    });
  };
  for (const type of [...TOUCH_EVENTS, 'mousedown', 'click', 'pointercancel'])
    addEventListener(type, followTap, { capture: true, passive: true, signal: guard.stop.signal });
  for (const type of [...EVENTS, ...TOUCH_EVENTS])
    addEventListener(type, check as EventListener, { capture: true, passive: false, signal: guard.stop.signal });
  addEventListener('pointermove', noteMove, { capture: true, signal: guard.stop.signal });
  for (const type of ['mousedown', 'focusout', 'focusin'])
    addEventListener(type, capturePointer, { signal: guard.stop.signal });
  // The browser's own menu would open on the user's screen, where no agent can close it.
  addEventListener('contextmenu', (event) => agentTimes.has(event.timeStamp) && event.preventDefault(), {
    signal: guard.stop.signal,
  });
  armed = guard;
}

/** Call between the move and the press. If the page kept the move from the guard, that is not a miss. */
export function pointerHasMissed(): boolean {
  return !!armed?.hasMissed?.();
}

/** `afterTap` waits for the tap's click, since Chrome confirms a tap before it has sent that. */
export async function disarmGuard(afterTap = false): Promise<ClickResult> {
  if (afterTap) await within(TAP_MS, armed?.tapEnded ?? Promise.resolve());
  const result = armed?.result ?? 'unseen';
  armed?.stop.abort();
  armed = undefined;
  return result;
}
