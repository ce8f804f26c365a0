// The input that a frame has had, and whether the page can react to being drawn. Only then is a frame worth waiting for, which takes longer than all else.
import { builtIn } from '../../shared/inert.ts';
import type { Work } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { typeOf } from './built-ins.ts';
import { type Around, patch, patchSetter } from './patch.ts';
import { now } from './work.ts';

const LAST_EVENTS = ['mouseup', 'keyup', 'input', 'drop', 'wheel'];
const SCROLL_EVENTS = ['scroll', 'scrollend'];

export const requestFrame: typeof requestAnimationFrame = requestAnimationFrame.bind(window);

const seen = { observers: false, scrolling: false };
let inputs: string[] = [];
let scrolledTo = '';
let drawnAfterInput = (): void => {};
let typed = (): void => {};

const scrollPosition = (): string => `${scrollX} ${scrollY}`;

const inputTypeOf = builtIn(InputEvent.prototype, 'inputType');
const keyOf = builtIn(KeyboardEvent.prototype, 'key');
let typing = false;

/** The input was text, and no Enter followed it. */
export const isTyping = (): boolean => typing;

function noteInput(event: Event): void {
  typing = keyOf(event) !== 'Enter' && (typing || !!inputTypeOf(event));
  if (inputTypeOf(event)) typed();
  const all = inputs;
  const count = all.push(typeOf(event) ?? '');
  requestFrame(() => all === inputs && count === all.length && drawnAfterInput());
}

let glide: { since: number; lastAt: number } | undefined;

function noteScrolling(event: Event): void {
  glide = typeOf(event) === 'scroll' ? { since: glide?.since ?? now(), lastAt: now() } : undefined;
}

/** A smooth scroll that is under way. A scroll that comes of layout has no `scrollend`, and simply stops. */
export function smoothScroll(): Work[] {
  return glide && now() - glide.lastAt < WAIT.moment
    ? [{ kind: 'animation', startedAt: glide.since, ms: WAIT.likely }]
    : [];
}

/** `drawn` is called when the frame after the last input begins, which is often before anyone waits for it. */
export function startNotingInput(drawn: () => void, onText: () => void): void {
  [inputs, scrolledTo, drawnAfterInput, seen.scrolling] = [[], scrollPosition(), drawn, false];
  [typing, typed, glide] = [false, onText, undefined];
  for (const type of SCROLL_EVENTS) addEventListener(type, noteScrolling, true);
  for (const type of LAST_EVENTS) addEventListener(type, noteInput, true);
}

export function stopNotingInput(): void {
  for (const type of LAST_EVENTS) removeEventListener(type, noteInput, true);
  for (const type of SCROLL_EVENTS) removeEventListener(type, noteScrolling, true);
}

/** Observers and scroll events come with a frame. Any input but a click may scroll without a script. */
export function reactsToFrames(): boolean {
  const onlyClicks = inputs.length > 0 && inputs.every((type) => type === 'mouseup');
  return seen.observers || seen.scrolling || !onlyClicks || scrollPosition() !== scrolledTo;
}

export function trackDrawing(): void {
  const noting =
    (what: keyof typeof seen): Around<unknown> =>
    (call, args) => {
      seen[what] = true;
      return call(args);
    };
  patch(ResizeObserver.prototype, 'observe', noting('observers'));
  patch(IntersectionObserver.prototype, 'observe', noting('observers'));
  for (const name of ['scroll', 'scrollTo', 'scrollBy', 'scrollIntoView'] as const)
    patch(Element.prototype, name, noting('scrolling'));
  for (const name of ['scrollTop', 'scrollLeft']) patchSetter(Element.prototype, name, noting('scrolling'));
  patch(HTMLElement.prototype, 'focus', noting('scrolling'));
}
