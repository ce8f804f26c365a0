// Bodies stay in the browser until they are asked for.
import { ignore, within } from '../../../protocol/async.ts';
import type { Tab } from '../tab/tab.ts';
import type { Request } from './network.ts';

const BODY_MS = 2000;
const TEXTUAL = /^text\/|json|xml|javascript|urlencoded|graphql/;

function decode(base64: string, mimeType = ''): string {
  const bytes = Uint8Array.fromBase64(base64);
  return TEXTUAL.test(mimeType)
    ? new TextDecoder().decode(bytes)
    : `(binary: ${bytes.length} bytes of ${mimeType || 'an unnamed type'})`;
}

async function read({ source, mimeType, ms }: Request): Promise<string | undefined> {
  if (!source) return undefined;
  const { session, requestId } = source;
  if (ms === undefined)
    return decode((await session.send('Network.streamResourceContent', { requestId })).bufferedData, mimeType);
  const { body, base64Encoded } = await session.send('Network.getResponseBody', { requestId });
  // Chrome keeps nothing of a body that the page read as a blob.
  if (!body && mimeType && !TEXTUAL.test(mimeType)) return `(binary: ${mimeType})`;
  return base64Encoded ? decode(body, mimeType) : body;
}

/** Undefined if Chrome no longer has it. */
export async function responseBody(tab: Tab, request: Request): Promise<string | undefined> {
  if (request.redirectTo || tab.dialog) return undefined;
  return within(BODY_MS, read(request).catch(ignore));
}

export async function requestBody({
  requestBody: known,
  hasRequestBody,
  source,
}: Request): Promise<string | undefined> {
  if (known !== undefined || !hasRequestBody || !source) return known;
  const answer = await within(
    BODY_MS,
    source.session.send('Network.getRequestPostData', { requestId: source.requestId }).catch(ignore),
  );
  return answer?.base64Encoded ? decode(answer.postData) : answer?.postData;
}
