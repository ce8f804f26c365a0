// A page under a site alias, such as `alice.localhost`, may still call `localhost`. The debugger sends those requests to
// the alias instead, unseen by the page. A redirect would not do, since it costs a call its Origin and Authorization.
import QuickLRU from 'quick-lru';
import { LOOPBACK_NAMES, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { SITE_ALIAS_FLAG } from '../../shared/page-protocol.ts';
import type { Phrase } from '../../shared/phrase.ts';
import { siteOf } from '../cdp/frames.ts';
import type { Interceptor, PausedRequest } from '../cdp/interception.ts';
import { headerOf } from '../cdp/interception.ts';
import { expression } from '../cdp/page-functions.ts';
import type { TabPlugin } from '../cdp/plugins.ts';
import type { Protocol, Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import type { SiteAlias } from '../model/site-aliases.ts';
import { hostnameOf, withHostname } from '../model/site-aliases.ts';
import type { NetworkJournal } from '../observe/network-journal.ts';
import type { SiteAliases } from './site-aliases.ts';

/** Runs in the page. */
function setFlag(key: string): void {
  (window as unknown as Record<symbol, boolean>)[Symbol.for(key)] = true;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const ALLOW_ORIGIN = 'access-control-allow-origin';

/** A call whose answer the page may read only if CORS allows it. */
interface CorsCall {
  asked: URL;
  sentTo: URL;
  origin: string;
  /**
   * The origin that the server was told. For a call to another port it has the usual name, and so differs from
   * `origin`.
   */
  toldOrigin: string;
}

/** The response's headers as they would have been under the usual name. Undefined if they are the same. */
function translated(given: Protocol.Fetch.HeaderEntry[], call: CorsCall): Protocol.Fetch.HeaderEntry[] | undefined {
  const { asked, sentTo, origin, toldOrigin } = call;
  const headers = given.map((header) => {
    const name = header.name.toLowerCase();
    if (name === ALLOW_ORIGIN && header.value === toldOrigin) return { name, value: origin };
    const next = name === 'location' ? parseUrl(header.value, sentTo.href) : undefined;
    return next?.origin === sentTo.origin ? { name, value: withHostname(next, asked.hostname).href } : header;
  });
  // The page called its own port, so the server sends no CORS header, but Chrome takes the call for cross-origin.
  if (origin === sentTo.origin && !headers.some(({ name }) => name.toLowerCase() === ALLOW_ORIGIN))
    headers.push({ name: ALLOW_ORIGIN, value: origin });
  return headers.some((header, index) => header !== given[index]) ? headers : undefined;
}

function headersWith({ request }: PausedRequest, changes: Record<string, string | undefined>) {
  const kept = Object.entries(request.headers).filter(([name]) => !Object.hasOwn(changes, name.toLowerCase()));
  return [...kept, ...Object.entries(changes)].flatMap(([name, value]) => (value === undefined ? [] : { name, value }));
}

class Rerouter implements Interceptor {
  readonly turn = 'last';
  readonly patterns: Interceptor['patterns'] = [
    ...LOOPBACK_NAMES.flatMap((name) => [{ urlPattern: `http*://${name}:*` }, { urlPattern: `http*://${name}/*` }]),
    { urlPattern: 'http*://*.localhost*', resourceType: 'Document' },
  ];
  readonly #tab: Tab;
  readonly #sites: SiteAliases;
  readonly #network: NetworkJournal;
  readonly #calls = new QuickLRU<string, CorsCall>({ maxSize: 1000 });

  constructor(tab: Tab, sites: SiteAliases, network: NetworkJournal) {
    this.#tab = tab;
    this.#sites = sites;
    this.#network = network;
  }

  answer(paused: PausedRequest, session: Session): boolean | Promise<boolean> {
    return paused.resourceType === 'Document' ? this.#restoreCookies(paused, session) : this.#reroute(paused, session);
  }

  /**
   * Documents are redirected, by the browser's rules or a forward's listener, so that their address is true. But the
   * way through `localhost` makes a request cross-site, and Chrome holds its SameSite cookies back.
   */
  async #restoreCookies(paused: PausedRequest, session: Session): Promise<boolean> {
    const { requestId, networkId, request } = paused;
    const { id, frames } = this.#tab;
    const [from, to] = [hostnameOf(frames.top ? siteOf(frames.top) : ''), hostnameOf(request.url)];
    const isWithinSite = (!from || from === to) && this.#sites.siteIn(id, request.url)?.hostname === to;
    if (!isWithinSite || !this.#network.hopsOf(networkId).some(({ url }) => LOOPBACK_NAMES.includes(hostnameOf(url))))
      return false;
    const { cookies = [] } = (await session.send('Network.getCookies', { urls: [request.url] }).catch(ignore)) ?? {};
    if (cookies.length === 0) return false;
    const cookie = cookies.map(({ name, value }) => (name ? `${name}=${value}` : value)).join('; ');
    session.post('Fetch.continueRequest', { requestId, headers: headersWith(paused, { cookie }) });
    return true;
  }

  #reroute(paused: PausedRequest, session: Session): boolean {
    const { requestId, request, frameId, networkId } = paused;
    const frame = this.#tab.frames.byId(frameId) ?? this.#tab.frames.top;
    // After a redirect, the Origin header is the one that this class put in, so the page's real one is remembered.
    const origin = parseUrl(this.#calls.get(networkId ?? requestId)?.origin ?? headerOf(paused, 'origin') ?? '');
    const sender = origin?.href ?? (frame ? siteOf(frame) : '');
    // A page that is still under `localhost` was loaded before the forward took its port, and is the user's app.
    const site = LOOPBACK_NAMES.includes(hostnameOf(sender)) ? undefined : this.#sites.siteIn(this.#tab.id, sender);
    const asked = parseUrl(request.url);
    if (!site || !asked || !LOOPBACK_NAMES.includes(asked.hostname)) return false;
    if (!this.#sites.hasPortOf(site, asked)) return false;
    const sentTo = withHostname(asked, site.hostname);
    this.#network.markRerouted(networkId, sentTo.href);
    const rerouted = { requestId, url: sentTo.href };
    if (origin?.hostname !== site.hostname) {
      session.post('Fetch.continueRequest', rerouted);
      return true;
    }
    // An API's list of allowed origins has the page's usual name, not its alias.
    const toldOrigin = origin.origin === sentTo.origin ? origin.origin : withHostname(origin, site.usualName).origin;
    this.#calls.set(networkId ?? requestId, { asked, sentTo, origin: origin.origin, toldOrigin });
    // The cookies among the headers are the user's, for `localhost`. Chrome adds those of the alias.
    const headers = headersWith(paused, { cookie: undefined, origin: toldOrigin });
    session.post('Fetch.continueRequest', { ...rerouted, headers, interceptResponse: true });
    return true;
  }

  answerResponse(paused: PausedRequest, session: Session): boolean {
    const { requestId, networkId = requestId, responseStatusCode: responseCode, responseStatusText } = paused;
    const call = this.#calls.get(networkId);
    const responseHeaders = call && responseCode && translated(paused.responseHeaders ?? [], call);
    if (!responseHeaders) return false;
    const response = { requestId, responseCode, responsePhrase: responseStatusText || undefined, responseHeaders };
    // Chrome ignores a changed Location in a redirect that is only continued, so it is fulfilled instead.
    if (REDIRECTS.includes(responseCode)) session.post('Fetch.fulfillRequest', { ...response, body: '' });
    else session.post('Fetch.continueResponse', response);
    return true;
  }
}

const SET_FLAG = { source: expression(setFlag, SITE_ALIAS_FLAG), runImmediately: true };

/** Has the `Rerouter` on for as long as a driven tab is in an identity or shows a forward. */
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

  /** Switches rerouting on if a page at this address needs it. Other pages are spared its delay. */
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
