// The animations that an action has started: those whose end may be part of its outcome, and spinners.
import { boxOf, closest, listen, parentOf, textOf } from './built-ins.ts';
import { finish, start } from './work.ts';

/** The properties that only change how an element is painted. */
const PAINT = /color|shadow|outline|background|fill|stroke|filter|decoration/i;
/** The keys of a keyframe that are no CSS properties. */
const TIMING = /^(?:offset|computedOffset|easing|composite)$/;
/** A placeholder or a bar is at least this wide or this high. A caret, or the dot of a "live" badge, is not. */
const PLACEHOLDER_PX = { width: 48, height: 24 };
/** This many siblings that move without end are a row of dots. */
const DOTS = 3;

/** Those that were running before the action. */
let earlier = new WeakSet<Animation>();
let followed = new WeakSet<Animation>();

const allAnimations = (): Animation[] => Document.prototype.getAnimations.call(document);

function propertiesOf(effect: KeyframeEffect): string[] {
  return effect.getKeyframes().flatMap((frame) => Object.keys(frame).filter((key) => !TIMING.test(key)));
}

function started(): { animation: Animation; effect: KeyframeEffect; endTime: number }[] {
  return allAnimations().flatMap((animation) => {
    if (earlier.has(animation) || animation.playState !== 'running' || animation.timeline !== document.timeline)
      return [];
    const { effect } = animation;
    return effect instanceof KeyframeEffect
      ? { animation, effect, endTime: Number(effect.getComputedTiming().endTime) }
      : [];
  });
}

export function forgetEarlierAnimations(): void {
  [earlier, followed] = [new WeakSet(allAnimations()), new WeakSet()];
}

const isRipple = ({ target }: KeyframeEffect): boolean =>
  !!target && !textOf(target) && !!closest(target, 'button,a,label,[role]:not(main,div)');

/** A button's colour fading under the pointer, or a ripple, leads to nothing that could be reported. */
function isCosmetic(animation: Animation, effect: KeyframeEffect): boolean {
  const { target, pseudoElement } = effect;
  if (pseudoElement?.match(/before|after/) || isRipple(effect)) return true;
  const isEmpty = !!target && !textOf(target);
  // The script that made an animation may be waiting for it.
  if (!(animation instanceof CSSTransition || animation instanceof CSSAnimation)) return false;
  return propertiesOf(effect).every((key) => PAINT.test(key) || (isEmpty && key === 'opacity'));
}

/** Starts a piece of work for each new animation that will end and is not cosmetic. */
export function followAnimations(): void {
  for (const { animation, effect, endTime } of started()) {
    if (followed.has(animation) || endTime === Number.POSITIVE_INFINITY) continue;
    followed.add(animation);
    if (isCosmetic(animation, effect)) continue;
    const work = start('animation', 'animation', { ms: endTime - Number(animation.currentTime) });
    for (const type of ['finish', 'cancel']) listen(animation, type, () => finish(work), { once: true });
  }
}

const rotates = (effect: KeyframeEffect): boolean =>
  effect.getKeyframes().some(({ rotate, transform }) => !!rotate || `${transform}`.includes('rotate'));

function isPlaceholder(element: Element): boolean {
  const { width = 0, height = 0 } = boxOf(element) ?? {};
  return !textOf(element)?.trim() && (width >= PLACEHOLDER_PX.width || height >= PLACEHOLDER_PX.height);
}

/** What has begun to move without end, as a spinner, a skeleton, a sliding bar or a row of dots does. */
export function spinners(): Element[] {
  const endless = started().flatMap(({ effect, endTime }) =>
    effect.target && endTime === Number.POSITIVE_INFINITY ? { effect, target: effect.target } : [],
  );
  const siblings = Map.groupBy(endless, ({ target }) => parentOf(target));
  const isDot = (target: Element) => (siblings.get(parentOf(target))?.length ?? 0) >= DOTS;
  return endless.flatMap(({ effect, target }) =>
    rotates(effect) || isPlaceholder(target) || isDot(target) ? target : [],
  );
}
