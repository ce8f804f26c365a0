// What each agent has done, kept in memory so that it can be exported as a test.
import QuickLRU from 'quick-lru';
import type { ToolArgs } from '../../../protocol/tools.ts';
import type { AgentInfo } from '../../../protocol/wire.ts';
import type { Notes, Outcome } from '../../shared/spec/model.ts';
import type { MockRule } from './mock-rules.ts';
import type { Place, Step } from './step.ts';
import type { StoredKind } from './stored.ts';

export const TRAIL_ENTRIES = 500;
const REMEMBERED_AGENTS = 20;
const ENTERED_TEXTS = 12;
const ENTERED_CHARS = 200;

/** Only a script sets the other media features. */
export type Conditions = Omit<ToolArgs<'emulate'>, 'reset' | 'tabId'> & {
  media?: 'screen' | 'print';
  reducedMotion?: 'reduce' | 'no-preference';
  forcedColors?: 'active' | 'none';
  contrast?: 'more' | 'no-preference';
};

/** What is in force in a tab. */
export interface Setting {
  mocks: MockRule[];
  conditions: Conditions;
}

export interface Finding extends Pick<Outcome, 'claim' | 'isIncidental'> {
  /** Tells it from those of all other documents too. */
  key: string;
  tabId: number;
  place: Place;
}

/** A change that is no action, and so has no step. */
export type Deed =
  | { kind: 'script' }
  | { kind: 'close' }
  /** Without a value it deletes, and without a name it clears. */
  | { kind: 'storage'; area?: StoredKind; name?: string; value?: string };

export interface Entry extends Setting {
  number: number;
  tabId: number;
  step?: Step;
  deed?: Deed;
  /** The tab's address before and after. */
  from: string;
  url: string;
  findings: Finding[];
  /** What a wait or a search by scrolling found. */
  found?: Finding;
  scrollTop?: number;
  viewport?: Notes['viewport'];
  /** Its input led to another document, as a form's does. */
  hasLeft?: boolean;
  /** The page has been asked for its outcomes. */
  isConcluded: boolean;
  opened: { tabId: number; url?: string }[];
  downloads: string[];
  /** It asked the server several times, as for each key of a search, and perhaps an answer was overtaken. */
  questions?: 'several' | 'raced';
  /** Its calls that change something on the server. */
  writes: { method: string; url: string; status: number }[];
}

export class Trail {
  entries: Entry[] = [];
  /** The tabs whose first entries have been dropped. */
  readonly cutShort = new Set<number>();
  /** The last few texts that the agent has put into pages, passwords apart. */
  entered: string[] = [];
  /** `Notes.seen` of the page that the agent last worked in. */
  seen: { tabId: number; hashes: number[] } | undefined;

  add(entry: Entry): void {
    if (this.entries.push(entry) > TRAIL_ENTRIES) this.cutShort.add((this.entries.shift() as Entry).tabId);
  }

  noteEntered(texts: string[]): void {
    const short = texts.map((text) => text.trim()).filter((text) => text && text.length <= ENTERED_CHARS);
    this.entered = [...this.entered, ...short].slice(-ENTERED_TEXTS);
  }

  retract(keys: string[]): void {
    for (const entry of this.entries) entry.findings = entry.findings.filter(({ key }) => !keys.includes(key));
  }

  /** Those of a tab, of the tabs that led to it, and of the popups that any of them opened. */
  around(tabId: number): Entry[] {
    const openerOf = (id: number) => this.entries.find(({ opened }) => opened.some((tab) => tab.tabId === id))?.tabId;
    const rootOf = (id: number): number => {
      const opener = openerOf(id);
      return opener === undefined ? id : rootOf(opener);
    };
    const root = rootOf(tabId);
    const family = new Set([...new Set(this.entries.map((entry) => entry.tabId))].filter((id) => rootOf(id) === root));
    return this.entries.filter((entry) => family.has(entry.tabId));
  }
}

export class Trails {
  /** An agent that calls from the command line connects anew each time. */
  readonly #byAgent = new QuickLRU<string, Trail>({ maxSize: REMEMBERED_AGENTS });
  /** Pages outlive this worker, and must not take a new step for the last one that they saw. */
  #lastNumber = Date.now();

  of({ id, scope }: AgentInfo): Trail {
    const trail = this.#byAgent.get(`${scope.id} ${id}`) ?? new Trail();
    this.#byAgent.set(`${scope.id} ${id}`, trail);
    return trail;
  }

  nextNumber(): number {
    return ++this.#lastNumber;
  }

  clear(): void {
    this.#byAgent.clear();
  }
}
