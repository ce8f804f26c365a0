// `tabwire open`, and reloading a project's pages when its files change.
import browser from 'webextension-polyfill';
import { isLocalHost, isWebUrl, parseUrl } from '../../../protocol/address.ts';
import { ignore, within } from '../../../protocol/async.ts';
import { DOCUMENT_MS } from '../../../protocol/limits.ts';
import { namesThisMachine } from '../../../protocol/site-rules.ts';
import type { AgentInfo } from '../../../protocol/wire.ts';
import { BrowserView } from '../access/browser-view.ts';
import { askForTab } from '../browser/tabs.ts';
import { addressOf, isUnloaded, type TabInfo } from '../model/tab-info.ts';
import type { WorkerParts } from './worker-parts.ts';

const isLocalPage = (url: URL): boolean => isWebUrl(url) && isLocalHost(url.hostname);

async function reload(tabId: number): Promise<void> {
  const { promise: loaded, resolve } = Promise.withResolvers<void>();
  const listener = (id: number, { status }: { status?: string }) => id === tabId && status === 'complete' && resolve();
  browser.tabs.onUpdated.addListener(listener);
  await browser.tabs.reload(tabId).then(() => within(DOCUMENT_MS, loaded), ignore);
  browser.tabs.onUpdated.removeListener(listener);
}

export class WorkspacePages {
  readonly #worker: WorkerParts;
  #watched = '';

  constructor(worker: WorkerParts) {
    this.#worker = worker;
  }

  /** False if the link should go to the system's browser instead. */
  async openLink(agent: AgentInfo, address: string): Promise<boolean> {
    const { links, paused } = this.#worker.settings;
    const view = new BrowserView(this.#worker, agent);
    const url = parseUrl(address);
    const wanted = url && isWebUrl(url) && (links === 'all' || (links === 'local' && isLocalPage(url)));
    if (!wanted || paused) return false;
    const { href } = view.arrivalOf(url);
    if (!view.reaches(href)) return false;
    // Dev servers open their address on every start, so a tab that has it already is reloaded instead.
    const same = (await this.#tabsIn(agent.scope.id)).find((tab) => addressOf(tab) === href);
    if (same) await browser.tabs.reload(same.id);
    else await view.openTab(href, false);
    return true;
  }

  updateWatchedFolders(afresh = false): void {
    const { settings, workspaces, agents, host } = this.#worker;
    const folders = [
      ...workspaces.all.flatMap((scope) => (scope.kind === 'workspace' ? scope.root : [])),
      ...agents.all.flatMap((agent) => agent.projectFolder ?? []),
    ];
    const roots = settings.reloadOnSave ? [...new Set(folders)] : [];
    if (!host.endpoint || (!afresh && roots.join('\n') === this.#watched)) return;
    this.#watched = roots.join('\n');
    host.peer?.notify('watchFolders', { roots });
  }

  /** Resolves when they have loaded. */
  async reloadLocalPages(root: string): Promise<void> {
    const { settings, workspaces } = this.#worker;
    if (!settings.reloadOnSave || settings.paused) return;
    const scopes = workspaces.all.filter((each) => each.kind === 'workspace' && each.root === root);
    const lists = await Promise.all([...scopes.map(({ id }) => this.#tabsIn(id)), this.#tabsOfUserFor(root)]);
    const local = lists.flat().filter((tab) => {
      const url = parseUrl(addressOf(tab));
      return url && (url.protocol === 'file:' || isLocalPage(url)) && !isUnloaded(tab);
    });
    await Promise.all([...new Set(local.map(({ id }) => id))].map(reload));
  }

  /**
   * The pages to reload for an agent with all tabs, which owns none: the tab that it works in, and those that a server
   * in its folder serves.
   */
  async #tabsOfUserFor(root: string): Promise<TabInfo[]> {
    const { agents, host, workspaces } = this.#worker;
    const there = agents.all.filter((agent) => agent.projectFolder === root);
    if (!there[0]) return [];
    const [ports, tabs] = await Promise.all([host.connected.request('listPorts', { root }), there[0].browser.tabs()]);
    const isServed = (url: URL | undefined) =>
      !!url && namesThisMachine(url.hostname) && ports.some(({ port }) => port === Number(url.port));
    return tabs.filter(
      (tab) =>
        !workspaces.ownerOf(tab.id) &&
        (isServed(parseUrl(addressOf(tab))) || there.some(({ lastTab }) => lastTab === tab.id)),
    );
  }

  async #tabsIn(workspaceId: string): Promise<TabInfo[]> {
    const tabs = await Promise.all(this.#worker.workspaces.tabsOf(workspaceId).map(askForTab));
    return tabs.filter((tab) => tab !== undefined);
  }
}
