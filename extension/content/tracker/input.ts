// The input that a frame has had during an action, and whether the page can react to it at the next animation frame.
// Only then is that frame waited for, since it takes longer than all the rest of a quick action.
import { builtIn } from '../../shared/inert.ts';
import type { Work } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { listen, typeOf } from './built-ins.ts';
import { patch, patchSetter, type Wrapper } from './patch.ts';
import { now } from './work.ts';

/** The events with which a piece of input begins, and those with which it ends. */
const FIRST_EVENTS = ['pointermove', 'pointerdown', 'keydown', 'beforeinput', 'input', 'drop'];
const LAST_EVENTS = ['mouseup', 'keyup', 'input', 'drop', 'wheel'];
const SCROLL_EVENTS = ['scroll', 'scrollend'];

export const requestFrame: typeof requestAnimationFrame = requestAnimationFrame.bind(window);
const inputTypeOf = builtIn(InputEvent.prototype, 'inputType');
const keyOf = builtIn(KeyboardEvent.prototype, 'key');

interface InputHooks {
  onFirstEvent(): void;
  onText(): void;
  /** The animation frame after the last input has begun, which is often before anyone waits for it. */
  onFrame(): void;
}

/** Set while an action's input is being noted. */
let hooks: InputHooks | undefined;
/** Whether the page has ever used an observer of layout, and whether a script has scrolled during this action. */
const used = { observers: false, scrolling: false };
let lastEvents: string[] = [];
let typing = false;
let positionAtStart = '';
let scrolling: { since: number; lastAt: number } | undefined;

const scrollPosition = (): string => `${scrollX} ${scrollY}`;

/** The input was text, and no Enter followed it. */
export const isTyping = (): boolean => typing;

function noteLastEvent(event: Event): void {
  if (!hooks) return;
  const { onText, onFrame } = hooks;
  typing = keyOf(event) !== 'Enter' && (typing || !!inputTypeOf(event));
  if (inputTypeOf(event)) onText();
  const all = lastEvents;
  const count = all.push(typeOf(event) ?? '');
  requestFrame(() => all === lastEvents && count === all.length && onFrame());
}

function noteScrolling(event: Event): void {
  if (hooks) scrolling = typeOf(event) === 'scroll' ? { since: scrolling?.since ?? now(), lastAt: now() } : undefined;
}

/** A smooth scroll that is under way. A scroll that is caused by layout has no `scrollend`, and simply stops. */
export function smoothScroll(): Work[] {
  return scrolling && now() - scrolling.lastAt < WAIT.moment
    ? [{ kind: 'animation', startedAt: scrolling.since, ms: WAIT.likely }]
    : [];
}

export function startNotingInput(given: InputHooks): void {
  hooks = given;
  lastEvents = [];
  typing = false;
  positionAtStart = scrollPosition();
  scrolling = undefined;
  used.scrolling = false;
}

export function stopNotingInput(): void {
  hooks = undefined;
}

/** Observers are called, and scroll events raised, only with a frame. Any input but a click may scroll by itself. */
export function reactsToFrames(): boolean {
  const onlyClicks = lastEvents.length > 0 && lastEvents.every((type) => type === 'mouseup');
  return used.observers || used.scrolling || !onlyClicks || scrollPosition() !== positionAtStart;
}

export function trackInput(): void {
  const capture = { capture: true };
  for (const type of FIRST_EVENTS) listen(window, type, () => hooks?.onFirstEvent(), capture);
  for (const type of LAST_EVENTS) listen(window, type, noteLastEvent, capture);
  for (const type of SCROLL_EVENTS) listen(window, type, noteScrolling, capture);
  const noting =
    (what: keyof typeof used): Wrapper<unknown> =>
    (call, args) => {
      used[what] = true;
      return call(args);
    };
  patch(ResizeObserver.prototype, 'observe', noting('observers'));
  patch(IntersectionObserver.prototype, 'observe', noting('observers'));
  for (const name of ['scroll', 'scrollTo', 'scrollBy', 'scrollIntoView'] as const)
    patch(Element.prototype, name, noting('scrolling'));
  for (const name of ['scrollTop', 'scrollLeft']) patchSetter(Element.prototype, name, noting('scrolling'));
  patch(HTMLElement.prototype, 'focus', noting('scrolling'));
}
