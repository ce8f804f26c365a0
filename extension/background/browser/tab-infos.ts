// Chrome's facts about tabs, kept until it says that they have changed. Asking twice a call would be a third of a quick call's time.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import type { TabInfo } from '../model/tab-info.ts';

export function askForTab(tabId: number): Promise<TabInfo | undefined> {
  return browser.tabs.get(tabId).catch(ignore) as Promise<TabInfo | undefined>;
}

export async function queryTabs(query: chrome.tabs.QueryInfo): Promise<TabInfo[]> {
  return (await browser.tabs.query(query)).filter((tab): tab is TabInfo => tab.id !== undefined);
}

export class TabInfos {
  readonly #infos = new Map<number, Promise<TabInfo | undefined>>();
  #listening = false;

  async get(tabId: number): Promise<TabInfo | undefined> {
    if (!this.#listening) this.#listen();
    const asked = this.#infos.get(tabId) ?? askForTab(tabId);
    this.#infos.set(tabId, asked);
    const info = await asked;
    // A tab on its way somewhere changes without a word.
    if (info?.status !== 'complete') this.#infos.delete(tabId);
    return info && { ...info };
  }

  /** Not before it is needed, or Chrome would wake the worker for every tab's title while the bridge is off. */
  #listen(): void {
    this.#listening = true;
    const { onUpdated, onRemoved, onAttached, onReplaced, onActivated } = browser.tabs;
    for (const event of [onUpdated, onRemoved, onAttached])
      event.addListener((tabId: number) => void this.#infos.delete(tabId));
    for (const event of [onReplaced, onActivated]) event.addListener(() => this.#infos.clear());
  }
}
