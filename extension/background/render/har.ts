// Requests as an HTTP Archive, which DevTools and Playwright open, with their secrets masked.
import { parseUrl } from '../../../protocol/address.ts';
import { VERSION } from '../../../protocol/release.ts';
import type { PageText } from '../../shared/phrase.ts';
import type { Body, HeaderMap, RequestContents, SeenRequest } from '../model/request.ts';
import { readersOf } from '../model/request-readers.ts';
import { formOf } from './request-details.ts';
import type { Mask } from './write.ts';

export interface Archived {
  request: SeenRequest;
  contents: RequestContents | undefined;
}

function entryOf({ request, contents }: Archived, mask: Mask): object {
  const { method, status = 0, startedAt, headMs, ms, mimeType = '', bytes = -1, failure, type } = request;
  const readers = readersOf(request);
  const masked = (piece: PageText) => mask([piece])[0] ?? '';
  const headersOf = (headers: HeaderMap = {}) =>
    Object.entries(headers).flatMap(([name, values]) =>
      values.split('\n').map((text) => ({ name, value: masked({ text, form: 'header', name }) })),
    );
  const textOf = (body: Body | undefined, form: PageText['form'], site: string) =>
    typeof body === 'string' ? masked({ text: body, form, site }) : undefined;
  const url = masked({ text: request.url, form: 'url', site: readers.url });
  const sentHeaders = headersOf(request.requestHeaders);
  const sent = textOf(contents?.sent, 'data', readers.sent);
  const received = textOf(contents?.received, formOf(mimeType), readers.received);
  const sentType = sentHeaders.find(({ name }) => /^content-type$/i.test(name))?.value ?? '';
  const common = { httpVersion: '', cookies: [], headersSize: -1 };
  const wait = headMs ?? ms ?? 0;
  const time = Math.max(wait, ms ?? 0);
  return {
    startedDateTime: new Date(startedAt).toISOString(),
    time,
    request: {
      method,
      url,
      headers: sentHeaders,
      queryString: [...(parseUrl(url)?.searchParams ?? [])].map(([name, value]) => ({ name, value })),
      postData: sent === undefined ? undefined : { mimeType: sentType, text: sent },
      bodySize: -1,
      ...common,
    },
    response: {
      status,
      statusText: '',
      headers: headersOf(request.responseHeaders),
      content: { size: received?.length ?? 0, mimeType, text: received },
      redirectURL: masked({ text: request.redirectTo ?? '', form: 'url', site: readers.redirect }),
      bodySize: bytes,
      _error: failure,
      ...common,
    },
    cache: {},
    timings: { send: 0, wait, receive: time - wait },
    _resourceType: type,
  };
}

export function harFile(requests: Archived[], mask: Mask): Uint8Array {
  const entries = requests.map((each) => entryOf(each, mask));
  const log = { version: '1.2', creator: { name: 'Tabwire', version: VERSION }, entries };
  return new TextEncoder().encode(JSON.stringify({ log }, undefined, 1));
}
