// `tabwire open`, and reloading a workspace's pages when its files change.
import { isLocalHost, isWebUrl, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import type { Scope } from '../../../protocol/wire.ts';
import { settings } from '../../shared/settings.ts';
import { link } from '../host.ts';
import { addressOf, reaches } from '../policy.ts';
import { isUnloaded } from '../tab/recovery.ts';
import { createTab } from './new-tab.ts';
import { tabsOf, workspacesWithTabs } from './workspaces.ts';

let watched = '';

async function tabsIn(workspaceId: string): Promise<chrome.tabs.Tab[]> {
  const tabs = await Promise.all(tabsOf(workspaceId).map((tabId) => chrome.tabs.get(tabId).catch(ignore)));
  return tabs.filter((tab) => tab !== undefined);
}

/** False if the link is for the system's browser. */
export async function openLink(scope: Scope, address: string): Promise<boolean> {
  const url = parseUrl(address);
  const wanted =
    url && isWebUrl(url) && (settings.links === 'all' || (settings.links === 'local' && isLocalHost(url.hostname)));
  if (!wanted || settings.paused || !reaches(scope, url.href)) return false;
  // Dev servers open their address on every start.
  const same = (await tabsIn(scope.id)).find((tab) => addressOf(tab) === url.href);
  if (same?.id) await chrome.tabs.reload(same.id);
  else await createTab(scope, url.href, false);
  return true;
}

export function updateWatchedFolders(afresh = false): void {
  const roots = settings.reloadOnSave
    ? [...new Set(workspacesWithTabs().flatMap((scope) => (scope.kind === 'workspace' ? scope.root : [])))]
    : [];
  if (!link.endpoint || (!afresh && roots.join('\n') === watched)) return;
  watched = roots.join('\n');
  link.peer?.notify('watchFolders', { roots });
}

export async function reloadLocalPages(root: string): Promise<void> {
  if (!settings.reloadOnSave || settings.paused) return;
  for (const scope of workspacesWithTabs().filter((each) => each.kind === 'workspace' && each.root === root)) {
    for (const tab of await tabsIn(scope.id)) {
      const url = parseUrl(addressOf(tab));
      const isLocal = url && (url.protocol === 'file:' || (isWebUrl(url) && isLocalHost(url.hostname)));
      if (isLocal && tab.id && !isUnloaded(tab)) await chrome.tabs.reload(tab.id).catch(ignore);
    }
  }
}
