// Fills the network journal from the debugger.
import { KiB, MiB, NETWORK_ENTRIES } from '../../../protocol/limits.ts';
import { TRACKER_SCRIPT_URL } from '../../shared/page-model.ts';
import { clipCounting } from '../../shared/text.ts';
import { positionsOf } from '../sources/stack.ts';
import type { EventOf, Protocol, Session } from '../tab/cdp.ts';
import { siteOf } from '../tab/frames.ts';
import type { Tab } from '../tab/tab.ts';
import { responseBody } from './bodies.ts';
import type { Request } from './network.ts';
import { Ring } from './ring.ts';

const STREAM_MESSAGES = 100;
const STREAM_MESSAGE_CHARS = 1000;
const FAILED_BODY_CHARS = 2000;
const EAGER_BODIES = 10;
const BUFFERS = { maxTotalBufferSize: 30 * MiB, maxResourceBufferSize: 10 * MiB, maxPostDataSize: 8 * KiB };

/** The hops of one request. The raw headers of each come in events of their own, before or after it. */
interface Exchange {
  hops: Request[];
  /** On the debugger's clock, when the last hop began. */
  began: number;
  /** The hops that went to the network, which alone get raw headers. */
  wired: Request[];
  sent: EventOf<'Network.requestWillBeSentExtraInfo'>[];
  received: EventOf<'Network.responseReceivedExtraInfo'>[];
}

function mergeRawHeaders({ wired, sent, received }: Exchange): void {
  for (const [index, request] of wired.entries()) {
    const [out, back] = [sent[index], received[index]];
    if (out) {
      request.requestHeaders = out.headers;
      const held = out.associatedCookies.filter(({ blockedReasons }) => blockedReasons.length > 0);
      request.heldBack = held.map(({ cookie: { name, path, domain }, blockedReasons }) => ({
        name,
        path,
        domain,
        reasons: blockedReasons,
      }));
      out.associatedCookies = held;
    }
    if (back) {
      request.responseHeaders = back.headers;
      // A response that CORS hides from the page is announced here alone.
      request.status ??= back.statusCode;
      request.rejected = back.blockedCookies.map(({ cookieLine, blockedReasons }) => ({
        name: /^([^=;]*)=/.exec(cookieLine)?.[1] ?? '',
        reasons: blockedReasons,
      }));
    }
  }
}

function failureOf(
  { errorText, canceled, blockedReason, corsErrorStatus }: EventOf<'Network.loadingFailed'>,
  { type, responseHeaders = {} }: Request,
): string {
  if (corsErrorStatus) return `blocked by CORS (${corsErrorStatus.corsError})`;
  // Chrome says why only in the console of the error page that it puts into the frame.
  const framing = Object.entries(responseHeaders).find(
    ([name, value]) => /^x-frame-options$/i.test(name) || /frame-ancestors/.test(value),
  );
  if (blockedReason && type === 'document' && framing) return `may not be framed (${framing[0].toLowerCase()})`;
  if (blockedReason && blockedReason !== 'inspector') return `blocked (${blockedReason})`;
  return canceled ? 'cancelled' : errorText;
}

