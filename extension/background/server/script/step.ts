// One step of a script, as its handler gets it.
import type { ScriptStepName, StepArgs, StepOptions } from '../../../../protocol/script-steps.ts';
import type { Phrase } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';

/** The script gets it as an error named "TimeoutError", as in Playwright. */
export class TimeoutError extends Refusal {}

export interface StepTiming {
  /** What the script called, such as `locator.click`. */
  method: string;
  line: number | undefined;
  timeoutMs: number;
  deadline: number;
  /** The script does its own waiting afterwards. */
  noWait: boolean;
}

export interface ScriptStep<Name extends ScriptStepName> extends StepTiming {
  args: StepArgs<Name>;
  options: StepOptions<Name>;
}

export function msLeft({ deadline }: StepTiming): number {
  return Math.max(0, deadline - performance.now());
}

/** An attempt has failed and may be repeated. `why` is asked only when the time is up. */
export class NotYet {
  readonly why: () => Phrase | Promise<Phrase>;

  constructor(why: NotYet['why']) {
    this.why = why;
  }
}
