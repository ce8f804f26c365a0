// Looks tabs up in Chrome, and opens them in the right window.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import type { TabInfo } from '../model/tab-info.ts';

export function askForTab(tabId: number): Promise<TabInfo | undefined> {
  return browser.tabs.get(tabId).catch(ignore) as Promise<TabInfo | undefined>;
}

export async function queryTabs(query: chrome.tabs.QueryInfo): Promise<TabInfo[]> {
  return (await browser.tabs.query(query)).filter((tab): tab is TabInfo => tab.id !== undefined);
}

/**
 * Keeps Chrome's facts about each tab until it reports a change. Asking twice a call would take a third of a quick
 * call's time.
 */
export class TabInfos {
  readonly #infos = new Map<number, Promise<TabInfo | undefined>>();
  #listening = false;

  async get(tabId: number): Promise<TabInfo | undefined> {
    if (!this.#listening) this.#listen();
    const asked = this.#infos.get(tabId) ?? askForTab(tabId);
    this.#infos.set(tabId, asked);
    const info = await asked;
    // Chrome sends no event for some changes of a tab that is still loading.
    if (info?.status !== 'complete') this.#infos.delete(tabId);
    return info && { ...info };
  }

  /** Begins on first use. Otherwise Chrome would wake the worker for every change of a title, even with Tabwire off. */
  #listen(): void {
    this.#listening = true;
    const { onUpdated, onRemoved, onAttached, onReplaced, onActivated } = browser.tabs;
    for (const event of [onUpdated, onRemoved, onAttached])
      event.addListener((tabId: number) => void this.#infos.delete(tabId));
    for (const event of [onReplaced, onActivated]) event.addListener(() => this.#infos.clear());
  }
}

/** The window of the workspace's other tabs, or else the one that the user last worked in. Never an incognito one. */
async function windowFor(sibling: number | undefined): Promise<number | undefined> {
  const windows = (await browser.windows.getAll({ windowTypes: ['normal'] })).filter(({ incognito }) => !incognito);
  const preferred = [
    sibling === undefined ? undefined : (await askForTab(sibling))?.windowId,
    (await browser.windows.getLastFocused().catch(ignore))?.id,
  ];
  return preferred.find((wanted) => windows.some(({ id }) => id === wanted)) ?? windows[0]?.id;
}

export async function openTabFor(sibling: number | undefined, url: string, active: boolean): Promise<TabInfo> {
  const windowId = await windowFor(sibling);
  const created =
    windowId === undefined
      ? (await browser.windows.create({ url, focused: active }))?.tabs?.[0]
      : await browser.tabs.create({ url, active, windowId });
  return created as TabInfo;
}
