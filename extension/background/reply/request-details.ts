// All that is known of one request.
import { MiB } from '../../../protocol/limits.ts';
import { clipCounting } from '../../shared/text.ts';
import type { TabCall } from '../call.ts';
import { requestBody, responseBody } from '../journal/bodies.ts';
import type { HeaderMap, Request } from '../journal/network.ts';
import { locator, stackLines } from '../sources/places.ts';
import { markHeader, markMultipart } from './masks.ts';
import { block, type Section } from './render.ts';
import { cookieLines, mayOpen, requestLine, type Viewer } from './requests.ts';

const REQUEST_BODY_CHARS = 6000;
const RESPONSE_BODY_CHARS = 16_000;
const LISTED_MESSAGES = 25;

function headerLines(call: TabCall, headers: HeaderMap = {}): string[] {
  const wanted = Object.entries(headers).filter(([name]) => !/^(?::|sec-ch-ua)/i.test(name));
  return wanted.flatMap(([name, values]) =>
    values
      .split('\n')
      .map((value) => `${name.toLowerCase()}: ${clipCounting(call.mask(markHeader(name, value)), 1500)}`),
  );
}

function bodySection(call: TabCall, heading: string, body: string | undefined, maxChars: number): Section {
  if (!body) return undefined;
  const masked = call.mask(markMultipart(body.slice(0, MiB)));
  const cut = Math.max(0, masked.length - maxChars) + Math.max(0, body.length - MiB);
  return {
    verbatim: `${heading}\n${masked.slice(0, maxChars)}${cut ? `… (${cut} more characters; evaluate can fetch the rest)` : ''}`,
  };
}

function timingLine({ startedAt, timing, headMs, ms, bytes }: Request): string {
  const span = (name: string, from = -1, to = -1) =>
    from >= 0 && to - from >= 0.5 && `${name} ${Math.round(to - from)} ms`;
  const time = new Date(startedAt).toLocaleTimeString('en-GB', {
    hour: '2-digit',
    minute: '2-digit',
    second: '2-digit',
    fractionalSecondDigits: 3,
  });
  const parts = [
    `sent at ${time}`,
    span('DNS', timing?.dnsStart, timing?.dnsEnd),
    span('connecting', timing?.connectStart, timing?.connectEnd),
    span('waiting for the server', timing?.sendEnd, timing?.receiveHeadersEnd),
    span('receiving', headMs, ms),
    bytes && `${bytes} bytes`,
  ];
  return `timing: ${parts.filter(Boolean).join(', ')}`;
}

function messageSection({ messages, type }: Request): Section {
  if (!messages) return undefined;
  const shown = messages.entries.slice(-LISTED_MESSAGES);
  const earlier = messages.dropped + messages.entries.length - shown.length;
  const lines = shown.map(({ sent, text }) => `${sent ? 'sent' : 'received'} ${text}`);
  return block(
    `${type === 'websocket' ? 'frames' : 'events'}${earlier ? `, after ${earlier} earlier ones` : ''}:`,
    lines,
  );
}

export async function requestDetails(call: TabCall, request: Request, viewer: Viewer): Promise<Section[]> {
  const line = requestLine(request, { ...viewer, pageUrl: '' }, true);
  if (!mayOpen(viewer.scope, request))
    return [line, 'its site is out of your reach, so its headers and bodies are not shown'];
  if (!request.source)
    return [
      line,
      'it was sent before an agent came, so only this much was kept; to see it in full, call with reload: true or repeat the action',
    ];
  const [sent, received, locate] = await Promise.all([
    requestBody(request),
    request.messages ? '' : responseBody(call.tab, request),
    locator(call.tab, request.initiator),
  ]);
  const body = received ?? (await request.failedBody);
  const lost =
    body === undefined && !!request.status && !request.redirectTo && !request.failure && request.status !== 204;
  return [
    line,
    timingLine(request),
    block('sent from:', stackLines(request.initiator, locate)),
    block('cookies:', cookieLines(request, true)),
    block('request headers:', headerLines(call, request.requestHeaders)),
    bodySection(call, 'request body:', sent, REQUEST_BODY_CHARS),
    block('response headers:', headerLines(call, request.responseHeaders)),
    bodySection(call, 'response body:', body, RESPONSE_BODY_CHARS),
    lost && 'Chrome has no response body: the page did not read it, has been left, or it was too large',
    messageSection(request),
  ];
}
