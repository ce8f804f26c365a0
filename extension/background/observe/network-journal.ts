// A tab's requests, from the debugger and the recorder alike.
import QuickLRU from 'quick-lru';
import { NETWORK_ENTRIES } from '../../../protocol/limits.ts';
import { DEV_SOCKET, DEV_TRAFFIC } from '../../shared/dev-servers.ts';
import type { Session } from '../cdp/session.ts';
import type { Body, PageRequest, StreamMessage } from '../model/request.ts';
import { Ring } from '../model/ring.ts';
import { isReroutedAs } from '../model/site-aliases.ts';

const MAX_URL_CHARS = 4000;

/** A request, with what is needed to read its bodies. */
export interface JournalRequest extends PageRequest {
  /** Missing where only the recorder saw it. */
  source?: { session: Session; requestId: string };
  hasRequestBody?: boolean;
  requestBody?: string;
  hasResponseBody?: boolean;
  /** The start of a failed response. It is read at once, since Chrome drops it when the page navigates. */
  failedBody?: Promise<Body | undefined>;
  /** Set while its bodies are being read for GraphQL's operations and errors. */
  reading?: Promise<void>;
  messages?: Ring<StreamMessage>;
}

export class NetworkJournal {
  readonly requests = new Ring<JournalRequest>(NETWORK_ENTRIES);
  /** The open WebSockets, by Chrome's id. */
  readonly sockets = new Map<string, JournalRequest>();
  /** From an action's input until its report. What the page sends meanwhile does not count towards polling. */
  inAction = false;
  readonly #extensionUrls = new Ring<string>(50);
  readonly #mocked = new Ring<string>(200);
  readonly #rerouted = new QuickLRU<string, string>({ maxSize: 200 });
  readonly #mark: () => number;
  readonly #nextNumber: () => number;

  constructor(mark: () => number, nextNumber: () => number) {
    this.#mark = mark;
    this.#nextNumber = nextNumber;
  }

  add(given: Omit<JournalRequest, 'id' | 'sequence'>): JournalRequest {
    const url = given.url.length > MAX_URL_CHARS ? structuredClone(`${given.url.slice(0, MAX_URL_CHARS)}…`) : given.url;
    const request: JournalRequest = { ...given, url, id: `r${this.#nextNumber()}`, sequence: this.#mark() };
    request.fromDevServer = (given.type === 'websocket' ? DEV_SOCKET : DEV_TRAFFIC).test(url);
    this.requests.add(request);
    this.#noteRerouting(request);
    return request;
  }

  noteAnswer(request: JournalRequest): void {
    request.answerMark ??= this.#mark();
  }

  byId(id: string): JournalRequest | undefined {
    return this.requests.entries.find((request) => request.id === id);
  }

  /** A request and its redirects, which share Chrome's id. */
  hopsOf(requestId: string | undefined): JournalRequest[] {
    return this.requests.entries.filter(({ source }) => source && source.requestId === requestId);
  }

  since(sequence: number): JournalRequest[] {
    const { entries } = this.requests;
    return entries.slice(entries.findLastIndex((request) => request.sequence <= sequence) + 1);
  }

  /** Tabwire is about to fetch this from within the page, for a source map. It is kept out of the journal. */
  expectExtensionRequest(url: string): void {
    this.#extensionUrls.add(url);
  }

  isExtensionRequest(url: string, type: string): boolean {
    return type === 'fetch' && this.#extensionUrls.entries.includes(url);
  }

  mentionsExtensionRequest(text: string): boolean {
    return this.#extensionUrls.entries.some((url) => text.includes(url));
  }

  markMocked(requestId: string | undefined): void {
    if (requestId) this.#mocked.add(requestId);
  }

  /** Chrome may pause a request before or after it announces it. */
  markRerouted(requestId: string | undefined, sentTo: string): void {
    if (!requestId) return;
    this.#rerouted.set(requestId, sentTo);
    const request = this.hopsOf(requestId).at(-1);
    if (request) this.#noteRerouting(request);
  }

  /** A later hop of a redirect has the same id, and may go elsewhere. */
  #noteRerouting(request: JournalRequest): void {
    const sentTo = this.#rerouted.get(request.source?.requestId ?? '');
    if (sentTo && isReroutedAs(request.url, sentTo)) request.sentTo = sentTo;
  }

  wasMocked(requestId: string): boolean {
    return this.#mocked.entries.includes(requestId);
  }
}
