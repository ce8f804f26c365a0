// Serves the options page and the popup.
import browser from 'webextension-polyfill';
import { ignore } from '../../../../protocol/async.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import { BUILD } from '../../../../protocol/release.ts';
import { type Handlers, Peer } from '../../../../protocol/rpc.ts';
import type { Workspace } from '../../../../protocol/wire.ts';
import { pageMethods, UI_PORT, type UiState, workerMethods } from '../../../shared/ui-messages.ts';
import { openTabFor } from '../../browser/tabs.ts';
import type { WorkerParts } from '../worker-parts.ts';
import { type Activities, namedTab } from './activity.ts';
import { Badge } from './badge.ts';
import { pageState } from './this-tab.ts';

const REFRESH_MS = 100;

function knownWorkspaces({ agents, remotes, workspaces }: WorkerParts): Workspace[] {
  const connected = agents.all.map(({ scope }) => scope).filter((scope) => scope.kind !== 'all');
  const paired = remotes.paired.map(({ id, name }): Workspace => ({ kind: 'remote', id, name }));
  return [...new Map([...connected, ...workspaces.all, ...paired].map((scope) => [scope.id, scope])).values()];
}

export function workspaceWithId(worker: WorkerParts, id: string): Workspace {
  const found = knownWorkspaces(worker).find((scope) => scope.id === id);
  if (!found) throw new TabwireError('That agent has gone. Start it again, or choose another.');
  return found;
}

/** The core's handlers for the popup and the options page; features add more. `retry` connects to the host again. */
export function corePopupHandlers(worker: WorkerParts, retry: () => void) {
  const { host, agents, workspaces, journals, uiChanged } = worker;
  return {
    retry,
    newToken: () => host.connected.request('newToken', {}),
    pair: (params) => host.connected.request('pair', params),
    revoke: (params) => host.connected.request('revoke', params),
    stopForward: ({ id }) => host.connected.request('stopForwards', { ids: [id], reason: 'the user stopped it' }),
    share: async ({ tabId, workspaceId }) =>
      void (await workspaces.give(tabId, workspaceWithId(worker, workspaceId), 'lent')),
    takeBack: ({ tabId }) => workspaces.takeBack(tabId),
    closeTabs: ({ workspaceId }) => workspaces.closeTabs(workspaceId),
    listPorts: (params) => host.connected.request('listPorts', params),
    openPort: async ({ workspaceId, port }) => {
      const scope = workspaceId === undefined ? undefined : workspaceWithId(worker, workspaceId);
      const tab = await openTabFor(scope && workspaces.tabsOf(scope.id)[0], `http://localhost:${port}/`, true);
      if (scope) await workspaces.give(tab.id, scope, 'lent');
    },
    declineFolder({ folder }) {
      for (const agent of agents.all.filter(({ wantedFolder }) => wantedFolder === folder)) {
        agent.declinedFolders.add(folder);
        agent.wantedFolder = undefined;
      }
      uiChanged.emit();
    },
    isFolder: (params) => !host.endpoint || host.connected.request('isFolder', params),
    page: ({ tabId, withMessages }) => pageState(worker, tabId, withMessages),
    clearConsole({ tabId }) {
      journals.of(tabId).console.clear();
      uiChanged.emit();
    },
  } satisfies Partial<Handlers<typeof workerMethods>>;
}

export class UiServer {
  readonly #worker: WorkerParts;
  readonly #activities: Activities;
  readonly #badge: Badge;
  readonly #pages = new Set<Peer<typeof workerMethods, typeof pageMethods>>();
  #showing: Promise<unknown> = Promise.resolve();
  #refreshTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(worker: WorkerParts, activities: Activities) {
    this.#worker = worker;
    this.#activities = activities;
    this.#badge = new Badge(worker);
  }

  serve(started: Promise<unknown>, handlers: Handlers<typeof workerMethods>): void {
    browser.runtime.onConnect.addListener((port) => {
      // Content scripts can connect too, and they run in pages that are not to be trusted.
      if (port.name !== UI_PORT || port.sender?.origin !== location.origin) return port.disconnect();
      const send = (message: unknown) => port.postMessage(message);
      send({ build: BUILD });
      const page = new Peer({ local: workerMethods, remote: pageMethods, handlers, send });
      this.#pages.add(page);
      port.onMessage.addListener((message) => void started.then(() => page.receive(message)));
      // Only the real popup has no tab. The options page has one, and so has the popup's page if it is opened in a tab.
      const popupClosed = port.sender.tab ? ignore : this.#worker.screen.popupOpened();
      port.onDisconnect.addListener(() => {
        popupClosed();
        this.#pages.delete(page);
        page.close(new TabwireError('The page has closed.'));
      });
      void started.then(() => this.#show());
    });
    const forget = (tabId: number) => {
      this.#badge.forget(tabId);
      this.#refreshSoon();
    };
    this.#worker.uiChanged.listen(() => this.#refreshSoon());
    browser.tabs.onActivated.addListener(() => this.#refreshSoon());
    browser.tabs.onRemoved.addListener(forget);
    browser.webNavigation.onCommitted.addListener(({ tabId, frameId }) => frameId === 0 && forget(tabId));
  }

  async #state(): Promise<UiState> {
    const { host, agents, workspaces, remotes } = this.#worker;
    const rows = agents.all.map(async (agent) => {
      const tab = await agent.busyTab();
      return {
        id: agent.id,
        name: agent.name,
        scope: agent.scope,
        folder: agent.projectFolder,
        inboxId: agent.inboxId,
        quietSince: agent.quietSince,
        doing: [...agent.activities].at(-1)?.text,
        tab: tab && namedTab(tab),
      };
    });
    return {
      agents: await Promise.all(rows),
      host: { endpoint: host.endpoint, problem: host.problem },
      recent: this.#activities.recent.entries.toReversed(),
      workspaces: knownWorkspaces(this.#worker).map((scope) => {
        const tabIds = workspaces.tabsOf(scope.id);
        return { scope, tabIds, lent: tabIds.filter((tabId) => workspaces.isLent(tabId)).length };
      }),
      remotes: remotes.paired.map((remote) => ({ ...remote, wanted: remotes.wantedBy(remote.id) })),
      forwards: remotes.forwards,
      wantedFolders: agents.all.flatMap(({ name, wantedFolder: folder }) => (folder ? { agent: name, folder } : [])),
    };
  }

  /** One at a time, so that an older state never overtakes a newer one. */
  #show(): void {
    const show = async () => {
      await this.#badge.update();
      if (this.#pages.size === 0) return;
      const state = await this.#state();
      for (const page of this.#pages) page.notify('show', { state });
    };
    this.#showing = this.#showing.then(show).catch(ignore);
  }

  #refreshSoon(): void {
    this.#refreshTimer ??= setTimeout(() => {
      this.#refreshTimer = undefined;
      this.#show();
    }, REFRESH_MS);
  }
}
