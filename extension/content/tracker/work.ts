// The tracker's core: which timers, requests and other work are under way, and which of them an action caused.
// Work that begins in another work's callback inherits its cause. All other work is the page's background work.
// This runs in the page's world, where any built-in may have been replaced, so it uses next to none.
import type { Loop, PAGE_WORK } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { currentEvent, targetOf, typeOf } from './built-ins.ts';

type Effects = Omit<Loop, 'since'>;

export interface TrackedWork {
  /** A request is tracked only for the work that it leads to. The worker waits for the request itself. */
  kind: (typeof PAGE_WORK)[number] | 'request';
  /** The action that caused it, or 0 for background work. */
  action: number;
  startedAt: number;
  ms?: number;
  heardAt?: number;
  /** The signatures of the work that led to it, followed by its own. A loop repeats a signature. */
  ancestry: string[];
  /** When it was found to be part of a loop. */
  loopSince?: number;
  /** What it has done to the page. The object is shared with the work that led to it. */
  effects: Effects;
}

const MAX_ANCESTRY = 24;
/** An action ends by itself if the worker has not looked at it for this long. */
const ABANDONED_MS = 40_000;
/** More promise hops than any library's chain has between two tasks. */
const MICROTASK_HOPS = 200;
/** Work that begins this often outside any tracked callback is a loop through an observer or a framework's effect. */
export const UNTRACED_REPEATS = 20;

export const now: () => number = performance.now.bind(performance);
const enqueue = queueMicrotask.bind(globalThis);
const newTable = (): Record<string, number> => Object.create(null);

export const BACKGROUND_WORK: TrackedWork = { kind: 'task', action: 0, ancestry: [], startedAt: 0, effects: {} };

export const tracking = {
  /** The number of the action that is being tracked, or 0 between actions. */
  action: 0,
  lastAction: 0,
  /** The action is the loading of this document. */
  loading: false,
  /** When the worker last asked how the action stands. */
  lookedAt: 0,
  /** The agent has its reply. Work that was open then is still tracked, but input from now on is the user's. */
  hasReplied: false,
  pending: new Set<TrackedWork>(),
  /** Counts every start and end of caused work, so that a quiet moment can be told from a busy one. */
  activity: 0,
  /** When the action's work last wrote to the page, and when it last got a server's answer. */
  wroteAt: undefined as number | undefined,
  answeredAt: undefined as number | undefined,
  /** The action has sent a request other than a GET. */
  hasSentWrite: false,
  /** Ends the worker's wait for the next activity. */
  wake: () => {},
};

/** The work whose callback is running. It stays so through the microtasks that follow the callback. */
let running: TrackedWork | undefined;
/** The work that gets the credit for a mutation outside any tracked callback. */
let credited = { work: BACKGROUND_WORK, at: 0 };
let hopsLeft = 0;
/** By signature: how often it has begun outside any tracked callback during this action. */
let untracedStarts = newTable();
const workByTarget = new WeakMap<object, TrackedWork>();

export function beginAction(loading: boolean): void {
  Object.assign(tracking, { action: ++tracking.lastAction, loading, lookedAt: now(), pending: new Set() });
  Object.assign(tracking, { wroteAt: undefined, answeredAt: undefined, hasSentWrite: false, hasReplied: false });
  untracedStarts = newTable();
}

export function endAction(): void {
  tracking.action = 0;
  tracking.pending = new Set();
  tracking.wake();
}

export const isCaused = (work: TrackedWork | undefined): work is TrackedWork =>
  !!work?.action && work.action === tracking.action;

export function noteActivity(): void {
  tracking.activity++;
  tracking.wake();
}

/** Makes the handlers of this object's events count as callbacks of `work`. */
export function attributeEvents(target: object, work: TrackedWork): void {
  workByTarget.set(target, work);
}

export function currentWork(): TrackedWork | undefined {
  if (running) return running;
  const event = currentEvent();
  const target = event && targetOf(event);
  return target ? workByTarget.get(target) : undefined;
}

/** A loop's turns are no activity, but its last one may be what the worker is waiting for. */
function wakeAfterLastTurn({ loopSince }: TrackedWork): void {
  let goesOn = loopSince === undefined;
  if (!goesOn)
    tracking.pending.forEach((work) => {
      goesOn ||= work.loopSince === loopSince;
    });
  if (!goesOn) tracking.wake();
}

function countDown(): void {
  if (--hopsLeft > 0) return enqueue(countDown);
  if (running) wakeAfterLastTurn(running);
  running = undefined;
}

/** A framework's scheduler renders a moment after the work that asked it to, outside any tracked callback. */
export function creditNextMutation(work: TrackedWork): void {
  if (isCaused(work)) credited = { work, at: now() };
}

/** Call just before the work's callback runs, or its promise settles. Between actions it costs nothing. */
export function enter(work: TrackedWork): void {
  if (!tracking.action) return;
  running = work;
  if (work.loopSince === undefined) creditNextMutation(work);
  if (hopsLeft === 0) enqueue(countDown);
  hopsLeft = MICROTASK_HOPS;
}

function isUserEvent(): boolean {
  const event = currentEvent();
  return !!event && /^(?:click|key|pointer|mouse|input|change|submit|focus|blur)/.test(typeOf(event) ?? '');
}

/**
 * Work that begins outside any tracked callback counts as the action's, since event handlers, observers and imports
 * cannot be wrapped, and waiting too long does less harm than missing the outcome.
 * It is a loop once its `signature` is in its ancestry `loopsAfter` times.
 */
export function start(
  kind: TrackedWork['kind'],
  signature: string,
  { ms, loopsAfter = Number.POSITIVE_INFINITY }: { ms?: number; loopsAfter?: number } = {},
  parent = currentWork(),
): TrackedWork {
  if (tracking.action && now() - tracking.lookedAt > ABANDONED_MS) endAction();
  if (!tracking.action || (parent ? !isCaused(parent) : tracking.hasReplied && isUserEvent())) return BACKGROUND_WORK;
  const earlier = parent?.ancestry ?? [];
  if (!parent && !isUserEvent() && !tracking.loading) untracedStarts[signature] = (untracedStarts[signature] ?? 0) + 1;
  const repeats = earlier.filter((other) => other === signature).length;
  const isLoop = repeats >= loopsAfter || (untracedStarts[signature] ?? 0) > UNTRACED_REPEATS;
  const work: TrackedWork = {
    kind,
    action: tracking.action,
    startedAt: now(),
    ms,
    ancestry: [...earlier.slice(1 - MAX_ANCESTRY), signature],
    loopSince: parent?.loopSince ?? (isLoop ? now() : undefined),
    effects: parent?.effects ?? {},
  };
  tracking.pending.add(work);
  if (work.loopSince === undefined) noteActivity();
  return work;
}

export function finish(work: TrackedWork | undefined): void {
  if (work && tracking.pending.delete(work) && work.loopSince === undefined) noteActivity();
}

/**
 * Notes the effect on the running work, or else on the work that ran just before. Gives that, if it is the action's.
 */
export function noteEffect(what: keyof Effects, work = currentWork()): TrackedWork | undefined {
  const cause = work ?? (now() - credited.at < WAIT.moment ? credited.work : undefined);
  if (!isCaused(cause)) return undefined;
  cause.effects[what] = now();
  return cause;
}
