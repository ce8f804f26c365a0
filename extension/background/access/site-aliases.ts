// Says which site alias a page is under, if any, and keeps the browser's redirects to the aliases up to date.
// Forwards and identities share all of this, and the rerouting in `site-routing.ts`.
import { isUnderHost, LOOPBACK_NAMES, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { isForwardHostname } from '../../../protocol/forwards.ts';
import type { ForwardInfo, Scope } from '../../../protocol/wire.ts';
import type { Phrase } from '../../shared/phrase.ts';
import type { RedirectRule } from '../browser/site-redirects.ts';
import { setSiteRedirects } from '../browser/site-redirects.ts';
import type { SiteAlias } from '../model/site-aliases.ts';
import type { Remotes } from './remotes.ts';

export interface Identity extends SiteAlias {
  identity: string;
}

/** What the core asks about identities. The feature of that name answers. */
export interface Identities {
  readonly areOpen: boolean;
  /** The identity whose host name this address has, while that has a tab. */
  at(address: string): Identity | undefined;
  /** A tab stays in its identity on other sites' pages, such as a sign-in provider's. */
  inTab(tabId: number, address: string): Identity | undefined;
  /** An address on a loopback name or a forward's, as the identity has it. Undefined for any other host. */
  addressIn(name: string, url: URL): URL | undefined;
  /** What every reply about the tab says of its identity. */
  describe(tabId: number, address: string): Phrase;
  /** Checks the name that an agent gives for a new tab at `url`, and returns the name to use. */
  claim(scope: Scope, given: string, url: URL): Promise<{ name: string; blankTab?: Identity }>;
  /** Puts the tab that `open` makes into the identity. */
  openIn<Opened extends { id: number }>(identity: Identity, open: () => Promise<Opened>): Promise<Opened>;
  redirectRules(forwards: ForwardInfo[], routedTabIds: number[]): RedirectRule[];
}

export class SiteAliases {
  /** Set by the feature as it starts. */
  identities: Identities | undefined;
  readonly #remotes: Remotes;
  readonly #routedTabs = new Set<number>();
  #applying: Promise<unknown> = Promise.resolve();

  constructor(remotes: Remotes) {
    this.#remotes = remotes;
  }

  follow(): void {
    this.#remotes.changed.listen(() => this.applyRules().catch(ignore));
  }

  /** The alias under which a page at this address is shown in this tab. An identity may lie behind a forward. */
  siteIn(tabId: number, address: string): SiteAlias | undefined {
    const identity = this.identities?.inTab(tabId, address);
    const url = identity || this.#remotes.forwards.length > 0 ? parseUrl(address) : undefined;
    const inIdentity = identity && url && this.identities?.addressIn(identity.identity, url);
    const forward = url && this.#remotes.forwardAt(url);
    if (inIdentity && (!forward || inIdentity === url)) return { ...identity, hostname: inIdentity.hostname };
    if (!forward) return identity;
    return {
      hostname: LOOPBACK_NAMES.includes(url.hostname) ? forward.hostname : url.hostname,
      usualName: 'localhost',
    };
  }

  /** Whether the port of `url` belongs with this alias: a forward has only its own, and the user's apps have all others. */
  hasPortOf(site: SiteAlias, url: URL): boolean {
    const forward = this.#remotes.forwardAt(url);
    return forward ? isUnderHost(site.hostname, forward.hostname) : !isForwardHostname(site.hostname);
  }

  /** Notes whether the debugger reroutes the tab's requests. Where it does not, an identity's go without cookies. */
  setRouted(tabId: number, isRouted: boolean): Promise<unknown> {
    if (isRouted) this.#routedTabs.add(tabId);
    else this.#routedTabs.delete(tabId);
    return this.identities?.areOpen ? this.applyRules() : Promise.resolve();
  }

  /** Resolves once the browser's rules are as the forwards and identities need them now. */
  applyRules(): Promise<unknown> {
    this.#applying = this.#applying.catch(ignore).then(() => {
      const { forwards } = this.#remotes;
      return setSiteRedirects(forwards, this.identities?.redirectRules(forwards, [...this.#routedTabs]) ?? []);
    });
    return this.#applying;
  }
}
