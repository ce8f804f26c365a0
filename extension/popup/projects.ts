// The agents' projects: each workspace with its tabs, and the servers that run in any project's folder.
import { h } from 'preact';
import { ignore } from '../../protocol/async.ts';
import { counted } from '../shared/text.ts';
import type { UiState } from '../shared/ui-messages.ts';
import { button, byId, type Child, draw } from '../ui/dom.ts';
import { ask } from '../ui/worker.ts';
import { folderLabel, scopeLabel } from './agents.ts';

/** By folder. */
const ports = new Map<string, { port: number; process: string }[]>();

function portButtons(root: string, workspaceId?: string): Child {
  const listening = ports.get(root) ?? [];
  return (
    listening.length > 0 &&
    h(
      'div',
      { class: 'row ports' },
      h('small', {}, 'Open its server:'),
      listening.map(({ port, process }) =>
        button(`localhost:${port} ${process}`, () => ask('openPort', { workspaceId, port })),
      ),
    )
  );
}

function workspaceItem({ scope, tabIds, lent }: UiState['workspaces'][number], label: string): Child {
  const workspaceId = scope.id;
  return h(
    'li',
    { key: workspaceId, class: 'stack' },
    h(
      'div',
      { class: 'row' },
      h('span', { class: 'grow' }, h('strong', {}, label), `, a workspace with ${counted(tabIds.length, 'tab')}`),
      tabIds.length > 0 &&
        button(lent > 0 ? 'Close tabs it opened' : 'Close tabs', () => ask('closeTabs', { workspaceId }), {
          'aria-label': `Close tabs of ${label}${lent > 0 ? ' that it opened, and stop sharing yours' : ''}`,
        }),
    ),
    lent > 0 &&
      h('small', {}, `Closing leaves the ${counted(lent, 'tab')} that you shared open, and no longer shared.`),
    scope.kind === 'workspace' && portButtons(scope.root, workspaceId),
  );
}

function folderItem(folder: string, label: string): Child {
  const buttons = portButtons(folder);
  return buttons && h('li', { key: folder, class: 'stack' }, h('strong', {}, label), buttons);
}

export function drawProjects(state: UiState, redraw: () => void): void {
  const folders = [...new Set(state.agents.flatMap(({ folder }) => folder ?? []))];
  const roots = state.workspaces.flatMap(({ scope }) => (scope.kind === 'workspace' ? scope.root : []));
  for (const root of new Set([...roots, ...folders].filter((each) => !ports.has(each)))) {
    ports.set(root, []);
    ask('listPorts', { root }).then((found) => {
      ports.set(root, found);
      redraw();
    }, ignore);
  }
  byId('workspaces-hint').hidden = state.workspaces.length === 0;
  draw(
    byId('workspaces'),
    state.workspaces.map((workspace) => workspaceItem(workspace, scopeLabel(workspace.scope, state))),
    folders.map((folder) => folderItem(folder, folderLabel(folder, state))),
  );
}
