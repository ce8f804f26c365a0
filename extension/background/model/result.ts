// What a call gives, before any of it is written.
import type { Reply } from '../../../protocol/wire.ts';
import type { Phrase } from '../../shared/phrase.ts';
import type { Problems } from './console.ts';
import type { SeenDialog } from './dialog.ts';
import type { PageReport } from './elements.ts';
import type { RequestReport } from './request.ts';
import type { Report, Step, Update } from './step.ts';
import type { TabSummary } from './tab-info.ts';

/**
 * The result of a tool that writes its own words. Each section's first line is at the left edge, and the rest is
 * indented.
 */
export interface Answer extends Omit<Reply, 'text'> {
  sections: Phrase[];
  /** The input that a script has sent. */
  steps?: Step[];
}

export interface ActionResult {
  step: Step;
  /** Missing in a batch, which has one report for all its steps in a tab. */
  report?: Report;
}

export interface BatchResult {
  /** Up to the first that failed. */
  results: Result[];
  tools: string[];
  /** `tab` is missing for the one that the reply is about. */
  reports: { tab?: TabSummary; report: Report }[];
  /** What the tool that ran the steps has to add. */
  closing?: Answer;
}

export type Result = Answer | ActionResult | BatchResult;

/** What happened in a tab since the agent's last call there. */
export interface News {
  /** The dev server has been building for longer than a call waits. */
  isBuilding?: boolean;
  updates: Update[];
  /** The page has changed since a reply named work that was still open. */
  hasLateChanges?: boolean;
  requests?: RequestReport;
  problems: Problems;
  /** What features have to say about the journal. */
  journalSections?: Phrase[];
  /** The agent's tab was this popup, which has closed. */
  backFrom?: number;
  userMovedTo?: number | 'another tab';
  /** What features have to tell. */
  findings?: Phrase[];
  page?: PageReport;
  dialog?: SeenDialog;
}

/** The tab that a reply is about. */
export interface Heading {
  tab: TabSummary;
  news: News[];
  /** Its mocks, emulation and the like. */
  features: Phrase[];
}

export function isFailure(result: Result): boolean {
  if ('results' in result) return result.results.some(isFailure) || !!result.closing?.isError;
  return 'step' in result ? !!result.step.failure : !!result.isError;
}

export function stepsOf(result: Result): Step[] {
  if ('results' in result) return result.results.flatMap(stepsOf);
  return 'step' in result ? [result.step] : (result.steps ?? []);
}

export function imagesOf(result: Result): string[] {
  if ('results' in result) return result.results.flatMap(imagesOf);
  return ('images' in result && result.images) || [];
}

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
