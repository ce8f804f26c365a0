// What is remembered of a tab, whether the debugger or the recorder saw it.

import browser from 'webextension-polyfill';
import { Ring } from '../model/ring.ts';
import type { Update } from '../model/step.ts';
import { type ConsoleEntry, ConsoleJournal } from './console-journal.ts';
import { HotUpdateState } from './hot-update-state.ts';
import { NetworkJournal } from './network-journal.ts';
import { ReplayMatcher } from './replay-matcher.ts';

/** What one agent has cleared from its view of the console. */
export interface Cleared {
  time: number;
  /** The entries that were there, each with its count of repeats at that time. */
  counts: WeakMap<ConsoleEntry, number>;
  /** How many entries there had been. The journal may drop that many without the agent missing one. */
  total: number;
}

export class Journal {
  readonly console = new ConsoleJournal(() => this.mark());
  readonly network: NetworkJournal;
  readonly replays = new ReplayMatcher();
  readonly updates = new Ring<Update>(20);
  /** By agent, the mark up to which it has been told. */
  readonly told = new WeakMap<object, number>();
  /** By agent. */
  readonly cleared = new WeakMap<object, Cleared>();
  /** When the debugger last attached and detached. In between, it sees all that the recorder does. */
  attachedAt = 0;
  detachedAt = 0;
  /** When the recorder first reported. */
  recordedSince: number | undefined;
  readonly hot = new HotUpdateState(this);
  loadedAt = 0;
  #url = '';
  #sequence = 0;

  constructor(nextRequestNumber: () => number) {
    this.network = new NetworkJournal(() => this.mark(), nextRequestNumber);
  }

  /**
   * The next number of one sequence for messages, requests and updates. Keep it to ask later what has happened since.
   */
  mark(): number {
    return ++this.#sequence;
  }

  noteUpdate(kind: Update['kind'], file?: string): void {
    this.updates.add({ sequence: this.mark(), kind, file });
  }

  /** A single-page app has gone to another route, so a load of that address counts as a reload. */
  noteRoute(url: string): void {
    this.#url = url;
  }

  noteLoad(url: string, isReload: boolean): void {
    this.noteUpdate(isReload || url === this.#url ? 'reload' : 'load');
    this.#url = url;
    this.loadedAt = Date.now();
    this.hot.noteLoad();
  }

  debuggerSaw(time: number): boolean {
    return (
      this.attachedAt > 0 && time >= this.attachedAt && (this.detachedAt < this.attachedAt || time <= this.detachedAt)
    );
  }
}

/** The journals of all tabs. */
export class Journals {
  readonly #journals = new Map<number, Journal>();
  readonly #nextRequestNumber: () => number;

  constructor(nextRequestNumber: () => number) {
    this.#nextRequestNumber = nextRequestNumber;
  }

  existing(tabId: number): Journal | undefined {
    return this.#journals.get(tabId);
  }

  of(tabId: number): Journal {
    const journal = this.existing(tabId) ?? new Journal(this.#nextRequestNumber);
    this.#journals.set(tabId, journal);
    return journal;
  }

  tabOfRequest(id: string): number | undefined {
    return this.#journals.entries().find(([, journal]) => journal.network.byId(id))?.[0];
  }

  forget(tabId: number): void {
    this.#journals.delete(tabId);
  }

  clear(): void {
    for (const journal of this.#journals.values()) {
      journal.console.clear();
      journal.network.requests.clear();
    }
  }

  follow(): void {
    browser.webNavigation.onCommitted.addListener(({ tabId, frameId, url, transitionType }) => {
      if (frameId === 0) this.existing(tabId)?.noteLoad(url, transitionType === 'reload');
    });
    for (const moved of [browser.webNavigation.onHistoryStateUpdated, browser.webNavigation.onReferenceFragmentUpdated])
      moved.addListener(({ tabId, frameId, url }) => frameId === 0 && this.existing(tabId)?.noteRoute(url));
  }
}
