// A tab as Chrome describes it, and as an agent is told of it.
import { parseUrl } from '../../../protocol/address.ts';

/** Chrome's facts about a tab. */
export type TabInfo = chrome.tabs.Tab & { id: number };

/** What an agent is told of a tab. */
export interface TabSummary {
  id: number;
  title: string;
  url: string;
}

export function addressOf(tab: Pick<TabInfo, 'url' | 'pendingUrl'>): string {
  return tab.url || tab.pendingUrl || 'about:blank';
}

export function isUnloaded({ discarded, status }: TabInfo): boolean {
  return discarded || status === 'unloaded';
}

export function isEmpty(tab: TabInfo): boolean {
  return /^(?:about:blank|\w+:\/\/(?:newtab|new-tab-page)\/?)$/.test(tab.pendingUrl ?? addressOf(tab));
}

/** The site that text from this address counts as coming from. */
export function originOf(address: string): string {
  const origin = parseUrl(address)?.origin;
  return origin && origin !== 'null' ? origin : address;
}
