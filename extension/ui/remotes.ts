// Remote agents with their sites and forwards, as both the popup and the options page show them.
import { EVERY_SITE } from '../shared/settings.ts';
import type { PageState, UiState } from '../shared/ui.ts';
import { button, type Child, draw, el } from './dom.ts';
import { settings, store } from './settings.ts';
import { ask } from './worker.ts';

function setSites(id: string, sites: string[]): Promise<void> {
  return store.save({ remoteSites: { ...settings.remoteSites, [id]: [...new Set(sites)] } });
}

function approveSite(id: string, site: string): Promise<void> {
  return setSites(id, [...(settings.remoteSites[id] ?? []), site]);
}

/** For a tab that is shared with a remote agent which may not use its site. */
export function approvalNotice({ id, name, site }: PageState['unapproved'][number]): Child[] {
  return [
    el('span', { className: 'grow' }, `${name} cannot use this tab until you approve ${site} for it.`),
    button('Approve', () => approveSite(id, site), { ariaLabel: `Approve this tab's site for ${name}` }),
  ];
}

function remoteItem({ id, name, via, address, problem, wanted }: UiState['remotes'][number], sites: string[]): Child {
  const everything = sites.includes(EVERY_SITE);
  const label = (site: string) => (site === EVERY_SITE ? 'every site' : site);
  const asked = everything ? [] : wanted.filter((site) => !sites.includes(site));
  return el(
    'li',
    { className: 'stack' },
    el(
      'div',
      { className: 'row' },
      el(
        'span',
        { className: 'grow' },
        el('strong', {}, name),
        el('small', {}, `${via === 'relay' ? 'Relay' : 'Tunnel'} at ${address}`),
      ),
      button('Revoke', () => ask('revoke', { id }), { className: 'danger', ariaLabel: `Revoke ${name}` }),
    ),
    problem && el('p', { className: 'error' }, problem),
    ...sites.map((site) =>
      el(
        'div',
        { className: 'row' },
        el('span', { className: 'grow' }, `May use ${label(site)}`),
        button(
          'Withdraw',
          () =>
            setSites(
              id,
              sites.filter((other) => other !== site),
            ),
          { ariaLabel: `Withdraw ${label(site)}` },
        ),
      ),
    ),
    ...asked.map((site) =>
      el(
        'div',
        { className: 'row' },
        el('span', { className: 'grow' }, `Asks for ${site}`),
        button('Approve', () => approveSite(id, site), { ariaLabel: `Approve ${site}` }),
      ),
    ),
    !everything &&
      el(
        'div',
        { className: 'row' },
        el(
          'small',
          { className: 'grow' },
          sites.length > 0 ? 'Otherwise only its forwards.' : 'Reaches only its forwards.',
        ),
        button('Approve all sites', () => approveSite(id, EVERY_SITE)),
      ),
  );
}

export function drawRemotes(list: HTMLElement, { remotes, forwards }: UiState): void {
  const routes = forwards.map(({ id, scope, browserPort, targetPort, state }) => ({
    id,
    browserPort,
    targetPort,
    state,
    owner: scope.kind === 'all' ? 'an agent' : scope.name,
  }));
  draw(list, { remotes, routes, sites: settings.remoteSites }, ({ sites }) => [
    ...remotes.map((remote) => remoteItem(remote, sites[remote.id] ?? [])),
    ...routes.map(({ id, browserPort, targetPort, state, owner }) =>
      el(
        'li',
        { className: 'row' },
        el(
          'span',
          { className: 'grow' },
          el('strong', {}, `Forward on port ${browserPort}`),
          el('small', {}, `to port ${targetPort} of ${owner}${state === 'waiting' ? ', waiting' : ''}`),
        ),
        button('Stop', () => ask('stopForward', { id }), {
          className: 'danger',
          ariaLabel: `Stop forward on port ${browserPort}`,
        }),
      ),
    ),
  ]);
}
