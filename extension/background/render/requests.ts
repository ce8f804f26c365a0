// How requests are written: as one line in a list, or with what explains a failure in an action's report.

import { parseUrl } from '../../../protocol/address.ts';
import { address, bare, count, fromSite, joined, own, type Phrase, quoted, say } from '../../shared/phrase.ts';
import type { GraphqlErrors } from '../model/graphql.ts';
import {
  type CookieFault,
  isOpen,
  isStream,
  type ListedRequest,
  type LocalNetworkHold,
  type PageRequest,
  type RequestReport,
  type SeenRequest,
} from '../model/request.ts';
import { readersOf } from '../model/request-readers.ts';
import { placePhrase } from './stack.ts';

const LISTED = 8;
const short = (text = ''): Phrase => quoted(text, { max: 100 });

const MEANINGS: [RegExp, (cookie: CookieFault) => Phrase][] = [
  [/NotOnPath/, ({ path }) => say`its Path=${short(path)} does not cover this URL`],
  [/DomainMismatch/, ({ domain }) => say`it is for ${short(domain)} only`],
  [/InvalidDomain/, () => say`its Domain does not match this host`],
  [/SameSiteNoneInsecure/, () => say`SameSite=None needs Secure`],
  [/SameSiteUnspecified/, () => say`without SameSite it counts as Lax, and the request is cross-site`],
  [/SameSite(?:Strict|Lax)/, () => say`its SameSite rules out a cross-site request`],
  [/OverwriteSecure/, () => say`it would replace a Secure cookie over http`],
  [/SecureOnly/, () => say`it is Secure and the connection is not`],
  [/ThirdParty|UserPreferences/, () => say`the browser's settings block it`],
  [/InvalidPrefix/, () => say`it breaks the rules of its __Host- or __Secure- prefix`],
  [/ExceedsMaxSize/, () => say`it is over 4096 bytes`],
  [/SyntaxError|DisallowedCharacter/, () => say`it is malformed`],
];

export function cookieFault(cookie: CookieFault): Phrase {
  const reasons = cookie.reasons.map((reason) => {
    const code = reason.replace(/^Exclude/, '');
    const meaning = MEANINGS.find(([pattern]) => pattern.test(code))?.[1](cookie);
    return meaning ? say`${meaning} (${own(code)})` : own(code);
  });
  return say`cookie ${short(cookie.name)}: ${joined('; ', ...reasons)}`;
}

export function cookieLines({ rejected = [], heldBack = [] }: PageRequest, withHeldBack: boolean): Phrase[] {
  return [
    ...rejected.slice(0, LISTED).map((cookie) => say`rejected ${cookieFault(cookie)}`),
    ...heldBack.slice(0, withHeldBack ? LISTED : 0).map((cookie) => say`held back ${cookieFault(cookie)}`),
  ];
}

const BODY_START_CHARS = 300;
const LISTED_OPERATIONS = 8;

function shortUrl(text: string, pageUrl: string): Phrase {
  const url = parseUrl(text);
  const isSameOrigin = url && url.origin === parseUrl(pageUrl)?.origin;
  // What comes before the path is longer than the origin if it has a user name.
  return address(isSameOrigin ? text.replace(/^\w+:\/\/[^/]*/, '') : text, { max: 300, decoded: true });
}

function graphqlFailure({ count: errors, message, path }: GraphqlErrors): Phrase {
  const first =
    message && say`: ${quoted(message, { max: BODY_START_CHARS })}${path && say` at ${address(path, { max: 100 })}`}`;
  return say`failed with ${count(errors, 'GraphQL error')}${first}`;
}

function operationsPhrase(operations: string[] = []): Phrase {
  const listed = operations.slice(0, LISTED_OPERATIONS).map((name) => bare(name.replace(/\s/g, ' ')));
  const more = operations.length - listed.length;
  return listed.length > 0 && say`(${joined(', ', ...listed, more > 0 && say`and ${more} more`)})`;
}

function outcomeOf(request: SeenRequest, pageUrl: string): Phrase {
  const { status, failure, failureDetail, cancelled, redirectTo, redirectsOutOfReach, ms, headMs, servedBy } = request;
  const time = ms ?? headMs;
  return joined(
    ' ',
    status,
    cancelled && 'cancelled',
    failure && say`failed: ${failureDetail ? quoted(failureDetail, { max: 300 }) : own(failure)}`,
    time === undefined
      ? request.leftBehind
        ? 'unanswered when its page went'
        : 'pending'
      : say`${Math.round(time)} ms`,
    request.graphqlErrors && graphqlFailure(request.graphqlErrors),
    isOpen(request) && isStream(request) && !!status && !request.leftBehind && 'open',
    redirectsOutOfReach
      ? '-> (out of reach)'
      : redirectTo && say`-> ${fromSite(readersOf(request).redirect, shortUrl(redirectTo, pageUrl))}`,
    servedBy && (servedBy === 'mock' ? '(mocked)' : say`(from ${servedBy})`),
  );
}

/** Addresses on the page's own origin are written without it. */
export function requestLine(request: ListedRequest, pageUrl: string, withType = false): Phrase {
  const { id, method, url, type, withheld, overtakenBy } = request;
  const isKnown = withheld !== 'outcome';
  const readers = readersOf(request);
  const line = joined(
    ' ',
    id,
    address(method, { max: 20 }),
    isKnown ? shortUrl(url, pageUrl) : address(url),
    operationsPhrase(request.operations),
    withType && own(type),
    isKnown ? fromSite(readers.received, outcomeOf(request, pageUrl)) : '(out of reach)',
    overtakenBy && say`(out of order: finished after ${overtakenBy})`,
  );
  return fromSite(readers.url, line);
}

function explainedRequest(request: ListedRequest, pageUrl: string): Phrase {
  const { from, bodyStart, status, redirectTo = '' } = request;
  // A redirect to a sign-in page is a 401 by other means.
  const isUnauthorized = status === 401 || status === 403 || /log-?in|sign-?in|auth/i.test(redirectTo);
  const line = joined(
    ' ',
    requestLine(request, pageUrl),
    from && say`from ${placePhrase(from)}`,
    bodyStart?.text &&
      bare(bodyStart.text, { form: bodyStart.form, max: BODY_START_CHARS, site: readersOf(request).received }),
  );
  return joined('\n', line, ...cookieLines(request, isUnauthorized));
}

export function localNetworkLine({ requestId, denied, isPageMocked }: LocalNetworkHold): Phrase {
  const line = denied
    ? say`Chrome denies this page local network access, which ${requestId} needs; the user can allow it in the site's settings`
    : say`${requestId} waits for Chrome's prompt for local network access; only the user can answer it, so ask them to`;
  return say`${line}${isPageMocked && '. The page needs that only because its document is mocked: mock its calls too, or not the document'}`;
}

export function reportedRequests({ listed, others, pageUrl }: RequestReport): Phrase[] {
  return [
    ...listed.map((request) => explainedRequest(request, pageUrl)),
    others > 0 && say`… ${count(others, listed.length > 0 ? 'other request' : 'request')}; see network`,
  ];
}
