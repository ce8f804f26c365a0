// What a page tells the worker for the sake of an exported test: how to find an element again, and what a step showed.
import type { Point } from '../page-model.ts';

/** Text to look for, without the parts that change by themselves. */
export interface Wording {
  /** All of the text that it was taken from, in which alone a secret can be recognized. */
  source: string;
  /** A part of the text, or with `isPattern` the source of a regular expression. */
  text: string;
  isPattern?: true;
  exact?: true;
}

export type Query =
  | { by: 'role'; role: string; name?: Wording }
  | { by: 'label' | 'placeholder' | 'text' | 'title'; text: Wording }
  | { by: 'test id' | 'css'; value: string };

/** One link of a Playwright locator: a query, and what narrows it. */
export interface Hop {
  query: Query;
  hasText?: Wording;
  /** It holds an element with this text. */
  has?: Wording;
  visible?: true;
  nth?: number;
}

/** Outermost first. */
export type Locator = Hop[];

export interface Located {
  id: number;
  /** Missing inside a closed shadow root. */
  locator?: Locator;
  /** Where the pointer goes, if not to the middle. */
  position?: Point;
  isHidden?: true;
}

export type Claim =
  | { is: 'visible' | 'gone' | 'enabled' | 'disabled' | 'checked' | 'unchecked' }
  | { is: 'text' | 'containing' | 'value'; text: Wording }
  | { is: 'attribute'; name: string; value: string }
  | { is: 'class'; name: string; has: boolean }
  | { is: 'count'; count: number };

/** Something that held after a step. */
export interface Outcome {
  /** Counts within one document. */
  key: number;
  locator: Locator;
  claim: Claim;
  /** It may have other causes: it is one of many things on a new page, or the page's own polling wrote it. */
  isIncidental?: true;
}

/** Comes with each call to a page during a step. */
export interface Cue {
  step: number;
  /** The step's input has been sent. */
  hasActed: boolean;
  /** What has changed since the last report: the outcomes of a step that had none, or the work of a script. */
  since?: 'owed' | 'foreign';
  /** Text that the agent has put in. It does not change by itself, and where it shows up, that is an outcome. */
  entered: string[];
  /** For a document's first call: `Notes.seen` of the one that it may have replaced. */
  seen?: number[];
}

/** Comes back with the answer. */
export interface Notes {
  located?: Located;
  outcomes?: Outcome[];
  /** What `wait_for` or a search by scrolling found, and how far that had scrolled. */
  found?: Outcome;
  scrollTop?: number;
  /** The keys of earlier outcomes that have since changed by themselves. */
  unsteady?: number[];
  /** Hashes of the first lines, by which the next document tells what is new in it. */
  seen?: number[];
  viewport?: { width: number; height: number };
  fault?: Pick<Error, 'name' | 'message' | 'stack'>;
}
