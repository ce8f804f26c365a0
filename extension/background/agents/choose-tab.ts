// Decides which tab a call means, and whether the agent may have it.

import { TabwireError } from '../../../protocol/errors.ts';
import type { ToolKind } from '../../../protocol/tools.ts';
import type { Scope } from '../../../protocol/wire.ts';
import { quote } from '../../shared/text.ts';
import { tabOfRequest } from '../journal/journal.ts';
import { lookUpRef } from '../page/refs.ts';
import { unknownRef } from '../page/target.ts';
import { isVisibleTo } from '../policy.ts';
import { infoOf } from '../tab/infos.ts';
import type { Agent } from './agent.ts';
import { activeTab } from './screen.ts';
import { tabsOf, workspacesWithTabs } from './workspaces.ts';

export type TabInfo = chrome.tabs.Tab & { id: number };

export interface TabArgs {
  tabId?: number;
  ref?: string;
  toRef?: string;
  /** A request's id. */
  id?: string;
}

/** The agent has no tab for this call. `navigate` then opens one. */
export class NoTab extends TabwireError {}

export async function visibleTab(scope: Scope, tabId: number | undefined): Promise<TabInfo | undefined> {
  const tab = tabId === undefined ? undefined : await infoOf(tabId);
  return tab && isVisibleTo(scope, tab) ? (tab as TabInfo) : undefined;
}

/** The same for a tab of another scope, and for one out of reach, as for one that never was. */
export function unknownTab(tabId: number): TabwireError {
  return new TabwireError(`There is no tab ${tabId} among yours; it may have been closed. See list_tabs.`);
}

export function noTabsMessage(scope: Scope): string {
  if (scope.kind === 'all') return 'The browser has no tab that agents can reach. Use open_tab.';
  // A remote agent learns nothing of this machine's folders.
  const others = scope.kind === 'remote' ? [] : workspacesWithTabs().filter(({ id }) => id !== scope.id);
  const elsewhere =
    others.length > 0 ? ` Other workspaces have some: ${others.map(({ name }) => quote(name)).join(', ')}.` : '';
  return `Workspace ${quote(scope.name)} has no tabs. Use open_tab, or ask the user to share a tab in the Tabwire popup.${elsewhere}`;
}

async function namedTab({ scope }: Agent, { tabId, ref, toRef, id }: TabArgs): Promise<TabInfo | undefined> {
  const element = ref ?? toRef;
  if (tabId !== undefined) {
    const tab = await visibleTab(scope, tabId);
    if (!tab) throw unknownTab(tabId);
    if (!element || lookUpRef(element)?.document.tabId === tabId) return tab;
    if (!(await visibleTab(scope, lookUpRef(element)?.document.tabId))) throw unknownRef(element);
    throw new TabwireError(`${element} is not in tab ${tabId}. Leave tabId out: a ref names its own tab.`);
  }
  if (!element && !id) return undefined;
  const tab = await visibleTab(scope, element ? lookUpRef(element)?.document.tabId : tabOfRequest(id ?? ''));
  if (!tab) throw element ? unknownRef(element) : unknownRequest(id ?? '');
  return tab;
}

export function unknownRequest(id: string): TabwireError {
  return new TabwireError(`There is no request ${id} in your tabs; only the last 1000 of each are kept. See network.`);
}

async function defaultTab(scope: Scope): Promise<TabInfo> {
  if (scope.kind === 'all') {
    const tab = await visibleTab(scope, (await activeTab())?.id);
    if (!tab) throw new NoTab('The active tab is out of reach of agents. Name a tab from list_tabs, or use open_tab.');
    return tab;
  }
  for (const tabId of tabsOf(scope.id)) {
    const tab = await visibleTab(scope, tabId);
    if (tab) return tab;
  }
  throw new NoTab(noTabsMessage(scope));
}

export async function chooseTab(agent: Agent, args: TabArgs, kind: ToolKind): Promise<TabInfo> {
  const { scope } = agent;
  const named = await namedTab(agent, args);
  const { current, lastRead, adrift } = agent.bearings;
  if (named) {
    const pins = args.tabId !== undefined || current !== undefined;
    agent.setBearings({ current: pins ? named.id : undefined, lastRead: named.id });
    return named;
  }
  const meant = current ?? (kind === 'action' ? lastRead : undefined);
  if (meant !== undefined) {
    const tab = await visibleTab(scope, meant);
    if (tab) return tab;
    agent.setBearings({ adrift: true });
    throw new NoTab(
      `Your tab ${meant} has been closed or is out of your reach now. Name another from list_tabs, or use open_tab.`,
    );
  }
  const tab = await defaultTab(scope);
  if (adrift && kind !== 'read')
    throw new NoTab('You have no current tab, so nothing was done. Name one from list_tabs, or use open_tab.');
  // A script that ran in the tab which the user has moved to must not draw the next keystrokes there.
  if (kind === 'read' || lastRead === undefined) agent.setBearings({ lastRead: tab.id });
  return tab;
}