export function followNetwork(tab: Tab): void {
  const { connection, frames } = tab;
  const { network } = tab.journal;
  const exchanges = new Map<string, Exchange>();
  const habits = new Map<string, number>();
  let readingBodies = 0;

  const exchangeOf = (requestId: string): Exchange => {
    const exchange = exchanges.get(requestId) ?? { hops: [], began: 0, wired: [], sent: [], received: [] };
    exchanges.set(requestId, exchange);
    if (exchanges.size > NETWORK_ENTRIES) {
      const entries = exchanges.entries();
      const [oldest] = entries.find(([, { hops }]) => !hops[0]?.messages || hops[0].ms !== undefined) ?? [];
      exchanges.delete(oldest ?? requestId);
    }
    return exchange;
  };
  /** Calls back with a request's last hop, and the ms since it began. */
  const update = (
    requestId: string,
    timestamp: number,
    change: (request: Request, ms: number, exchange: Exchange) => void,
  ) => {
    const exchange = exchanges.get(requestId);
    const request = exchange?.hops.at(-1);
    if (exchange && request) change(request, Math.max(0, (timestamp - exchange.began) * 1000), exchange);
  };
  const sitesOf = (frameId: string | undefined, session: Session): string[] => {
    const frame = frames.byId(frameId) ?? frames.all.find(({ main }) => main?.session === session);
    return [frame, frames.top].flatMap((each) => (each ? siteOf(each) : []));
  };
  const answered = (request: Request, ms: number, response: Protocol.Network.Response) => {
    const { status, headers, mimeType, timing, fromDiskCache, fromServiceWorker } = response;
    Object.assign(request, { status, mimeType, timing, headMs: ms });
    request.responseHeaders ??= headers;
    if (network.wasMocked(request.source?.requestId ?? '')) request.servedBy = 'mock';
    else if (fromServiceWorker || fromDiskCache) request.servedBy = fromServiceWorker ? 'service worker' : 'cache';
  };
  const ended = (request: Request, ms: number) => {
    request.ms = ms;
    if ((request.status ?? 0) < 400 || !/^(?:fetch|xhr|document)$/.test(request.type) || readingBodies >= EAGER_BODIES)
      return;
    readingBodies++;
    request.failedBody = responseBody(tab, request)
      .then((body) => body && structuredClone(body.slice(0, FAILED_BODY_CHARS)))
      .finally(() => readingBodies--);
  };
  const isRoutine = ({ method, url, initiator }: Request): boolean => {
    const key = `${method} ${url.replace(/\d{6,}|0\.\d+/g, '')} ${initiator.map(({ line, column }) => `${line}:${column}`).slice(0, 2)}`;
    if (habits.size > 500) habits.clear();
    if (!tab.acting) habits.set(key, (habits.get(key) ?? 0) + 1);
    return (habits.get(key) ?? 0) >= 2;
  };
  const addMessage = (requestId: string, sent: boolean, text: string) =>
    update(requestId, 0, (request) => {
      request.lastMessageAt = Date.now();
      request.messages ??= new Ring(STREAM_MESSAGES);
      request.messages.add({ sent, text: structuredClone(clipCounting(text, STREAM_MESSAGE_CHARS)) });
    });

  connection.sessionStarted.listen((session) => session.post('Network.enable', BUFFERS));
  connection.on('Page.frameNavigated', ({ frame }) => frame.parentId || habits.clear());

  connection.on('Network.requestWillBeSent', (event, session) => {
    const { requestId, timestamp, frameId, initiator, redirectResponse } = event;
    const { url, urlFragment = '', method, headers, postData, hasPostData } = event.request;
    const type = initiator.type === 'preflight' ? 'preflight' : (event.type ?? 'other').toLowerCase();
    if (!/^(?:https?|file):/.test(url) || network.isOwnRequest(url, type)) return;
    if (redirectResponse) {
      update(requestId, timestamp, (hop, ms, { wired }) => {
        answered(hop, ms, redirectResponse);
        Object.assign(hop, { ms, redirectTo: url + urlFragment });
        if (!event.redirectHasExtraInfo) wired.pop();
      });
    }
    const isTopDocument = type === 'document' && frameId === frames.top?.id;
    const markup = initiator.url
      ? [{ url: initiator.url, line: initiator.lineNumber ?? 0, column: initiator.columnNumber ?? 0 }]
      : [];
    const request = network.add({
      method,
      url,
      type,
      startedAt: event.wallTime * 1000,
      sites: isTopDocument ? [url] : sitesOf(frameId, session),
      source: { session, requestId },
      frameId,
      initiator: initiator.stack ? positionsOf(initiator.stack) : markup,
      tracked: initiator.stack?.callFrames[0]?.url === TRACKER_SCRIPT_URL && /^(?:fetch|xhr)$/.test(type),
      requestHeaders: headers,
      hasRequestBody: hasPostData,
      requestBody: postData,
    });
    request.routine = type !== 'document' && isRoutine(request);
    const exchange = exchangeOf(requestId);
    exchange.began = timestamp;
    exchange.hops.push(request);
    exchange.wired.push(request);
    mergeRawHeaders(exchange);
  });
  connection.on('Network.requestWillBeSentExtraInfo', (event) => {
    exchangeOf(event.requestId).sent.push(event);
    mergeRawHeaders(exchangeOf(event.requestId));
  });
  connection.on('Network.responseReceivedExtraInfo', (event) => {
    exchangeOf(event.requestId).received.push(event);
    mergeRawHeaders(exchangeOf(event.requestId));
  });
  connection.on('Network.responseReceived', ({ requestId, timestamp, response }) =>
    update(requestId, timestamp, (request, ms) => answered(request, ms, response)),
  );
  connection.on('Network.loadingFinished', ({ requestId, timestamp, encodedDataLength }, session) =>
    update(requestId, timestamp, (request, ms) => {
      // A cross-site frame's document ends in another session than it began in.
      Object.assign(request, { bytes: encodedDataLength, source: { session, requestId } });
      ended(request, ms);
    }),
  );
  connection.on('Network.loadingFailed', (event) =>
    update(event.requestId, event.timestamp, (request, ms) => {
      // Chrome also calls it cancelled when an answer has no body, or the page does not read it.
      if (!(event.canceled && request.status)) request.failure = failureOf(event, request);
      if (network.wasMocked(event.requestId)) request.servedBy = 'mock';
      ended(request, ms);
    }),
  );

  connection.on('Network.webSocketCreated', ({ requestId, url, initiator }, session) => {
    const socket = {
      method: 'GET',
      url,
      type: 'websocket',
      startedAt: Date.now(),
      messages: new Ring<never>(STREAM_MESSAGES),
    };
    const origin = {
      sites: sitesOf(undefined, session),
      source: { session, requestId },
      initiator: positionsOf(initiator?.stack),
    };
    exchangeOf(requestId).hops.push(network.add({ ...socket, ...origin }));
  });
  connection.on(
    'Network.webSocketHandshakeResponseReceived',
    ({ requestId, response: { status, headers, requestHeaders } }) =>
      update(requestId, 0, (request) =>
        Object.assign(request, {
          status,
          responseHeaders: headers,
          requestHeaders,
          headMs: Date.now() - request.startedAt,
        }),
      ),
  );
  const frameText = ({ opcode, payloadData }: Protocol.Network.WebSocketFrame) =>
    opcode === 1 ? payloadData : `(binary, ${Math.floor((payloadData.replace(/=+$/, '').length * 3) / 4)} bytes)`;
  connection.on('Network.webSocketFrameSent', ({ requestId, response }) =>
    addMessage(requestId, true, frameText(response)),
  );
  connection.on('Network.webSocketFrameReceived', ({ requestId, response }) =>
    addMessage(requestId, false, frameText(response)),
  );
  connection.on('Network.webSocketFrameError', ({ requestId, errorMessage }) =>
    update(requestId, 0, (request) => Object.assign(request, { failure: errorMessage || 'no connection' })),
  );
  connection.on('Network.webSocketClosed', ({ requestId }) =>
    update(requestId, 0, (request) => Object.assign(request, { ms: Date.now() - request.startedAt })),
  );
  connection.on('Network.eventSourceMessageReceived', ({ requestId, eventName, data }) =>
    addMessage(requestId, false, `${eventName}: ${data}`),
  );
}
