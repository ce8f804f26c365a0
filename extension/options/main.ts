import '../shared/no-eval.ts';
import './style.css';
import type { Settings } from '../shared/settings.ts';
import { counted } from '../shared/text.ts';
import type { UiState } from '../shared/ui.ts';
import { attempt, byId } from '../ui/dom.ts';
import { drawRemotes } from '../ui/remotes.ts';
import { settings, store } from '../ui/settings.ts';
import { drawStatus } from '../ui/status.ts';
import { ask, followWorker } from '../ui/worker.ts';
import { drawConnect } from './connect.ts';
import { wireLists } from './lists.ts';

const SWITCHES = ['enabled', 'localOnly', 'allowFiles', 'maskSecrets', 'recorder', 'reloadOnSave'] as const;

let state: UiState | undefined;

function show(): void {
  for (const key of SWITCHES) byId<HTMLInputElement>(key).checked = settings[key];
  byId<HTMLSelectElement>('links').value = settings.links;
  if (!state) return;
  const endpoint = settings.enabled ? state.host.endpoint : undefined;
  drawStatus(state, `Running at ${endpoint?.url}, ${counted(state.agents.length, 'agent')} connected`);
  byId('connect').hidden = !endpoint;
  if (endpoint) drawConnect(endpoint);
  byId('remote').hidden = !endpoint;
  byId('moved').hidden = !endpoint?.moved;
  drawRemotes(byId('remotes'), state);
}

/** A control whose change was refused goes back to what holds. */
function save(change: Partial<Settings>): Promise<void> {
  return attempt(() =>
    store.save(change).catch((error: unknown) => {
      show();
      throw error;
    }),
  );
}

for (const key of SWITCHES) {
  const input = byId<HTMLInputElement>(key);
  // Switching on is a fresh start, not a return to an old pause.
  input.onchange = () => save({ [key]: input.checked, ...(key === 'enabled' && { paused: false }) });
}
byId('links').onchange = () => save({ links: byId<HTMLSelectElement>('links').value as Settings['links'] });
byId('new-token').onclick = () =>
  attempt(async () => {
    await ask('newToken', {});
    byId('done').textContent = 'The token was replaced. Copy the config again for each client.';
  });
byId('pair').onsubmit = (event) => {
  event.preventDefault();
  const code = byId<HTMLInputElement>('code');
  void attempt(async () => {
    await ask('pair', { code: code.value });
    code.value = '';
  }, byId('pair-error'));
};

wireLists();
store.onChange(show);
void store.follow().then(() =>
  followWorker((next) => {
    state = next;
    show();
  }),
);
