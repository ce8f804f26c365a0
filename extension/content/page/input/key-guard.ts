// Checks each key as it arrives, and swallows it if the focus has left the field that it is meant for.
import type { Item } from '../../../shared/page-model.ts';
import { findElement } from '../dom/ids.ts';
import { nextFrame, pause } from '../dom/timing.ts';
import { encloses, focusedElement, queryDeep, selfAndAncestors } from '../dom/tree.ts';
import { describe } from '../read/items.ts';
import { reader } from '../read/watcher.ts';
import { divertClipboard } from './clipboard.ts';
import { isTextField } from './text-selection.ts';

/** A key, or text that is inserted without one. */
export interface ExpectedKey {
  key?: string;
  text?: string;
}

export interface NewFocus {
  to: Item | null;
}

export interface KeyResult {
  /** The key was swallowed, because the focus had left the field. */
  isLost?: boolean;
  /** If set, no further key must be sent. */
  focusMoved?: NewFocus;
  /** The page prevented the key's default action. */
  taken: boolean;
}

/** The key that is on its way. */
interface PendingKey extends ExpectedKey {
  expectedAt: number;
  hasBegun?: boolean;
  isLost?: boolean;
  events: Event[];
  /** The field's value after the key, unless the page interferes. */
  plainValue?: string;
}

interface KeyGuard {
  meant: Element[];
  /** The element that got the last key, how many keys it has got, and how many the element before it got. */
  last: Element | null;
  keysInLast: number;
  keysBefore: number;
  sent: number;
  pending?: PendingKey;
  userClicked: boolean;
  stop: AbortController;
}

/** The guard expires, so that the user's own keys are not swallowed if the worker never ends it. */
const EXPECTED_MS = 6000;
const QUEUED_TASKS_MS = 20;

let guard: KeyGuard | undefined;

const takesText = (element: Element): boolean => element.matches(':read-write');
const wasTaken = ({ events }: PendingKey): boolean => events.some((event) => event.defaultPrevented);

/** Whether a framework has replaced the field with an identical one. */
function isRedrawn(last: Element, next: Element): boolean {
  const same = (name: string) => last.getAttribute(name) === next.getAttribute(name);
  return (
    !last.isConnected && last.localName === next.localName && ['type', 'name', 'placeholder', 'aria-label'].every(same)
  );
}

function isMeant({ meant, last, sent, userClicked }: KeyGuard, focused: Element | null): boolean {
  if (!focused) return false;
  if (focused === last || (!userClicked && meant.some((element) => encloses(element, focused)))) return true;
  if (!last || userClicked) return false;
  // A grid's cell opens its editor at the first key.
  const opensEditor = sent <= 1 && !takesText(last) && takesText(focused);
  return opensEditor || isNextBox(last, focused) || isRedrawn(last, focused);
}

function noteFocus(current: KeyGuard, focused: Element | null): void {
  if (focused !== current.last)
    Object.assign(current, { last: focused, keysBefore: current.keysInLast, keysInLast: 0 });
}

function valueWith(key: string | undefined, field: Element | null): string | undefined {
  if (!isTextField(field) || key?.length !== 1 || field.selectionStart === null) return undefined;
  return field.value.slice(0, field.selectionStart) + key + field.value.slice(field.selectionEnd ?? 0);
}

/** Whether the page has rewritten the value, as an input mask does. It then needs time to render between two keys. */
function isRewritten(pending: PendingKey, field: Element | null): boolean {
  const { plainValue } = pending;
  return plainValue !== undefined && !wasTaken(pending) && isTextField(field) && field.value !== plainValue;
}

/** Waits for queued tasks, such as a framework's pending render, since Chrome would run the next key before them. */
function queuedTasks(): Promise<unknown> {
  return Promise.race([scheduler.postTask(() => {}, { priority: 'background' }), pause(QUEUED_TASKS_MS)]);
}

