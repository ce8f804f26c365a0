// The last check of each key, at the moment of the event: if the focus has gone elsewhere, the key goes nowhere.
// Keys come in runs, and the guard counts how many of a run have arrived.
import type { Item } from '../../shared/page-model.ts';
import { DIALOG_EVENT } from '../../shared/prompts.ts';
import { divertClipboard } from './clipboard.ts';
import { isNextBox, rowOfBoxes, untilFocusPassed } from './code-boxes.ts';
import { encloses, focusedElement, nextFrame, pause } from './dom.ts';
import { findElement } from './ids.ts';
import { describe } from './items.ts';
import { isTextField } from './selection.ts';
import { reader } from './watcher.ts';

/** A key, or text that is inserted without one. */
export interface Expected {
  key?: string;
  text?: string;
}

export interface Strayed {
  to: Item | null;
}

export interface Arrival {
  /** How many keys of the run got through. The others were swallowed, and unless they strayed can be sent again. */
  arrived: number;
  strayed?: Strayed;
  /** The page keeps up with keys that are sent together. */
  keepsUp: boolean;
  /** The page handled the last key in place of the browser. */
  taken: boolean;
}

interface Run {
  keys: Expected[];
  seen: number;
  stop?: { at: number; why: 'strayed' | 'held' };
  lastEventAt: number;
  /** A key has opened a dialog, which the keys behind it know nothing of. */
  openedDialog?: boolean;
  /** The last key's events, and what its field holds if the key is simply typed. */
  events: Event[];
  plainValue?: string;
}

interface Guard {
  meant: Element[];
  /** The element that had the last key, how many it has had, and how many the one before it had. */
  last: Element | null;
  keysInLast: number;
  keysBefore: number;
  sent: number;
  run?: Run;
  userClicked: boolean;
  stop: AbortController;
}

/** If the worker never comes back, the user's own keys must not be swallowed. */
const EXPECTED_MS = 6000;
/** A key that takes this long may have opened a dialog that the tracker did not see. */
const SLOW_KEY_MS = 100;
const QUEUED_TASKS_MS = 20;

let guard: Guard | undefined;

const takesText = (element: Element): boolean => element.matches(':read-write');
const wasTaken = ({ events }: Run): boolean => events.some((event) => event.defaultPrevented);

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

function noteFocus(current: Guard, focused: Element | null): void {
  if (focused !== current.last)
    Object.assign(current, { last: focused, keysBefore: current.keysInLast, keysInLast: 0 });
}

function valueWith(key: string | undefined, field: Element | null): string | undefined {
  if (!isTextField(field) || key?.length !== 1 || field.selectionStart === null) return undefined;
  return field.value.slice(0, field.selectionStart) + key + field.value.slice(field.selectionEnd ?? 0);
}

/** A mask, or a field whose state is set later, needs its timers and its rendering between two keys. */
function isRewritten(run: Run, field: Element | null): boolean {
  return run.plainValue !== undefined && !wasTaken(run) && isTextField(field) && field.value !== run.plainValue;
}

/** A key overtakes other tasks, such as the rendering that a timer has just asked a framework for. */
function queuedTasks(): Promise<unknown> {
  return Promise.race([scheduler.postTask(() => {}, { priority: 'background' }), pause(QUEUED_TASKS_MS)]);
}

function beginKey(current: Guard, run: Run, at: number, sentAt: number): void {
  const focused = focusedElement();
  const isSlow =
    performance.now() - Math.max(run.lastEventAt, sentAt) > SLOW_KEY_MS && isTextField(focused) && !wasTaken(run);
  if (!isMeant(current, focused)) run.stop = { at, why: 'strayed' };
  else if (at > 0 && (run.openedDialog || isSlow || isRewritten(run, current.last))) run.stop = { at, why: 'held' };
  if (run.stop) return;
  noteFocus(current, focused);
  current.keysInLast++;
  Object.assign(run, { events: [], plainValue: valueWith(run.keys[at]?.key, focused), lastEventAt: performance.now() });
}

