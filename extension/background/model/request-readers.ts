// Which origin's pages could read each part of a request. The debugger sees more than any page does, and a mask must
// not be turned back into its secret for a page that the browser keeps that secret from.
import { NO_SITE } from '../../shared/phrase.ts';
import { type HeaderMap, isApiCall, isStream, type PageRequest } from './request.ts';
import { originOf } from './tab-info.ts';

/** An origin for each part, or `NO_SITE`. */
export interface RequestReaders {
  /** Its address. */
  url: string;
  /** Its body. */
  sent: string;
  /** The response's body or messages. */
  received: string;
  /** The address that it is redirected to. */
  redirect: string;
}

function header(headers: HeaderMap | undefined, name: string): string | undefined {
  return Object.entries(headers ?? {}).find(([each]) => each.toLowerCase() === name)?.[1];
}

function passesCors({ requestHeaders, responseHeaders, failure }: PageRequest, sender: string): boolean {
  const allowed = !failure && header(responseHeaders, 'access-control-allow-origin');
  if (!header(requestHeaders, 'cookie')) return allowed === sender || allowed === '*';
  return allowed === sender && header(responseHeaders, 'access-control-allow-credentials') === 'true';
}

export function readersOf(request: PageRequest): RequestReaders {
  const { type, url, sentTo, sites, redirectTo, earlierHops, initiator } = request;
  const server = originOf(sentTo ?? url);
  // A document is its own origin's, whichever page or frame asked for it.
  if (type === 'document') return { url: server, sent: server, received: server, redirect: originOf(redirectTo ?? '') };
  // Chrome does not say which frame opened a socket, but the handshake does.
  const sender = originOf((type === 'websocket' ? header(request.requestHeaders, 'origin') : sites[0]) ?? NO_SITE);
  const isCall = isApiCall(request) || isStream(request) || type === 'ping';
  const stayedOnOrigin = !!earlierHops?.every((hop) => originOf(hop) === sender);
  const isReadable = stayedOnOrigin && (server === sender || type === 'websocket' || passesCors(request, sender));
  // A page knows the address that it asked for, unless another origin's style sheet asked in its place.
  const knowsFirst = () => isCall || initiator.slice(0, 1).every((asker) => originOf(asker.url) === sender);
  // Of a chain of redirects it learns only the end.
  const knowsUrl = earlierHops?.length === 0 ? knowsFirst() : isReadable && !redirectTo;
  return {
    url: knowsUrl ? sender : NO_SITE,
    sent: isCall ? sender : NO_SITE,
    received: isReadable ? sender : server,
    redirect: NO_SITE,
  };
}
