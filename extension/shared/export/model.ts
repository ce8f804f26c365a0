// What a page tells the worker for the sake of an exported test: how to find an element again, and what a step showed.
import type { Point } from '../page-model.ts';

/** Text to look for, without the parts that change by themselves. */
export interface TextMatch {
  /** The whole text that it was taken from. A secret may not be recognizable in a part of it. */
  source: string;
  /** A part of the text, or with `isPattern` the source of a regular expression. */
  text: string;
  isPattern?: true;
  exact?: true;
}

export type SpecQuery =
  | { by: 'role'; role: string; name?: TextMatch }
  | { by: 'label' | 'placeholder' | 'text' | 'title'; text: TextMatch }
  | { by: 'test id' | 'css'; value: string };

/** One link of a Playwright locator: a query, and what narrows it. */
export interface LocatorLink {
  query: SpecQuery;
  hasText?: TextMatch;
  /** It holds an element with this text. */
  has?: TextMatch;
  visible?: true;
  nth?: number;
}

/** Outermost first. */
export type SpecLocator = LocatorLink[];

export interface NamedElement {
  id: number;
  /** A selector of the agent's with which Playwright finds it and no other. */
  locator?: string;
  /** The point of its frame's viewport, if the agent gave only that. */
  at?: Point;
}

/** What an action is about to do with an element. */
export interface ElementUse {
  /** The element that takes the input, where that is another, such as the field in a wrapper. */
  usedId?: number;
  pointer?: 'click' | 'move';
  /** From the element's top left corner. */
  offset?: Point;
  /** The elements that had to be hovered before this one showed, such as its menu. Outermost first. */
  holders?: number[];
}

/** How a test finds an element. */
export interface SpecTarget {
  /** Outermost first. */
  frames: SpecLocator[];
  /** A string is a selector that the agent gave, in Playwright's syntax. */
  locator: SpecLocator | string;
  /** Where the pointer goes, if not to the middle. */
  position?: Point;
  /** To be hovered first. */
  holders?: SpecTarget[];
}

export type ElementState =
  | { is: 'visible' | 'gone' | 'enabled' | 'disabled' | 'checked' | 'unchecked' }
  | { is: 'text' | 'containing' | 'value'; text: TextMatch }
  | { is: 'filled' }
  | { is: 'attribute'; name: string; value: string }
  | { is: 'class'; name: string; has: boolean }
  | { is: 'count'; count: number };

/** Something that held after a step. */
export interface Outcome {
  locator: SpecLocator;
  claim: ElementState;
  /** It is one of many things on a new page, so it says little about the step. */
  isIncidental?: true;
}
