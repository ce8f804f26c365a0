// What each agent has done, kept in memory so that it can be exported as a test.

import QuickLRU from 'quick-lru';
import { KEPT_STEPS } from '../../../../protocol/limits.ts';
import type { Expectation } from '../../../../protocol/script-steps.ts';
import type { AgentInfo } from '../../../../protocol/wire.ts';
import type { Outcome, SpecTarget } from '../../../shared/export/model.ts';
import type { Conditions } from '../../model/emulation.ts';
import type { MockRule } from '../../model/request.ts';
import type { Step } from '../../model/step.ts';
import type { OtherStep } from '../../tools/hooks.ts';

const REMEMBERED_AGENTS = 20;
const ENTERED_TEXTS = 12;
const ENTERED_CHARS = 200;

/** What is in force in a tab. */
export interface Setting {
  mocks: MockRule[];
  conditions: Conditions;
}

export interface PlacedOutcome extends Pick<Outcome, 'claim' | 'isIncidental'> {
  tabId: number;
  place: SpecTarget;
}

/** A script's `expect`. Without a place it is about the page. */
export interface ScriptExpect {
  kind: 'expect';
  place?: SpecTarget;
  matcher: string;
  expectation: Expectation;
  ms: number;
}

export interface Answered {
  method: string;
  url: string;
  status: number;
}

export interface Entry extends Setting {
  tabId: number;
  step?: Step;
  other?: OtherStep | ScriptExpect | { kind: 'value expect' };
  identity?: string;
  /** A script has opened its tab with `newPage`. */
  isInNewPage: boolean;
  /** The tab's address before and after. */
  from: string;
  url: string;
  outcomes: PlacedOutcome[];
  /** What a wait or a search by scrolling found. */
  found?: PlacedOutcome;
  viewport?: { width: number; height: number };
  /** The key of the document that it acted in, if that had fetched scripts after its load event. */
  lateScriptsIn?: string;
  opened: { tabId: number; url?: string }[];
  downloads: string[];
  /** It asked the server several times, as for each key of a search, and perhaps an answer was overtaken. */
  questions?: 'several' | 'raced';
  /** Its last calls to the app's own server: one that changes something, and one that only reads. */
  write?: Answered;
  read?: Answered;
}

export class StepLog {
  readonly entries: Entry[] = [];
  /** The tabs whose first entries have been dropped. */
  readonly cutShort = new Set<number>();
  /** By each tab that a script has opened with `newPage`, the tab from which it did. */
  readonly newPages = new Map<number, number>();
  /** The last few texts that the agent has put into pages, passwords apart. Where they show up, that is an outcome. */
  entered: string[] = [];
  /** The first lines of the page that the agent last worked in. */
  seen: { tabId: number; lines: string[] } | undefined;
  /** Outcomes that pages have been asked for, and have yet to give. */
  readonly awaited = new Set<Promise<unknown>>();

  add(entry: Entry): void {
    if (this.entries.push(entry) > KEPT_STEPS) this.cutShort.add((this.entries.shift() as Entry).tabId);
  }

  noteEntered(texts: string[]): void {
    // A page shows a text of several lines in pieces.
    const pieces = texts.flatMap((text) => (text.includes('\n') ? [text, ...text.trim().split('\n').slice(-2)] : text));
    const short = pieces.map((text) => text.trim()).filter((text) => text && text.length <= ENTERED_CHARS);
    this.entered = [...this.entered, ...short].slice(-ENTERED_TEXTS);
  }

  /** Those of a tab, of the tabs that led to it, and of the popups that any of them opened. */
  around(tabId: number): Entry[] {
    const openerOf = (id: number) =>
      this.newPages.get(id) ?? this.entries.find(({ opened }) => opened.some((tab) => tab.tabId === id))?.tabId;
    const rootOf = (id: number): number => {
      const opener = openerOf(id);
      return opener === undefined ? id : rootOf(opener);
    };
    const root = rootOf(tabId);
    const family = new Set([...new Set(this.entries.map((entry) => entry.tabId))].filter((id) => rootOf(id) === root));
    return this.entries.filter((entry) => family.has(entry.tabId));
  }
}

export class StepLogs {
  /** An agent that calls from the command line connects anew each time. */
  readonly #byAgent = new QuickLRU<string, StepLog>({ maxSize: REMEMBERED_AGENTS });
  /** Reports whose outcomes are yet to be chosen. */
  readonly due = new Set<{ tabId: number; log: StepLog; choose(): Promise<unknown> }>();

  of({ id, scope }: AgentInfo): StepLog {
    const log = this.#byAgent.get(`${scope.id} ${id}`) ?? new StepLog();
    this.#byAgent.set(`${scope.id} ${id}`, log);
    return log;
  }

  clear(): void {
    this.#byAgent.clear();
  }
}
