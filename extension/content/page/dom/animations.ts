// The page's running animations, in shadow roots too.
import { pause, rootsIn } from './tree.ts';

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
