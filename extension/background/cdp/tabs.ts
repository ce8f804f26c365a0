// The `Tab` of each tab that an agent has used. Chrome's debugger events are passed to them from here.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { Signal } from '../model/signal.ts';
import { SharedWorkers } from './shared-workers.ts';
import { AuthRequests } from './sign-ins.ts';
import { Tab } from './tab.ts';

export class Tabs {
  readonly added = new Signal<[Tab]>();
  readonly removed = new Signal<[tabId: number]>();
  /** The user pressed Cancel on Chrome's debugging bar. */
  readonly cancelled = new Signal();
  readonly #authRequests = new AuthRequests();
  readonly #tabs = new Map<number, Tab>();
  readonly #sharedWorkers = new SharedWorkers(() => this.all);

  get all(): Tab[] {
    return [...this.#tabs.values()];
  }

  existing(tabId: number): Tab | undefined {
    return this.#tabs.get(tabId);
  }

  of(tabId: number): Tab {
    const known = this.#tabs.get(tabId);
    if (known) return known;
    const tab = new Tab(tabId, this.#authRequests);
    this.#tabs.set(tabId, tab);
    this.#sharedWorkers.watch(tab);
    this.added.emit(tab);
    return tab;
  }

  async releaseAll(): Promise<void> {
    await Promise.all(this.all.map((tab) => tab.release()));
    // An earlier run of this worker may have left attachments behind.
    for (const { attached, tabId } of await chrome.debugger.getTargets()) {
      if (attached && tabId && !this.existing(tabId)?.connection.attached)
        await chrome.debugger.detach({ tabId }).catch(ignore);
    }
  }

  follow(): void {
    chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId, targetId }, name, event) => {
      if (targetId) this.#sharedWorkers.receive(targetId, name, event);
      const tab = this.existing(tabId);
      tab?.connection.receive(sessionId, name, event);
      tab?.changed.emit();
    });
    chrome.debugger.onDetach.addListener(({ tabId = -1, targetId }, reason) => {
      if (targetId) this.#sharedWorkers.drop(targetId);
      if (reason === 'canceled_by_user') this.cancelled.emit();
      this.existing(tabId)?.connection.detached();
    });
    browser.tabs.onRemoved.addListener((tabId) => this.#remove(tabId));
    browser.tabs.onReplaced.addListener((_, oldId) => this.#remove(oldId));
  }

  #remove(tabId: number): void {
    const tab = this.existing(tabId);
    this.#tabs.delete(tabId);
    this.removed.emit(tabId);
    tab?.closed();
  }
}
