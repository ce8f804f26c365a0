// Tells when an app turns down the name under which an identity or a forward shows it.
import type { TabView } from '../access/tab-view.ts';
import { hasFailed, type RefusedName, type SeenRequest } from '../model/request.ts';
import { hostnameOf } from '../model/site-aliases.ts';

const ABOUT_THE_NAME =
  /(?:invalid|blocked|disallowed|unknown|untrusted|bad|unrecognized)[\w .]{0,20}?(?:host|origin)|(?:host|origin)[^.]{0,80}?(?:not (?:allowed|permitted|trusted)|check(?:ing)? failed|(?:did|does) ?n[o']t match)|redirect.ur[il]/i;
const MISDIRECTED = 421;

async function signOfRefusal(
  view: TabView,
  request: SeenRequest,
  hostname: string,
): Promise<RefusedName['sign'] | undefined> {
  const { status = 0, failure = '', type, url, rejected = [], responseHeaders = {} } = request;
  const isToSite = hostnameOf(request.sentTo ?? url) === hostname;
  const setsForLocalhost = Object.entries(responseHeaders).some(
    ([name, value]) => /^set-cookie$/i.test(name) && /;\s*domain=\.?(?:localhost|127\.0\.0\.1)\s*(?:;|$)/im.test(value),
  );
  if (isToSite && setsForLocalhost && rejected.length > 0) return 'cookie';
  if (!hasFailed(request)) return undefined;
  // A rerouted call goes by the usual name, so its failure is the app's own.
  if (!request.sentTo && /CORS \(\w*(?:AllowOriginMismatch|MissingAllowOrigin)/.test(failure)) return 'origin';
  const body = status >= 400 ? await view.journal.failedBody(request.id) : undefined;
  if (typeof body === 'string' && ABOUT_THE_NAME.test(body) && (isToSite || type === 'document')) return 'words';
  if (!isToSite) return undefined;
  if (status === MISDIRECTED) return 'words';
  if (/ERR_CERT_COMMON_NAME|TOO_MANY_REDIRECTS/.test(failure)) return 'failure';
  const isTurnedAway =
    type === 'websocket' ? /code: 40[03]/.test(request.failureDetail ?? '') : status === 400 || status === 403;
  if (request.sentTo) return undefined;
  // Only some of an app's pages may call the server itself, so that others work shows nothing.
  if (status >= 500 && type === 'document') return 'server error';
  if (!isTurnedAway) return undefined;
  // A server that has answered under this name refuses the user, not the name.
  const hasAnswered = (other: SeenRequest) =>
    !!other.status && !hasFailed(other) && other.url.split('/', 3).join() === url.split('/', 3).join();
  return view.journal.requests().some(hasAnswered) ? undefined : 'failure';
}

export async function findRefusedName(view: TabView, requests: SeenRequest[]): Promise<RefusedName | undefined> {
  const site = view.siteAlias;
  if (!site) return undefined;
  for (const request of requests) {
    const sign = request.servedBy === 'mock' ? undefined : await signOfRefusal(view, request, site.hostname);
    if (sign) return { hostname: site.hostname, usualName: site.usualName, requestId: request.id, sign };
  }
  return undefined;
}
