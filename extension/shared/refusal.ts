import { TabwireError } from '../../protocol/errors.ts';
import type { Phrase } from './phrase.ts';

/** A foreseen failure whose message has page text in it. It is a phrase, so that this text is masked and quoted. */
export class Refusal extends TabwireError {
  readonly phrase: Phrase;

  constructor(phrase: Phrase) {
    super('The page did not allow that.');
    this.phrase = phrase;
  }
}
