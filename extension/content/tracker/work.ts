// The book of work in progress, and of which work an action caused.
// This runs in the page's world, where any built-in may have been replaced, so it uses next to none.

import { forgetSigns, noteSigns } from './busy-signs.ts';

export type Kind = 'timer' | 'interval' | 'frame' | 'request' | 'body' | 'message' | 'task';

export interface Work {
  kind: Kind;
  /** The same for each turn of a loop. */
  signature: string;
  /** How a reply names it. */
  label: string;
  /** The action that caused it, or 0 for the page's own. */
  action: number;
  /** The signatures of the work that led to it, the latest last. */
  ancestry: string[];
  /** When the loop that it belongs to was recognised. */
  loopSince: number;
  usesNetwork: boolean;
  /** It is not waited for past this time. */
  patience: number;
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

export const book = {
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
let habits: Record<string, number> = Object.create(null);
let starts: Record<string, number> = Object.create(null);
let habitCount = 0;

let loopWroteAt = 0;

const changes = new MutationObserver((records) => {
  if (running && running.action !== book.action) return;
  book.changedAt = now();
  book.wake();
  try {
    if (running?.loopSince && (running.kind !== 'frame' || records.some(({ type }) => type !== 'attributes')))
      loopWroteAt = now();
    noteSigns(records);
  } catch {
    // The page has broken a built-in.
  }
});

function loopMs(work: Work): number {
  if (book.loading) return 0;
  if (loopWroteAt && now() - loopWroteAt < WRITING_MS) return LOOP_MS.writing;
  return work.usesNetwork ? LOOP_MS.withNetwork : LOOP_MS.local;
}

const isLocalLoop = (work: Work): boolean => (work.kind === 'interval' || work.loopSince > 0) && !work.usesNetwork;

/** Once the action has shown something, a loop whose turns change nothing is only keeping watch, like a focus trap. */
export function patienceOf(work: Work): number {
  if (!book.changedAt || !isLocalLoop(work)) return work.patience;
  return min(work.patience, max(book.changedAt, book.stirredAt) + max(2.5 * (work.delay ?? 0), IDLE_LOOP_MS));
}

export function beginAction(loading: boolean): void {
  if (!loading) changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  book.changedAt = 0;
  loopWroteAt = 0;
  forgetSigns();
  book.action = ++book.lastAction;
  book.loading = loading;
  book.renewedAt = now();
  book.pending = [];
  starts = Object.create(null);
}

export function endAction(): void {
  changes.disconnect();
  forgetSigns();
  book.action = 0;
  book.pending = [];
  book.wake();
}

const eventOwners = new WeakMap<object, Work>();

/** The handlers of this object's events continue `work`. */
export function claimEvents(target: EventTarget, work: Work): void {
  eventOwners.set(target, work);
}

function currentWork(): Work | undefined {
  const target = window.event?.target;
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
 * wrapped, and waiting too long does less harm than missing the outcome. Known habits of the page are the exception.
 */
function causeOf(signature: string, parent: Work | undefined): number {
  if (book.action && now() - book.renewedAt > FORGOTTEN_MS) endAction();
  if (parent) return parent.action === book.action ? parent.action : 0;
  if (book.action) return (habits[signature] ?? 0) >= 2 && !isUserEvent() ? 0 : book.action;
  if (++habitCount > 2000) [habits, habitCount] = [Object.create(null), 0];
  habits[signature] = (habits[signature] ?? 0) + 1;
  return 0;
}

const isUserEvent = (): boolean =>
  /^(?:click|key|pointer|mouse|input|change|submit|focus|blur)/.test(window.event?.type ?? '');

function noteActivity(work: Work): void {
  if (!isLocalLoop(work) && work.patience > now()) book.stirredAt = now();
  if (patienceOf(work) > now()) book.activity++;
}

export function start(kind: Kind, signature: string, label: string, waitMs: number, parent = currentWork()): Work {
  const action = causeOf(signature, parent);
  const work: Work = {
    kind,
    signature,
    label,
    action,
    ancestry: [],
    loopSince: 0,
    usesNetwork: false,
    patience: now() + waitMs,
  };
  if (!action) return work;
  const earlier = parent ? parent.ancestry : [];
  work.ancestry = [...earlier.slice(1 - ANCESTRY), signature];
  work.usesNetwork = kind === 'request' || !!parent?.usesNetwork;
  if (!parent && !isUserEvent()) starts[signature] = (starts[signature] ?? 0) + 1;
  // Reading a stream chunk by chunk is progress, not a loop.
  const repeats = kind === 'body' ? 0 : earlier.filter((other) => other === signature).length;
  const looping =
    repeats >= (kind === 'frame' ? 4 : 2) || (kind !== 'body' && !book.loading && (starts[signature] ?? 0) > 20);
  work.loopSince = parent?.loopSince || (looping ? now() : 0);
  if (work.loopSince) {
    const allowed = loopMs(work);
    if (looping && work.loopSince + allowed < work.patience) work.patience = work.loopSince + allowed;
    // What the loop starts from here on is the page's own business.
    if (now() >= work.loopSince + allowed) work.patience = 0;
  }
  noteActivity(work);
  book.pending.push(work);
  return work;
}

export function finish(work: Work | undefined): void {
  const index = work?.action ? book.pending.indexOf(work) : -1;
  if (!work || index < 0) return;
  book.pending.splice(index, 1);
  noteActivity(work);
  book.wake();
}
