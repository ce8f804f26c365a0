// Timers and animation frames: which of them an action has set, and what else the page has running.
import { WAIT } from '../../shared/waiting/numbers.ts';
import { isPatched, patch } from './patch.ts';
import { BACKGROUND_WORK, enter, finish, isCaused, now, start, type TrackedWork, tracking } from './work.ts';

/** This much of a callback's source tells one timer from another. */
const SOURCE_CHARS = 80;
/** How often each must set itself again to be a loop. Two sleeps in a row, or three frames, are only a sequence. */
const LOOPS_AFTER = { interval: 1, timer: 2, frame: 4 };

const { apply } = Reflect;
const setTimer = setTimeout.bind(window);
const clearTimer = clearTimeout.bind(window);
const sourceOf = Function.prototype.call.bind(Function.prototype.toString) as (callback: unknown) => string;

/** The action's work, by the browser's id for it. */
type WorkById = Record<number, TrackedWork>;
const timers: WorkById = Object.create(null);
const frames: WorkById = Object.create(null);
const idles: WorkById = Object.create(null);

type QuickTimer = { ms: number; since: number };
/** All timers with a short delay, the action's or not, by id. */
const quickTimers: Record<number, QuickTimer> = Object.create(null);

let lastTimerId = 0;
let unseenTimers = 0;

function noteTimerId(id: unknown): void {
  if (typeof id !== 'number') return;
  if (lastTimerId && id > lastTimerId + 1) unseenTimers += id - lastTimerId - 1;
  lastTimerId = id;
}

/**
 * Counts the timers that were set, since the last call, through a `setTimeout` that a library saved before the tracker
 * came. Timer ids count upwards, so they show as gaps.
 */
export function takeUnseenTimers(): number {
  clearTimer(setTrackerTimer(() => {}, 0));
  const count = unseenTimers;
  unseenTimers = 0;
  return count;
}

/** For the tracker's own use. It is neither work nor a gap in the ids. */
export function setTrackerTimer(callback: () => void, ms: number): number {
  const id = setTimer(callback, ms);
  noteTimerId(id);
  return id;
}

export const clearTrackerTimer: (id: number) => void = clearTimer;

/** By when each of the page's quick background timers will have fired once more. */
export function lastPageTimerAt(): number | undefined {
  let last: number | undefined;
  for (const id in quickTimers) {
    const { ms, since } = quickTimers[id] as QuickTimer;
    const dueAt = now() + ms - ((now() - since) % ms);
    if (!isCaused(timers[id]) && !(last !== undefined && last > dueAt)) last = dueAt;
  }
  return last;
}

/**
 * Makes the last action's timers this one's. Call it when typing begins: a debounce like lodash's sets no new timer
 * while the one from the last keys still runs.
 */
export function adoptTimers(): void {
  for (const id in timers) {
    const work = timers[id] as TrackedWork;
    if (!tracking.action || work.action !== tracking.action - 1 || work.loopSince !== undefined) continue;
    work.action = tracking.action;
    tracking.pending.add(work);
  }
}

/** Until it first fires, an interval is a timer like any other. After that it is a loop. */
function track(
  name: 'setTimeout' | 'setInterval' | 'requestAnimationFrame' | 'requestIdleCallback',
  sort: 'timer' | 'interval' | 'frame',
  table: WorkById,
): void {
  const isTimer = sort !== 'frame';
  patch(window, name, (call, args) => {
    const [callback, delay] = [args[0], args[1]];
    if (typeof callback !== 'function') return call(args);
    const ms = isTimer && (typeof delay === 'number' || typeof delay === 'string') ? Number(delay) || 0 : 0;
    const signature = tracking.action ? `${sort} ${ms} ${sourceOf(callback).slice(0, SOURCE_CHARS)}` : '';
    const begin = (parent?: TrackedWork) => start('timer', signature, { ms, loopsAfter: LOOPS_AFTER[sort] }, parent);
    let work = signature ? begin() : BACKGROUND_WORK;
    // Where the page has wrapped the function, it may call back at once, and may give an object for an id.
    let id = 0;
    args[0] = function (this: unknown, ...given: unknown[]) {
      const current = work;
      if (current.action) delete table[id];
      if (sort === 'timer') delete quickTimers[id];
      if (sort === 'interval' && isCaused(current)) table[id] = work = begin(current);
      if (isPatched()) enter(current);
      finish(current);
      return apply(callback, this, given);
    };
    let result: unknown;
    try {
      result = call(args);
    } finally {
      if (typeof result === 'number') id = result;
      else finish(work);
    }
    if (isTimer) noteTimerId(result);
    if (id && ms > 0 && ms <= WAIT.patience.content) quickTimers[id] = { ms, since: now() };
    if (id && isCaused(work)) table[id] = work;
    return result;
  });
}

function trackCancel(
  name: 'clearTimeout' | 'clearInterval' | 'cancelAnimationFrame' | 'cancelIdleCallback',
  table: WorkById,
): void {
  patch(window, name, (call, args) => {
    const id = args[0];
    if (typeof id === 'number' || typeof id === 'string') {
      finish(table[id as number]);
      delete table[id as number];
      if (table === timers) delete quickTimers[id as number];
    }
    return call(args);
  });
}

export function trackTimers(): void {
  track('setTimeout', 'timer', timers);
  track('setInterval', 'interval', timers);
  track('requestAnimationFrame', 'frame', frames);
  track('requestIdleCallback', 'frame', idles);
  trackCancel('clearTimeout', timers);
  trackCancel('clearInterval', timers);
  trackCancel('cancelAnimationFrame', frames);
  trackCancel('cancelIdleCallback', idles);
}
