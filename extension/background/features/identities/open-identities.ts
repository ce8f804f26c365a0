// Which tabs are in which identity. The core asks this through the `Identities` interface.

import browser from 'webextension-polyfill';
import * as z from 'zod';
import { isUnderHost, isWebUrl, parseUrl } from '../../../../protocol/address.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import { MAX_IDENTITIES } from '../../../../protocol/limits.ts';
import type { ForwardInfo, Scope } from '../../../../protocol/wire.ts';
import { own, type Phrase, say } from '../../../shared/phrase.ts';
import { writeStoredState } from '../../../shared/stored-state.ts';
import type { Identities, Identity } from '../../access/site-aliases.ts';
import type { RedirectRule } from '../../browser/site-redirects.ts';
import { queryTabs } from '../../browser/tabs.ts';
import { hostnameOf } from '../../model/site-aliases.ts';
import { addressOf } from '../../model/tab-info.ts';
import { type IdentityNames, identityHostname, inIdentity, parseIdentity } from './names.ts';
import { identityRules } from './redirect-rules.ts';

/** Part of the stored format. */
const STORAGE_KEY = 'identities';

const identitySchema = z.object({ identity: z.string(), hostname: z.string(), usualName: z.string() });
const NOT_LOOPBACK =
  'An identity needs an app on localhost, 127.0.0.1 or [::1], since it works by showing the app as NAME.localhost. No tab was opened. Give such an address, or leave identity out to go as the user.';

export class OpenIdentities implements Identities {
  readonly #names: IdentityNames;
  readonly #applyRules: () => Promise<unknown>;
  readonly #byTab = new Map<number, Identity>();
  readonly #opening = new Set<{ hostname: string }>();

  constructor(names: IdentityNames, applyRules: () => Promise<unknown>) {
    this.#names = names;
    this.#applyRules = applyRules;
  }

  get areOpen(): boolean {
    return this.#byTab.size > 0;
  }

  at(address: string): Identity | undefined {
    const host = this.areOpen ? hostnameOf(address) : '';
    return this.#byTab.values().find(({ hostname }) => isUnderHost(host, hostname));
  }

  inTab(tabId: number, address: string): Identity | undefined {
    const [ofTab, ofPage] = [this.#byTab.get(tabId), this.at(address)];
    return ofPage && ofPage.hostname !== ofTab?.hostname ? ofPage : ofTab;
  }

  addressIn(name: string, url: URL): URL | undefined {
    return inIdentity(name, url);
  }

  describe(tabId: number, address: string): Phrase {
    const { identity } = this.inTab(tabId, address) ?? {};
    const url = parseUrl(address);
    if (!identity) return undefined;
    const isElsewhere = url && isWebUrl(url) && !inIdentity(identity, url);
    return say`identity ${own(identity)}${isElsewhere && ", but on this site the cookies are the user's own"}`;
  }

  async claim(scope: Scope, given: string, url: URL): Promise<{ name: string; blankTab?: Identity }> {
    const wanted = parseIdentity(given);
    // A remote agent's identities lie under its forwards' names, where the user has nothing.
    const isRemote = scope.kind === 'remote';
    const name = isRemote ? wanted : await this.#names.claim(wanted);
    // A blank tab can be given mocks or a size before the app loads.
    if (url.href === 'about:blank' && !isRemote)
      return { name, blankTab: { identity: name, hostname: identityHostname(name), usualName: 'localhost' } };
    if (inIdentity(name, url)) return { name };
    throw new TabwireError(
      inIdentity(wanted, url)
        ? `The user works under ${identityHostname(wanted)}, so no tab was opened. Give the address on localhost.`
        : NOT_LOOPBACK,
    );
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

  redirectRules(forwards: ForwardInfo[], routedTabIds: number[]): RedirectRule[] {
    const groups = Map.groupBy(this.#byTab, ([, { hostname }]) => hostname);
    const identities = Array.from(groups, ([hostname, tabs]) => ({
      hostname,
      name: hostname.slice(0, hostname.indexOf('.')),
      tabIds: tabs.map(([tabId]) => tabId),
    }));
    return identityRules(identities, forwards, routedTabIds);
  }

  /** Once the extension or the browser has restarted, a tab's id alone does not prove that it is the same tab. */
  async restore(): Promise<void> {
    const read = async (area: 'session' | 'local') =>
      z
        .array(z.tuple([z.number(), identitySchema]))
        .safeParse((await browser.storage[area].get(STORAGE_KEY))[STORAGE_KEY]).data;
    const [sameRun, lasting] = await Promise.all([read('session'), read('local'), this.#names.restore()]);
    const stored = new Map(sameRun ?? lasting);
    for (const tab of stored.size > 0 ? await queryTabs({}) : []) {
      const identity = stored.get(tab.id);
      if (identity && (sameRun || isUnderHost(hostnameOf(addressOf(tab)), identity.hostname)))
        this.#byTab.set(tab.id, identity);
    }
    if (stored.size > 0) await this.#changed();
  }

  follow(): void {
    this.#names.follow((address) => !!this.at(address));
    browser.tabs.onRemoved.addListener((tabId) => this.#byTab.delete(tabId) && this.#changed());
    browser.tabs.onReplaced.addListener((tabId, oldId) => {
      const identity = this.#byTab.get(oldId);
      if (identity && this.#byTab.delete(oldId)) void this.join(tabId, identity);
    });
  }

  #changed(): Promise<unknown> {
    const stored = { [STORAGE_KEY]: [...this.#byTab] };
    return Promise.all([browser.storage.session.set(stored), writeStoredState(stored), this.#applyRules()]);
  }
}
