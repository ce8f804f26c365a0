// How a script ended, as data.
import type { Phrase } from '../../shared/phrase.ts';
import type { Step } from './step.ts';

export interface ScriptOutcome {
  /** Its value. Missing if it gave none, or failed. */
  json?: string;
  /** How much of the value was left in the sandbox. */
  cutChars?: number;
  /** Says where the value went instead. */
  saved?: Phrase;
  /** The origin that its value and logs count as coming from. */
  site?: string;
  failure?: { line?: number; cause: Phrase };
  logs: string[];
  /** What it did not ask about but should know, beyond the report. */
  notes: Phrase[];
  /** Those that sent input. */
  steps: { step: Step; line?: number }[];
}
