// Requests as data, and what can be told from them alone.

import type { ToolArgs } from '../../../protocol/tools.ts';
import type { PageText } from '../../shared/phrase.ts';
import type { GraphqlErrors } from './graphql.ts';
import type { ScriptPosition, SourcePlace } from './stack.ts';

export type RequestId = `r${number}`;
export type HeaderMap = Record<string, string>;

/** Why Chrome rejected a cookie or held one back. */
export interface CookieFault {
  name: string;
  reasons: string[];
  path?: string;
  domain?: string;
}

/** How a request stands, which is all that waiting needs. It says nothing of where it goes or what it holds. */
export interface RequestStatus {
  sequence: number;
  method: string;
  /** In lower case, such as `fetch` or `document`. */
  type: string;
  frameId?: string;
  /** Ms since 1970. */
  startedAt: number;
  lastMessageAt?: number;
  /**
   * Set if it is no part of an action's outcome. With `polling`, the page sends it again and again by itself. A `beacon`
   * is meant to outlive the page, so nothing waits for it. `unrelated` is the tracker's word that no action caused it.
   */
  background?: 'polling' | 'beacon' | 'unrelated';
  /** The page's tracker saw it being sent. */
  tracked?: boolean;
  /** It was open when its document was replaced, so Chrome will not report its end. */
  leftBehind?: boolean;
  /** Where the journals stood when it was answered or failed. */
  answerMark?: number;
  /** Its GraphQL operations. */
  operations?: string[];
  mimeType?: string;
  /** A worker's own script. The tab never hears the end of a shared worker's. */
  startsWorker?: boolean;
  /** The document's own HTML asked for it. */
  fromMarkup?: boolean;
  /** It is the dev server's and not the app's, like the socket on which updates are announced. */
  fromDevServer?: boolean;
  status?: number;
  /** Chrome's name for what went wrong. */
  failure?: string;
  cancelled?: boolean;
  /** The errors in a response whose status says that all is well. */
  graphqlErrors?: GraphqlErrors;
  /** Until the response's head came, and until its end. */
  headMs?: number;
  ms?: number;
}

/** One request. Each hop of a redirect is one of its own. */
export interface PageRequest extends RequestStatus {
  id: RequestId;
  url: string;
  /** Where it went in place of `url`, to stay in the page's identity or forward. */
  sentTo?: string;
  /** The frame and the top page that sent it. An agent must be able to reach both. */
  sites: string[];
  initiator: ScriptPosition[];
  /** The addresses that led here by redirects. Missing where only the recorder saw it. */
  earlierHops?: string[];
  redirectTo?: string;
  /** A socket's own account of its failure, which may quote the server. */
  failureDetail?: string;
  bytes?: number;
  servedBy?: 'mock' | 'cache' | 'service worker';
  timing?: Record<`${'dns' | 'connect'}${'Start' | 'End'}` | 'sendEnd' | 'receiveHeadersEnd', number>;
  /** It has gone out on a connection. */
  isSent?: boolean;
  requestHeaders?: HeaderMap;
  responseHeaders?: HeaderMap;
  heldBack?: CookieFault[];
  rejected?: CookieFault[];
}

/** A request as an agent may see it. */
export interface SeenRequest extends PageRequest {
  /**
   * Its site is out of reach, so what it sent and got is left out. A remote agent does not learn the outcome either.
   */
  withheld?: 'contents' | 'outcome';
  redirectsOutOfReach?: boolean;
}

export interface ListedRequest extends SeenRequest {
  overtakenBy?: RequestId;
  /** For a failure: the code that sent it, and how its answer begins. */
  from?: SourcePlace;
  bodyStart?: PageText;
}

/** A sign that an app turns down the name of an identity or a forward. Only `words` and `cookie` are certain. */
export interface RefusedName {
  hostname: string;
  usualName: string;
  requestId: RequestId;
  sign: 'words' | 'cookie' | 'origin' | 'failure' | 'server error';
}

/** A request that waits for Chrome's Local Network Access prompt, or that the permission was denied for. */
export interface LocalNetworkHold {
  requestId: RequestId;
  denied: boolean;
  isPageMocked: boolean;
}

/** The requests of an action that are worth a line, and how many others there were. */
export interface RequestReport {
  listed: ListedRequest[];
  others: number;
  pageUrl: string;
  refusedName?: RefusedName;
  localNetworkHold?: LocalNetworkHold;
}

