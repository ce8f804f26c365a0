// The service worker. Chrome wakes it only for listeners that are added before the first await.
import '../shared/no-eval.ts';
import { TabwireError } from '../../protocol/errors.ts';
import { followSettings, onSettings, saveSettings, settings } from '../shared/settings.ts';
import { agents, joinAgent, restoreAgents } from './agents/agent.ts';
import { openLink, reloadLocalPages, updateWatchedFolders } from './agents/links.ts';
import { followScreen } from './agents/screen.ts';
import { followWorkspaceTabs, restoreWorkspaces, tabTakenBack } from './agents/workspaces.ts';
import { abortCalls, dispatch } from './dispatch.ts';
import { link as linkState } from './host.ts';
import { clearJournals, followJournals } from './journal/journal.ts';
import { startRecorder } from './journal/recorder.ts';
import { Link, linkDown, linkUp } from './link.ts';
import { restoreRefCounter } from './page/refs.ts';
import { pausedError } from './policy.ts';
import { forgetRemote, remoteState, setRemoteState } from './remotes.ts';
import { stateChanged } from './signal.ts';
import { endOverridesOf, existingDriver, followTabs, release, releaseAll, releaseUnreachable } from './tab/drivers.ts';
import { serveUi } from './ui/server.ts';

function agentLeft(id: string): void {
  agents.delete(id);
  endOverridesOf(id);
  stateChanged.emit();
}

const link = new Link({
  call: ({ agent, tool, args }, signal) => dispatch(agent, tool, args, signal),
  agentJoined: ({ agent }) => void joinAgent(agent),
  agentLeft: ({ id }) => agentLeft(id),
  endpointChanged({ endpoint }) {
    linkState.endpoint = endpoint;
    stateChanged.emit();
  },
  openLink: ({ agent, url }) => openLink(agent.scope, url),
  filesChanged: ({ root }) => reloadLocalPages(root),
  remotesChanged({ remotes, forwards }) {
    for (const { id } of remoteState.remotes) if (!remotes.some((remote) => remote.id === id)) void forgetRemote(id);
    setRemoteState(remotes, forwards);
  },
});

function applySettings(): void {
  link.follow();
  if (settings.paused) {
    abortCalls(pausedError());
    linkState.peer?.notify('stopForwards', {
      ids: remoteState.forwards.map(({ id }) => id),
      reason: 'the user paused all agents',
    });
  }
  if (!settings.enabled) clearJournals();
  if (settings.paused || !settings.enabled) void releaseAll();
  else releaseUnreachable();
  stateChanged.emit();
}

async function start(): Promise<void> {
  // Content scripts would otherwise be able to change the settings.
  await chrome.storage.local.setAccessLevel({ accessLevel: 'TRUSTED_CONTEXTS' });
  await Promise.all([followSettings(), restoreAgents(), restoreWorkspaces(), restoreRefCounter()]);
  // Stamps the settings with their format.
  await saveSettings({});
  setRemoteState([], []);
  await releaseAll();
  onSettings(applySettings);
  applySettings();
}

followTabs();
followJournals();
followScreen();
followWorkspaceTabs();
startRecorder();
const started = start();
const reconnect = () => void started.then(() => link.follow());
serveUi(started, reconnect);

linkUp.listen(() => updateWatchedFolders(true));
linkDown.listen(() => {
  for (const id of agents.keys()) agentLeft(id);
  setRemoteState([], []);
});
stateChanged.listen(() => updateWatchedFolders());
tabTakenBack.listen((tabId) => {
  const tab = existingDriver(tabId);
  tab?.interrupt(new TabwireError('The user took this tab back. Ask them before you go on.'));
  if (tab) void release(tab);
});

chrome.alarms.onAlarm.addListener(reconnect);
chrome.runtime.onStartup.addListener(reconnect);
chrome.commands.onCommand.addListener(() => void started.then(() => saveSettings({ paused: !settings.paused })));
chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  await started;
  if (reason === 'install' && !settings.enabled) await chrome.runtime.openOptionsPage();
});
