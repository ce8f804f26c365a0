// How requests are written: as one line in a list, or with what explains a failure in an action's report.
import { parseUrl } from '../../../protocol/address.ts';
import type { Scope } from '../../../protocol/wire.ts';
import { clip, counted, squeeze } from '../../shared/text.ts';
import { responseBody } from '../journal/bodies.ts';
import { cookieFault } from '../journal/cookies.ts';
import { hasFailed, isOpen, type Request } from '../journal/network.ts';
import { isBlocked, reaches } from '../policy.ts';
import { bestPlace, locator } from '../sources/places.ts';
import type { Tab } from '../tab/tab.ts';
import { mayRead } from './console.ts';

const LISTED = 10;
const BODY_START_CHARS = 300;
const CALLS = /^(?:fetch|xhr|document|websocket|eventsource|ping)$/;

export interface Viewer {
  scope: Scope;
  pageUrl: string;
}

export function mayList(scope: Scope, request: Request): boolean {
  return mayRead(scope, request) && !isBlocked(request.url);
}

/** A page may call sites that the agent may not reach. What they answer, with the user's cookies, stays unseen. */
export function mayOpen(scope: Scope, { url }: Request): boolean {
  return reaches(scope, url.replace(/^ws/, 'http'));
}

function shortUrl(address: string, { pageUrl }: Viewer): string {
  const url = parseUrl(address);
  return clip(url && url.origin === parseUrl(pageUrl)?.origin ? address.slice(url.origin.length) : address, 300);
}

function outcomeOf(request: Request, viewer: Viewer): string {
  const { status, failure, redirectTo, ms, headMs, servedBy } = request;
  const time = ms ?? headMs;
  const streams = isOpen(request) && /websocket|eventsource/.test(request.type);
  return [
    status,
    failure && (failure === 'cancelled' ? failure : `failed: ${failure}`),
    time === undefined ? 'pending' : `${Math.round(time)} ms`,
    streams && status && 'open',
    redirectTo && `-> ${reaches(viewer.scope, redirectTo) ? shortUrl(redirectTo, viewer) : '(out of reach)'}`,
    servedBy && (servedBy === 'mock' ? '(mocked)' : `(from ${servedBy})`),
  ]
    .filter(Boolean)
    .join(' ');
}

export function requestLine(request: Request, viewer: Viewer, withType = false): string {
  const { id, method, url, type } = request;
  const known = mayOpen(viewer.scope, request) || viewer.scope.kind !== 'remote';
  const outcome = known ? outcomeOf(request, viewer) : '(out of reach)';
  return [id, method, known ? shortUrl(url, viewer) : parseUrl(url)?.origin, withType && type, outcome]
    .filter(Boolean)
    .join(' ');
}

/** By id, a note for each request that an equivalent later one overtook: the mark of a race. */
export function overtaken(requests: Request[]): Map<string, string> {
  const endOf = ({ startedAt, ms, headMs }: Request) => startedAt + (ms ?? headMs ?? Number.NaN);
  const calls = requests.filter(({ type, failure }) => /^(?:fetch|xhr)$/.test(type) && !failure).slice(-200);
  const notes = new Map<string, string>();
  for (const group of Map.groupBy(
    calls,
    ({ method, url }) => `${method} ${url.replace(/\?.*/, '').replace(/(?<=[^/]\/[^/]+)\/[^/]*$/, '')}`,
  ).values()) {
    for (const [index, request] of group.entries()) {
      const later = group.slice(index + 1).findLast((other) => endOf(other) + 5 < endOf(request));
      if (later) notes.set(request.id, `(out of order: finished after ${later.id})`);
    }
  }
  return notes;
}

export function cookieLines({ rejected = [], heldBack = [] }: Request, withHeldBack: boolean): string[] {
  const held = withHeldBack ? heldBack.slice(0, 8) : [];
  return [
    ...rejected.slice(0, 8).map((cookie) => `rejected ${cookieFault(cookie)}`),
    ...held.map((cookie) => `held back ${cookieFault(cookie)}`),
  ];
}

async function bodyStart(tab: Tab, request: Request): Promise<string> {
  // A document's body is the page, which the reply shows anyway.
  if (!request.status || !/^(?:fetch|xhr)$/.test(request.type)) return '';
  const body = (await (request.failedBody ?? responseBody(tab, request))) ?? '';
  const isPage = request.mimeType === 'text/html' && /^\s*</.test(body);
  return clip(
    squeeze(isPage ? body.replace(/<(style|script)[\s\S]*?(?:<\/\1>|$)|<[^>]*>/gi, ' ') : body.slice(0, 2000)),
    BODY_START_CHARS,
  );
}

/** What an action sent: its calls and whatever failed, with the other files only counted. */
export async function reportedRequests(tab: Tab, all: Request[], viewer: Viewer): Promise<string[]> {
  const requests = all.filter(
    (request) =>
      mayList(viewer.scope, request) &&
      !request.url.endsWith('/favicon.ico') &&
      (!request.routine || hasFailed(request)),
  );
  const races = overtaken(requests);
  const isTrouble = (request: Request) => hasFailed(request) || !!request.rejected?.length;
  const rank = (request: Request) => (isTrouble(request) ? 0 : request.redirectTo || races.has(request.id) ? 1 : 2);
  const notable = requests.filter((request) => isTrouble(request) || CALLS.test(request.type));
  const chosen = new Set(
    notable
      .toSorted((a, b) => rank(a) - rank(b))
      .filter((request, index) => index < (rank(request) === 1 ? 2 * LISTED : LISTED)),
  );
  const shown = requests.filter((request) => chosen.has(request));
  const locate = await locator(
    tab,
    shown.filter(hasFailed).flatMap(({ initiator }) => initiator),
  );
  const lines = await Promise.all(
    shown.map(async (request) => {
      const [failed, open] = [hasFailed(request), mayOpen(viewer.scope, request)];
      const place = failed && bestPlace(request.initiator, locate);
      const words = [
        requestLine(request, viewer),
        races.get(request.id),
        place && `from ${place.text}`,
        failed && open && (await bodyStart(tab, request)),
      ];
      // A redirect to a sign-in page is a 401 by other means.
      const turnedAway =
        request.status === 401 || request.status === 403 || /log-?in|sign-?in|auth/i.test(request.redirectTo ?? '');
      return [words.filter(Boolean).join(' '), ...(open ? cookieLines(request, turnedAway) : [])].join('\n');
    }),
  );
  const rest = requests.length - shown.length;
  return rest > 0
    ? [...lines, `… ${counted(rest, shown.length > 0 ? 'other request' : 'request')}; see network`]
    : lines;
}
