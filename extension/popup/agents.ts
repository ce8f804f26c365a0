// Who is connected, what they are doing, and their workspaces.
import { h } from 'preact';
import browser from 'webextension-polyfill';
import { ignore } from '../../protocol/async.ts';
import { TabwireError } from '../../protocol/errors.ts';
import type { Scope } from '../../protocol/wire.ts';
import { counted } from '../shared/text.ts';
import type { UiState } from '../shared/ui.ts';
import { confirmed } from '../ui/confirm.ts';
import { button, byId, type Child, type Choice, draw } from '../ui/dom.ts';
import { ask } from '../ui/worker.ts';
import { workspaceName } from './workspace-names.ts';

const ports = new Map<string, { port: number; process: string }[]>();

function scopeLabel(scope: Scope, { workspaces }: UiState): string {
  const all = workspaces.map((workspace) => workspace.scope);
  return workspaceName(scope, all);
}

export function workspaceChoices(state: UiState, tabId: number): (Choice & { owns: boolean })[] {
  return state.workspaces.map(({ scope, tabIds }) => ({
    id: scope.id,
    label: scopeLabel(scope, state),
    owns: tabIds.includes(tabId),
  }));
}

/** Names the workspace, its folder and its agents, so that a wrong choice shows before it counts. */
export async function confirmSharing(state: UiState, workspaceId: string, yes: string): Promise<boolean> {
  const scope = state.workspaces.find((workspace) => workspace.scope.id === workspaceId)?.scope;
  if (!scope) throw new TabwireError('That workspace has gone. Choose another.');
  const names = new Set(state.agents.filter((agent) => agent.scope.id === workspaceId).map(({ name }) => name));
  const who = names.size > 0 ? [...names].join(', ') : 'Any agent';
  const where = scope.kind === 'workspace' ? `in ${scope.root}` : 'on that machine';
  return confirmed({
    title: `Share this tab with ${scopeLabel(scope, state)}?`,
    detail: `${who} ${where} can then read it and act in it as you.`,
    yes,
  });
}

const tabLine = (tab: { title: string } | undefined): Child =>
  tab && h('small', { class: 'one-line', title: tab.title }, `Tab: ${tab.title}`);

export function drawAgents(state: UiState, thisTab: number | undefined): void {
  draw(
    byId('agents'),
    state.agents.length === 0 && h('li', {}, h('small', {}, 'None is connected. Connect one in the options.')),
    state.agents.map(({ id, name, scope, doing, tab }) =>
      h(
        'li',
        { key: id, class: 'row' },
        h('span', { class: doing ? 'dot on' : 'dot' }),
        h(
          'span',
          { class: 'grow' },
          h('strong', {}, name),
          ` in ${scopeLabel(scope, state)}`,
          h('small', { class: 'one-line' }, doing ?? 'idle'),
          tabLine(tab),
        ),
        tab && tab.id === thisTab
          ? h('span', { class: 'mark' }, 'this tab')
          : tab && button('Show tab', () => showTab(tab.id), { 'aria-label': `Show the tab of ${name}` }),
      ),
    ),
  );
  byId('history').hidden = state.recent.length === 0;
  draw(
    byId('recent'),
    state.recent.map(({ agent, text, at, failed, tab }) =>
      h(
        'li',
        { class: 'row' },
        h('small', {}, new Date(at).toLocaleTimeString()),
        h(
          'span',
          { class: 'grow' },
          h('div', { class: `one-line${failed ? ' error' : ''}` }, `${agent}: ${text}${failed ? ' (failed)' : ''}`),
          tabLine(tab),
        ),
      ),
    ),
  );
}

async function showTab(tabId: number): Promise<void> {
  const tab = await browser.tabs.update(tabId, { active: true }).catch(ignore);
  if (!tab) throw new TabwireError('That tab has been closed.');
  await browser.windows.update(tab.windowId, { focused: true });
}

function workspaceItem({ scope, tabIds, lent }: UiState['workspaces'][number], label: string): Child {
  const workspaceId = scope.id;
  const listening = ports.get(workspaceId) ?? [];
  return h(
    'li',
    { key: workspaceId, class: 'stack' },
    h(
      'div',
      { class: 'row' },
      h('span', { class: 'grow' }, h('strong', {}, label), `, ${counted(tabIds.length, 'tab')}`),
      tabIds.length > 0 &&
        button(lent > 0 ? 'Close tabs it opened' : 'Close tabs', () => ask('closeTabs', { workspaceId }), {
          'aria-label': `Close tabs of ${label}${lent > 0 ? ' that it opened, and hand back yours' : ''}`,
        }),
    ),
    lent > 0 && h('small', {}, `That hands back ${counted(lent, 'tab')} of yours, still open.`),
    listening.length > 0 &&
      h(
        'div',
        { class: 'row ports' },
        listening.map(({ port, process }) =>
          button(`:${port} ${process}`, () => ask('openPort', { workspaceId, port }), {
            title: `Open localhost:${port}`,
          }),
        ),
      ),
  );
}

export function drawWorkspaces(state: UiState, redraw: () => void): void {
  for (const { scope } of state.workspaces.filter(({ scope }) => !ports.has(scope.id))) {
    ports.set(scope.id, []);
    ask('listPorts', { workspaceId: scope.id }).then((found) => {
      ports.set(scope.id, found);
      redraw();
    }, ignore);
  }
  draw(
    byId('workspaces'),
    state.workspaces.map((workspace) => workspaceItem(workspace, scopeLabel(workspace.scope, state))),
  );
}
