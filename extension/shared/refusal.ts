import { TabwireError } from '../../protocol/errors.ts';
import type { Phrase } from './phrase.ts';

/** A foreseen failure whose cause quotes a page or the agent. Only the renderer can write it out safely. */
export class Refusal extends TabwireError {
  readonly phrase: Phrase;

  constructor(phrase: Phrase) {
    super('The page did not allow that.');
    this.phrase = phrase;
  }
}
