import browser from 'webextension-polyfill';
import { Journal } from './journal.ts';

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
