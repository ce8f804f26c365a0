// The record of work in progress, of which work an action caused, and of what each piece has done to the page.
// This runs in the page's world, where any built-in may have been replaced, so it uses next to none.
import type { Progress, WorkFacts, WorkKind } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { currentEvent, targetOf, typeOf } from './built-ins.ts';

export interface Work extends WorkFacts {
  /** The same for each turn of a loop. */
  signature: string;
  /** The action that caused it, or 0 for the page's own. */
  action: number;
  /** The signatures of the work that led to it, and last its own. */
  ancestry: string[];
  progress: Progress;
  readsBody?: boolean;
  /** For an interval, its next turn. */
  next?: Work;
}

const ANCESTRY = 24;
const FORGOTTEN_MS = 40_000;
const REMEMBERED_SIGNATURES = 5000;
/** More promise hops than any library's chain has between two tasks. */
const MICROTASK_HOPS = 200;
/** A framework's scheduler draws this soon after the work that asked it to. */
export const HANDOVER_MS = 50;
/** Work that may only have happened to run just before a change is cleared by this many more idle runs. */
const DOUBTED_RUNS = 2;
const FRUITFUL = Number.NEGATIVE_INFINITY;

export const now: () => number = performance.now.bind(performance);
const enqueue = queueMicrotask.bind(globalThis);
const newTable = (): Record<string, number> => Object.create(null);
const noProgress = (): Progress => ({ wroteAt: FRUITFUL, restyledAt: FRUITFUL, askedServerAt: FRUITFUL });

export const PAGES_OWN_WORK: Work = {
  kind: 'task',
  signature: '',
  action: 0,
  ancestry: [],
  startedAt: 0,
  progress: noProgress(),
};

export const tracking = {
  action: 0,
  lastAction: 0,
  loading: false,
  renewedAt: 0,
  /** When the input was done, or 0 until then. */
  since: 0,
  pending: new Set<Work>(),
  /** Counts every start and end of caused work, so that a quiet moment can be told from a busy one. */
  activity: 0,
  /** When the action last changed the page at all, and when it last wrote to it or got an answer. */
  changedAt: 0,
  progressAt: 0,
  outcomeAt: undefined as number | undefined,
  answers: 0,
  /** A socket has answered. */
  hasHeard: false,
  /** It has sent a server something other than a question. */
  hasWritten: false,
  wake: () => {},
};

/** The work whose callback is running, through the microtasks that follow it, and the last that did. */
let running: Work | undefined;
let last = { work: PAGES_OWN_WORK, at: 0 };
let hopsLeft = 0;
/** By signature: how often it began from no known callback, with no action running and in this action. */
let backgroundStarts = newTable();
let starts = newTable();
/** By signature: how often it has run to no effect. */
let idleRuns = newTable();
let remembered = 0;
const eventOwners = new WeakMap<object, Work>();

export function beginAction(loading: boolean): void {
  Object.assign(tracking, { action: ++tracking.lastAction, loading, renewedAt: now() });
  Object.assign(tracking, { pending: new Set(), changedAt: 0, progressAt: 0, outcomeAt: undefined });
  Object.assign(tracking, { since: 0, answers: 0, hasHeard: false, hasWritten: false });
  starts = newTable();
  if (remembered > REMEMBERED_SIGNATURES) [backgroundStarts, idleRuns, remembered] = [newTable(), newTable(), 0];
}

export function endAction(): void {
  tracking.action = 0;
  tracking.pending = new Set();
  tracking.wake();
}

export const isCaused = (work: Work | undefined): work is Work => !!work?.action && work.action === tracking.action;

/** The handlers of this object's events continue `work`. */
export function claimEvents(target: object, work: Work): void {
  eventOwners.set(target, work);
}

export function currentWork(): Work | undefined {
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
export function handOver(work: Work): void {
  if (isCaused(work)) last = { work, at: now() };
}

/** Call just before the work's callback runs, or its promise settles. Between actions it costs nothing. */
export function enter(work: Work): void {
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
 * wrapped, and waiting too long does less harm than missing the outcome. What the page keeps doing by itself is the exception.
 */
function causeOf(signature: string, parent: Work | undefined): number {
  if (tracking.action && now() - tracking.renewedAt > FORGOTTEN_MS) endAction();
  if (parent) return isCaused(parent) ? parent.action : 0;
  if (tracking.action) return (backgroundStarts[signature] ?? 0) >= 2 && !isUserEvent() ? 0 : tracking.action;
  if (!isUserEvent() && remembered++ <= REMEMBERED_SIGNATURES)
    backgroundStarts[signature] = (backgroundStarts[signature] ?? 0) + 1;
  return 0;
}

/** `turns` is how often it must have led to itself to be a loop. */
export function start(
  kind: WorkKind,
  signature: string,
  more: Partial<WorkFacts> & { turns?: number } = {},
  parent = currentWork(),
): Work {
  const action = causeOf(signature, parent);
  if (!action) return PAGES_OWN_WORK;
  const earlier = parent?.ancestry ?? [];
  if (!parent && !isUserEvent() && !tracking.loading) starts[signature] = (starts[signature] ?? 0) + 1;
  const repeats = earlier.filter((other) => other === signature).length;
  const isLoop = repeats >= (more.turns ?? Number.POSITIVE_INFINITY) || (starts[signature] ?? 0) > WAIT.turns.uncaused;
  const work: Work = {
    kind,
    signature,
    action,
    startedAt: now(),
    ms: more.ms,
    isInterval: more.isInterval,
    ancestry: [...earlier.slice(1 - ANCESTRY), signature],
    loopSince: parent?.loopSince ?? (isLoop ? now() : undefined),
    repeats: kind === 'request' && repeats > 0,
    progress: parent?.progress ?? noProgress(),
    get idleRuns() {
      return idleRuns[signature];
    },
  };
  if (work.loopSince === undefined) tracking.activity++;
  tracking.pending.add(work);
  return work;
}

export function finish(work: Work | undefined): void {
  if (!work || !tracking.pending.delete(work)) return;
  if (work.loopSince === undefined) tracking.activity++;
  tracking.wake();
}

/** Call when work runs. It counts as idle until it is seen to do something. */
export function noteRun({ signature, action }: Work, runs = 1): void {
  if (!action) return;
  if (idleRuns[signature] === undefined) remembered++;
  idleRuns[signature] = (idleRuns[signature] ?? 0) + runs;
}

/** The work that is running has done this. With none known, it is put down to the one that ran just before. Gives which. */
export function noteProgress(what: keyof Progress, work = currentWork()): Work | undefined {
  const doer = work ?? (now() - last.at < HANDOVER_MS ? last.work : undefined);
  if (!isCaused(doer)) return undefined;
  doer.progress[what] = now();
  // An interval that goes on and only restyles is a blinking caret.
  if (what === 'restyledAt' && doer.next && tracking.pending.has(doer.next)) noteRun(doer, WAIT.idleRuns.always);
  else if (what !== 'restyledAt' || doer.loopSince === undefined)
    for (const signature of doer.ancestry)
      idleRuns[signature] = work ? FRUITFUL : Math.min(idleRuns[signature] ?? 0, -DOUBTED_RUNS);
  return doer;
}

/** All that this work still moves is of no account. */
export function forgetMoving({ progress }: Work): void {
  progress.restyledAt = FRUITFUL;
}
