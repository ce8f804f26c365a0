// The last check of a key, at the moment of the event: if the focus has gone elsewhere, the key goes nowhere.
import type { Item } from '../../shared/page-model.ts';
import { encloses, focusedElement, lineage } from './dom.ts';
import { findElement } from './ids.ts';
import { describe } from './items.ts';
import { reader } from './watcher.ts';

interface Expected {
  key?: string;
  text?: string;
}

export interface Strayed {
  to: Item | null;
  /** The last key was on its way already, and was kept from arriving. */
  swallowed: boolean;
}

interface Guard {
  meant: Element[];
  /** The element that had the last key, and how many have been sent. */
  last: Element | null;
  sent: number;
  expected?: Expected;
  expectedAt: number;
  swallowed: boolean;
  userClicked: boolean;
  stop: AbortController;
}

/** If the worker never comes back, the user's own keys must not be swallowed. */
const EXPECTED_MS = 6000;
const BOX_CHARS = 6;
const BOX_WIDTH_PX = 90;

let guard: Guard | undefined;

const takesText = (element: Element): boolean => element.matches(':read-write');

/** One of the boxes that a code or a card number is split into. */
function isNextBox(last: Element, next: Element): boolean {
  if (!(last instanceof HTMLInputElement && next instanceof HTMLInputElement) || last.type !== next.type) return false;
  const isBox = (input: HTMLInputElement) =>
    input.maxLength > 0 ? input.maxLength <= BOX_CHARS : input.getBoundingClientRect().width < BOX_WIDTH_PX;
  return (
    isBox(last) &&
    isBox(next) &&
    lineage(last)
      .take(5)
      .some((outer) => encloses(outer, next))
  );
}

/** A framework has drawn the same field again. */
function isRedrawn(last: Element, next: Element): boolean {
  const same = (name: string) => last.getAttribute(name) === next.getAttribute(name);
  return (
    !last.isConnected && last.localName === next.localName && ['type', 'name', 'placeholder', 'aria-label'].every(same)
  );
}

function isMeant({ meant, last, sent, userClicked }: Guard, focused: Element | null): boolean {
  if (!focused) return false;
  if (focused === last || (!userClicked && meant.some((element) => encloses(element, focused)))) return true;
  if (!last || userClicked) return false;
  // A grid's cell opens its editor at the first key.
  const opensEditor = sent <= 1 && !takesText(last) && takesText(focused);
  return opensEditor || isNextBox(last, focused) || isRedrawn(last, focused);
}

function check(current: Guard, event: Event): void {
  if (!event.isTrusted) return;
  if (event.type === 'pointerdown') return void Object.assign(current, { userClicked: true });
  const { key, text } = (performance.now() - current.expectedAt < EXPECTED_MS && current.expected) || {};
  const isOurs = event instanceof KeyboardEvent ? event.key === key : (event as InputEvent).data === (text ?? key);
  if (!isOurs) return;
  const focused = focusedElement();
  if (event.type !== 'keyup' && !current.swallowed) {
    current.swallowed = !isMeant(current, focused);
    if (!current.swallowed) current.last = focused;
  }
  if (current.swallowed) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  if (event.type === 'keyup' || (text !== undefined && event.type === 'beforeinput')) current.expected = undefined;
}

function strayed({ swallowed }: Guard): Strayed {
  const focused = focusedElement();
  reader.lines(false);
  return { to: focused && describe(focused), swallowed };
}

/** Call before each key, the first time with the elements that it is meant for. Says if it must not be sent. */
export function expectKey(expected: Expected, ids?: number[]): Strayed | undefined {
  if (ids) {
    endKeys();
    const meant = ids.flatMap((id) => findElement(id) ?? []);
    const made = {
      meant,
      last: null,
      sent: 0,
      expectedAt: 0,
      swallowed: false,
      userClicked: false,
      stop: new AbortController(),
    };
    for (const type of ['keydown', 'keypress', 'beforeinput', 'keyup', 'pointerdown'])
      addEventListener(type, (event) => check(made, event), { capture: true, signal: made.stop.signal });
    guard = made;
  }
  if (!guard) return { to: null, swallowed: false };
  if (guard.swallowed || !isMeant(guard, focusedElement())) return strayed(guard);
  Object.assign(guard, { expected, expectedAt: performance.now(), last: focusedElement(), sent: guard.sent + 1 });
  return undefined;
}

export function endKeys(): Strayed | undefined {
  const ended = guard;
  guard = undefined;
  ended?.stop.abort();
  return ended?.swallowed ? strayed(ended) : undefined;
}
