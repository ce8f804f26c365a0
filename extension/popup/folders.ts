// The project folders of agents over HTTP. A client only says which it has open, so each needs the user's approval.
import { h } from 'preact';
import type { UiState } from '../shared/ui-messages.ts';
import { button, byId, type Child, draw } from '../ui/dom.ts';
import { save, settings } from '../ui/settings.ts';
import { ask } from '../ui/worker.ts';

const others = (folder: string): string[] => settings.approvedFolders.filter((other) => other !== folder);

function requestRow(folder: string, asker: string): Child {
  const approve = () => save(() => ({ approvedFolders: [...others(folder), folder] }));
  return h(
    'li',
    { key: folder, class: 'row notice' },
    h('span', { class: 'grow' }, `${asker} asks to read and write files in ${folder}`),
    button('Decline', () => ask('declineFolder', { folder }), { 'aria-label': `Decline ${folder}` }),
    button('Approve', approve, { 'aria-label': `Approve ${folder}` }),
  );
}

function approvedRow(folder: string): Child {
  const withdraw = () => save(() => ({ approvedFolders: others(folder) }));
  return h(
    'li',
    { key: folder, class: 'row' },
    h('span', { class: 'grow' }, `Agents may read and write files in ${folder}`),
    button('Withdraw', withdraw, { 'aria-label': `Withdraw ${folder}` }),
  );
}

export function drawFolders({ wantedFolders }: UiState): void {
  const askers = new Map(wantedFolders.map(({ folder, agent }) => [folder, agent]));
  draw(
    byId('requests'),
    [...askers].map(([folder, asker]) => requestRow(folder, asker)),
  );
  draw(byId('folders'), settings.approvedFolders.map(approvedRow));
}
