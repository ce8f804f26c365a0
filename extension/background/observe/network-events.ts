// Fills the network journal from the debugger.
import { KiB, MiB, NETWORK_ENTRIES } from '../../../protocol/limits.ts';
import { TRACKER_SCRIPT_URL } from '../../shared/page-protocol.ts';
import { clip, clipCounting } from '../../shared/text.ts';
import type { EventOf, Protocol, Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import { type Body, isApiCall, isOpen } from '../model/request.ts';
import { Ring } from '../model/ring.ts';
import { positionsOf } from '../model/stack.ts';
import type { KnownSecrets } from '../secrets/known.ts';
import { BackgroundRequests } from './background-requests.ts';
import { noteOperations, readGraphql, responseBody } from './bodies.ts';
import { sourceOf } from './console-events.ts';
import { noteHeaders } from './known-secrets.ts';
import type { JournalRequest, NetworkJournal } from './network-journal.ts';
import { frameBody } from './socket-frames.ts';

const STREAM_MESSAGES = 100;
const STREAM_MESSAGE_CHARS = 1000;
const FAILED_BODY_CHARS = 2000;
/** How many bodies of failures are read at a time. */
const EAGER_BODIES = 10;
const BUFFERS = { maxTotalBufferSize: 30 * MiB, maxResourceBufferSize: 10 * MiB, maxPostDataSize: 8 * KiB };

/**
 * A request and its redirects. The raw headers of each hop come in separate events, before or after it is announced.
 */
interface Hops {
  all: JournalRequest[];
  /** On the debugger's clock, when the last hop began. */
  began: number;
  /** The hops that went to the network, which alone get raw headers. */
  onWire: JournalRequest[];
  sent: EventOf<'Network.requestWillBeSentExtraInfo'>[];
  received: EventOf<'Network.responseReceivedExtraInfo'>[];
}

function mergeRawHeaders({ onWire, sent, received }: Hops, secrets: KnownSecrets): void {
  for (const [index, request] of onWire.entries()) {
    const [out, back] = [sent[index], received[index]];
    if (out && request.requestHeaders !== out.headers) {
      noteHeaders(secrets, request, out.headers);
      request.isSent = true;
      request.requestHeaders = out.headers;
      const held = out.associatedCookies.filter(({ blockedReasons }) => blockedReasons.length > 0);
      request.heldBack = held.map(({ cookie: { name, path, domain }, blockedReasons }) => ({
        name,
        path,
        domain,
        reasons: blockedReasons,
      }));
      out.associatedCookies = [];
    }
    if (back && request.responseHeaders !== back.headers) {
      noteHeaders(secrets, request, back.headers);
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
  { type, responseHeaders = {} }: JournalRequest,
): string | undefined {
  if (corsErrorStatus) return `blocked by CORS (${corsErrorStatus.corsError})`;
  // Chrome says why only in the console of the error page that it puts into the frame.
  const framing = Object.entries(responseHeaders).find(
    ([name, value]) => /^x-frame-options$/i.test(name) || /frame-ancestors/.test(value),
  );
  if (blockedReason && type === 'document' && framing) return `may not be framed (${framing[0].toLowerCase()})`;
  if (blockedReason && blockedReason !== 'inspector') return `blocked (${blockedReason})`;
  return canceled ? undefined : errorText;
}

export function followNetwork(
  { connection, frames, dialogs }: Tab,
  network: NetworkJournal,
  secrets: KnownSecrets,
): void {
  const byChromeId = new Map<string, Hops>();
  let background = new BackgroundRequests();
  let readingBodies = 0;
  let documentId = '';

  const hopsOf = (requestId: string): Hops => {
    const chain = byChromeId.get(requestId) ?? { all: [], began: 0, onWire: [], sent: [], received: [] };
    byChromeId.set(requestId, chain);
    if (byChromeId.size > NETWORK_ENTRIES) {
      const entries = byChromeId.entries();
      const [oldest] = entries.find(([, { all }]) => !all[0]?.messages || all[0].ms !== undefined) ?? [];
      byChromeId.delete(oldest ?? requestId);
    }
    return chain;
  };
  /** Calls back with a request's last hop, and the ms since it began. */
  const update = (
    requestId: string,
    timestamp: number,
    change: (request: JournalRequest, ms: number, chain: Hops) => void,
  ) => {
    const chain = byChromeId.get(requestId);
    const request = chain?.all.at(-1);
    if (chain && request) change(request, Math.max(0, (timestamp - chain.began) * 1000), chain);
  };
  const sitesOf = (frameId: string | undefined, session: Session): string[] =>
    sourceOf(frames, session, frames.byId(frameId)).sites.filter(Boolean);
  const answered = (request: JournalRequest, ms: number, response: Protocol.Network.Response) => {
    const { status, headers, mimeType, timing, fromDiskCache, fromServiceWorker } = response;
    Object.assign(request, { status, mimeType, timing, headMs: ms });
    network.noteAnswer(request);
    request.responseHeaders ??= headers;
    if (network.wasMocked(request.source?.requestId ?? '')) request.servedBy = 'mock';
    else if (fromServiceWorker || fromDiskCache) request.servedBy = fromServiceWorker ? 'service worker' : 'cache';
  };
  const ended = (request: JournalRequest, ms: number) => {
    request.ms = ms;
    network.noteAnswer(request);
    if (!dialogs.open) readGraphql(request);
    const bodyExplainsFailure = (request.status ?? 0) >= 400 && (isApiCall(request) || request.type === 'document');
    if (!bodyExplainsFailure || readingBodies >= EAGER_BODIES || dialogs.open) return;
    readingBodies++;
    request.failedBody = responseBody(request)
      .then((body) => (typeof body === 'string' ? structuredClone(clip(body, FAILED_BODY_CHARS)) : body))
      .finally(() => readingBodies--);
  };
  const addMessage = (requestId: string, sent: boolean, body: Body) =>
    update(requestId, 0, (request) => {
      request.lastMessageAt = Date.now();
      request.messages ??= new Ring(STREAM_MESSAGES);
      request.messages.add({
        sent,
        body: typeof body === 'string' ? structuredClone(clipCounting(body, STREAM_MESSAGE_CHARS)) : body,
      });
    });

  connection.sessionStarted.listen((session) => session.post('Network.enable', BUFFERS));
  connection.on('Page.frameNavigated', ({ frame }) => {
    if (frame.parentId) return;
    documentId = frame.loaderId;
    background = new BackgroundRequests();
    network.sockets.clear();
    for (const request of network.requests.entries)
      if (isOpen(request) && request.source?.requestId !== documentId) request.leftBehind = true;
  });
  // In a new tab Chrome now and then says nothing of the end of the document's request.
  connection.on('Page.domContentEventFired', ({ timestamp }, { kind }) => {
    if (kind === 'page') update(documentId, timestamp, (request, ms) => isOpen(request) && ended(request, ms));
  });

  connection.on('Network.requestWillBeSent', (event, session) => {
    const { requestId, timestamp, frameId, initiator, redirectResponse } = event;
    const { url, urlFragment = '', method, headers, postData, hasPostData } = event.request;
    const type = initiator.type === 'preflight' ? 'preflight' : (event.type ?? 'other').toLowerCase();
    if (!/^(?:https?|file):/.test(url) || network.isExtensionRequest(url, type)) return;
    if (redirectResponse) {
      update(requestId, timestamp, (hop, ms, { onWire }) => {
        answered(hop, ms, redirectResponse);
        Object.assign(hop, { ms, redirectTo: url + urlFragment });
        if (!event.redirectHasExtraInfo) onWire.pop();
      });
    }
    const isTopDocument = type === 'document' && frameId === frames.top?.id;
    const markup = initiator.url
      ? [{ url: initiator.url, line: initiator.lineNumber ?? 0, column: initiator.columnNumber ?? 0 }]
      : [];
    const chain = hopsOf(requestId);
    const request = network.add({
      method,
      url,
      type,
      startedAt: event.wallTime * 1000,
      sites: isTopDocument ? [url] : sitesOf(frameId, session),
      source: { session, requestId },
      frameId,
      earlierHops: chain.all.map((hop) => hop.sentTo ?? hop.url),
      initiator: initiator.stack ? positionsOf(initiator.stack) : markup,
      fromMarkup: initiator.type === 'parser',
      tracked: initiator.stack?.callFrames[0]?.url === TRACKER_SCRIPT_URL && isApiCall({ type }),
      startsWorker: type === 'script' && !event.loaderId && session.kind !== 'worker',
      requestHeaders: headers,
      hasRequestBody: hasPostData,
      requestBody: postData,
    });
    noteHeaders(secrets, request, headers);
    noteOperations(request);
    request.background = background.judge(request, initiator.stack, network.inAction);
    chain.began = timestamp;
    chain.all.push(request);
    chain.onWire.push(request);
    mergeRawHeaders(chain, secrets);
  });
  connection.on('Network.requestWillBeSentExtraInfo', (event) => {
    hopsOf(event.requestId).sent.push(event);
    mergeRawHeaders(hopsOf(event.requestId), secrets);
  });
  connection.on('Network.responseReceivedExtraInfo', (event) => {
    hopsOf(event.requestId).received.push(event);
    mergeRawHeaders(hopsOf(event.requestId), secrets);
  });
  connection.on('Network.responseReceived', ({ requestId, timestamp, response }) =>
    update(requestId, timestamp, (request, ms) => answered(request, ms, response)),
  );
  connection.on('Network.dataReceived', ({ requestId, timestamp }) =>
    update(requestId, timestamp, (request) => Object.assign(request, { hasResponseBody: true })),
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
      request.cancelled = event.canceled && !request.status && !request.failure;
      if (network.wasMocked(event.requestId)) request.servedBy = 'mock';
      ended(request, ms);
    }),
  );

  connection.on('Network.webSocketCreated', ({ requestId, url, initiator }, session) => {
    const socket = {
      method: 'GET',
      url,
      type: 'websocket',
      earlierHops: [],
      startedAt: Date.now(),
      messages: new Ring<never>(STREAM_MESSAGES),
    };
    const origin = {
      sites: sitesOf(undefined, session),
      source: { session, requestId },
      initiator: positionsOf(initiator?.stack),
    };
    const request = network.add({ ...socket, ...origin });
    hopsOf(requestId).all.push(request);
    network.sockets.set(requestId, request);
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
  connection.on('Network.webSocketFrameSent', ({ requestId, response }) =>
    addMessage(requestId, true, frameBody(response)),
  );
  connection.on('Network.webSocketFrameReceived', ({ requestId, response }) =>
    addMessage(requestId, false, frameBody(response)),
  );
  connection.on('Network.webSocketFrameError', ({ requestId, errorMessage }) =>
    update(requestId, 0, (request) =>
      Object.assign(request, { failure: 'no connection', failureDetail: errorMessage }),
    ),
  );
  connection.on('Network.webSocketClosed', ({ requestId }) => {
    network.sockets.delete(requestId);
    update(requestId, 0, (request) => Object.assign(request, { ms: Date.now() - request.startedAt }));
  });
  connection.on('Network.eventSourceMessageReceived', ({ requestId, eventName, data }) =>
    addMessage(requestId, false, `${eventName}: ${data}`),
  );
}
