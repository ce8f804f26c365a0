import { Masks } from '../../extension/background/secrets/masks.ts';

/** One agent's masks, numbered from 1. */
export function masksOf(known, mayKnow = () => true) {
  let last = 0;
  return new Masks(known, mayKnow, () => ++last);
}
