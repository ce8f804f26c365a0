// Waits in one frame for as long as `decide` says, and looks at the facts again whenever they change.
import { type Decision, decide } from '../../shared/waiting/decide.ts';
import type { BusySign, Facts, OpenWork, WorkFacts } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { followAnimations, forgetEarlierAnimations } from './animations.ts';
import { busySign } from './busy-signs.ts';
import { inputSoFar, reactsToFrames, requestFrame, startNotingInput } from './drawing.ts';
import { shown, startNotingEffects } from './effects.ts';
import { hydration } from './hydration.ts';
import { forgetLongTasks, longestTaskMs } from './long-tasks.ts';
import { clearOwnTimer, ownTimer, takeUnseenTimers } from './timers.ts';
import { now, tracking } from './work.ts';

export interface Settled {
  unfinished: OpenWork[];
  /** Differs from the last answer if anything happened in between. */
  activity: number;
  /** The document has changed since the action began. */
  changed: boolean;
  longestTaskMs?: number;
}

const QUIET_TASKS = 3;
const UNSEEN_WAITS = 2;
/** A sign can go without a mutation, and a frame out of view gets no animation frames. */
const LOOK_AGAIN_MS = 100;

const NativePromise = (async () => {})().constructor as PromiseConstructor;
const channel = new MessageChannel();
const post = channel.port2.postMessage.bind(channel.port2);
const waitingForTask: (() => void)[] = [];
channel.port1.onmessage = () => waitingForTask.shift()?.();

let unseen: { waits: number; timer?: WorkFacts } = { waits: 0 };
let framedAt = -1;

function nextTask(): Promise<void> {
  return new NativePromise((resolve) => {
    waitingForTask.push(resolve);
    post(0);
  });
}

/** Ends after `ms`, or sooner if `arrange` calls back. */
function wait(ms: number, arrange: (done: () => void) => void): Promise<void> {
  return new NativePromise((resolve) => {
    const timer = ownTimer(resolve, ms);
    arrange(() => {
      clearOwnTimer(timer);
      resolve();
    });
  });
}

export function resetSettling(): void {
  startNotingInput(() => {
    framedAt = tracking.activity;
  });
  startNotingEffects();
  forgetEarlierAnimations();
  takeUnseenTimers();
  [unseen, framedAt] = [{ waits: 0 }, -1];
}

/** Stands for a timer that was set through a `setTimeout` from before the tracker came. */
function unseenTimer(): WorkFacts[] {
  if (takeUnseenTimers() > 0 && unseen.waits < UNSEEN_WAITS)
    unseen = { waits: unseen.waits + 1, timer: { kind: 'task', startedAt: now(), ms: WAIT.unseenTimer } };
  const { timer } = unseen;
  // A request that began since then was most likely sent by it.
  const hasFired =
    timer && [...tracking.pending].some(({ kind, startedAt }) => kind === 'request' && startedAt > timer.startedAt);
  if (hasFired) unseen.timer = undefined;
  return unseen.timer && shown() !== 'content' ? [unseen.timer] : [];
}

function factsNow(late: boolean, resumedAt: number | undefined, isTop: boolean): Facts {
  let sign: { busy: BusySign } | undefined;
  return {
    now: now(),
    since: tracking.since,
    resumedAt,
    input: tracking.loading ? 'load' : (inputSoFar() ?? (isTop ? 'other' : 'none')),
    work: [...tracking.pending, ...(late ? unseenTimer() : []), ...(tracking.loading && isTop ? hydration() : [])],
    progressAt: tracking.progressAt,
    answers: tracking.answers,
    outcomeAt: tracking.outcomeAt,
    shown,
    busy() {
      sign ??= { busy: busySign(tracking.loading) };
      return sign.busy;
    },
  };
}

/** Resolves once nothing is worth waiting for, and a frame and a few tasks have passed without new work. */
export async function settle(maxMs: number, late: boolean, isTop: boolean, resumed: boolean): Promise<Settled> {
  const { action } = tracking;
  const deadline = now() + maxMs;
  const resumedAt = resumed ? now() : undefined;
  if (resumed) forgetLongTasks(resumedAt);
  // Parsing changes too much to be worth watching.
  if (tracking.loading && !tracking.since) startNotingEffects();
  tracking.since ||= now();
  tracking.renewedAt = now();
  let decision: Decision = { unfinished: [] };
  for (let quietAt = -1; action && tracking.action === action; ) {
    const outOfTime = now() >= deadline;
    if (!tracking.loading && quietAt === tracking.activity) followAnimations();
    decision = decide(factsNow(late, resumedAt, isTop), outOfTime);
    const { until } = decision;
    if (until !== undefined) {
      await wait(Math.min(until, deadline, now() + LOOK_AGAIN_MS) - now() + 1, (done) => {
        tracking.wake = done;
      });
      quietAt = -1;
    } else if (quietAt === tracking.activity || outOfTime) break;
    else {
      quietAt = tracking.activity;
      if (isTop && framedAt !== quietAt && (late || reactsToFrames()))
        await wait(LOOK_AGAIN_MS, (done) => requestFrame(done));
      framedAt = quietAt;
      for (let count = 0; count < QUIET_TASKS; count++) await nextTask();
    }
    // The callback that woke us has not run yet, and what it starts would be put down to ours.
    if (until !== undefined) await nextTask();
  }
  return {
    unfinished: decision.unfinished,
    activity: tracking.activity,
    changed: tracking.changedAt > 0,
    longestTaskMs: longestTaskMs(),
  };
}
