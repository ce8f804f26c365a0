// Reads the bodies of requests and responses, which stay in Chrome until they are asked for. Those of GraphQL are read
// at once, for the names of their operations and for errors that come with status 200.
import { ignore, within } from '../../../protocol/async.ts';
import { MiB } from '../../../protocol/limits.ts';
import { charsetIn, decodeText, rereadAsUtf8 } from '../model/encodings.ts';
import { graphqlErrors, graphqlOperations } from '../model/graphql.ts';
import { type Body, isApiCall } from '../model/request.ts';
import type { JournalRequest } from './network-journal.ts';

const BODY_MS = 2000;
const TEXTUAL = /^text\/|json|xml|javascript|urlencoded|graphql/;

function decode(base64: string, mimeType = '', charset?: string): Body {
  const bytes = Uint8Array.fromBase64(base64);
  return TEXTUAL.test(mimeType) ? decodeText(bytes, charset) : { binary: mimeType, bytes: bytes.length };
}

async function readResponse(request: JournalRequest): Promise<Body | undefined> {
  const { source, mimeType, ms, type, hasResponseBody, responseHeaders = {} } = request;
  if (!source) return undefined;
  const { session, requestId } = source;
  const contentType = Object.entries(responseHeaders).find(([name]) => /^content-type$/i.test(name))?.[1];
  const charset = charsetIn(contentType ?? '');
  if (ms === undefined)
    return decode((await session.send('Network.streamResourceContent', { requestId })).bufferedData, mimeType, charset);
  const { body, base64Encoded } = await session.send('Network.getResponseBody', { requestId });
  // Chrome keeps nothing of a body that the page read as a blob.
  if (!body && mimeType && !TEXTUAL.test(mimeType)) return { binary: mimeType };
  if (!body && hasResponseBody) return undefined;
  if (base64Encoded) return decode(body, mimeType, charset);
  // A document is shown just as Chrome decoded it.
  return charset || type === 'document' ? body : rereadAsUtf8(body);
}

/** Undefined if Chrome no longer has it. */
export async function responseBody(request: JournalRequest): Promise<Body | undefined> {
  return request.redirectTo ? undefined : within(BODY_MS, readResponse(request).catch(ignore));
}

/** Undefined if Chrome no longer has it, or never had. */
export async function responseBytes(request: JournalRequest): Promise<Uint8Array | undefined> {
  const { source, status, method } = request;
  if (status === 204 || method === 'HEAD') return new Uint8Array();
  const body = await responseBody(request);
  if (typeof body === 'string') return new TextEncoder().encode(body);
  if (!body?.bytes || !source) return undefined;
  const asked = source.session.send('Network.getResponseBody', { requestId: source.requestId });
  const answer = await within(BODY_MS, asked.catch(ignore));
  return answer && Uint8Array.fromBase64(answer.body);
}

export async function requestBody(request: JournalRequest): Promise<Body | undefined> {
  const { requestBody: known, hasRequestBody, source } = request;
  if (known !== undefined || !hasRequestBody || !source) return known;
  const asked = source.session.send('Network.getRequestPostData', { requestId: source.requestId });
  const answer = await within(BODY_MS, asked.catch(ignore));
  return answer?.base64Encoded ? decode(answer.postData) : answer?.postData;
}

const MAX_GRAPHQL_BYTES = 2 * MiB;

export function noteOperations(request: JournalRequest, body = request.requestBody): void {
  const operations = isApiCall(request) ? graphqlOperations(request.url, body) : [];
  if (operations.length > 0) request.operations = operations;
}

/** Chrome announces a request without its body if that is long. */
const mayHideOperation = ({ hasRequestBody, requestBody: body, url }: JournalRequest): boolean =>
  !!hasRequestBody && body === undefined && /graphql|\bgql\b/i.test(url);

async function readOperations(request: JournalRequest): Promise<void> {
  const sent = mayHideOperation(request) && (await requestBody(request));
  if (typeof sent === 'string') noteOperations(request, sent);
  const { operations, status = 0, bytes = 0 } = request;
  const answer = operations && status > 0 && status < 300 && bytes < MAX_GRAPHQL_BYTES && (await responseBody(request));
  if (typeof answer === 'string') request.graphqlErrors = graphqlErrors(answer);
}

/** Call it as the request ends. Chrome drops the bodies when the page navigates. */
export function readGraphql(request: JournalRequest): void {
  if (!request.operations && !mayHideOperation(request)) return;
  request.reading = readOperations(request).then(() => {
    request.reading = undefined;
  });
}
