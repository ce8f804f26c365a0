// `page.request`, and the bodies that it and routes send.
import type { FetchedResponse } from '../../../../protocol/script.ts';
import type { StepArgs } from '../../../../protocol/script-steps.ts';
import { Bytes, bytesOf, toBase64 } from './bytes.ts';
import { CallSite, native, type Options } from './link.ts';
import { ApiResponse, type Headers, lowerCased, Request } from './network.ts';
import { allowOnly, refusingOthers } from './refusals.ts';
import type { SandboxTab } from './tab.ts';
import { URL, URLSearchParams } from './url.ts';

export function fetched(answer: FetchedResponse): ApiResponse {
  return new ApiResponse(answer.url, answer, async () => answer.base64);
}

/** A body, and the type that goes with it. */
export function bodyOf(data: unknown): { base64?: string; type?: string } {
  if (data === undefined) return {};
  if (typeof data === 'string' || data instanceof Uint8Array) return { base64: toBase64(data) };
  return { base64: toBase64(JSON.stringify(data)), type: 'application/json' };
}

type Fields = Record<string, string | number | boolean | { name: string; mimeType: string; buffer: Uint8Array }>;

function multipartBody(fields: Fields): { base64: string; type: string } {
  const boundary = `----${native('randomUUID')}`;
  const parts = Object.entries(fields).flatMap(([name, value]) => {
    const file =
      typeof value === 'object' ? `; filename=${JSON.stringify(value.name)}\r\nContent-Type: ${value.mimeType}` : '';
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${JSON.stringify(name)}${file}\r\n\r\n`;
    return [head, typeof value === 'object' ? value.buffer : `${value}`, '\r\n'];
  });
  const bytes = Bytes.concat([...parts, `--${boundary}--\r\n`].map((part) => bytesOf(toBase64(part))));
  return { base64: toBase64(bytes), type: `multipart/form-data; boundary=${boundary}` };
}

interface FetchOptions extends Options {
  method?: string;
  headers?: Headers;
  params?: ConstructorParameters<typeof URLSearchParams>[0];
  data?: unknown;
  form?: Record<string, unknown>;
  multipart?: Fields;
  failOnStatusCode?: boolean;
}

async function fetchFrom(tab: SandboxTab, target: string | Request, options: FetchOptions = {}): Promise<ApiResponse> {
  allowOnly('page.request', options, [
    'method',
    'headers',
    'params',
    'data',
    'form',
    'multipart',
    'failOnStatusCode',
    'timeout',
  ]);
  const site = new CallSite();
  const like = target instanceof Request ? target : undefined;
  const { method = like?.method(), params, data = like?.postData() ?? undefined, form, multipart, timeout } = options;
  const url = new URL(like?.url() ?? target, URL.canParse('/', tab.state.url) ? tab.state.url : undefined);
  for (const [name, value] of new URLSearchParams(params)) url.searchParams.append(name, value);
  const formBody = form && { ...bodyOf(`${new URLSearchParams(form)}`), type: 'application/x-www-form-urlencoded' };
  const { base64, type } = formBody ?? (multipart && multipartBody(multipart)) ?? bodyOf(data);
  const headers = { ...(type && { 'content-type': type }), ...lowerCased(options.headers ?? like?.headers()) };
  const args: StepArgs<'fetch'> = { url: url.href, method, headers, base64 };
  const response = fetched(await tab.ask('page.request', 'fetch', args, { timeout }));
  if (options.failOnStatusCode && response.status() >= 400) throw site.error(response.toJSON());
  return response;
}

/** `page.request`. */
export function requestContext(tab: SandboxTab): object {
  const verbs = ['get', 'post', 'put', 'patch', 'delete', 'head'].map((verb) => [
    verb,
    (url: string, options?: FetchOptions) => fetchFrom(tab, url, { ...options, method: verb.toUpperCase() }),
  ]);
  const fetch = (target: string | Request, options?: FetchOptions) => fetchFrom(tab, target, options);
  return refusingOthers('page.request', { ...Object.fromEntries(verbs), fetch });
}
