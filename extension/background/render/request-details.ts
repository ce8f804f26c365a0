// How `network` writes one request in full.
import { MiB } from '../../../protocol/limits.ts';
import { address, bare, block, fromSite, joined, own, type Phrase, say, type TextForm } from '../../shared/phrase.ts';
import type { Body, HeaderMap, PageRequest, RequestContents, SeenRequest } from '../model/request.ts';
import { readersOf } from '../model/request-readers.ts';
import type { SourcePlace } from '../model/stack.ts';
import { cookieLines, requestLine } from './requests.ts';
import { stackLines } from './stack.ts';

const REQUEST_BODY_CHARS = 6000;
const RESPONSE_BODY_CHARS = 16_000;
const LISTED_MESSAGES = 25;

function headerLines(headers: HeaderMap = {}): Phrase[] {
  const wanted = Object.entries(headers).filter(([name]) => !/^(?::|sec-ch-ua)/i.test(name));
  return wanted.flatMap(([name, values]) =>
    values
      .split('\n')
      .map(
        (value) =>
          say`${address(name.toLowerCase())}: ${bare(value, { form: 'header', name, max: 1500, counting: true })}`,
      ),
  );
}

/** Source files are masked like prose, since `token: x` in code names a variable and not a secret. */
export function formOf(mimeType = ''): TextForm {
  return /html/.test(mimeType) ? 'html' : /script|css|markdown/.test(mimeType) ? 'prose' : 'data';
}

function bodyPhrase(body: Body, form: TextForm, max?: number): Phrase {
  if (typeof body !== 'string') {
    const size = body.bytes !== undefined && say`${body.bytes} bytes`;
    return say`(binary: ${joined(' of ', size, body.binary && address(body.binary))})`;
  }
  const unread = Math.max(0, body.length - MiB);
  return bare(body.slice(0, MiB), { form, max, unread, counting: true, advice: 'evaluate can fetch the rest' });
}

function timingLine({ startedAt, timing, headMs, ms, bytes }: PageRequest): Phrase {
  const span = (name: Phrase, from = -1, to = -1) =>
    from >= 0 && to - from >= 0.5 && say`${name} ${Math.round(to - from)} ms`;
  const time = new Date(startedAt).toLocaleTimeString('en-GB', {
    hour: '2-digit',
    minute: '2-digit',
    second: '2-digit',
    fractionalSecondDigits: 3,
  });
  return joined(
    ', ',
    say`timing: sent at ${own(time)}`,
    span(say`DNS`, timing?.dnsStart, timing?.dnsEnd),
    span(say`connecting`, timing?.connectStart, timing?.connectEnd),
    span(say`waiting for the server`, timing?.sendEnd, timing?.receiveHeadersEnd),
    span(say`receiving`, headMs, ms),
    !!bytes && say`${bytes} bytes`,
  );
}

function streamSection({ type }: PageRequest, { stream }: RequestContents): Phrase {
  if (!stream) return undefined;
  const shown = stream.messages.slice(-LISTED_MESSAGES);
  const earlier = stream.dropped + stream.messages.length - shown.length;
  return block(
    say`${type === 'websocket' ? 'frames' : 'events'}${earlier > 0 && say`, after ${earlier} earlier ones`}:`,
    shown.map(({ sent, body }) => say`${sent ? 'sent' : 'received'} ${bodyPhrase(body, 'data')}`),
  );
}

/** `contents` is missing where only the recorder saw the request. */
export function requestDetails(
  request: SeenRequest,
  contents: RequestContents | undefined,
  from: SourcePlace[],
): Phrase[] {
  const line = requestLine(request, '', true);
  if (request.withheld) return [line, say`its site is out of your reach, so its headers and bodies are not shown`];
  if (!contents)
    return [
      line,
      say`it was sent before an agent came, so only this much was kept; to see it in full, call with reload: true or repeat the action`,
    ];
  const { sent, received, stream } = contents;
  const { status, redirectTo, redirectsOutOfReach, failure, mimeType } = request;
  const hasBody = !!status && status !== 204 && !(redirectTo || redirectsOutOfReach || failure || stream);
  const readers = readersOf(request);
  return [
    line,
    timingLine(request),
    block(say`sent from:`, stackLines(from)),
    block(say`cookies:`, cookieLines(request, true)),
    block(say`request headers:`, headerLines(request.requestHeaders)),
    sent && say`request body:\n${fromSite(readers.sent, bodyPhrase(sent, 'data', REQUEST_BODY_CHARS))}`,
    block(say`response headers:`, headerLines(request.responseHeaders)),
    received &&
      say`response body:\n${fromSite(readers.received, bodyPhrase(received, formOf(mimeType), RESPONSE_BODY_CHARS))}`,
    hasBody &&
      received === undefined &&
      say`Chrome has no response body: the page did not read it, read it as a blob or has been left, or it was too large`,
    fromSite(readers.received, streamSection(request, contents)),
  ];
}
