// The record of work in progress, and of which work an action caused.
// This runs in the page's world, where any built-in may have been replaced, so it uses next to none.

import type { OpenWork } from '../../shared/work.ts';
import { currentEvent, targetOf, typeOf } from './built-ins.ts';
import { forgetSigns, noteSigns } from './busy-signs.ts';

export type Kind = 'timer' | 'interval' | 'frame' | 'request' | 'body' | 'message' | 'task';

export interface Work {
  kind: Kind;
  /** The same for each turn of a loop. */
  signature: string;
  /** What a reply calls it. Missing for work that is not worth naming. */
  label?: OpenWork;
  /** The action that caused it, or 0 for the page's own. */
  action: number;
  /** The signatures of the work that led to it, the latest last. */
  ancestry: string[];
  /** When the loop that it belongs to was recognised. */
  loopSince: number;
  usesNetwork: boolean;
  /** It is not waited for past this time. */
  deadline: number;
  /** For a timer, its delay and when it will fire. */
  delay?: number;
  dueAt?: number;
}

const ANCESTRY = 24;
/** A poll may be waiting for the action's result, and a loop that writes may be showing its progress. An animation ends soon. */
const LOOP_MS = { withNetwork: 3000, writing: 4000, local: 1500 };
const WRITING_MS = 1200;
const IDLE_LOOP_MS = 150;
const FORGOTTEN_MS = 40_000;
/** More promise hops than any library's chain has between two tasks. */
const MICROTASK_HOPS = 200;

export const now: () => number = performance.now.bind(performance);
export const { min, max } = Math;
const enqueue = queueMicrotask.bind(globalThis);

export const tracking = {
  action: 0,
  lastAction: 0,
  loading: false,
  renewedAt: 0,
  pending: [] as Work[],
  /** Counts every start and end of caused work, so that a quiet moment can be told from a busy one. */
  activity: 0,
  /** When the page last changed in this action, or 0, and when work other than a loop's last began or ended. */
  changedAt: 0,
  stirredAt: 0,
  wake: () => {},
};

/** The work whose callback is running, through the microtasks that follow it. */
let running: Work | undefined;
let hopsLeft = 0;
/** How often each kind of work began from no known callback: with no action running, and in this action. */
let backgroundStarts: Record<string, number> = Object.create(null);
let starts: Record<string, number> = Object.create(null);
let backgroundCount = 0;

let loopWroteAt = 0;

const changes = new MutationObserver((records) => {
  if (running && running.action !== tracking.action) return;
  tracking.changedAt = now();
  tracking.wake();
  try {
    if (running?.loopSince && (running.kind !== 'frame' || records.some(({ type }) => type !== 'attributes')))
      loopWroteAt = now();
    noteSigns(records);
  } catch {
    // The page has broken a built-in.
  }
});

function loopMs(work: Work): number {
  if (tracking.loading) return 0;
  if (loopWroteAt && now() - loopWroteAt < WRITING_MS) return LOOP_MS.writing;
  return work.usesNetwork ? LOOP_MS.withNetwork : LOOP_MS.local;
}

const isLocalLoop = (work: Work): boolean => (work.kind === 'interval' || work.loopSince > 0) && !work.usesNetwork;

/** Once the action has shown something, a loop whose turns change nothing is only keeping watch, like a focus trap. */
export function deadlineOf(work: Work): number {
  if (!tracking.changedAt || !isLocalLoop(work)) return work.deadline;
  return min(work.deadline, max(tracking.changedAt, tracking.stirredAt) + max(2.5 * (work.delay ?? 0), IDLE_LOOP_MS));
}

export function beginAction(loading: boolean): void {
  if (!loading) changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  tracking.changedAt = 0;
  loopWroteAt = 0;
  forgetSigns();
  tracking.action = ++tracking.lastAction;
  tracking.loading = loading;
  tracking.renewedAt = now();
  tracking.pending = [];
  starts = Object.create(null);
}

export function endAction(): void {
  changes.disconnect();
  forgetSigns();
  tracking.action = 0;
  tracking.pending = [];
  tracking.wake();
}

const eventOwners = new WeakMap<object, Work>();

/** The handlers of this object's events continue `work`. */
export function claimEvents(target: EventTarget, work: Work): void {
  eventOwners.set(target, work);
}

function currentWork(): Work | undefined {
  const event = currentEvent();
  const target = event && targetOf(event);
  return running ?? (target ? eventOwners.get(target) : undefined);
}

function countDown(): void {
  if (--hopsLeft > 0) enqueue(countDown);
  else running = undefined;
}

/** Call just before the work's callback runs, or its promise settles. */
export function enter(work: Work): void {
  running = work;
  if (hopsLeft === 0) enqueue(countDown);
  hopsLeft = MICROTASK_HOPS;
}

/**
 * Work that begins in no known callback counts as caused, since event handlers, observers and imports cannot be
 * wrapped, and waiting too long does less harm than missing the outcome. What the page keeps doing by itself is the exception.
 */
function causeOf(signature: string, parent: Work | undefined): number {
  if (tracking.action && now() - tracking.renewedAt > FORGOTTEN_MS) endAction();
  if (parent) return parent.action === tracking.action ? parent.action : 0;
  if (tracking.action) return (backgroundStarts[signature] ?? 0) >= 2 && !isUserEvent() ? 0 : tracking.action;
  if (++backgroundCount > 2000) [backgroundStarts, backgroundCount] = [Object.create(null), 0];
  backgroundStarts[signature] = (backgroundStarts[signature] ?? 0) + 1;
  return 0;
}

function isUserEvent(): boolean {
  const event = currentEvent();
  return !!event && /^(?:click|key|pointer|mouse|input|change|submit|focus|blur)/.test(typeOf(event) ?? '');
}

function noteActivity(work: Work): void {
  if (!isLocalLoop(work) && work.deadline > now()) tracking.stirredAt = now();
  if (deadlineOf(work) > now()) tracking.activity++;
}

export function start(
  kind: Kind,
  signature: string,
  label: Work['label'],
  waitMs: number,
  parent = currentWork(),
): Work {
  const action = causeOf(signature, parent);
  const work: Work = {
    kind,
    signature,
    label,
    action,
    ancestry: [],
    loopSince: 0,
    usesNetwork: false,
    deadline: now() + waitMs,
  };
  if (!action) return work;
  const earlier = parent ? parent.ancestry : [];
  work.ancestry = [...earlier.slice(1 - ANCESTRY), signature];
  work.usesNetwork = kind === 'request' || !!parent?.usesNetwork;
  if (!parent && !isUserEvent()) starts[signature] = (starts[signature] ?? 0) + 1;
  // Reading a stream chunk by chunk is progress, not a loop.
  const repeats = kind === 'body' ? 0 : earlier.filter((other) => other === signature).length;
  const looping =
    repeats >= (kind === 'frame' ? 4 : 2) || (kind !== 'body' && !tracking.loading && (starts[signature] ?? 0) > 20);
  work.loopSince = parent?.loopSince || (looping ? now() : 0);
  if (work.loopSince) {
    const allowed = loopMs(work);
    if (looping && work.loopSince + allowed < work.deadline) work.deadline = work.loopSince + allowed;
    // What the loop starts from here on is the page's own business.
    if (now() >= work.loopSince + allowed) work.deadline = 0;
  }
  noteActivity(work);
  tracking.pending.push(work);
  return work;
}

export function finish(work: Work | undefined): void {
  const index = work?.action ? tracking.pending.indexOf(work) : -1;
  if (!work || index < 0) return;
  tracking.pending.splice(index, 1);
  noteActivity(work);
  tracking.wake();
}
