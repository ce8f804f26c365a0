import type { OpenWork } from '../../shared/work.ts';
import { closest, listen, textOf } from './built-ins.ts';
import { busySign } from './busy-signs.ts';
import { reactsToFrames, requestFrame, startNotingInput } from './drawing.ts';
import { clearOwnTimer, ownTimer, takeUnseenTimers } from './timers.ts';
import { deadlineOf, max, min, now, tracking } from './work.ts';

export interface Settled {
  /** False if time ran out. */
  quiet: boolean;
  /** Differs from the last answer if anything happened in between. */
  activity: number;
  /** The document has changed since the action began. */
  changed: boolean;
  /** Caused work that goes on. */
  running: OpenWork[];
}

/** How long to wait for a timer whose delay cannot be known. It covers the usual debounces and React's 300 ms. */
const UNSEEN_TIMER_MS = 550;
const UNSEEN_WAITS = 2;
const LONGEST_ANIMATION_MS = 1600;
const QUIET_TASKS = 3;
/** From the input: how long slow timers are waited for while the page looks busy, or has not changed at all. */
const SLOW_TIMERS_MS = { busy: 4500, unchanged: 2600 };
/** How long a sure sign of being busy is trusted when no work is known. */
const SIGN_MS = 2000;
const LOOK_AGAIN_MS = 100;

const NativePromise = (async () => {})().constructor as PromiseConstructor;
const channel = new MessageChannel();
const post = channel.port2.postMessage.bind(channel.port2);
const waitingForTask: (() => void)[] = [];
channel.port1.onmessage = () => waitingForTask.shift()?.();

let earlierAnimations: Animation[] = [];
let unseenWaits = 0;
let unseenUntil = 0;
let activityAtUnseen = 0;
let framedAt = -1;
let settlingSince = 0;

const animationsNow = (): Animation[] => Document.prototype.getAnimations.call(document);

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

function untilWoken(latest: number): Promise<void> {
  return wait(latest - now() + 1, (done) => {
    tracking.wake = done;
  });
}

export function resetSettling(): void {
  startNotingInput(() => {
    framedAt = tracking.activity;
  });
  earlierAnimations = animationsNow();
  takeUnseenTimers();
  [unseenWaits, unseenUntil, framedAt, settlingSince] = [0, 0, -1, 0];
}

/** A button's colour fading under the pointer, or a ripple, leads to nothing that could be reported. */
function isCosmetic(animation: Animation, effect: KeyframeEffect): boolean {
  const keys = effect.getKeyframes().flatMap((frame) => Object.keys(frame));
  const paint =
    /color|shadow|outline|background|fill|stroke|filter|decoration|^(?:offset|computedOffset|easing|composite)$/i;
  const target = effect.target;
  const ornament =
    !!effect.pseudoElement?.match(/before|after/) ||
    (!!target && !textOf(target) && !!closest(target, 'button,a,label,[role]:not(main,div)'));
  // The script that made an animation may be waiting for it.
  const isStyled = animation instanceof CSSTransition || animation instanceof CSSAnimation;
  return ornament || (isStyled && keys.every((key) => paint.test(key)));
}

function causedAnimation(): Animation | undefined {
  return animationsNow().find((animation) => {
    const { effect, playState, timeline } = animation;
    if (playState !== 'running' || earlierAnimations.includes(animation) || timeline !== document.timeline)
      return false;
    const endTime = Number(effect?.getComputedTiming().endTime);
    return endTime <= LONGEST_ANIMATION_MS && effect instanceof KeyframeEffect && !isCosmetic(animation, effect);
  });
}

/** The time until which there is certainly something to wait for. */
function busyUntil(late: boolean): number {
  if (takeUnseenTimers() > 0 && late && unseenWaits < UNSEEN_WAITS) {
    unseenWaits++;
    unseenUntil = now() + UNSEEN_TIMER_MS;
    activityAtUnseen = tracking.activity;
  }
  // Work that began since then was most likely started by the unseen timer.
  if (tracking.activity !== activityAtUnseen && tracking.pending.some((work) => work.kind === 'request'))
    unseenUntil = 0;
  return tracking.pending.reduce((latest, work) => max(deadlineOf(work), latest), unseenUntil);
}

/** With no work left that is certainly worth it: until when to wait because the outcome seems to be missing. */
function outcomeDueAt(since: number): number {
  const sign = busySign(tracking.loading);
  const isUnchanged = !tracking.loading && !tracking.changedAt;
  const limit = since + (sign ? SLOW_TIMERS_MS.busy : isUnchanged ? SLOW_TIMERS_MS.unchanged : 0);
  return tracking.pending.reduce(
    (latest, { kind, dueAt = 0 }) =>
      dueAt && dueAt <= limit && (sign || kind === 'timer') ? max(latest, dueAt + LOOK_AGAIN_MS) : latest,
    sign === 'sure' ? since + SIGN_MS : 0,
  );
}

/** Resolves once no caused work is left and a frame and a few tasks have passed without any. */
export async function settle(maxMs: number, late: boolean, drawn: boolean): Promise<Settled> {
  const { action } = tracking;
  const deadline = now() + maxMs;
  settlingSince ||= now();
  tracking.renewedAt = now();
  let quiet = false;
  while (!quiet && now() < deadline && tracking.action === action) {
    const until = busyUntil(late);
    if (until > now()) {
      await untilWoken(min(until, deadline));
      continue;
    }
    const { activity } = tracking;
    if (drawn && framedAt !== activity && (late || reactsToFrames())) await wait(100, (done) => requestFrame(done));
    framedAt = activity;
    for (let count = 0; count < QUIET_TASKS; count++) await nextTask();
    const animation = tracking.loading ? undefined : causedAnimation();
    if (animation) {
      await wait(deadline - now(), (done) => {
        for (const type of ['finish', 'cancel']) listen(animation, type, done, { once: true });
        ownTimer(done, LONGEST_ANIMATION_MS);
      });
      earlierAnimations.push(animation);
      tracking.activity++;
    }
    quiet = tracking.activity === activity && busyUntil(late) <= now();
    if (quiet && outcomeDueAt(settlingSince) > now()) {
      quiet = false;
      // A sign can also go without a mutation, as inside a shadow root.
      await untilWoken(now() + LOOK_AGAIN_MS);
    }
  }
  const running = tracking.pending
    .flatMap((work) => (work.label && deadlineOf(work) >= work.deadline ? work.label : []))
    .filter(({ kind, ms }, index, all) => all.findIndex((other) => other.kind === kind && other.ms === ms) === index);
  return {
    quiet: quiet || tracking.action !== action,
    activity: tracking.activity,
    changed: tracking.changedAt > 0,
    running,
  };
}
