// The toolbar's popup.
import '../shared/no-eval.ts';
import './style.css';
import browser from 'webextension-polyfill';
import { messageOf } from '../../protocol/errors.ts';
import type { UiState } from '../shared/ui-messages.ts';
import { byId, draw } from '../ui/dom.ts';
import { drawRemotes } from '../ui/remotes.ts';
import { settings, store } from '../ui/settings.ts';
import { drawStatus, offerReload } from '../ui/status.ts';
import { keepControlsSteady } from '../ui/steady.ts';
import { followWorker } from '../ui/worker.ts';
import { drawAgents } from './agents.ts';
import { drawFolders } from './folders.ts';
import { drawProjects } from './projects.ts';
import { drawThisTab, wireThisTab } from './this-tab.ts';

async function start(): Promise<void> {
  const [[tab], commands] = await Promise.all([
    browser.tabs.query({ active: true, currentWindow: true }),
    browser.commands.getAll(),
    store.follow(),
  ]);
  const shortcut = commands.find(({ name }) => name === 'toggle-pause')?.shortcut;
  let state: UiState | undefined;

  const show = () => {
    if (!state) return;
    const running = settings.enabled && !!state.host.endpoint;
    drawStatus(state, 'On');
    byId('off').hidden = settings.enabled || store.isNewer;
    byId('on').hidden = !running;
    byId('shortcut').hidden = !running || !shortcut;
    draw(byId('shortcut'), `${shortcut} ${settings.paused ? 'resumes' : 'pauses'} all agents from any tab`);
    if (!running) return;
    drawAgents(state, tab?.id);
    drawProjects(state, show);
    drawFolders(state);
    drawRemotes(byId('remotes'), state);
    if (tab?.id === undefined) return;
    drawThisTab(tab.id, state).catch((error: unknown) => {
      byId('error').textContent = messageOf(error);
    });
  };

  byId('title').textContent = tab?.title ?? '';
  byId('options').onclick = () => browser.runtime.openOptionsPage();
  if (tab?.id !== undefined) wireThisTab(tab.id, show);
  store.onChange(show);
  followWorker((next) => {
    state = next;
    show();
  }, offerReload);
}

keepControlsSteady();
void start();
