// Chooses the requests that a report lists, and finds what explains each failure.

import { isLocalHost, isLoopbackHost, isUnderHost, parseUrl } from '../../../protocol/address.ts';
import { within } from '../../../protocol/async.ts';
import type { PageText } from '../../shared/phrase.ts';
import { clip, squeeze } from '../../shared/text.ts';
import type { TabView } from '../access/tab-view.ts';
import { permissionState } from '../cdp/prompts.ts';
import {
  hasFailed,
  isApiCall,
  isFavicon,
  isOpen,
  isPolling,
  isStream,
  isWrite,
  type ListedRequest,
  type LocalNetworkHold,
  markOvertaken,
  type RefusedName,
  type RequestReport,
  type SeenRequest,
} from '../model/request.ts';
import { hostnameOf } from '../model/site-aliases.ts';
import { appPlace, type SourcePlace } from '../model/stack.ts';
import { type PositionMapper, positionMapper } from './sources/map-positions.ts';
import { requestStack } from './tracker.ts';

const LISTED = 10;
const SENDER_MS = 500;
const BODY_CHARS = 2000;

const isTrouble = (request: SeenRequest): boolean => hasFailed(request) || !!request.rejected?.length;
const isCall = (request: SeenRequest): boolean =>
  isApiCall(request) || isStream(request) || request.type === 'document' || request.type === 'ping';

function rank(request: ListedRequest): number {
  return isTrouble(request) ? 0 : request.redirectTo || request.redirectsOutOfReach || request.overtakenBy ? 1 : 2;
}

async function bodyStart(view: TabView, request: SeenRequest): Promise<PageText | undefined> {
  // A document's body is the page, which the reply shows anyway.
  const body =
    request.status && isApiCall(request) && !request.graphqlErrors
      ? await view.journal.failedBody(request.id)
      : undefined;
  if (typeof body !== 'string') return undefined;
  return request.mimeType === 'text/html' && /^\s*</.test(body)
    ? { form: 'prose', text: squeeze(body.replace(/<(style|script)[\s\S]*?(?:<\/\1>|$)|<[^>]*>?/gi, ' ')) }
    : { form: 'data', text: squeeze(clip(body, BODY_CHARS)) };
}

async function sender(view: TabView, request: SeenRequest, locate: PositionMapper): Promise<SourcePlace | undefined> {
  const direct = appPlace(request.initiator.map(locate));
  const frame = view.frameById(request.frameId);
  if (direct || !request.tracked || !frame || !view.reachesFrame(frame) || view.dialog || view.loading.fetching)
    return direct;
  const stack = (await within(SENDER_MS, requestStack(frame, request.url))) ?? [];
  return appPlace(stack.map(await positionMapper(view, stack)));
}

/** A brief report still lists a read that has failed, is pending or was overtaken. */
const isPlainRead = (request: ListedRequest): boolean => !isWrite(request) && !!request.status && !request.overtakenBy;

/** Lists API calls, documents and failures, and only counts other files. `brief` leaves out successful reads. */
export async function reportRequests(
  view: TabView,
  all: SeenRequest[],
  pageUrl: string,
  brief = false,
): Promise<RequestReport> {
  const requests = markOvertaken(
    all.filter(
      (request) => !isFavicon(request.url) && !request.fromDevServer && (!isPolling(request) || hasFailed(request)),
    ),
  ).filter((request) => !brief || isTrouble(request) || (isCall(request) && !isPlainRead(request)));
  const chosen = new Set(
    requests
      .filter((request) => isTrouble(request) || isCall(request))
      .sort((a, b) => rank(a) - rank(b))
      .filter((request, index) => index < (rank(request) === 1 ? 2 * LISTED : LISTED)),
  );
  const shown = requests.filter((request) => chosen.has(request));
  const senders = shown.filter(hasFailed).flatMap(({ initiator }) => initiator);
  const locate = await positionMapper(view, senders);
  const explain = async (request: ListedRequest): Promise<ListedRequest> =>
    hasFailed(request)
      ? { ...request, from: await sender(view, request, locate), bodyStart: await bodyStart(view, request) }
      : request;
  const [listed, refusedName, localNetworkHold] = await Promise.all([
    Promise.all(shown.map(explain)),
    findRefusedName(view, shown),
    findLocalNetworkHold(view, requests),
  ]);
  return { listed, others: requests.length - shown.length, pageUrl, refusedName, localNetworkHold };
}

/**
 * The writes and failures since a mark, also of requests that began before it. Of repeated ones, the last is listed.
 */
export async function requestsAsNews(view: TabView, mark: number): Promise<RequestReport> {
  const isNews = (request: SeenRequest) =>
    (request.answerMark ?? request.sequence) > mark &&
    (hasFailed(request) || (isWrite(request) && !isPolling(request) && request.background !== 'beacon'));
  const news = view.journal.requests().filter(isNews);
  const latest = new Map(news.map((each) => [`${each.method} ${each.url} ${each.operations} ${each.status}`, each]));
  const report = await reportRequests(view, [...latest.values()], view.hasPage ? view.top.url : '', true);
  return { ...report, others: report.others + news.length - latest.size };
}

