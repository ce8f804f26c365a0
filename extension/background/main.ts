// The service worker: it makes the parts that keep state, and wires them.
// Chrome wakes it only for listeners that are added before the first await.

import * as featureList from './features/index.ts';
import { handlersOf } from './server/feature.ts';
import { corePopupHandlers, UiServer } from './server/popup/server.ts';
import { coreTools } from './tools/index.ts';
import type { ToolHandlers } from './tools/tool.ts';
import '../shared/no-eval.ts';
import browser from 'webextension-polyfill';
import { SettingsStore } from '../shared/stored-state.ts';
import type { Access } from './access/browser-view.ts';
import { Policy } from './access/policy.ts';
import { Remotes } from './access/remotes.ts';
import { SiteAliases } from './access/site-aliases.ts';
import { Workspaces } from './access/workspaces.ts';
import { Host } from './browser/host.ts';
import { UserScreen } from './browser/screen.ts';
import { StoredCounter } from './browser/stored-counter.ts';
import { TabInfos } from './browser/tabs.ts';
import { Tabs } from './cdp/tabs.ts';
import { pausedError } from './model/errors.ts';
import { Signal } from './model/signal.ts';
import { followConsole } from './observe/console-events.ts';
import { followHotUpdates } from './observe/hot-updates.ts';
import { Journals } from './observe/journal.ts';
import { keepSecrets } from './observe/known-secrets.ts';
import { followNetwork } from './observe/network-events.ts';
import { Recorder } from './observe/recorder.ts';
import { followWorkerErrors } from './observe/worker-errors.ts';
import { Refs } from './page/refs.ts';
import { KnownSecrets } from './secrets/known.ts';
import { Agents } from './server/agents.ts';
import { Dispatcher } from './server/dispatch.ts';
import { hostHandlers } from './server/host-handlers.ts';
import { HostPort } from './server/host-port.ts';
import { OpenedTabs } from './server/opened-tabs.ts';
import { Activities } from './server/popup/activity.ts';
import { followReleases } from './server/releasing.ts';
import { Turns } from './server/turns.ts';
import type { WorkerParts } from './server/worker-parts.ts';
import { WorkspacePages } from './server/workspace-pages.ts';

const store = new SettingsStore();
const settings = store.current;
const uiChanged = new Signal();
const host = new Host();
const [refNumbers, requestNumbers] = [new StoredCounter('refs'), new StoredCounter('requests')];
const workspaces = new Workspaces(uiChanged);
const remotes = new Remotes(uiChanged);
const siteAliases = new SiteAliases(remotes);
const policy = new Policy(settings, {
  ownerOf: (tabId) => workspaces.ownerOf(tabId)?.id,
  forwardAt: (url) => remotes.forwardAt(url),
  isIdentityHost: (url) => !!siteAliases.identities?.at(url.href),
  noteWantedSite: (scopeId, site) => remotes.noteWantedSite(scopeId, site),
});
const tabs = new Tabs();
const screen = new UserScreen();
const secrets = new KnownSecrets();
const journals = new Journals(() => requestNumbers.next());
const access: Access = { policy, workspaces, infos: new TabInfos(), screen, tabs, journals, secrets, siteAliases };
const turns = new Turns();
// The features need the worker and the worker needs them, so this list and `tools` are filled below.
const features: ReturnType<(typeof featureList)[keyof typeof featureList]>[] = [];
const agents = new Agents({ ...access, turns, features }, uiChanged);
const recorder = new Recorder({ settings, journals, uiChanged, isBlocked: (address) => policy.isBlocked(address) });
const worker: WorkerParts = {
  ...access,
  store,
  settings,
  host,
  agents,
  recorder,
  remotes,
  uiChanged,
  refs: new Refs(() => refNumbers.next()),
  turns,
  features,
  get tools() {
    return tools;
  },
  openedTabs: new OpenedTabs(access),
};
features.push(...Object.values(featureList).map((startFeature) => startFeature(worker)));
// A type error here means that a tool in protocol/tools.ts has no handler.
const tools: ToolHandlers = { ...coreTools, ...handlersOf(features, 'tools') };
const activities = new Activities(uiChanged);
const dispatcher = new Dispatcher(worker, activities);
const workspacePages = new WorkspacePages(worker);
const hostPort = new HostPort(worker, hostHandlers(worker, dispatcher, workspacePages));

function applySettings(): void {
  hostPort.follow();
  if (settings.paused) {
    dispatcher.abortAll(pausedError());
    const ids = remotes.forwards.map(({ id }) => id);
    host.peer?.notify('stopForwards', { ids, reason: 'the user paused all agents' });
  }
  if (!settings.enabled) {
    journals.clear();
    for (const feature of worker.features) feature.forget?.();
  }
  uiChanged.emit();
}

async function start(): Promise<void> {
  // Content scripts would otherwise be able to change the settings.
  await browser.storage.local.setAccessLevel({ accessLevel: 'TRUSTED_CONTEXTS' });
  await Promise.all([
    refNumbers.restore(),
    requestNumbers.restore(),
    agents.restore(),
    workspaces.restore(),
    ...worker.features.map((feature) => feature.restore?.()),
    keepSecrets(secrets),
  ]);
  await store.follow();
  // Saving nothing still writes the number of the stored format.
  if (!store.isNewer) await store.save({});
  remotes.set([], []);
  await tabs.releaseAll();
  store.onChange(applySettings);
  applySettings();
}

for (const part of [tabs, journals, screen, workspaces, siteAliases, recorder]) part.follow();
followReleases(worker);
store.onChange(() => recorder.applySettings());
tabs.added.listen((tab) => {
  const journal = journals.of(tab.id);
  followConsole(tab, journal, uiChanged);
  followWorkerErrors(tab, journal, uiChanged);
  followNetwork(tab, journal.network, secrets);
  followHotUpdates(tab, journal);
});
tabs.removed.listen((tabId) => {
  journals.forget(tabId);
  worker.refs.forgetTab(tabId);
});
tabs.cancelled.listen(() => {
  // The user has clicked Cancel on Chrome's debugging bar. Pause at once, or a running call would attach again before
  // the setting is stored.
  settings.paused = true;
  dispatcher.abortAll(pausedError());
  void store.save({ paused: true });
});
hostPort.opened.listen(() => workspacePages.updateWatchedFolders(true));
hostPort.closed.listen(() => {
  for (const { id } of agents.all) agents.leave(id);
  remotes.set([], []);
});
uiChanged.listen(() => workspacePages.updateWatchedFolders());

const started = start();
const reconnect = () => void started.then(() => hostPort.follow());
const togglePause = () => (store.isNewer ? undefined : store.save({ paused: !settings.paused }));
const popupHandlers = { ...corePopupHandlers(worker, reconnect), ...handlersOf(features, 'popup') };
new UiServer(worker, activities).serve(started, popupHandlers);

addEventListener('error', ({ error }) => host.logIfFault(error, 'an event'));
addEventListener('unhandledrejection', ({ reason }) => host.logIfFault(reason, 'an event'));
browser.alarms.onAlarm.addListener(reconnect);
browser.runtime.onStartup.addListener(reconnect);
browser.commands.onCommand.addListener(() => void started.then(togglePause));
browser.runtime.onInstalled.addListener(async ({ reason }) => {
  await started;
  if (reason === 'install' && !settings.enabled) await browser.runtime.openOptionsPage();
});
