import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import type { TabInfo } from '../model/tab-info.ts';
import { askForTab } from './tab-infos.ts';

/** Beside the workspace's other tabs, else where the user last worked; never incognito. */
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
