import { NETWORK_ENTRIES } from '../../../protocol/limits.ts';
import type { Position } from '../sources/stack.ts';
import type { Protocol, Session } from '../tab/cdp.ts';
import type { CookieFault } from './cookies.ts';
import { nextSequence, Ring } from './ring.ts';

export type HeaderMap = Record<string, string>;

/** A WebSocket frame or a server-sent event. */
export interface StreamMessage {
  sent: boolean;
  text: string;
}

/** One request. Each hop of a redirect is one of its own. */
export interface Request {
  id: string;
  sequence: number;
  method: string;
  url: string;
  /** In lower case, such as `fetch` or `document`. */
  type: string;
  /** Ms since 1970. */
  startedAt: number;
  /** The frame and the top page that sent it. An agent must be able to reach both. */
  sites: string[];
  /** Missing where only the recorder saw it. */
  source?: { session: Session; requestId: string };
  frameId?: string;
  initiator: Position[];
  /** The page sends it again and again with no action to cause it. */
  routine?: boolean;
  /** The page's tracker saw it being sent, and knows whether an action caused it. */
  tracked?: boolean;
  status?: number;
  failure?: string;
  redirectTo?: string;
  /** Until the response's head came, and until its end. */
  headMs?: number;
  ms?: number;
  bytes?: number;
  mimeType?: string;
  servedBy?: 'mock' | 'cache' | 'service worker';
  timing?: Protocol.Network.ResourceTiming;
  requestHeaders?: HeaderMap;
  responseHeaders?: HeaderMap;
  hasRequestBody?: boolean;
  requestBody?: string;
  /** The start of a failed response, read at once because its page may not last. */
  failedBody?: Promise<string | undefined>;
  heldBack?: CookieFault[];
  rejected?: CookieFault[];
  messages?: Ring<StreamMessage>;
  lastMessageAt?: number;
}

const MAX_URL_CHARS = 4000;
let lastId = 0;

export function hasFailed({ status = 0, failure }: Request): boolean {
  return status >= 400 || (!!failure && failure !== 'cancelled');
}

export function isOpen({ ms }: Request): boolean {
  return ms === undefined;
}

export class NetworkJournal {
  readonly requests = new Ring<Request>(NETWORK_ENTRIES);
  readonly #ownUrls = new Ring<string>(50);
  readonly #mocked = new Ring<string>(200);

  add(given: Omit<Request, 'id' | 'sequence'>): Request {
    const url = given.url.length > MAX_URL_CHARS ? structuredClone(`${given.url.slice(0, MAX_URL_CHARS)}…`) : given.url;
    const request = { ...given, url, id: `r${++lastId}`, sequence: nextSequence() };
    this.requests.add(request);
    return request;
  }

  byId(id: string): Request | undefined {
    return this.requests.entries.find((request) => request.id === id);
  }

  since(sequence: number): Request[] {
    const { entries } = this.requests;
    return entries.slice(entries.findLastIndex((request) => request.sequence <= sequence) + 1);
  }

  /** Tabwire is about to fetch this from within the page, for a source map. It is no part of the page's story. */
  expectOwnRequest(url: string): void {
    this.#ownUrls.add(url);
  }

  isOwnRequest(url: string, type: string): boolean {
    return type === 'fetch' && this.#ownUrls.entries.includes(url);
  }

  mentionsOwnRequest(text: string): boolean {
    return this.#ownUrls.entries.some((url) => text.includes(url));
  }

  markMocked(requestId: string | undefined): void {
    if (requestId) this.#mocked.add(requestId);
  }

  wasMocked(requestId: string): boolean {
    return this.#mocked.entries.includes(requestId);
  }
}