function isEventOf(expected: Expected | undefined, event: Event): boolean {
  if (!expected) return false;
  const { key, text } = expected;
  return event instanceof KeyboardEvent ? event.key === key : (event as InputEvent).data === (text ?? key);
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function check(current: Guard, event: Event): void {
  const { run } = current;
  if (!event.isTrusted) return;
  if (event.type === 'pointerdown') return void Object.assign(current, { userClicked: true });
  if (!run || event.timeStamp - run.lastEventAt > EXPECTED_MS) return;
  const next = run.keys[run.seen];
  const begins = event.type === (next?.key ? 'keydown' : 'beforeinput') && isEventOf(next, event);
  if (begins) run.seen++;
  else if (!(run.stop ? run.keys : [run.keys[run.seen - 1]]).some((key) => isEventOf(key, event))) return;
  if (!run.stop && begins) beginKey(current, run, run.seen - 1, event.timeStamp);
  else if (!run.stop && event.type !== 'keyup') {
    // The key's own keydown may have moved the focus. Enter has then done its work, while a character is lost.
    if (isMeant(current, focusedElement())) current.last = focusedElement();
    else if (run.keys[run.seen - 1]?.key === 'Enter') return swallow(event);
    else run.stop = { at: run.seen - 1, why: 'strayed' };
  }
  if (run.stop) swallow(event);
  else if (event.type === 'keydown' || event.type === 'keypress') run.events.push(event);
  if (begins) current.sent++;
}

function strayed(): Strayed {
  const focused = focusedElement();
  reader.lines(false);
  return { to: focused && describe(focused) };
}

function startGuard(ids: number[]): Guard {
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
  const noteDialog = () => guard?.run && Object.assign(guard.run, { openedDialog: true });
  addEventListener(DIALOG_EVENT, noteDialog, { signal: made.stop.signal });
  return made;
}

/** Call before each run, the first time with the elements that it is meant for. Says if it must not be sent. */
export function expectKeys(keys: Expected[], ids?: number[]): Strayed | undefined {
  if (ids) guard = startGuard(ids);
  if (!guard) return { to: null };
  if (!isMeant(guard, focusedElement())) return strayed();
  noteFocus(guard, focusedElement());
  guard.run = { keys, seen: 0, lastEventAt: performance.now(), events: [] };
  divertClipboard(keys.filter(({ key }) => key).length);
  return undefined;
}

/** For the other frames, to which the focus may go in the middle of a run. */
export function refuseKeys(keys: Expected[]): void {
  guard = startGuard([]);
  guard.run = { keys, seen: keys.length, stop: { at: 0, why: 'strayed' }, lastEventAt: performance.now(), events: [] };
}

/** Call after each run. With `more` to come, it waits until the page is ready for that. */
export async function keysArrived(more: boolean): Promise<Arrival> {
  const current = guard;
  const run = current?.run;
  if (!current || !run) return { arrived: 0, strayed: { to: null }, keepsUp: false, taken: false };
  current.run = undefined;
  // A page can keep keys from the guard. Then they are sent one by one, and each counts as arrived.
  const arrived = run.stop?.at ?? (run.keys.length === 1 ? 1 : run.seen);
  const taken = !run.stop && wasTaken(run);
  if (arrived < run.keys.length && run.stop?.why !== 'held')
    return { arrived, strayed: strayed(), keepsUp: false, taken };
  const isBehind = !!run.stop || isRewritten(run, current.last);
  const isBox = more && !!rowOfBoxes(current.last);
  if (isBox) await untilFocusPassed(current.last, current.keysInLast, current.keysBefore);
  // Keys that were held come again, even after the last run.
  else if (run.stop || (more && isBehind)) await nextFrame().then(queuedTasks);
  return { arrived, keepsUp: run.seen > 0 && !isBehind && !isBox, taken };
}

export function endKeys(): void {
  guard?.stop.abort();
  guard = undefined;
}
