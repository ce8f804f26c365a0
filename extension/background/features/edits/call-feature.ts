// The hooks by which a feature takes part in every call that reads a page. `main.ts` lists the features.
import type { Phrase } from '../../../shared/phrase.ts';
import type { Step } from '../../model/step.ts';
import type { Pages } from '../../page/pages.ts';

export interface Finding {
  section: Phrase;
  /** The reply must not go on to say that nothing changed on the page. */
  isChange: boolean;
}

export interface CallFeature {
  /** A call has got the tab. */
  beforeCall(pages: Pages): void;
  /** What the agent has missed since its last call. The page can answer. */
  news(pages: Pages): Promise<Finding | undefined>;
  afterStep(pages: Pages, step: Step): Promise<Finding | undefined>;
  /** No call has the tab any more, and none waits for it. */
  whenIdle(pages: Pages): void;
}
