// Tells the worker how an action's work stands in this frame. The worker decides whether to wait on.
import type { BusySign, Shown, Work } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { followAnimations, forgetEarlierAnimations } from './animations.ts';
import { busySign } from './busy-signs.ts';
import { hydration } from './hydration.ts';
import { isTyping, reactsToFrames, requestFrame, smoothScroll, startNotingInput } from './input.ts';
import { longestTaskMs, noteFirstInput } from './long-tasks.ts';
import { amountOfText, startNotingMutations } from './mutations.ts';
import { adoptTimers, clearTrackerTimer, lastPageTimerAt, setTrackerTimer, takeUnseenTimers } from './timers.ts';
import { now, type TrackedWork, tracking } from './work.ts';

/** One look at a frame's work. Times are on the page's clock, and the fields are those of `Facts`. */
export interface FrameLook {
  now: number;
  /** Differs from the last look if work has begun or ended in between. */
  activity: number;
  work: Work[];
  /** For a new document, how much it shows. */
  loaded?: Shown;
  isTyping?: boolean;
  busy?: BusySign;
  wroteAt?: number;
  answeredAt?: number;
  pageTimerAt?: number;
  unseenTimerAt?: number;
  longestTaskMs?: number;
}

/** A message, a promise or a scheduler takes this many tasks to get from one known piece of work to the next. */
const QUIET_TASKS = 3;
const MAX_LISTED = 200;

const NativePromise = (async () => {})().constructor as PromiseConstructor;
const channel = new MessageChannel();
const post = channel.port2.postMessage.bind(channel.port2);
const waitingForTask: (() => void)[] = [];
channel.port1.onmessage = () => waitingForTask.shift()?.();

/** The count of activity at the last animation frame. Another frame is waited for only if it has changed. */
let activityAtFrame = -1;
let loaded: Shown = 'nothing';
/** As they stood at the first look after the input. */
let timersAtInput: Pick<FrameLook, 'pageTimerAt' | 'unseenTimerAt'> | undefined;

function nextTask(): Promise<void> {
  return new NativePromise((resolve) => {
    waitingForTask.push(resolve);
    post(0);
  });
}

/** Ends after `ms`, or sooner if `arrange` calls back. */
function wait(ms: number, arrange: (done: () => void) => void): Promise<void> {
  return new NativePromise((resolve) => {
    const timer = setTrackerTimer(resolve, ms);
    arrange(() => {
      clearTrackerTimer(timer);
      resolve();
    });
  });
}

export function beginLooking(): void {
  const onFrame = () => {
    activityAtFrame = tracking.activity;
  };
  startNotingInput({ onFirstEvent: noteFirstInput, onText: adoptTimers, onFrame });
  startNotingMutations();
  forgetEarlierAnimations();
  takeUnseenTimers();
  [timersAtInput, activityAtFrame] = [undefined, -1];
}

/** Whether a frame and a few tasks pass, within a moment, without work beginning or ending. */
async function fallsQuiet(waitsForFrame: () => boolean): Promise<boolean> {
  for (const deadline = now() + WAIT.moment; ; ) {
    const { activity } = tracking;
    // An iframe that is out of view gets no animation frames, so this wait has a limit.
    if (activityAtFrame !== activity && waitsForFrame()) await wait(WAIT.moment, (done) => requestFrame(done));
    activityAtFrame = activity;
    for (let count = 0; count < QUIET_TASKS; count++) await nextTask();
    if (!tracking.loading && activity === tracking.activity) followAnimations();
    if (activity === tracking.activity) return true;
    if (now() > deadline) return false;
  }
}

function factsOf({ kind, startedAt, ms, heardAt, loopSince, effects }: TrackedWork): Work[] {
  const loop = loopSince === undefined ? undefined : { since: loopSince, ...effects };
  return kind === 'request' || (ms ?? 0) > WAIT.action ? [] : [{ kind, startedAt, ms, heardAt, loop }];
}

/** `late`: the page's scripts ran before the tracker, and may hold the original timers and observers. */
export async function look(late: boolean, isTop: boolean): Promise<FrameLook> {
  if (!tracking.action) return { now: now(), activity: tracking.activity, work: [] };
  tracking.lookedAt = now();
  const { loading } = tracking;
  // A new document's mutations are watched only from the first look, since parsing makes so many.
  if (loading && !timersAtInput) startNotingMutations();
  const isQuiet = await fallsQuiet(() => isTop && (late || reactsToFrames()));
  timersAtInput ??= { pageTimerAt: lastPageTimerAt(), unseenTimerAt: late && takeUnseenTimers() ? now() : undefined };
  const work = [...tracking.pending].flatMap(factsOf).slice(-MAX_LISTED);
  if (loading && loaded !== 'content') loaded = amountOfText();
  if (!isQuiet) work.push({ kind: 'task', startedAt: now() });
  return {
    now: now(),
    activity: tracking.activity,
    work: [...work, ...smoothScroll(), ...(loading && isTop ? hydration() : [])],
    loaded: loading ? loaded : undefined,
    isTyping: isTyping(),
    // Looking for a sign makes Chrome compute styles, which would slow a page that is still rendering.
    busy: isQuiet ? busySign(loading) : undefined,
    wroteAt: tracking.wroteAt,
    answeredAt: tracking.answeredAt,
    ...timersAtInput,
    longestTaskMs: longestTaskMs(),
  };
}

/** Resolves once work has begun or ended since the look that counted `activity`, or after `ms`. */
export async function nextActivity(activity: number, ms: number): Promise<true> {
  if (activity === tracking.activity)
    await wait(ms, (done) => {
      tracking.wake = done;
    });
  return true;
}
