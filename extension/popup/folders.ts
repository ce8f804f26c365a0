// The project folders of agents over HTTP. A client only says which it has open, so each needs the user's approval.
import { h } from 'preact';
import type { UiState } from '../shared/ui.ts';
import { button, byId, type Child, draw } from '../ui/dom.ts';
import { save, settings } from '../ui/settings.ts';

function row(folder: string, asker: string | undefined): Child {
  const others = () => settings.approvedFolders.filter((other) => other !== folder);
  const toggle = () => save(() => ({ approvedFolders: asker ? [...others(), folder] : others() }));
  const label = asker ? 'Approve' : 'Withdraw';
  return h(
    'li',
    { key: folder, class: 'row' },
    h('span', { class: 'grow' }, `${asker ? `${asker} asks to` : 'Agents may'} read and write files in ${folder}`),
    button(label, toggle, { 'aria-label': `${label} ${folder}` }),
  );
}

export function drawFolders({ wantedFolders }: UiState): void {
  const askers = new Map<string, string | undefined>(wantedFolders.map(({ folder, agent }) => [folder, agent]));
  for (const folder of settings.approvedFolders) askers.set(folder, undefined);
  // By name, so that a folder keeps its place when it is approved.
  const folders = [...askers.keys()].sort();
  draw(
    byId('folders'),
    folders.map((folder) => row(folder, askers.get(folder))),
  );
}
