// The page's requests as a script sees them. Nothing that the page's own scripts could not read enters the sandbox unmasked.
import { ignore } from '../../../../protocol/async.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import { MiB, SCRIPT_MESSAGE_CHARS } from '../../../../protocol/limits.ts';
import type { PageEvent, RequestState, ResponseState } from '../../../../protocol/script.ts';
import type { EventOf, Protocol } from '../../cdp/session.ts';
import { unknownRequest } from '../../model/errors.ts';
import { type HeaderMap, isFavicon, type SeenRequest } from '../../model/request.ts';
import { readersOf } from '../../model/request-readers.ts';
import type { ScriptTab, StepHandlers } from './script-tab.ts';
import { msLeft } from './step.ts';

/** Marks a fetch of `page.request`, which neither listeners nor routes get. A server never sees it. */
export const OWN_FETCH = '#tabwire';

const COOKIES = /^(?:set-)?cookie$/;
/** The browser adds these by itself, after the user has signed in. */
const BROWSERS_OWN = /^(?:Basic|Digest|NTLM|Negotiate) /i;

/** As in Playwright, only `allHeaders` has the cookies. */
export function headersFor({ script }: ScriptTab, given: HeaderMap = {}, withCookies = false): HeaderMap {
  const headers = Object.entries(given).flatMap(([written, text]) => {
    const name = written.toLowerCase();
    if (name.startsWith(':') || (COOKIES.test(name) && !withCookies)) return [];
    const isHidden = COOKIES.test(name) || (name.endsWith('authorization') && BROWSERS_OWN.test(text));
    return [[name, isHidden ? script.call.mask([{ text, form: 'header', name }])[0] : text]];
  });
  return Object.fromEntries(headers);
}

export function requestStateOf(tab: ScriptTab, seen: SeenRequest): RequestState {
  const { id, url, method, type, frameId, startedAt, requestHeaders } = seen;
  return { id, url, method, type, frameId, startedAt, headers: headersFor(tab, requestHeaders) };
}

export function responseStateOf(tab: ScriptTab, seen: SeenRequest, statusText = ''): ResponseState {
  const { status = 0, responseHeaders, headMs, servedBy } = seen;
  const fromServiceWorker = servedBy === 'service worker';
  return { status, statusText, headers: headersFor(tab, responseHeaders), headMs, fromServiceWorker };
}

/** Tells the script of each request that its agent may see, from the journal, in the order in which things happened. */
export function followTraffic(tab: ScriptTab): void {
  const { view } = tab;
  const { journal } = view;
  let order: Promise<unknown> = Promise.resolve();
  const tell = (event: PageEvent | Promise<PageEvent>) => {
    const told = order.then(async () => tab.tell(await event)).finally(() => tab.owed.delete(told));
    tab.owed.add(told);
    order = told.catch(ignore);
  };
  const hopsOf = (requestId: string) =>
    journal
      .hopsOf(requestId)
      .filter(({ url, withheld, type }) => !isFavicon(url) && withheld !== 'outcome' && type !== 'preflight');
  const answered = (seen: SeenRequest, { statusText }: Protocol.Network.Response) =>
    tell({ name: 'response', requestId: seen.id, response: responseStateOf(tab, seen, statusText) });
  const ended = ({ id, ms = 0 }: SeenRequest, errorText?: string) =>
    tell({ name: errorText ? 'requestfailed' : 'requestfinished', requestId: id, ms, errorText });

  const sent = async (
    seen: SeenRequest,
    { request }: EventOf<'Network.requestWillBeSent'>,
    redirectedFrom?: string,
  ) => {
    const state = { ...requestStateOf(tab, seen), redirectedFrom };
    if (seen.withheld) return { name: 'request', request: state } as const;
    // Chrome sends only a short body along.
    const postData = request.postData ?? (request.hasPostData ? await journal.sentText(seen.id) : undefined);
    return { name: 'request', request: { ...state, url: request.url, postData } } as const;
  };
  const onLastHop = (requestId: string, use: (seen: SeenRequest) => void) => {
    const seen = hopsOf(requestId).at(-1);
    // The hop after it is out of reach.
    if (seen && !seen.redirectsOutOfReach) use(seen);
  };
  tab.undoings.push(
    view.on('Network.requestWillBeSent', (event) => {
      if (event.request.urlFragment === OWN_FETCH) return;
      const hops = hopsOf(event.requestId);
      // The new hop is missing if it is out of reach.
      const seen = hops.at(-1)?.redirectTo || hops.at(-1)?.redirectsOutOfReach ? undefined : hops.pop();
      const before = event.redirectResponse && hops.at(-1);
      if (before && event.redirectResponse) {
        answered(before, event.redirectResponse);
        ended(before);
      }
      if (seen) tell(sent(seen, event, before?.id));
    }),
    view.on('Network.responseReceived', ({ requestId, response }) =>
      onLastHop(requestId, (seen) => answered(seen, response)),
    ),
    view.on('Network.loadingFinished', ({ requestId }) => onLastHop(requestId, ended)),
    view.on('Network.loadingFailed', ({ requestId, errorText }) =>
      onLastHop(requestId, (seen) => ended(seen, seen.failure || seen.cancelled ? errorText : undefined)),
    ),
  );
}

/** A binary message is given in base64. */
export function followSockets(tab: ScriptTab): void {
  const { view } = tab;
  const tell = (socketId: string, kind: (PageEvent & { name: 'socket' })['kind'], text = '') => {
    const [seen] = view.journal.hopsOf(socketId);
    if (seen && !seen.withheld) tab.tell({ name: 'socket', socketId, kind, text: text.slice(0, MiB) });
  };
  tab.undoings.push(
    view.on('Network.webSocketCreated', ({ requestId, url }) => tell(requestId, 'open', url)),
    view.on('Network.webSocketFrameSent', ({ requestId, response }) =>
      tell(requestId, 'framesent', response.payloadData),
    ),
    view.on('Network.webSocketFrameReceived', ({ requestId, response }) =>
      tell(requestId, 'framereceived', response.payloadData),
    ),
    view.on('Network.webSocketClosed', ({ requestId }) => tell(requestId, 'close')),
  );
}

function openRequest({ view }: ScriptTab, id: string): SeenRequest {
  const seen = view.journal.request(id);
  if (!seen) throw unknownRequest(id);
  if (seen.withheld) throw new TabwireError('Its site is out of your reach, so its headers and bodies are not given.');
  return seen;
}

export function bounded(base64: string): string {
  if (base64.length <= SCRIPT_MESSAGE_CHARS) return base64;
  throw new TabwireError('The body is too large for a script. Save it with network, giving id and path.');
}

export const traffic: StepHandlers<'responseBody' | 'allHeaders'> = {
  async responseBody(tab, step) {
    const { requestId } = step.args;
    await tab.view.until(() => openRequest(tab, requestId).ms !== undefined, Math.min(msLeft(step), 2 ** 30));
    tab.script.noteSite(readersOf(openRequest(tab, requestId)).received);
    const bytes = await tab.view.journal.receivedBytes(requestId);
    if (bytes) return bounded(bytes.toBase64());
    throw new TabwireError(
      'Chrome has no body for this response: it was a redirect, or the page did not read it, read it as a blob or has been left.',
    );
  },

  async allHeaders(tab, { args }) {
    // A request that a route has paused may not be in the journal yet.
    if (!tab.view.journal.request(args.requestId)) return {};
    return headersFor(tab, openRequest(tab, args.requestId)[`${args.of}Headers`], true);
  },
};
