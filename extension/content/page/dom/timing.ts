// Long walks over the page are generators that yield wherever they may be interrupted.

const SLICE_MS = 3;

export type Walk<Result> = Generator<void, Result, void>;

export function atOnce<Result>(walk: Walk<Result>): Result {
  for (;;) {
    const step = walk.next();
    if (step.done) return step.value;
  }
}

/** Runs only while the page has nothing else to do. Undefined if it was stopped. */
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
