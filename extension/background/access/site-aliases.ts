// Which tabs are in an identity, and which site of its own a page's requests for `localhost` belong to.

import browser from 'webextension-polyfill';
import * as z from 'zod';
import { isUnderHost, LOOPBACK_NAMES, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { isForwardHostname } from '../../../protocol/forwards.ts';
import { MAX_IDENTITIES } from '../../../protocol/limits.ts';
import { writeStoredState } from '../../shared/stored-state.ts';
import { type IdentityTabs, setSiteRedirects } from '../browser/site-redirects.ts';
import { queryTabs } from '../browser/tab-infos.ts';
import { hostnameOf, inIdentity, type SiteAlias } from '../model/site-aliases.ts';
import { addressOf } from '../model/tab-info.ts';
import type { IdentityNames } from './identity-names.ts';
import type { Remotes } from './remotes.ts';

/** Part of the stored format. */
const STORAGE_KEY = 'identities';

const identitySchema = z.object({ identity: z.string(), hostname: z.string(), usualName: z.string() });
export type Identity = z.infer<typeof identitySchema>;

export class SiteAliases {
  readonly names: IdentityNames;
  readonly #remotes: Remotes;
  readonly #byTab = new Map<number, Identity>();
  readonly #opening = new Set<{ hostname: string }>();
  readonly #routedTabs = new Set<number>();
  #applying: Promise<unknown> = Promise.resolve();

  constructor(remotes: Remotes, names: IdentityNames) {
    this.names = names;
    this.#remotes = remotes;
  }

  /** An identity is known by its host name while it has a tab. */
  identityAt(address: string): Identity | undefined {
    const host = this.#byTab.size > 0 ? hostnameOf(address) : '';
    return this.#byTab.values().find(({ hostname }) => isUnderHost(host, hostname));
  }

  /** A tab stays in its identity on other sites' pages, such as a sign-in provider's. */
  identityIn(tabId: number, address: string): Identity | undefined {
    const [own, pages] = [this.#byTab.get(tabId), this.identityAt(address)];
    return pages && pages.hostname !== own?.hostname ? pages : own;
  }

  siteIn(tabId: number, address: string): SiteAlias | undefined {
    const identity = this.identityIn(tabId, address);
    const url = identity || this.#remotes.forwards.length > 0 ? parseUrl(address) : undefined;
    const identitys = identity && url && inIdentity(identity.identity, url);
    const forward = url && this.#remotes.forwardAt(url);
    if (identitys && (!forward || identitys === url)) return { ...identity, hostname: identitys.hostname };
    if (!forward) return identity;
    return {
      hostname: LOOPBACK_NAMES.includes(url.hostname) ? forward.hostname : url.hostname,
      usualName: 'localhost',
    };
  }

  /** A forwarded page has no share in the user's apps, nor they in its ports. */
  hasPortOf(site: SiteAlias, url: URL): boolean {
    const forward = this.#remotes.forwardAt(url);
    return forward ? isUnderHost(site.hostname, forward.hostname) : !isForwardHostname(site.hostname);
  }

  /** Holds a place for the identity while `open` makes its tab, so that calls side by side cannot pass the limit. */
  async openIn<Opened extends { id: number }>(identity: Identity, open: () => Promise<Opened>): Promise<Opened> {
    const taken = new Set([...this.#byTab.values(), ...this.#opening].map(({ hostname }) => hostname));
    if (taken.size >= MAX_IDENTITIES && !taken.has(identity.hostname))
      throw new TabwireError(`At most ${MAX_IDENTITIES} identities can be open. Close the tabs of one first.`);
    const place = { hostname: identity.hostname };
    this.#opening.add(place);
    try {
      const tab = await open();
      await this.join(tab.id, identity);
      return tab;
    } finally {
      this.#opening.delete(place);
    }
  }

  /** Resolves once the browser's rules hold for the tab. */
  join(tabId: number, identity: Identity): Promise<unknown> {
    this.#byTab.set(tabId, identity);
    return this.#changed();
  }

  setRouted(tabId: number, isRouted: boolean): Promise<unknown> {
    if (isRouted) this.#routedTabs.add(tabId);
    else this.#routedTabs.delete(tabId);
    return this.#byTab.size > 0 ? this.#apply() : Promise.resolve();
  }

  /** Once the extension or the browser has restarted, a tab's id alone does not prove that it is the same tab. */
  async restore(): Promise<void> {
    const read = async (area: 'session' | 'local') =>
      z
        .array(z.tuple([z.number(), identitySchema]))
        .safeParse((await browser.storage[area].get(STORAGE_KEY))[STORAGE_KEY]).data;
    const [sameRun, lasting] = await Promise.all([read('session'), read('local'), this.names.restore()]);
    const stored = new Map(sameRun ?? lasting);
    for (const tab of stored.size > 0 ? await queryTabs({}) : []) {
      const identity = stored.get(tab.id);
      if (identity && (sameRun || isUnderHost(hostnameOf(addressOf(tab)), identity.hostname)))
        this.#byTab.set(tab.id, identity);
    }
    if (stored.size > 0) await this.#changed();
  }

  follow(): void {
    this.names.follow((address) => !!this.identityAt(address));
    this.#remotes.changed.listen(() => this.#apply().catch(ignore));
    browser.tabs.onRemoved.addListener((tabId) => this.#byTab.delete(tabId) && this.#changed());
    browser.tabs.onReplaced.addListener((tabId, oldId) => {
      const identity = this.#byTab.get(oldId);
      if (identity && this.#byTab.delete(oldId)) void this.join(tabId, identity);
    });
  }

  #identities(): IdentityTabs[] {
    const groups = Map.groupBy(this.#byTab, ([, { hostname }]) => hostname);
    return Array.from(groups, ([hostname, tabs]) => ({
      hostname,
      name: hostname.slice(0, hostname.indexOf('.')),
      tabIds: tabs.map(([tabId]) => tabId),
    }));
  }

  #changed(): Promise<unknown> {
    const stored = { [STORAGE_KEY]: [...this.#byTab] };
    return Promise.all([browser.storage.session.set(stored), writeStoredState(stored), this.#apply()]);
  }

  #apply(): Promise<unknown> {
    this.#applying = this.#applying
      .catch(ignore)
      .then(() => setSiteRedirects(this.#remotes.forwards, this.#identities(), [...this.#routedTabs]));
    return this.#applying;
  }
}
