// Keeps what a page asks of `localhost` in the page's own site. A redirect would cost a call its Origin and its
// Authorization, so the debugger changes the address unseen.
import QuickLRU from 'quick-lru';
import { LOOPBACK_NAMES, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { siteOf } from '../cdp/frames.ts';
import type { Interceptor, PausedRequest } from '../cdp/interception.ts';
import { headerOf } from '../cdp/interception.ts';
import type { Protocol, Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import { hostnameOf, withHostname } from '../model/site-aliases.ts';
import type { NetworkJournal } from '../observe/network-journal.ts';
import type { SiteAliases } from './site-aliases.ts';

const REDIRECTS = [301, 302, 303, 307, 308];
const ALLOW_ORIGIN = 'access-control-allow-origin';

/** A call whose answer the page may read only if CORS allows it. */
interface CorsCall {
  asked: URL;
  sentTo: URL;
  origin: string;
  /** What the server was told. It differs from `origin` for another port. */
  toldOrigin: string;
}

/** The answer as it would have been under the usual name. Undefined if that makes no difference. */
function translated(given: Protocol.Fetch.HeaderEntry[], call: CorsCall): Protocol.Fetch.HeaderEntry[] | undefined {
  const { asked, sentTo, origin, toldOrigin } = call;
  const headers = given.map((header) => {
    const name = header.name.toLowerCase();
    if (name === ALLOW_ORIGIN && header.value === toldOrigin) return { name, value: origin };
    const next = name === 'location' ? parseUrl(header.value, sentTo.href) : undefined;
    return next?.origin === sentTo.origin ? { name, value: withHostname(next, asked.hostname).href } : header;
  });
  // On its own port the page needed no permission.
  if (origin === sentTo.origin && !headers.some(({ name }) => name.toLowerCase() === ALLOW_ORIGIN))
    headers.push({ name: ALLOW_ORIGIN, value: origin });
  return headers.some((header, index) => header !== given[index]) ? headers : undefined;
}

function headersWith({ request }: PausedRequest, changes: Record<string, string | undefined>) {
  const kept = Object.entries(request.headers).filter(([name]) => !Object.hasOwn(changes, name.toLowerCase()));
  return [...kept, ...Object.entries(changes)].flatMap(([name, value]) => (value === undefined ? [] : { name, value }));
}

export class Rerouter implements Interceptor {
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
    // After a redirect the header is still the one that was put in.
    const origin = parseUrl(this.#calls.get(networkId ?? requestId)?.origin ?? headerOf(paused, 'origin') ?? '');
    const sender = origin?.href ?? (frame ? siteOf(frame) : '');
    // A page on a forward's port but not under its name is left over from the user's own app.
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
    // An API's list of origins has the page's usual name.
    const toldOrigin = origin.origin === sentTo.origin ? origin.origin : withHostname(origin, site.usualName).origin;
    this.#calls.set(networkId ?? requestId, { asked, sentTo, origin: origin.origin, toldOrigin });
    // The cookies among the headers are the user's. Chrome adds the site's own.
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
    // A redirect that is only continued goes where the server said.
    if (REDIRECTS.includes(responseCode)) session.post('Fetch.fulfillRequest', { ...response, body: '' });
    else session.post('Fetch.continueResponse', response);
    return true;
  }
}