export type Body = string | { binary: string | undefined; bytes?: number };

/** A WebSocket frame or a server-sent event. */
export interface StreamMessage {
  sent: boolean;
  body: Body;
}

export interface RequestContents {
  sent?: Body;
  /** Undefined if Chrome no longer has it. */
  received?: Body;
  stream?: { messages: StreamMessage[]; dropped: number };
}

export const isApiCall = ({ type }: Pick<RequestStatus, 'type'>): boolean => type === 'fetch' || type === 'xhr';
export const isStream = ({ type }: RequestStatus): boolean => type === 'websocket' || type === 'eventsource';
export const isOpen = ({ ms }: RequestStatus): boolean => ms === undefined;
/** GraphQL sends its queries by POST too, and those are reads. */
export const isWrite = ({ method, operations }: RequestStatus): boolean =>
  !/^(?:GET|HEAD|OPTIONS)$/.test(method) && !operations?.every((each) => /^(?:query|subscription) /.test(each));
export const hasFailed = ({ status = 0, failure, graphqlErrors }: RequestStatus): boolean =>
  status >= 400 || !!failure || !!graphqlErrors;
/** The browser asks for it by itself, and most dev servers have none. */
export const isFavicon = (url: string | undefined): boolean => !!url?.endsWith('/favicon.ico');

const TOGETHER_MS = 30;

/** The one part in which two addresses differ: a parameter, or the last step of the path. */
function soleDifference(a: string, b: string): [string, string] | undefined {
  const [first = [], second = []] = [a, b].map((url) => url.split(/[?&]|\/(?=[^/?]*(?:\?|$))/));
  const differing = first.flatMap((part, index) => (part === second[index] ? [] : index));
  const [index = 0] = differing;
  return first.length === second.length && differing.length === 1 && index > 0
    ? [first[index] ?? '', second[index] ?? '']
    : undefined;
}

/** Both ask for the same thing at different moments, so that the later one is meant to replace the earlier. */
function compete(earlier: PageRequest, later: PageRequest): boolean {
  const isApart = later.startedAt - earlier.startedAt > TOGETHER_MS;
  if (earlier.method !== 'GET' || later.method !== 'GET') return false;
  if (earlier.url === later.url) return isApart;
  const [a, b] = soleDifference(earlier.url, later.url) ?? [];
  if (a === undefined || b === undefined) return false;
  // Text that is being typed grows or shrinks. Other values count only for the same parameter, and not if they are
  // numbers.
  const isTyped = a.includes('=') === b.includes('=') && (a.startsWith(b) || b.startsWith(a)) && !/=?\d+$/.test(a + b);
  const [name] = /^[^=]+=/.exec(a) ?? [];
  return name
    ? b.startsWith(name) && (isTyped || (isApart && !/=\d+$/.test(a)))
    : isTyped && sentBySameCode(earlier, later);
}

function sentBySameCode(a: PageRequest, b: PageRequest): boolean {
  return a.initiator.length > 0 && JSON.stringify(a.initiator) === JSON.stringify(b.initiator);
}

/**
 * Marks each request that finished after a later one for the same thing, as in a search box that shows a stale result.
 */
export function markOvertaken(requests: SeenRequest[]): ListedRequest[] {
  const endOf = ({ startedAt, ms, headMs }: RequestStatus) => startedAt + (ms ?? headMs ?? Number.NaN);
  const calls = requests.filter((request) => isApiCall(request) && !request.failure && !request.cancelled).slice(-200);
  const winners = new Map<SeenRequest, RequestId>();
  for (const [index, request] of calls.entries()) {
    const later = calls
      .slice(index + 1)
      .findLast((other) => endOf(other) + 5 < endOf(request) && compete(request, other));
    if (later) winners.set(request, later.id);
  }
  return requests.map((request) =>
    winners.has(request) ? { ...request, overtakenBy: winners.get(request) } : request,
  );
}

export const isPolling = ({ background }: Pick<RequestStatus, 'background'>): boolean => background === 'polling';

/** What `mock_requests` was told to do with the requests that match. */
export type MockRule = Omit<ToolArgs<'mock_requests'>, 'clear' | 'tabId'> & { url: string };

/** False for a mock that only delays or fails a request. */
export const givesAnswer = ({ status, body, delayMs, fail }: MockRule): boolean =>
  status !== undefined || body !== undefined || !(delayMs || fail);
