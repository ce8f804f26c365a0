// The project folders of agents over HTTP. A client only says which it has open, so each needs the user's approval.
import type { UiState } from '../shared/ui.ts';
import { button, byId, type Child, draw, el } from '../ui/dom.ts';
import { settings, store } from '../ui/settings.ts';

function row(text: string, label: string, folder: string, folders: () => string[]): Child {
  const save = () => store.save({ approvedFolders: folders() });
  return el(
    'li',
    { className: 'row' },
    el('span', { className: 'grow' }, text),
    button(label, save, { ariaLabel: `${label} ${folder}` }),
  );
}

export function drawFolders({ wantedFolders }: UiState): void {
  const approved = settings.approvedFolders;
  const asked = wantedFolders.filter(({ folder }) => !approved.includes(folder));
  byId('folders-section').hidden = approved.length + asked.length === 0;
  draw(byId('folders'), { approved, asked }, () => [
    ...asked.map(({ agent, folder }) =>
      row(`${agent} asks to read and write files in ${folder}`, 'Approve', folder, () => [...approved, folder]),
    ),
    ...approved.map((folder) =>
      row(`Agents may read and write files in ${folder}`, 'Withdraw', folder, () =>
        approved.filter((other) => other !== folder),
      ),
    ),
  ]);
}
