// Tells the worker how an action's work stands in this frame. The worker decides whether to wait on.
import type { BusySign, Shown, Work } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { followAnimations, forgetEarlierAnimations } from './animations.ts';
import { busySign } from './busy-signs.ts';
import { isTyping, reactsToFrames, requestFrame, smoothScroll, startNotingInput } from './drawing.ts';
import { amountOfText, startNotingEffects } from './effects.ts';
import { hydration } from './hydration.ts';
import { longestTaskMs } from './long-tasks.ts';
import { adoptTimers, clearOwnTimer, lastPageTimerAt, ownTimer, takeUnseenTimers } from './timers.ts';
import { now, type TrackedWork, tracking } from './work.ts';

/** Times are on the page's clock. */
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

let framedAt = -1;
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
    const timer = ownTimer(resolve, ms);
    arrange(() => {
      clearOwnTimer(timer);
      resolve();
    });
  });
}

export function beginLooking(): void {
  const noteFrame = () => {
    framedAt = tracking.activity;
  };
  startNotingInput(noteFrame, adoptTimers);
  startNotingEffects();
  forgetEarlierAnimations();
  takeUnseenTimers();
  [timersAtInput, framedAt] = [undefined, -1];
}

/** Whether a frame and a few tasks pass, within a moment, without work beginning or ending. */
async function fallsQuiet(waitsForFrame: () => boolean): Promise<boolean> {
  for (const deadline = now() + WAIT.moment; ; ) {
    const { activity } = tracking;
    // A frame out of view gets no animation frames.
    if (framedAt !== activity && waitsForFrame()) await wait(WAIT.moment, (done) => requestFrame(done));
    framedAt = activity;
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
  tracking.renewedAt = now();
  const { loading } = tracking;
  // Parsing changes too much to be worth watching.
  if (loading && !timersAtInput) startNotingEffects();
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
    // It has Chrome work out the styles, which a page in the midst of rendering should be spared.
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
