// `tabwire open`, and reloading a workspace's pages when its files change.
import browser from 'webextension-polyfill';
import { isLocalHost, isWebUrl, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import type { AgentInfo } from '../../../protocol/wire.ts';
import { BrowserView } from '../access/browser-view.ts';
import { askForTab } from '../browser/tab-infos.ts';
import { addressOf, isUnloaded, type TabInfo } from '../model/tab-info.ts';
import type { WorkerParts } from './worker.ts';

const isLocalPage = (url: URL): boolean => isWebUrl(url) && isLocalHost(url.hostname);

export class WorkspacePages {
  readonly #worker: WorkerParts;
  #watched = '';

  constructor(worker: WorkerParts) {
    this.#worker = worker;
  }

  /** False if the link is for the system's browser. */
  async openLink(agent: AgentInfo, address: string): Promise<boolean> {
    const { links, paused } = this.#worker.settings;
    const view = new BrowserView(this.#worker, agent);
    const url = parseUrl(address);
    const wanted = url && isWebUrl(url) && (links === 'all' || (links === 'local' && isLocalPage(url)));
    if (!wanted || paused) return false;
    const { href } = view.arrivalOf(url);
    if (!view.reaches(href)) return false;
    // Dev servers open their address on every start.
    const same = (await this.#tabsIn(agent.scope.id)).find((tab) => addressOf(tab) === href);
    if (same) await browser.tabs.reload(same.id);
    else await view.openTab(href, false);
    return true;
  }

  updateWatchedFolders(afresh = false): void {
    const { settings, workspaces, host } = this.#worker;
    const all = settings.reloadOnSave ? workspaces.all : [];
    const roots = [...new Set(all.flatMap((scope) => (scope.kind === 'workspace' ? scope.root : [])))];
    if (!host.endpoint || (!afresh && roots.join('\n') === this.#watched)) return;
    this.#watched = roots.join('\n');
    host.peer?.notify('watchFolders', { roots });
  }

  async reloadLocalPages(root: string): Promise<void> {
    const { settings, workspaces } = this.#worker;
    if (!settings.reloadOnSave || settings.paused) return;
    for (const scope of workspaces.all.filter((each) => each.kind === 'workspace' && each.root === root)) {
      for (const tab of await this.#tabsIn(scope.id)) {
        const url = parseUrl(addressOf(tab));
        const isLocal = url && (url.protocol === 'file:' || isLocalPage(url));
        if (isLocal && !isUnloaded(tab)) await browser.tabs.reload(tab.id).catch(ignore);
      }
    }
  }

  async #tabsIn(workspaceId: string): Promise<TabInfo[]> {
    const tabs = await Promise.all(this.#worker.workspaces.tabsOf(workspaceId).map(askForTab));
    return tabs.filter((tab) => tab !== undefined);
  }
}
