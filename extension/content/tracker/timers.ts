import { isPatched, patch } from './patch.ts';
import { enter, finish, type Kind, now, start, tracking, type Work } from './work.ts';

/** Most longer timers dismiss toasts and give up on requests. They are waited for only while the outcome is missing. */
const LONGEST_TIMER_MS = 1100;
const LONGEST_INTERVAL_MS = 600;
/** A frame out of view gets no animation frames. */
const FRAME_MS = 250;

const { apply } = Reflect;
const setTimer = setTimeout.bind(window);
const clearTimer = clearTimeout.bind(window);
const sourceOf = Function.prototype.call.bind(Function.prototype.toString) as (callback: unknown) => string;

type Table = Record<number, Work>;
const timers: Table = Object.create(null);
const frames: Table = Object.create(null);
const idles: Table = Object.create(null);

let lastTimerId = 0;
let unseenTimers = 0;

function noteTimerId(id: unknown): void {
  if (typeof id !== 'number') return;
  if (lastTimerId && id > lastTimerId + 1) unseenTimers += id - lastTimerId - 1;
  lastTimerId = id;
}

/** Timer ids count upwards, so a gap shows timers set through a `setTimeout` that a library took before we came. */
export function takeUnseenTimers(): number {
  clearTimer(ownTimer(() => {}, 0));
  const count = unseenTimers;
  unseenTimers = 0;
  return count;
}

export function ownTimer(callback: () => void, ms: number): number {
  const id = setTimer(callback, ms);
  noteTimerId(id);
  return id;
}

export const clearOwnTimer: (id: number) => void = clearTimer;

function track(
  name: 'setTimeout' | 'setInterval' | 'requestAnimationFrame' | 'requestIdleCallback',
  kind: Kind,
  table: Table,
): void {
  patch(window, name, (call, args) => {
    const callback = args[0];
    const delay = args[1];
    if (typeof callback !== 'function') return call(args);
    const timed = kind === 'timer' || kind === 'interval';
    const ms = timed && (typeof delay === 'number' || typeof delay === 'string') ? Number(delay) || 0 : 0;
    const longest = kind === 'interval' ? LONGEST_INTERVAL_MS : LONGEST_TIMER_MS;
    const waitMs = !timed ? FRAME_MS : ms > longest ? 0 : Number.POSITIVE_INFINITY;
    const signature = `${kind} ${ms} ${sourceOf(callback).slice(0, 80)}`;
    const label: Work['label'] = timed ? { kind, ms } : { kind: 'animation' };
    const begin = (parent?: Work): Work =>
      Object.assign(start(kind, signature, label, waitMs, parent), {
        delay: ms,
        dueAt: ms > longest ? now() + ms : undefined,
      });
    let work = begin();
    // A wrapper of the page's may call back at once, and may give an object for an id.
    let id = 0;
    args[0] = function (this: unknown, ...given: unknown[]) {
      if (!isPatched()) return apply(callback, this, given);
      const current = work;
      if (kind === 'interval') work = begin(current);
      if (kind === 'interval' && work.action) table[id] = work;
      else delete table[id];
      enter(current);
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
    if (timed) noteTimerId(result);
    if (id && work.action === tracking.action && work.action) table[id] = work;
    return result;
  });
}

function trackCancel(
  name: 'clearTimeout' | 'clearInterval' | 'cancelAnimationFrame' | 'cancelIdleCallback',
  table: Table,
): void {
  patch(window, name, (call, args) => {
    const id = args[0];
    if (typeof id === 'number' || typeof id === 'string') {
      finish(table[id as number]);
      delete table[id as number];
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
