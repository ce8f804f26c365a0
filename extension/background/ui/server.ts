// Serves the options page and the popup.
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { type Handlers, Peer } from '../../../protocol/rpc.ts';
import { ALL_TABS, type Workspace } from '../../../protocol/wire.ts';
import { type PageState, pageMethods, UI_PORT, type UiState, workerMethods } from '../../shared/ui.ts';
import { agents } from '../agents/agent.ts';
import { createTab } from '../agents/new-tab.ts';
import { giveTab, tabsOf, takeTabBack, workspacesWithTabs } from '../agents/workspaces.ts';
import { host, link } from '../host.ts';
import { isMessage } from '../journal/console.ts';
import { existingJournal, journalOf } from '../journal/journal.ts';
import { isRecorded } from '../journal/recorder.ts';
import { addressOf, reaches } from '../policy.ts';
import { remoteState, wantedBy } from '../remotes.ts';
import { consoleLines } from '../reply/console.ts';
import { stateChanged } from '../signal.ts';
import { existingDriver } from '../tab/drivers.ts';
import { recent } from './activity.ts';
import { forgetBadge, updateBadge } from './badge.ts';
import { drafts, pickElement, sendReport, visiting } from './reports.ts';

const REFRESH_MS = 100;
const LISTED_MESSAGES = 100;

const pages = new Set<Peer<typeof workerMethods, typeof pageMethods>>();
let refreshTimer: ReturnType<typeof setTimeout> | undefined;

function knownWorkspaces(): Workspace[] {
  const connected = [...agents.values()].map(({ scope }) => scope).filter((scope) => scope.kind !== 'all');
  const paired = remoteState.remotes.map(({ id, name }): Workspace => ({ kind: 'remote', id, name }));
  return [...new Map([...connected, ...workspacesWithTabs(), ...paired].map((scope) => [scope.id, scope])).values()];
}

function workspace(id: string): Workspace {
  const found = knownWorkspaces().find((scope) => scope.id === id);
  if (!found) throw new TabwireError('That workspace has gone. Start its agent again.');
  return found;
}

function currentState(): UiState {
  return {
    link: { endpoint: link.endpoint, problem: link.problem },
    agents: [...agents.values()].map(({ name, scope, activities, currentTab }) => ({
      name,
      scope,
      doing: [...activities].at(-1)?.text,
      tabId: currentTab,
    })),
    recent: recent.entries.toReversed(),
    workspaces: knownWorkspaces().map((scope) => ({ scope, tabIds: tabsOf(scope.id) })),
    remotes: remoteState.remotes.map((remote) => ({ ...remote, wanted: wantedBy(remote.id) })),
    forwards: remoteState.forwards,
  };
}

async function pageState(tabId: number, withMessages: boolean): Promise<PageState> {
  const info = await chrome.tabs.get(tabId);
  const barred = info.incognito || !reaches(ALL_TABS, addressOf(info)) ? 'Agents cannot use this page.' : undefined;
  const live = isRecorded(addressOf(info)) || !!existingDriver(tabId)?.connection.attached;
  const readOnce = () => !!existingJournal(tabId) && journalOf(tabId).attachedAt > journalOf(tabId).loadedAt;
  if (withMessages && !barred && !live && !readOnce())
    await visiting(tabId, (tab) => consoleLines(tab, tab.journal.console.ring.entries, true));
  const journal = barred ? undefined : existingJournal(tabId)?.console;
  const all = withMessages ? (journal?.ring.entries ?? []) : [];
  const entries = all
    .slice(all.findLastIndex(({ kind }) => kind === 'navigation') + 1)
    .filter(isMessage)
    .slice(-LISTED_MESSAGES);
  const lines = await consoleLines(existingDriver(tabId), entries, true);
  const { error = 0, warning = 0, info: logs = 0, debug = 0 } = journal?.counts ?? {};
  return {
    barred,
    recorded: live || readOnce(),
    counts: { errors: error, warnings: warning, logs: logs + debug },
    messages: entries.map(({ level }, index) => ({ level, text: lines[index]?.slice(level.length + 1) ?? '' })),
    draft: drafts.get(tabId) ?? { note: '' },
  };
}

function handlersFor(retry: () => void): Handlers<typeof workerMethods> {
  return {
    retry,
    newToken: () => host().request('newToken', {}),
    pair: (params) => host().request('pair', params),
    revoke: (params) => host().request('revoke', params),
    stopForward: ({ id }) => host().request('stopForwards', { ids: [id], reason: 'the user stopped it' }),
    share: async ({ tabId, workspaceId }) => void (await giveTab(tabId, workspace(workspaceId))),
    takeBack: ({ tabId }) => takeTabBack(tabId),
    closeTabs: ({ workspaceId }) => chrome.tabs.remove(tabsOf(workspaceId)),
    listPorts({ workspaceId }) {
      const scope = workspace(workspaceId);
      return scope.kind === 'workspace' ? host().request('listPorts', { root: scope.root }) : [];
    },
    openPort: async ({ workspaceId, port }) =>
      void (await createTab(workspace(workspaceId), `http://localhost:${port}/`, true)),
    page: ({ tabId, withMessages }) => pageState(tabId, withMessages),
    clearConsole({ tabId }) {
      journalOf(tabId).console.clear();
      stateChanged.emit();
    },
    pickElement: ({ tabId, note }) => pickElement(tabId, note),
    sendReport: ({ tabId, scopeId, note }) =>
      sendReport(tabId, scopeId === ALL_TABS.id ? ALL_TABS : workspace(scopeId), note),
  };
}

function refreshSoon(): void {
  if (refreshTimer) return;
  refreshTimer = setTimeout(() => {
    refreshTimer = undefined;
    updateBadge().catch(ignore);
    for (const page of pages) page.notify('show', { state: currentState() });
  }, REFRESH_MS);
}

export function serveUi(started: Promise<unknown>, retry: () => void): void {
  chrome.runtime.onConnect.addListener((port) => {
    // Content scripts can connect too, and they run in pages that are not to be trusted.
    if (port.name !== UI_PORT || port.sender?.origin !== location.origin) return port.disconnect();
    const page = new Peer({
      local: workerMethods,
      remote: pageMethods,
      handlers: handlersFor(retry),
      send: (message) => port.postMessage(message),
    });
    pages.add(page);
    port.onMessage.addListener((message) => void started.then(() => page.receive(message)));
    port.onDisconnect.addListener(() => {
      pages.delete(page);
      page.close(new TabwireError('The page has closed.'));
    });
    void started.then(() => page.notify('show', { state: currentState() }));
  });
  stateChanged.listen(refreshSoon);
  chrome.tabs.onActivated.addListener(refreshSoon);
  chrome.tabs.onRemoved.addListener(forgetBadge);
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId }) => {
    if (frameId !== 0) return;
    forgetBadge(tabId);
    drafts.delete(tabId);
    refreshSoon();
  });
}
