// The browser as one agent may see it: its tabs, and the addresses that it may open.

import browser from 'webextension-polyfill';
import { parseUrl } from '../../../protocol/address.ts';
import { ignore, within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { type AgentInfo, ALL_TABS, type Scope } from '../../../protocol/wire.ts';
import { quote } from '../../shared/text.ts';
import type { UserScreen } from '../browser/screen.ts';
import { askForTab, openTabFor, queryTabs, type TabInfos } from '../browser/tabs.ts';
import type { Tabs } from '../cdp/tabs.ts';
import { UserInput } from '../cdp/user-input.ts';
import type { Effect } from '../model/step.ts';
import { addressOf, type TabInfo, type TabSummary } from '../model/tab-info.ts';
import type { Journals } from '../observe/journal.ts';
import type { KnownSecrets } from '../secrets/known.ts';
import type { Policy } from './policy.ts';
import type { Identities, Identity, SiteAliases } from './site-aliases.ts';
import { TabView } from './tab-view.ts';
import type { Workspaces } from './workspaces.ts';

const GROUPING_MS = 1000;

/** The worker's objects that views are made from. */
export interface Access {
  policy: Policy;
  workspaces: Workspaces;
  infos: TabInfos;
  screen: UserScreen;
  tabs: Tabs;
  journals: Journals;
  secrets: KnownSecrets;
  siteAliases: SiteAliases;
}

export class BrowserView {
  readonly screen: UserScreen;
  readonly #access: Access;
  readonly #agent: AgentInfo;
  readonly #scope: Scope;

  constructor(access: Access, agent: AgentInfo) {
    this.screen = access.screen;
    this.#access = access;
    this.#agent = agent;
    this.#scope = agent.scope;
  }

  reaches(address: string): boolean {
    return this.#access.policy.reaches(this.#scope, address);
  }

  mustReach(address: string): void {
    this.#access.policy.mustReach(this.#scope, address);
  }

  arrivalOf(url: URL): URL {
    return new URL(this.#access.policy.arrivalOf(url.href));
  }

  mustReachAsIdentity(url: URL): void {
    this.#access.policy.mustReachAsIdentity(this.#scope, url);
  }

  get identities(): Identities {
    const { identities } = this.#access.siteAliases;
    if (!identities) throw new TabwireError('This build of Tabwire has no identities. Leave identity out.');
    return identities;
  }

  identityAt(url: URL): Identity | undefined {
    return this.#access.siteAliases.identities?.at(url.href);
  }

  identityOf(tab: TabInfo): Identity | undefined {
    return this.#access.siteAliases.identities?.inTab(tab.id, addressOf(tab));
  }

  /** For what the user hands over, such as a report: any agent may be shown what one with all tabs could see. */
  mayBeShown(addresses: string[]): boolean {
    return addresses.every((address) => this.#access.policy.reaches(ALL_TABS, address));
  }

  async tab(tabId: number | undefined): Promise<TabInfo | undefined> {
    const tab = tabId === undefined ? undefined : await this.#access.infos.get(tabId);
    return tab && this.#lists(tab) ? tab : undefined;
  }

  async tabs(): Promise<TabInfo[]> {
    return (await queryTabs({})).filter((tab) => this.#lists(tab));
  }

  /** By group id. Some browsers have no tab groups. */
  async groupTitles(): Promise<Map<number, string | undefined>> {
    return new Map((await chrome.tabGroups?.query({}).catch(ignore))?.map(({ id, title }) => [id, title]));
  }

  /** The browser's active tab, or a workspace's first. */
  async defaultTab(): Promise<TabInfo | undefined> {
    if (this.#scope.kind === 'all') return this.tab((await this.screen.activeTab())?.id);
    const tabs = await Promise.all(this.#access.workspaces.tabsOf(this.#scope.id).map((tabId) => this.tab(tabId)));
    return tabs.find(Boolean);
  }

  tabOfRequest(id: string): number | undefined {
    return this.#access.journals.tabOfRequest(id);
  }

  noTabsMessage(): string {
    const scope = this.#scope;
    if (scope.kind === 'all') return 'The browser has no tab that agents can reach. Use open_tab.';
    // A remote agent learns nothing of this machine's folders.
    const others = scope.kind === 'remote' ? [] : this.#access.workspaces.all.filter(({ id }) => id !== scope.id);
    const elsewhere =
      others.length > 0 ? ` Other workspaces have some: ${others.map(({ name }) => quote(name)).join(', ')}.` : '';
    return `Workspace ${quote(scope.name)} has no tabs. Use open_tab, or ask the user to share a tab in the Tabwire popup.${elsewhere}`;
  }

  /** Of a page that a remote agent may not reach, it learns only the site. */
  summary(tab: TabInfo): TabSummary {
    const url = addressOf(tab);
    const withheld = this.#scope.kind === 'remote' && !this.reaches(url);
    return {
      id: tab.id,
      ...(withheld ? { title: '', url: parseUrl(url)?.origin ?? '' } : { title: tab.title ?? '', url }),
    };
  }

  async openTab(url: string, active: boolean, identity?: Identity): Promise<TabInfo> {
    const { workspaces } = this.#access;
    const open = async () => {
      const opened = await openTabFor(workspaces.tabsOf(this.#scope.id)[0], url, active);
      this.#access.tabs.of(opened.id).openedByAgent = true;
      return opened;
    };
    const tab = await (identity ? this.identities.openIn(identity, open) : open());
    if (this.#scope.kind !== 'all') await within(GROUPING_MS, workspaces.give(tab.id, this.#scope));
    return tab;
  }

  /** Whether an agent opened the tab and the user has certainly not typed in it. */
  isUntouchedByUser({ id }: TabInfo): boolean {
    const tab = this.#access.tabs.existing(id);
    const { hasTyped, unwatchedSince } = tab?.plugins.find(UserInput) ?? { unwatchedSince: 0 };
    return (
      !!tab?.openedByAgent && !hasTyped && (unwatchedSince === undefined || !this.screen.wasInFront(id, unwatchedSince))
    );
  }

  /** Judges a tab that the agent's page has opened, and closes it if it is out of reach. */
  async admit(tabId: number): Promise<Effect> {
    const info = await askForTab(tabId);
    if (!info) return { kind: 'tab came and went' };
    const { policy } = this.#access;
    const arriving = { ...info, url: info.pendingUrl ? policy.arrivalOf(info.pendingUrl) : addressOf(info) };
    const { reach } = policy.judge(this.#scope, arriving.url);
    const tab = this.summary(arriving);
    if (reach === 'open' && this.#lists(info)) return { kind: 'tab opened', tab };
    // A page that agents cannot use stays open, since the user may want to see it, such as a PDF that the page made.
    if (reach === 'listed' && this.#scope.kind !== 'remote') return { kind: 'tab opened', tab, unreadable: true };
    if (reach !== 'open') await browser.tabs.remove(tabId).catch(ignore);
    return { kind: 'tab refused', why: policy.refusalOf(this.#scope, arriving.url) ?? 'it is out of reach.' };
  }

  /** `info` must have come from this `BrowserView`, which has then judged the tab. */
  view(info: TabInfo, signal: AbortSignal): TabView {
    const { tabs, journals, policy, secrets, siteAliases } = this.#access;
    const tab = tabs.of(info.id);
    return new TabView({
      tab,
      info,
      agent: this.#agent,
      signal,
      journal: journals.of(info.id),
      policy,
      secrets,
      siteAliases,
    });
  }

  #lists(tab: TabInfo): boolean {
    return this.#access.policy.lists(this.#scope, tab);
  }
}
