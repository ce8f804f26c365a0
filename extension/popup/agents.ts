// Who is connected and what they are doing, and what the popup calls each.
import { h } from 'preact';
import browser from 'webextension-polyfill';
import { ignore } from '../../protocol/async.ts';
import { TabwireError } from '../../protocol/errors.ts';
import type { Scope } from '../../protocol/wire.ts';
import type { UiState } from '../shared/ui-messages.ts';
import { confirmed } from '../ui/confirm.ts';
import { button, byId, type Child, draw, type SelectChoice } from '../ui/dom.ts';
import { workspaceName } from './workspace-names.ts';

type AgentRow = UiState['agents'][number];

export function scopeLabel(scope: Scope, { workspaces }: UiState): string {
  const all = workspaces.map((workspace) => workspace.scope);
  return workspaceName(scope, all);
}

/** An agent that reaches all tabs has no workspace. Its folder is named as a workspace in that folder would be. */
export function folderLabel(folder: string, { agents }: UiState): string {
  const scopeAt = (root: string): Scope => ({ kind: 'workspace', id: root, name: root.replace(/.*[/\\]/, ''), root });
  return workspaceName(
    scopeAt(folder),
    agents.flatMap((agent) => (agent.folder ? scopeAt(agent.folder) : [])),
  );
}

/** Where the agent works. Agents with the same name and no project are told apart by the end of their ids. */
function whereItWorks({ id, name, scope, folder }: AgentRow, state: UiState): string {
  if (scope.kind !== 'all') return ` in ${scopeLabel(scope, state)}`;
  if (folder) return ` in ${folderLabel(folder, state)}`;
  return state.agents.some((other) => other.id !== id && other.name === name) ? ` #${id.slice(-4)}` : '';
}

/** The agents with all tabs, as recipients of a report. */
export function agentChoices(state: UiState): SelectChoice[] {
  const agents = state.agents.filter(({ scope }) => scope.kind === 'all');
  const labels = new Map(agents.map((agent) => [agent.inboxId, agent.name + whereItWorks(agent, state)]));
  return Array.from(labels, ([id, label]) => ({ id, label }));
}

function statusOf({ doing, quietSince }: AgentRow): string {
  if (doing || !quietSince) return doing ?? 'idle';
  return `last heard from at ${new Date(quietSince).toLocaleTimeString([], { timeStyle: 'short' })}; it may have quit`;
}

export function workspaceChoices(state: UiState, tabId: number): (SelectChoice & { owns: boolean })[] {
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

function agentItem(agent: AgentRow, state: UiState, thisTab: number | undefined): Child {
  const { id, name, scope, doing, tab } = agent;
  return h(
    'li',
    { key: id, class: 'row' },
    h('span', { class: doing ? 'dot on' : 'dot' }),
    h(
      'span',
      { class: 'grow' },
      h('strong', {}, name),
      whereItWorks(agent, state),
      scope.kind === 'all' && ', with all tabs',
      h('small', { class: 'one-line' }, statusOf(agent)),
      tabLine(tab),
    ),
    tab && tab.id === thisTab
      ? h('span', { class: 'mark' }, 'this tab')
      : tab && button('Show tab', () => showTab(tab.id), { 'aria-label': `Show the tab of ${name}` }),
  );
}

export function drawAgents(state: UiState, thisTab: number | undefined): void {
  draw(
    byId('agents'),
    state.agents.length === 0 && h('li', {}, h('small', {}, 'None is connected. Connect one in the options.')),
    state.agents.map((agent) => agentItem(agent, state, thisTab)),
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
