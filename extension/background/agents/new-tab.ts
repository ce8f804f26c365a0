import { ignore, within } from '../../../protocol/async.ts';
import type { Scope } from '../../../protocol/wire.ts';
import type { TabInfo } from './choose-tab.ts';
import { giveTab, tabsOf } from './workspaces.ts';

/** Beside the workspace's other tabs, else where the user last worked; never incognito. */
async function windowFor(scope: Scope): Promise<number | undefined> {
  const windows = (await chrome.windows.getAll({ windowTypes: ['normal'] })).filter(({ incognito }) => !incognito);
  const [sibling] = tabsOf(scope.id);
  const preferred = [
    sibling === undefined ? undefined : (await chrome.tabs.get(sibling).catch(ignore))?.windowId,
    (await chrome.windows.getLastFocused().catch(ignore))?.id,
  ];
  return preferred.find((wanted) => windows.some(({ id }) => id === wanted)) ?? windows[0]?.id;
}

export async function createTab(scope: Scope, url: string, active: boolean): Promise<TabInfo> {
  const windowId = await windowFor(scope);
  const created =
    windowId === undefined
      ? (await chrome.windows.create({ url, focused: active }))?.tabs?.[0]
      : await chrome.tabs.create({ url, active, windowId });
  const tab = created as TabInfo;
  if (scope.kind !== 'all') await within(1000, giveTab(tab.id, scope));
  return tab;
}
