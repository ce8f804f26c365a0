// The options page.
import '../shared/no-eval.ts';
import './style.css';
import browser from 'webextension-polyfill';
import type { Settings } from '../shared/settings.ts';
import { counted } from '../shared/text.ts';
import type { UiState } from '../shared/ui-messages.ts';
import { confirmed } from '../ui/confirm.ts';
import { attempt, byId } from '../ui/dom.ts';
import { drawRemotes } from '../ui/remotes.ts';
import { save, settings, store } from '../ui/settings.ts';
import { drawStatus, offerReload } from '../ui/status.ts';
import { keepControlsSteady } from '../ui/steady.ts';
import { ask, followWorker } from '../ui/worker.ts';
import { drawConnect, showConfirmation } from './connect.ts';
import { wireLists } from './lists.ts';

const SWITCHES = [
  'enabled',
  'localOnly',
  'allowFiles',
  'maskSecrets',
  'recorder',
  'reloadOnSave',
  'tabGroups',
] as const;
const OFF = 'Off: no agent can reach this browser. Switch it on above, and this page shows how to connect one.';

let state: UiState | undefined;

function showSettings(): void {
  for (const key of SWITCHES) byId<HTMLInputElement>(key).checked = settings[key];
  byId<HTMLSelectElement>('links').value = settings.links;
}

function show(): void {
  if (!state) return;
  const endpoint = settings.enabled ? state.host.endpoint : undefined;
  const connected = counted(state.agents.filter(({ quietSince }) => !quietSince).length, 'agent');
  drawStatus(state, `Running at ${endpoint?.url}, ${connected} connected`, OFF);
  byId('connect').hidden = !endpoint;
  if (endpoint) drawConnect(endpoint);
  byId('remote').hidden = !endpoint;
  byId('moved').hidden = !endpoint?.moved;
  drawRemotes(byId('remotes'), state);
}

/** A control whose change was refused, or not confirmed, goes back to the stored setting. */
function change(wanted: Partial<Settings>): Promise<void> {
  return attempt(async () => {
    let isSaved = false;
    try {
      isSaved = await save(() => wanted);
    } finally {
      if (!isSaved) showSettings();
    }
  });
}

for (const key of SWITCHES) {
  const input = byId<HTMLInputElement>(key);
  // Switching Tabwire on or off also ends a pause.
  input.onchange = () => change({ [key]: input.checked, ...(key === 'enabled' && { paused: false }) });
}
byId('links').onchange = () => change({ links: byId<HTMLSelectElement>('links').value as Settings['links'] });
byId('new-token').onclick = () =>
  attempt(async () => {
    await ask('newToken', {});
    showConfirmation('The token was replaced. Copy the entry again for each client that uses HTTP.');
  });
byId('pair').onsubmit = (event) => {
  event.preventDefault();
  const code = byId<HTMLInputElement>('code');
  void attempt(async () => {
    const detail =
      'Its agents can then open pages of their own in this browser, and ask you for sites. Pair only with a code that you had printed yourself.';
    if (code.value.trim() && !(await confirmed({ title: 'Pair with that machine?', detail, yes: 'Allow' }))) return;
    await ask('pair', { code: code.value });
    code.value = '';
  }, byId('pair-error'));
};

void browser.action.getUserSettings().then(({ isOnToolbar }) => {
  byId('unpinned').hidden = isOnToolbar;
});
keepControlsSteady();
wireLists();
store.onChange(showSettings);
store.onChange(show);
void store.follow().then(() =>
  followWorker((next) => {
    state = next;
    show();
  }, offerReload),
);
