import { ignore } from '../../../protocol/async.ts';
import { SITE_ALIAS_FLAG } from '../../shared/page-protocol.ts';
import type { Phrase } from '../../shared/phrase.ts';
import { expression } from '../cdp/page-functions.ts';
import type { TabPlugin } from '../cdp/plugins.ts';
import type { Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import type { SiteAlias } from '../model/site-aliases.ts';
import type { NetworkJournal } from '../observe/network-journal.ts';
import { Rerouter } from './rerouter.ts';
import type { SiteAliases } from './site-aliases.ts';

/** Runs in the page. */
function setFlag(key: string): void {
  (window as unknown as Record<symbol, boolean>)[Symbol.for(key)] = true;
}

const SET_FLAG = { source: expression(setFlag, SITE_ALIAS_FLAG), runImmediately: true };

export class SiteRouting implements TabPlugin {
  readonly name = 'identity';
  readonly #tab: Tab;
  readonly #flagScripts = new Map<Session, Promise<{ identifier: string } | undefined>>();
  #parts: { sites: SiteAliases; network: NetworkJournal } | undefined;
  #isOn = false;
  #switching: Promise<unknown> = Promise.resolve();

  constructor(tab: Tab) {
    const { connection } = tab;
    this.#tab = tab;
    connection.on('Page.frameStartedNavigating', ({ frameId, url }) => {
      if (frameId === tab.frames.top?.id) this.#expect(url).catch(ignore);
    });
    connection.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) this.#switch(!!this.#siteAt(frame.unreachableUrl ?? frame.url)).catch(ignore);
    });
    connection.sessionEnded.listen((session) => {
      this.#flagScripts.delete(session);
      if (session === connection.root) this.#switch(false).catch(ignore);
    });
  }

  /** Call whenever the tab is attached. */
  start(sites: SiteAliases, network: NetworkJournal, address: string): Promise<unknown> {
    this.#parts = { sites, network };
    return this.#expect(address);
  }

  /** Gets ready for a page at this address. Other pages' requests are not held up. */
  #expect(address: string): Promise<unknown> {
    return this.#siteAt(address) ? this.#switch(true) : Promise.resolve();
  }

  apply(session: Session): void {
    if (this.#isOn && session.kind !== 'worker' && !this.#flagScripts.has(session))
      this.#flagScripts.set(session, session.send('Page.addScriptToEvaluateOnNewDocument', SET_FLAG).catch(ignore));
  }

  describe(): Phrase {
    return this.#parts?.sites.identities?.describe(this.#tab.id, this.#tab.frames.top?.url ?? '');
  }

  end(agentId?: string): Promise<unknown> | undefined {
    if (agentId) return undefined;
    const ended = this.#switch(false);
    this.#parts = undefined;
    return ended;
  }

  #siteAt(address: string): SiteAlias | undefined {
    return this.#parts?.sites.siteIn(this.#tab.id, address);
  }

  #switch(isOn: boolean): Promise<unknown> {
    const { id, interception, connection } = this.#tab;
    if (isOn === this.#isOn) return this.#switching;
    this.#isOn = isOn;
    for (const session of connection.sessions) this.apply(session);
    if (!isOn) this.#removeFlagScripts();
    const rerouter = isOn && this.#parts ? new Rerouter(this.#tab, this.#parts.sites, this.#parts.network) : undefined;
    this.#switching = Promise.all([interception.set(this, rerouter), this.#parts?.sites.setRouted(id, isOn)]);
    return this.#switching;
  }

  #removeFlagScripts(): void {
    for (const [session, adding] of this.#flagScripts)
      void adding.then((script) => script && session.post('Page.removeScriptToEvaluateOnNewDocument', script));
    this.#flagScripts.clear();
  }
}
