// The record of work in progress, of which work an action caused, and of what each piece has done to the page.
// This runs in the page's world, where any built-in may have been replaced, so it uses next to none.
import type { Loop, PAGE_WORK } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { currentEvent, targetOf, typeOf } from './built-ins.ts';

type Effects = Omit<Loop, 'since'>;

export interface TrackedWork {
  /** A request is followed here only for what it leads to. The worker waits for it. */
  kind: (typeof PAGE_WORK)[number] | 'request';
  /** The action that caused it, or 0 for the page's own. */
  action: number;
  startedAt: number;
  ms?: number;
  heardAt?: number;
  /** The signatures of the work that led to it, and last its own. Each turn of a loop has the same. */
  ancestry: string[];
  /** Set once the same work has led to itself. */
  loopSince?: number;
  /** Shared with the work that led to it. */
  effects: Effects;
}

const ANCESTRY = 24;
const FORGOTTEN_MS = 40_000;
/** More promise hops than any library's chain has between two tasks. */
const MICROTASK_HOPS = 200;
/** Work that begins this often in no known callback is a loop through an observer or a framework's effect. */
export const UNTRACED_TURNS = 20;

export const now: () => number = performance.now.bind(performance);
const enqueue = queueMicrotask.bind(globalThis);
const newTable = (): Record<string, number> => Object.create(null);

export const PAGES_OWN_WORK: TrackedWork = { kind: 'task', action: 0, ancestry: [], startedAt: 0, effects: {} };

export const tracking = {
  action: 0,
  lastAction: 0,
  loading: false,
  renewedAt: 0,
  /** Only the work that the action left open is still followed. Input from now on is the user's. */
  hasReplied: false,
  pending: new Set<TrackedWork>(),
  /** Counts every start and end of caused work, so that a quiet moment can be told from a busy one. */
  activity: 0,
  /** When the action's work last wrote to the page, and when it last got a server's answer. */
  wroteAt: undefined as number | undefined,
  answeredAt: undefined as number | undefined,
  /** It has sent a server something other than a question. */
  hasWritten: false,
  wake: () => {},
};

/** The work whose callback is running, through the microtasks that follow it, and the last that did. */
let running: TrackedWork | undefined;
let last = { work: PAGES_OWN_WORK, at: 0 };
let hopsLeft = 0;
/** By signature: how often it has begun in no known callback during this action. */
let starts = newTable();
const eventOwners = new WeakMap<object, TrackedWork>();

export function beginAction(loading: boolean): void {
  Object.assign(tracking, { action: ++tracking.lastAction, loading, renewedAt: now(), pending: new Set() });
  Object.assign(tracking, { wroteAt: undefined, answeredAt: undefined, hasWritten: false, hasReplied: false });
  starts = newTable();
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

/** The handlers of this object's events continue `work`. */
export function claimEvents(target: object, work: TrackedWork): void {
  eventOwners.set(target, work);
}

export function currentWork(): TrackedWork | undefined {
  if (running) return running;
  const event = currentEvent();
  const target = event && targetOf(event);
  return target ? eventOwners.get(target) : undefined;
}

function countDown(): void {
  if (--hopsLeft > 0) enqueue(countDown);
  else running = undefined;
}

/** What is drawn next, in no known callback, is put down to this work. */
export function handOver(work: TrackedWork): void {
  if (isCaused(work)) last = { work, at: now() };
}

/** Call just before the work's callback runs, or its promise settles. Between actions it costs nothing. */
export function enter(work: TrackedWork): void {
  if (!tracking.action) return;
  running = work;
  if (work.loopSince === undefined) handOver(work);
  if (hopsLeft === 0) enqueue(countDown);
  hopsLeft = MICROTASK_HOPS;
}

function isUserEvent(): boolean {
  const event = currentEvent();
  return !!event && /^(?:click|key|pointer|mouse|input|change|submit|focus|blur)/.test(typeOf(event) ?? '');
}

/**
 * Work that begins in no known callback counts as caused, since event handlers, observers and imports cannot be
 * wrapped, and waiting too long does less harm than missing the outcome.
 * `turns` is how often it must have led to itself to be a loop.
 */
export function start(
  kind: TrackedWork['kind'],
  signature: string,
  { ms, turns = Number.POSITIVE_INFINITY }: { ms?: number; turns?: number } = {},
  parent = currentWork(),
): TrackedWork {
  if (tracking.action && now() - tracking.renewedAt > FORGOTTEN_MS) endAction();
  if (!tracking.action || (parent ? !isCaused(parent) : tracking.hasReplied && isUserEvent())) return PAGES_OWN_WORK;
  const earlier = parent?.ancestry ?? [];
  if (!parent && !isUserEvent() && !tracking.loading) starts[signature] = (starts[signature] ?? 0) + 1;
  const repeats = earlier.filter((other) => other === signature).length;
  const isLoop = repeats >= turns || (starts[signature] ?? 0) > UNTRACED_TURNS;
  const work: TrackedWork = {
    kind,
    action: tracking.action,
    startedAt: now(),
    ms,
    ancestry: [...earlier.slice(1 - ANCESTRY), signature],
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

/** The running work has done this. With none known, it is put down to the one that ran just before. Gives which. */
export function noteEffect(what: keyof Effects, work = currentWork()): TrackedWork | undefined {
  // A framework's scheduler draws a moment after the work that asked it to.
  const doer = work ?? (now() - last.at < WAIT.moment ? last.work : undefined);
  if (!isCaused(doer)) return undefined;
  doer.effects[what] = now();
  return doer;
}
