// What agents may reach. Every tab, frame, address and journal entry is judged here.
import { isLocalHost, isUnderHost, isWebUrl, LOOPBACK_NAMES, parseUrl } from '../../../protocol/address.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { isForwardHostname } from '../../../protocol/forwards.ts';
import { isBlockedBy, matchesSiteRule, portOf, splitSiteRule } from '../../../protocol/site-rules.ts';
import type { ForwardInfo, Scope } from '../../../protocol/wire.ts';
import { EVERY_SITE, type Settings } from '../../shared/settings.ts';
import { withHostname } from '../model/site-aliases.ts';
import { addressOf, type TabInfo } from '../model/tab-info.ts';

/** A `hidden` page is not even listed. A tab on a `listed` one can only be navigated away or closed. */
export type Verdict = { reach: 'open' } | { reach: 'hidden' | 'listed'; why: string; approvable?: boolean };

/** What the rules need to know besides the settings. */
export interface PolicyFacts {
  /** The id of the workspace that holds a tab. */
  ownerOf(tabId: number): string | undefined;
  forwardAt(url: URL): ForwardInfo | undefined;
  isIdentityHost(url: URL): boolean;
  /** Hears of each site that a remote agent was refused and that the user could approve. */
  noteWantedSite(scopeId: string, site: string): void;
}

const BLOCKED = 'The user has blocked that site for agents. Work without it, or ask them.';
const OPEN: Verdict = { reach: 'open' };
const hidden = (why: string): Verdict => ({ reach: 'hidden', why });

export class Policy {
  readonly #settings: Settings;
  readonly #facts: PolicyFacts;

  constructor(settings: Settings, facts: PolicyFacts) {
    this.#settings = settings;
    this.#facts = facts;
  }

  isBlocked(address: string): boolean {
    const { blockedSites } = this.#settings;
    const url = blockedSites.length > 0 && parseUrl(address.replace(/^(?:view-source|blob|filesystem):/, ''));
    return !!url && this.#blocks(url, this.#facts.isIdentityHost(url));
  }

  /** An identity's host name leads to the same server as `localhost`, so it is blocked if any loopback name is. */
  #blocks(url: URL, isIdentityHost: boolean): boolean {
    const names = isIdentityHost ? [url, ...LOOPBACK_NAMES.map((name) => withHostname(url, name))] : [url];
    return this.#settings.blockedSites.some((rule) => names.some((each) => isBlockedBy(rule, each)));
  }

  /** For an identity that may have no tab yet. */
  mustReachAsIdentity(scope: Scope, url: URL): void {
    if (this.#blocks(url, true)) throw new TabwireError(BLOCKED);
    this.mustReach(scope, url.href);
  }

  judge(scope: Scope, address: string): Verdict {
    const url = parseUrl(address || 'about:blank');
    if (url?.protocol === 'about:' && url.pathname === 'blank') return OPEN;
    if (!url || /^(?:view-source:|blob:|filesystem:)?(?:[a-z-]*extension|devtools):/.test(url.href))
      return hidden('Extension pages are out of reach of agents. Use an http or https address.');
    if (this.isBlocked(url.href)) return hidden(BLOCKED);
    if (url.protocol === 'file:') return this.#judgeFile(scope);
    if (!isWebUrl(url)) {
      // A page can make up a scheme, so only a plain one is named in the reply.
      const scheme = /^[a-z-]{1,20}:$/.test(url.protocol) ? url.protocol : 'such';
      return { reach: 'listed', why: `Agents cannot use ${scheme} pages. Navigate to an http or https address.` };
    }
    if (this.#settings.localOnly && !isLocalHost(url.hostname))
      return hidden("The user has limited agents to local addresses in Tabwire's options. Work on those, or ask them.");
    return scope.kind === 'remote' ? this.#judgeForRemote(scope.id, url) : OPEN;
  }

  reaches(scope: Scope, address: string): boolean {
    return this.judge(scope, address).reach === 'open';
  }

  /** Why the agent may not go where it tried to, if so. A site that the user could approve is offered in the popup. */
  refusalOf(scope: Scope, address: string): string | undefined {
    const verdict = this.judge(scope, address);
    if (verdict.reach === 'open') return undefined;
    const site = this.siteToApprove(scope, address);
    if (site) this.#facts.noteWantedSite(scope.id, site);
    return verdict.why;
  }

  /** The rule that would open an address to a remote agent, if the user's approval is all that it lacks. */
  siteToApprove(scope: Scope, address: string): string | undefined {
    const verdict = this.judge(scope, address);
    if (verdict.reach === 'open' || !verdict.approvable) return undefined;
    const url = new URL(address);
    // A rule without a port covers them all, and on a local address each port is another app.
    return isLocalHost(url.hostname) ? `${url.hostname}:${portOf(url)}` : url.host;
  }

  mustReach(scope: Scope, address: string): void {
    const refusal = this.refusalOf(scope, address);
    if (refusal) throw new TabwireError(refusal);
  }

  /**
   * The address to open, and to judge, when an agent asks for this one. `localhost` on a forward's port becomes the
   * forward's host name, since a page under `localhost` itself would have the user's cookies.
   */
  arrivalOf(address: string): string {
    const url = parseUrl(address);
    const forward = url && isWebUrl(url) && !this.isBlocked(address) && this.#facts.forwardAt(url);
    if (!forward || isUnderHost(url.hostname, forward.hostname)) return address;
    url.hostname = forward.hostname;
    return url.href;
  }

  lists(scope: Scope, tab: TabInfo): boolean {
    if (tab.incognito || (scope.kind !== 'all' && this.#facts.ownerOf(tab.id) !== scope.id)) return false;
    return this.judge(scope, addressOf(tab)).reach !== 'hidden';
  }

  /** Whether some pages that a tab could go to by itself are closed to this scope. */
  hasSiteLimits(scope: Scope): boolean {
    return scope.kind === 'remote' || this.#settings.localOnly || this.#settings.blockedSites.length > 0;
  }

  /**
   * Changes whenever a verdict for this scope may, so that a cache of what was read under other rules can be dropped.
   */
  fingerprint(scope: Scope): string {
    const { blockedSites, localOnly, remoteSites } = this.#settings;
    return JSON.stringify([blockedSites, localOnly, scope.kind === 'remote' && [scope.id, remoteSites[scope.id]]]);
  }

  #judgeFile({ kind }: Scope): Verdict {
    if (kind === 'remote') return hidden("A remote agent cannot open the browser machine's files. Use a forward.");
    return this.#settings.allowFiles
      ? OPEN
      : hidden("file: pages are off. Serve the folder over http, or ask the user to allow them in Tabwire's options.");
  }

  #judgeForRemote(id: string, url: URL): Verdict {
    // `localhost` covers its subdomains, but whoever approved it did not mean other agents' forwards.
    const covers = (rule: string) =>
      matchesSiteRule(rule, url) && isForwardHostname(splitSiteRule(rule).host) === isForwardHostname(url.hostname);
    const approved = this.#settings.remoteSites[id]?.some((rule) => rule === EVERY_SITE || covers(rule));
    const forward = this.#facts.forwardAt(url);
    if (approved || (forward?.scope.id === id && isUnderHost(url.hostname, forward.hostname))) return OPEN;
    const why = `${url.host} is not approved for you: a remote agent reaches only its own forwards. Use create_forward for your dev server, or ask the user to approve the site in the Tabwire popup.`;
    return { reach: 'listed', why, approvable: true };
  }
}
