// Remote agents with their sites and forwards, as both the popup and the options page show them.
import { h } from 'preact';
import { EVERY_SITE } from '../shared/settings.ts';
import type { UiState, UiTabState } from '../shared/ui-messages.ts';
import { button, type Child, draw } from './dom.ts';
import { save, settings } from './settings.ts';
import { ask } from './worker.ts';

interface Remote {
  id: string;
  name: string;
}

function changeSites({ id, name }: Remote, change: (sites: string[]) => string[]): Promise<boolean> {
  const sites = () => [...new Set(change(settings.remoteSites[id] ?? []))];
  return save(() => ({ remoteSites: { ...settings.remoteSites, [id]: sites() } }), name);
}

const approve = (remote: Remote, site: string) => changeSites(remote, (sites) => [...sites, site]);
const withdraw = (remote: Remote, site: string) =>
  changeSites(remote, (sites) => sites.filter((other) => other !== site));

/** For a tab that is shared with a remote agent which may not use its site. */
export function approvalNotice(remote: UiTabState['unapproved'][number]): Child {
  const { name, site } = remote;
  return [
    h('span', { class: 'grow' }, `${name} cannot use this tab until you approve ${site} for it.`),
    button('Approve', () => approve(remote, site), { 'aria-label': `Approve this tab's site for ${name}` }),
  ];
}

function remoteItem(remote: UiState['remotes'][number]): Child {
  const { id, name, via, address, problem, wanted } = remote;
  const sites = settings.remoteSites[id] ?? [];
  const everything = sites.includes(EVERY_SITE);
  const label = (site: string) => (site === EVERY_SITE ? 'every site' : site);
  const asked = everything ? [] : wanted.filter((site) => !sites.includes(site));
  const row = (key: string, text: Child, control: Child) =>
    h('div', { key, class: 'row' }, h('span', { class: 'grow' }, text), control);
  return h(
    'li',
    { key: id, class: 'stack' },
    row(
      'name',
      [h('strong', {}, name), h('small', {}, `${via === 'relay' ? 'Relay' : 'Tunnel'} at ${address}`)],
      button('Revoke', () => ask('revoke', { id }), { class: 'danger', 'aria-label': `Revoke ${name}` }),
    ),
    problem && h('p', { class: 'error' }, problem),
    sites.map((site) =>
      row(
        site,
        `May use ${label(site)}`,
        button('Withdraw', () => withdraw(remote, site), { 'aria-label': `Withdraw ${label(site)}` }),
      ),
    ),
    asked.map((site) =>
      row(
        site,
        `Asks for ${site}`,
        button('Approve', () => approve(remote, site), { 'aria-label': `Approve ${site}` }),
      ),
    ),
    !everything &&
      row(
        'all',
        h('small', {}, sites.length > 0 ? 'Otherwise only its forwards.' : 'Reaches only its forwards.'),
        button('Approve all sites', () => approve(remote, EVERY_SITE)),
      ),
  );
}

function forwardItem({ id, scope, browserPort, targetPort, state }: UiState['forwards'][number]): Child {
  const owner = scope.kind === 'all' ? 'an agent' : scope.name;
  return h(
    'li',
    { key: id, class: 'row' },
    h(
      'span',
      { class: 'grow' },
      h('strong', {}, `Forward on port ${browserPort}`),
      h('small', {}, `to port ${targetPort} of ${owner}${state === 'waiting' ? ', waiting' : ''}`),
    ),
    button('Stop', () => ask('stopForward', { id }), {
      class: 'danger',
      'aria-label': `Stop forward on port ${browserPort}`,
    }),
  );
}

export function drawRemotes(list: HTMLElement, { remotes, forwards }: UiState): void {
  draw(list, remotes.map(remoteItem), forwards.map(forwardItem));
}
