// Console messages as data.

import type { ConsoleLevel } from '../../shared/console-format.ts';
import type { Phrase } from '../../shared/phrase.ts';
import type { CookieFault } from './request.ts';
import type { ScriptPosition, SourcePlace } from './stack.ts';

export interface ConsoleMessage {
  /** `request` is the browser's own line about a failed request; `click` is the user's. */
  kind: 'console' | 'uncaught' | 'browser' | 'request' | 'navigation' | 'click' | 'feature';
  level: ConsoleLevel;
  time: number;
  text: string;
  stack: ScriptPosition[];
  count: number;
  /** The frame and the top page that it came from. An agent must be able to reach both. */
  sites: string[];
  /** Missing for the top frame. */
  from?: 'worker' | 'service worker' | 'shared worker' | 'frame';
  /** The address of the request, script or cookie that the browser's own message is about. */
  about?: string;
  rejectedCookie?: CookieFault;
  /** A line that a feature has put under an error, such as its locals. */
  note?: Phrase;
  /** The whole of an entry that a feature has added, such as a logpoint's values. */
  featureLine?: Phrase;
}

/** A message whose positions have been traced to the developer's files. */
export interface LocatedMessage extends ConsoleMessage {
  /** Its text, with each stack in it taken apart. */
  parts: (string | SourcePlace[])[];
  /** Where it was logged from. */
  loggedFrom: SourcePlace[];
}

/** Errors and warnings, each once, and how many more there were. */
export interface Problems {
  listed: LocatedMessage[];
  others: number;
}

/** The part of a tab's journal that a report or news is about: what came after one mark, up to another. */
export interface JournalSpan {
  since: number;
  until: number;
  isNews: boolean;
  /** Its errors and warnings that are listed. A feature may give one a `note`. */
  problems: Problems;
}

/** False for the marks of loads and clicks that lie between messages. */
export function isMessage({ kind }: Pick<ConsoleMessage, 'kind'>): boolean {
  return kind !== 'navigation' && kind !== 'click';
}
