// Waiting for the page, and spreading long work over its idle time.
import { rootsIn } from './tree.ts';

/** Not `setTimeout`: that would use up a timer id, from which the tracker would infer that the page has set a timer. */
export function pause(ms = 0): Promise<void> {
  return scheduler.postTask(() => {}, { delay: ms });
}

/** Waits until the next paint. An iframe that is out of view is never painted, so the wait has a limit. */
export async function nextFrame(): Promise<void> {
  await Promise.race([new Promise(requestAnimationFrame), pause(100)]);
  await pause();
}

/** Caches a function's results until the running task ends, after which the page may have changed. */
export function cachedPerTask<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (known.size === 0) queueMicrotask(() => known.clear());
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

type AnimationRoot = Document | ShadowRoot;

export function runningAnimations(roots: Iterable<AnimationRoot | Element>): Animation[] {
  return [...roots].flatMap((root) => root.getAnimations()).filter(({ playState }) => playState === 'running');
}

/** Waits for the transitions and animations that will end within `ms`, and for those that they start. */
export async function untilAnimationsEnd(
  ms: number,
  roots: (AnimationRoot | Element)[] = [...rootsIn(document)],
): Promise<void> {
  const deadline = performance.now() + ms;
  for (;;) {
    const leftMs = deadline - performance.now();
    const ending = runningAnimations(roots).filter(
      ({ effect, currentTime }) => Number(effect?.getComputedTiming().endTime) - Number(currentTime) < leftMs,
    );
    if (ending.length === 0 || leftMs <= 0) return;
    await Promise.race([Promise.allSettled(ending.map(({ finished }) => finished)), pause(leftMs)]);
  }
}

const SLICE_MS = 3;

/** A long walk over the page, as a generator that yields wherever it may be interrupted. */
export type Walk<Result> = Generator<void, Result, void>;

export function atOnce<Result>(walk: Walk<Result>): Result {
  for (;;) {
    const step = walk.next();
    if (step.done) return step.value;
  }
}

/** Runs a walk in short slices while the page is idle. Undefined if it was aborted. */
export async function inSlices<Result>(walk: Walk<Result>, signal: AbortSignal): Promise<Result | undefined> {
  const slice = () => {
    const end = performance.now() + SLICE_MS;
    let step = walk.next();
    while (!step.done && performance.now() < end) step = walk.next();
    return step;
  };
  for (;;) {
    const step = await scheduler.postTask(() => (signal.aborted ? undefined : slice()), { priority: 'background' });
    if (!step || step.done) return step?.value;
  }
}