function isEventOf({ key, text }: ExpectedKey, event: Event): boolean {
  return event instanceof KeyboardEvent ? event.key === key : (event as InputEvent).data === (text ?? key);
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function check(current: KeyGuard, event: Event): void {
  const { pending } = current;
  if (!event.isTrusted) return;
  if (event.type === 'pointerdown') return void Object.assign(current, { userClicked: true });
  if (!pending || event.timeStamp - pending.expectedAt > EXPECTED_MS || !isEventOf(pending, event)) return;
  const begins = !pending.hasBegun && event.type !== 'keyup';
  const focused = focusedElement();
  if (!pending.isLost && event.type !== 'keyup') {
    if (isMeant(current, focused)) noteFocus(current, focused);
    // The key's own keydown may have moved the focus. Enter has then done its work, but a character is lost.
    else if (!begins && pending.key === 'Enter') return swallow(event);
    else pending.isLost = true;
  }
  if (pending.isLost) return swallow(event);
  if (event.type === 'keydown' || event.type === 'keypress') pending.events.push(event);
  if (!begins) return;
  Object.assign(pending, { hasBegun: true, plainValue: valueWith(pending.key, focused) });
  current.keysInLast++;
  current.sent++;
}

function focusMoved(): NewFocus {
  const focused = focusedElement();
  reader.lines(false);
  return { to: focused && describe(focused) };
}

function startGuard(ids: number[]): KeyGuard {
  endKeys();
  const meant = ids.flatMap((id) => findElement(id) ?? []);
  const made = {
    meant,
    last: null,
    keysInLast: 0,
    keysBefore: 0,
    sent: 0,
    userClicked: false,
    stop: new AbortController(),
  };
  for (const type of ['keydown', 'keypress', 'beforeinput', 'keyup', 'pointerdown'])
    addEventListener(type, (event) => check(made, event), { capture: true, signal: made.stop.signal });
  return made;
}

/**
 * Call before a key; the first time, with the ids that it is meant for. If this returns a value, do not send the key.
 */
export function expectKey(expected: ExpectedKey, ids?: number[]): NewFocus | undefined {
  if (ids) guard = startGuard(ids);
  if (!guard) return { to: null };
  if (!isMeant(guard, focusedElement())) return focusMoved();
  noteFocus(guard, focusedElement());
  guard.pending = { ...expected, expectedAt: performance.now(), events: [] };
  divertClipboard(expected.key ? 1 : 0);
  return undefined;
}

/**
 * Call after each key. If another follows, it waits until the page is ready for that. Given the `next` key itself,
 * it also calls `expectKey`.
 */
export async function keyArrived(next?: ExpectedKey | 'after a delay'): Promise<KeyResult> {
  const current = guard;
  const pending = current?.pending;
  if (!current || !pending) return { focusMoved: next ? { to: null } : undefined, taken: false };
  current.pending = undefined;
  // A page can stop a key before the guard hears it, so only a key that the guard swallowed counts as lost.
  if (pending.isLost) return { isLost: true, focusMoved: focusMoved(), taken: false };
  const taken = wasTaken(pending);
  if (!next) return { taken };
  if (rowOfBoxes(current.last)) await untilFocusPassed(current.last, current.keysInLast, current.keysBefore);
  else if (isRewritten(pending, current.last)) await nextFrame().then(queuedTasks);
  return next === 'after a delay' ? { taken } : { focusMoved: expectKey(next), taken };
}

export function endKeys(): void {
  guard?.stop.abort();
  guard = undefined;
}

// The rest handles the boxes into which a one-time code or a card number is split. Each passes the focus on when full.

const BOX_CHARS = 6;
const BOX_WIDTH_PX = 90;
const GROUP_DEPTH = 5;
/** A row of this many narrow boxes is taken for a code, even without `maxlength="1"`. */
const CODE_BOXES = 4;
const FOCUS_MOVE_MS = { expected: 1000, possible: 250 };

function isBox(element: Element | null): element is HTMLInputElement {
  if (!(element instanceof HTMLInputElement)) return false;
  return element.maxLength > 0 ? element.maxLength <= BOX_CHARS : element.getBoundingClientRect().width < BOX_WIDTH_PX;
}

export function isNextBox(last: Element, next: Element): boolean {
  if (!isBox(last) || !isBox(next) || last.type !== next.type) return false;
  return selfAndAncestors(last)
    .take(GROUP_DEPTH)
    .some((outer) => encloses(outer, next));
}

/** All boxes in this one's row. Undefined if it is not such a box, or is the last. */
export function rowOfBoxes(box: Element | null): HTMLInputElement[] | undefined {
  if (!isBox(box)) return undefined;
  const { top, height } = box.getBoundingClientRect();
  const group = [...selfAndAncestors(box).take(GROUP_DEPTH)].at(-1);
  const row = queryDeep('input', group)
    .filter(isBox)
    .filter((other) => other.type === box.type && Math.abs(other.getBoundingClientRect().top - top) < height / 2);
  return row.includes(box) && row.at(-1) !== box ? row : undefined;
}

/** Call between two keys: a page may pass the focus on in a timer, or when it next renders. */
export async function untilFocusPassed(box: Element | null, keysInBox: number, keysInLastBox: number): Promise<void> {
  const row = rowOfBoxes(box);
  if (!row || !isBox(box)) return;
  await nextFrame();
  const isFull = keysInBox === box.maxLength || box.value.length === box.maxLength || keysInBox === keysInLastBox;
  const mayBeFull = row.length >= CODE_BOXES && keysInBox === 1 && !keysInLastBox;
  const deadline = performance.now() + (isFull ? FOCUS_MOVE_MS.expected : mayBeFull ? FOCUS_MOVE_MS.possible : 0);
  while ([box, null].includes(focusedElement() as HTMLInputElement | null) && performance.now() < deadline)
    await nextFrame();
}

/** Whether a box has passed the focus on, and so holds only its share of the typed text. */
export function passedFocusOn(id: number): boolean {
  const [box, focused] = [findElement(id), focusedElement()];
  if (!box || box === focused) return false;
  return (!!focused && isNextBox(box, focused)) || !!rowOfBoxes(box)?.every(({ value }) => value);
}
