// Bodies stay in the browser until they are asked for.
import { ignore, within } from '../../../protocol/async.ts';
import type { Body } from '../model/request.ts';
import type { JournalRequest } from './network.ts';

const BODY_MS = 2000;
const TEXTUAL = /^text\/|json|xml|javascript|urlencoded|graphql/;

function decode(base64: string, mimeType = ''): Body {
  const bytes = Uint8Array.fromBase64(base64);
  return TEXTUAL.test(mimeType) ? new TextDecoder().decode(bytes) : { binary: mimeType, bytes: bytes.length };
}

async function read({ source, mimeType, ms }: JournalRequest): Promise<Body | undefined> {
  if (!source) return undefined;
  const { session, requestId } = source;
  if (ms === undefined)
    return decode((await session.send('Network.streamResourceContent', { requestId })).bufferedData, mimeType);
  const { body, base64Encoded } = await session.send('Network.getResponseBody', { requestId });
  // Chrome keeps nothing of a body that the page read as a blob.
  if (!body && mimeType && !TEXTUAL.test(mimeType)) return { binary: mimeType };
  return base64Encoded ? decode(body, mimeType) : body;
}

/** Undefined if Chrome no longer has it. */
export async function responseBody(request: JournalRequest): Promise<Body | undefined> {
  return request.redirectTo ? undefined : within(BODY_MS, read(request).catch(ignore));
}

export async function requestBody(request: JournalRequest): Promise<Body | undefined> {
  const { requestBody: known, hasRequestBody, source } = request;
  if (known !== undefined || !hasRequestBody || !source) return known;
  const asked = source.session.send('Network.getRequestPostData', { requestId: source.requestId });
  const answer = await within(BODY_MS, asked.catch(ignore));
  return answer?.base64Encoded ? decode(answer.postData) : answer?.postData;
}
