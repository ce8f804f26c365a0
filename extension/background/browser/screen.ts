// What the user is looking at, and putting it back when an agent's page has pushed in front of it.
import browser from 'webextension-polyfill';
import { ignore, within } from '../../../protocol/async.ts';
import { Signal } from '../model/signal.ts';
import type { TabInfo } from '../model/tab-info.ts';
import { queryTabs } from './tabs.ts';

interface Activation {
  tabId: number;
  windowId: number;
  at: number;
}

/** How long agents' clicks are held back after the popup opens, so that the user can reach Pause. */
const POPUP_MS = 4000;

/**
 * A tab that Chrome has unloaded has no size, takes no click and paints nothing until it has been shown, whatever is
 * emulated. Both switches are sent together, so the user's tab is back at once.
 */
export function showOnce({ id, windowId, groupId }: TabInfo): Promise<void> {
  // One at a time, or a second would take the first for the user's tab.
  return navigator.locks.request('show once', async () => {
    const [front] = await queryTabs({ active: true, windowId });
    const group = groupId === -1 ? undefined : await chrome.tabGroups.get(groupId);
    await Promise.all([id, front?.id ?? id].map((tabId) => browser.tabs.update(tabId, { active: true })));
    if (group?.collapsed) await chrome.tabGroups.update(groupId, { collapsed: true });
  });
}

export class UserScreen {
  /** A page has opened a tab. Chrome's `openerTabId` names the wrong tab when the opener is in the background. */
  readonly tabOpened = new Signal<[openerId: number, tabId: number]>();
  readonly tabClosed = new Signal<[tabId: number]>();
  /**
   * Counts the user's moves between tabs and windows. While it stays the same, a call need not ask Chrome for the
   * active tab.
   */
  moves = 0;
  /** Set for the first moments of Tabwire's popup. Chrome closes that when a page is clicked, even by an agent. */
  justOpenedPopup: Promise<unknown> | undefined;
  /** The latest last. */
  #activations: Activation[] = [];
  #focusedWindows: number[] = [];
  #focusChangedAt = 0;

  follow(): void {
    const { tabs, windows, webNavigation } = browser;
    const without = (gone: number) => this.#activations.filter(({ tabId }) => tabId !== gone);
    tabs.onActivated.addListener((activation) => {
      this.moves++;
      this.#activations = [...without(activation.tabId).slice(-100), { ...activation, at: Date.now() }];
    });
    tabs.onRemoved.addListener((removed) => {
      this.#activations = without(removed);
      this.tabClosed.emit(removed);
    });
    windows.onFocusChanged.addListener((windowId) => {
      // On Linux, moving from one window to another passes through "none".
      const passing = this.#focusedWindows.at(-1) === windows.WINDOW_ID_NONE && Date.now() - this.#focusChangedAt < 200;
      this.#focusedWindows = [...this.#focusedWindows.slice(-10, passing ? -1 : undefined), windowId];
      this.#focusChangedAt = Date.now();
      this.moves++;
    });
    webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) =>
      this.tabOpened.emit(sourceTabId, tabId),
    );
    void queryTabs({ active: true }).then((active) =>
      this.#activations.unshift(...active.map(({ id, windowId }) => ({ tabId: id, windowId, at: 0 }))),
    );
    windows.getLastFocused().then(({ id = -1 }) => this.#focusedWindows.unshift(id), ignore);
  }

  async activeTab(): Promise<TabInfo | undefined> {
    return (await queryTabs({ active: true, lastFocusedWindow: true }))[0];
  }

  /** Gives the function to call when the popup has closed. */
  popupOpened(): () => void {
    const { promise: closed, resolve } = Promise.withResolvers<void>();
    const justOpened = within(POPUP_MS, closed).finally(() => {
      if (this.justOpenedPopup === justOpened) this.justOpenedPopup = undefined;
    });
    this.justOpenedPopup = justOpened;
    return resolve;
  }

  /** Whether the tab has been its window's active one at any time since then. */
  wasInFront(tabId: number, since: number): boolean {
    const index = this.#activations.findIndex((each) => each.tabId === tabId);
    const [latest, ...later] = index < 0 ? [] : this.#activations.slice(index);
    return !!latest && (later.find(({ windowId }) => windowId === latest.windowId)?.at ?? since) >= since;
  }

  /**
   * Puts back what the user was looking at before this tab came to the front, unless that was the tab `unlessItWas`.
   */
  async restoreFront(raisedTabId: number, unlessItWas?: number): Promise<void> {
    const raised = await browser.tabs.get(raisedTabId);
    const earlier = this.#activations.filter(({ tabId }) => tabId !== raisedTabId);
    const isNewWindow = !earlier.some(({ windowId }) => windowId === raised.windowId);
    const userWindowId = this.#focusedWindows.findLast((id) => !isNewWindow || id !== raised.windowId);
    const watched = earlier.findLast(({ windowId }) => windowId === userWindowId) ?? earlier.at(-1);
    if (watched?.tabId === unlessItWas) return;
    const displaced = earlier.findLast(({ windowId }) => windowId === raised.windowId);
    if (raised.active && displaced) await browser.tabs.update(displaced.tabId, { active: true });
    const windowBefore = this.#focusedWindows.findLast((id) => id !== raised.windowId);
    const tookWindow = isNewWindow || Date.now() - this.#focusChangedAt < 1000;
    if (tookWindow && windowBefore !== undefined && windowBefore !== browser.windows.WINDOW_ID_NONE)
      await browser.windows.update(windowBefore, { focused: true });
  }
}