// Local Network Access: Chrome holds a public page's request to this machine or its network until the user allows it.
// The prompt raises no event, so the waiting request looks like one to a slow server.

function asksToBePublic({ responseHeaders = {} }: SeenRequest): boolean {
  return Object.entries(responseHeaders).some(
    ([name, value]) => /^content-security-policy$/i.test(name) && value.includes('treat-as-public-address'),
  );
}

async function holdOn(view: TabView, request: SeenRequest): Promise<LocalNetworkHold | undefined> {
  const frame = view.frameById(request.frameId);
  const [from, to] = [parseUrl(frame?.url ?? ''), parseUrl(request.url)];
  if (!frame?.main || !from || !to || !view.reachesFrame(frame)) return undefined;
  const document = view.journal.requests().findLast(({ type, frameId }) => type === 'document' && frameId === frame.id);
  // A mocked document came from no address, so Chrome does not take it for a local one.
  const hold = { requestId: request.id, isPageMocked: document?.servedBy === 'mock' };
  if (request.failure) return { ...hold, denied: true };
  const isPublic = !isLocalHost(from.hostname) || hold.isPageMocked || (document && asksToBePublic(document));
  if (!isPublic || !isLocalHost(to.hostname) || from.origin === to.origin || view.dialog) return undefined;
  const isLoopback = isLoopbackHost(to.hostname) || isUnderHost(to.hostname, 'localhost');
  const state = await permissionState(
    frame.main.session,
    frame.main.id,
    isLoopback ? 'loopback-network' : 'local-network',
  );
  return state === 'prompt' ? { ...hold, denied: false } : undefined;
}

export async function findLocalNetworkHold(
  view: TabView,
  requests: SeenRequest[],
): Promise<LocalNetworkHold | undefined> {
  const request = requests.findLast(
    (each) =>
      each.failure?.includes('LocalNetworkAccessPermissionDenied') ||
      (isOpen(each) && !each.leftBehind && each.type !== 'document' && view.journal.isUnsent(each.id)),
  );
  return request && holdOn(view, request);
}

// Refused host names: an app may reject the name under `localhost` that an identity or a forward gives it.

const ABOUT_THE_NAME =
  /(?:invalid|blocked|disallowed|unknown|untrusted|bad|unrecognized)[\w .]{0,20}?(?:host|origin)|(?:host|origin)[^.]{0,80}?(?:not (?:allowed|permitted|trusted)|check(?:ing)? failed|(?:did|does) ?n[o']t match)|redirect.ur[il]/i;
const MISDIRECTED = 421;

async function signOfRefusal(
  view: TabView,
  request: SeenRequest,
  hostname: string,
): Promise<RefusedName['sign'] | undefined> {
  const { status = 0, failure = '', type, url, rejected = [], responseHeaders = {} } = request;
  const isToSite = hostnameOf(request.sentTo ?? url) === hostname;
  const setsForLocalhost = Object.entries(responseHeaders).some(
    ([name, value]) => /^set-cookie$/i.test(name) && /;\s*domain=\.?(?:localhost|127\.0\.0\.1)\s*(?:;|$)/im.test(value),
  );
  if (isToSite && setsForLocalhost && rejected.length > 0) return 'cookie';
  if (!hasFailed(request)) return undefined;
  // A rerouted call uses the usual host name, so that is not why it failed.
  if (!request.sentTo && /CORS \(\w*(?:AllowOriginMismatch|MissingAllowOrigin)/.test(failure)) return 'origin';
  const body = status >= 400 ? await view.journal.failedBody(request.id) : undefined;
  if (typeof body === 'string' && ABOUT_THE_NAME.test(body) && (isToSite || type === 'document')) return 'words';
  if (!isToSite) return undefined;
  if (status === MISDIRECTED) return 'words';
  if (/ERR_CERT_COMMON_NAME|TOO_MANY_REDIRECTS/.test(failure)) return 'failure';
  const isTurnedAway =
    type === 'websocket' ? /code: 40[03]/.test(request.failureDetail ?? '') : status === 400 || status === 403;
  if (request.sentTo) return undefined;
  // A page that calls its own server fails under this name even if the app's other pages work.
  if (status >= 500 && type === 'document') return 'server error';
  if (!isTurnedAway) return undefined;
  // If the server has accepted other requests under this name, it is refusing the user and not the name.
  const hasAnswered = (other: SeenRequest) =>
    !!other.status && !hasFailed(other) && other.url.split('/', 3).join() === url.split('/', 3).join();
  return view.journal.requests().some(hasAnswered) ? undefined : 'failure';
}

async function findRefusedName(view: TabView, requests: SeenRequest[]): Promise<RefusedName | undefined> {
  const site = view.siteAlias;
  if (!site) return undefined;
  for (const request of requests) {
    const sign = request.servedBy === 'mock' ? undefined : await signOfRefusal(view, request, site.hostname);
    if (sign) return { hostname: site.hostname, usualName: site.usualName, requestId: request.id, sign };
  }
  return undefined;
}
