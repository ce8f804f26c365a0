// Who is connected, what they are doing, and their workspaces.
import browser from 'webextension-polyfill';
import { ignore } from '../../protocol/async.ts';
import { TabwireError } from '../../protocol/errors.ts';
import type { Scope } from '../../protocol/wire.ts';
import { counted } from '../shared/text.ts';
import type { UiState } from '../shared/ui.ts';
import { button, byId, draw, el } from '../ui/dom.ts';
import { ask } from '../ui/worker.ts';

const ports = new Map<string, { port: number; process: string }[]>();

/** Two worktrees may have the same folder name, and are then told apart by the folder above. */
function scopeLabel(scope: Scope, { workspaces }: UiState): string {
  if (scope.kind === 'all') return 'all tabs';
  if (scope.kind === 'remote') return `${scope.name} (remote)`;
  const hasTwin = workspaces.some(
    ({ scope: other }) => other.kind === 'workspace' && other.name === scope.name && other.root !== scope.root,
  );
  return hasTwin ? scope.root.split(/[/\\]/).slice(-2).join('/') : scope.name;
}

export function workspaceChoices(state: UiState, tabId: number): { id: string; label: string; owns: boolean }[] {
  return state.workspaces.map(({ scope, tabIds }) => ({
    id: scope.id,
    label: scopeLabel(scope, state),
    owns: tabIds.includes(tabId),
  }));
}

export function drawAgents(state: UiState, thisTab: number | undefined): void {
  const agents = state.agents.map((agent) => ({ ...agent, where: scopeLabel(agent.scope, state) }));
  draw(byId('agents'), agents, () =>
    agents.length === 0
      ? [el('li', {}, el('small', {}, 'None is connected. Connect one in the options.'))]
      : agents.map(({ name, where, doing, tab }) =>
          el(
            'li',
            { className: 'row' },
            el('span', { className: doing ? 'dot on' : 'dot' }),
            el(
              'span',
              { className: 'grow' },
              el('strong', {}, name),
              ` in ${where}`,
              el('small', { className: 'one-line' }, doing ?? 'idle'),
              tab && el('small', { className: 'one-line', title: tab.title }, `Tab: ${tab.title}`),
            ),
            tab && tab.id === thisTab
              ? el('span', { className: 'mark' }, 'this tab')
              : tab && button('Show tab', () => showTab(tab.id), { ariaLabel: `Show the tab of ${name}` }),
          ),
        ),
  );
  byId('history').hidden = state.recent.length === 0;
  draw(byId('recent'), state.recent, (recent) =>
    recent.map(({ agent, text, at, failed, tab }) =>
      el(
        'li',
        { className: 'row' },
        el('small', {}, new Date(at).toLocaleTimeString()),
        el(
          'span',
          { className: 'grow' },
          el(
            'div',
            { className: `one-line${failed ? ' error' : ''}` },
            `${agent}: ${text}${failed ? ' (failed)' : ''}`,
          ),
          tab && el('small', { className: 'one-line', title: tab.title }, `Tab: ${tab.title}`),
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

export function drawWorkspaces(state: UiState, redraw: () => void): void {
  for (const { scope } of state.workspaces.filter(({ scope }) => !ports.has(scope.id))) {
    ports.set(scope.id, []);
    ask('listPorts', { workspaceId: scope.id }).then((found) => {
      ports.set(scope.id, found);
      redraw();
    }, ignore);
  }
  const rows = state.workspaces.map(({ scope, tabIds, lent }) => ({
    workspaceId: scope.id,
    label: scopeLabel(scope, state),
    tabs: tabIds.length,
    lent,
    listening: ports.get(scope.id) ?? [],
  }));
  byId('workspaces-section').hidden = rows.length === 0;
  draw(byId('workspaces'), rows, () =>
    rows.map(({ workspaceId, label, tabs, lent, listening }) =>
      el(
        'li',
        { className: 'stack' },
        el(
          'div',
          { className: 'row' },
          el('span', { className: 'grow' }, el('strong', {}, label), `, ${counted(tabs, 'tab')}`),
          tabs > 0 &&
            button(lent > 0 ? 'Close tabs it opened' : 'Close tabs', () => ask('closeTabs', { workspaceId }), {
              ariaLabel: `Close tabs of ${label}${lent > 0 ? ' that it opened, and hand back yours' : ''}`,
            }),
        ),
        lent > 0 && el('small', {}, `That hands back ${counted(lent, 'tab')} of yours, still open.`),
        listening.length > 0 &&
          el(
            'div',
            { className: 'row ports' },
            ...listening.map(({ port, process }) =>
              button(`:${port} ${process}`, () => ask('openPort', { workspaceId, port }), {
                title: `Open localhost:${port}`,
              }),
            ),
          ),
      ),
    ),
  );
}
