// What agents may reach. Every tab, frame, address and journal entry is judged here.
import { isLocalHost, isLoopbackHost, isWebUrl, parseUrl } from '../../protocol/address.ts';
import { TabwireError } from '../../protocol/errors.ts';
import { matchesSiteRule, portOf } from '../../protocol/site-rules.ts';
import type { Scope } from '../../protocol/wire.ts';
import { EVERY_SITE, settings } from '../shared/settings.ts';
import { ownerOf } from './agents/workspaces.ts';
import { forwardedPorts, noteWantedSite } from './remotes.ts';

/** A `hidden` page is not even listed. A tab on a `closed` one can only be navigated away or closed. */
export type Verdict = { reach: 'open' } | { reach: 'hidden' | 'closed'; why: string; approvable?: boolean };

const OPEN: Verdict = { reach: 'open' };
const hidden = (why: string): Verdict => ({ reach: 'hidden', why });

export function isBlocked(address: string): boolean {
  const url = parseUrl(address.replace(/^(?:view-source|blob|filesystem):/, ''));
  return !!url && settings.blockedSites.some((rule) => matchesSiteRule(rule, url));
}

function judgeForRemote(id: string, url: URL): Verdict {
  const approved = (settings.remoteSites[id] ?? []).some((rule) => rule === EVERY_SITE || matchesSiteRule(rule, url));
  if (approved || (isLoopbackHost(url.hostname) && forwardedPorts(id, url.hostname).includes(portOf(url)))) return OPEN;
  const why = `${url.host} is not approved for you: a remote agent reaches only its own forwards. Use create_forward for your dev server, or ask the user to approve the site in the Tabwire popup.`;
  return { reach: 'closed', why, approvable: true };
}

export function judge(scope: Scope, address: string): Verdict {
  const url = parseUrl(address || 'about:blank');
  if (url?.protocol === 'about:' && url.pathname === 'blank') return OPEN;
  if (!url || /^(?:view-source:|blob:|filesystem:)?(?:[a-z-]*extension|devtools):/.test(url.href)) {
    return hidden('Extension pages are out of reach of agents. Use an http or https address.');
  }
  if (isBlocked(url.href)) return hidden('The user has blocked that site for agents. Work without it, or ask them.');
  if (url.protocol === 'file:') {
    if (scope.kind === 'remote')
      return hidden("A remote agent cannot open the browser machine's files. Use a forward.");
    return settings.allowFiles
      ? OPEN
      : hidden("file: pages are off. Serve the folder over http, or ask the user to allow them in Tabwire's options.");
  }
  if (!isWebUrl(url))
    return { reach: 'closed', why: `Agents cannot use ${url.protocol} pages. Navigate to an http or https address.` };
  if (settings.localOnly && !isLocalHost(url.hostname)) {
    return hidden("The user has limited agents to local addresses in Tabwire's options. Work on those, or ask them.");
  }
  return scope.kind === 'remote' ? judgeForRemote(scope.id, url) : OPEN;
}

export function reaches(scope: Scope, address: string): boolean {
  return judge(scope, address).reach === 'open';
}

/** Why the agent may not go where it tried to, if so. A site that the user could approve is offered in the popup. */
export function refusalOf(scope: Scope, address: string): string | undefined {
  const verdict = judge(scope, address);
  if (verdict.reach === 'open') return undefined;
  if (verdict.approvable) {
    const url = new URL(address);
    // A rule without a port covers them all, and on a local address each port is another app.
    noteWantedSite(scope.id, isLocalHost(url.hostname) ? `${url.hostname}:${portOf(url)}` : url.host);
  }
  return verdict.why;
}

export function mustReach(scope: Scope, address: string): void {
  const refusal = refusalOf(scope, address);
  if (refusal) throw new TabwireError(refusal);
}

export function addressOf(tab: chrome.tabs.Tab): string {
  return tab.url || tab.pendingUrl || 'about:blank';
}

export function isVisibleTo(scope: Scope, tab: chrome.tabs.Tab): boolean {
  if (tab.incognito || tab.id === undefined) return false;
  if (scope.kind !== 'all' && ownerOf(tab.id)?.id !== scope.id) return false;
  return judge(scope, addressOf(tab)).reach !== 'hidden';
}

/** Whether some pages that a tab could go to by itself are closed to this scope. */
export function hasSiteLimits(scope: Scope): boolean {
  return scope.kind === 'remote' || settings.localOnly || settings.blockedSites.length > 0;
}

export function refuseIfPaused(): void {
  if (settings.paused) throw pausedError();
}

export function pausedError(): TabwireError {
  return new TabwireError(
    'The user has paused all agents. Tell them what you need; they can press Resume in the Tabwire popup.',
  );
}
