// Pauses a tab's requests for mocks, routes, rerouting and throttling. The Fetch domain takes a single list of
// patterns, so they all go through here.
import browser from 'webextension-polyfill';
import { ignore, within } from '../../../protocol/async.ts';
import { hostnameOf } from '../model/site-aliases.ts';
import type { Connection } from './connection.ts';
import type { Frames } from './frames.ts';
import { pingPage } from './page-functions.ts';
import type { EventOf, Protocol, Session } from './session.ts';

/** A service worker that is stopped or stuck answers nothing until it runs again. */
const STOPPED_WORKER_MS = 1000;

export type PausedRequest = EventOf<'Fetch.requestPaused'> & {
  /** It comes from the site's service worker, which other tabs share. */
  viaServiceWorker?: boolean;
};

export interface Interceptor {
  patterns: Protocol.Fetch.RequestPattern[];
  /** Whether it is asked before or after the others. */
  order?: 'first' | 'last';
  /** Like a server, it gets what the site's service worker sends for this tab. Caches are bypassed for it. */
  replacesServer?: boolean;
  /** It gets only what the service worker sends. */
  onlyViaServiceWorker?: boolean;
  /** False leaves the request to the next interceptor, and in the end to the server. */
  answer(paused: PausedRequest, session: Session): boolean | Promise<boolean>;
  /** For the requests that it has continued with `interceptResponse`. */
  answerResponse?(paused: PausedRequest, session: Session): boolean;
}

const rankOf = ({ order }: Interceptor): number => (order === 'first' ? 0 : order === 'last' ? 2 : 1);

const isResponse = (paused: PausedRequest): boolean => !!(paused.responseStatusCode ?? paused.responseErrorReason);

function pause(session: Session, interceptors: Interceptor[]): Promise<unknown> {
  const patterns = interceptors.flatMap((interceptor) => interceptor.patterns);
  return patterns.length > 0 ? session.send('Fetch.enable', { patterns }) : session.send('Fetch.disable');
}

/** Returns whether one of them took it. */
async function answer(interceptors: Interceptor[], paused: PausedRequest, session: Session): Promise<boolean> {
  for (const each of interceptors.sort((a, b) => rankOf(a) - rankOf(b)))
    if (isResponse(paused) ? each.answerResponse?.(paused, session) : await each.answer(paused, session)) return true;
  session.post('Fetch.continueRequest', { requestId: paused.requestId });
  return false;
}

/**
 * A service worker's request may be for the user's tab, so it is held only this long for a busy page to report its own.
 */
const BUSY_PAGE_MS = 2000;

export function headerOf({ request }: PausedRequest, name: string): string | undefined {
  return Object.entries(request.headers).find(([key]) => key.toLowerCase() === name)?.[1];
}

/** For a CORS preflight, the method that it asks about. */
export function preflightFor(paused: PausedRequest): string | undefined {
  return paused.request.method === 'OPTIONS' ? headerOf(paused, 'access-control-request-method') : undefined;
}

/** A request of the tab's that has no answer yet. */
interface Unanswered {
  sent: EventOf<'Network.requestWillBeSent'>;
  /** The service worker has sent it on already, so a second one like it is another tab's. */
  isTaken: boolean;
}

interface WorkerRequest {
  /** With the id, frame and type of the tab's own request, if there is one. */
  paused: PausedRequest;
  /** Call it if the request never reached the server, since the service worker may then try again. */
  release(): void;
}

/** Tells which of a service worker's requests are for this tab. Chrome does not say, and the others are the user's. */
class ServiceWorkerRequests {
  readonly #connection: Connection;
  readonly #unanswered = new Map<string, Unanswered>();

  constructor(connection: Connection, isWanted: () => boolean) {
    this.#connection = connection;
    connection.on('Network.requestWillBeSent', (sent) => {
      if (isWanted()) this.#unanswered.set(sent.requestId, { sent, isTaken: false });
    });
    for (const name of ['Network.responseReceived', 'Network.loadingFailed'] as const)
      connection.on(name, ({ requestId }) => this.#unanswered.delete(requestId));
    // Chrome does not always tell of the end of a request whose page has gone.
    connection.on('Page.frameNavigated', ({ frame }) => frame.parentId || this.#unanswered.clear());
    connection.sessionEnded.listen((session) => session === connection.root && this.#unanswered.clear());
  }

  /** Undefined if the request may be another tab's. */
  async claim(paused: PausedRequest, worker: Session): Promise<WorkerRequest | undefined> {
    const found = this.#take(paused);
    if (found) return found;
    // A page reports its requests at the end of the task that sent them, and so before it answers a ping.
    const told = this.#connection.sessions.map(pingPage);
    await within(BUSY_PAGE_MS, Promise.allSettled(told));
    return this.#take(paused) ?? ((await this.#servesNoOther(paused, worker)) ? { paused, release() {} } : undefined);
  }

  #take(paused: PausedRequest): WorkerRequest | undefined {
    const asked = preflightFor(paused);
    const { url, method } = paused.request;
    const inTab = this.#unanswered
      .values()
      .find(
        ({ sent: { request }, isTaken }) => !isTaken && request.url === url && request.method === (asked ?? method),
      );
    if (!inTab) return undefined;
    inTab.isTaken = !asked;
    const { requestId: networkId, frameId = paused.frameId, type: resourceType = paused.resourceType } = inTab.sent;
    const release = () => {
      inTab.isTaken = false;
    };
    return { paused: { ...paused, networkId, frameId, resourceType }, release };
  }

  /** If no other tab is at its site, all that the service worker sends is this tab's, even a queue of failed writes. */
  async #servesNoOther(paused: PausedRequest, worker: Session): Promise<boolean> {
    // This header marks a navigation. It may be another tab's, which does not have the site's address yet.
    if (headerOf(paused, 'upgrade-insecure-requests')) return false;
    const isAtSite = (address = '') => hostnameOf(address) === hostnameOf(worker.url);
    const tabs = await browser.tabs.query({});
    return !tabs.some(
      ({ id, url, pendingUrl }) => id !== this.#connection.tabId && (isAtSite(url) || isAtSite(pendingUrl)),
    );
  }
}

export class Interception {
  readonly #connection: Connection;
  readonly #interceptors = new Map<object, Interceptor>();
  readonly #workerRequests: ServiceWorkerRequests;

  constructor(connection: Connection, frames: Frames) {
    this.#connection = connection;
    connection.sessionStarted.listen((session) => {
      if (session.kind !== 'worker' && this.#interceptors.size > 0) void this.#apply(session);
    });
    connection.on('Fetch.requestPaused', (paused, session) => void answer(this.#inFrames, paused, session));
    const { serviceWorkers } = connection;
    this.#workerRequests = new ServiceWorkerRequests(connection, () => this.#inServiceWorkers.length > 0);
    serviceWorkers.started.listen((worker) => pause(worker, this.#inServiceWorkers).catch(ignore));
    serviceWorkers.on('Fetch.requestPaused', (paused, worker) => void this.#answerInWorker(paused, worker));
    this.#stepAsideForWarnings(frames);
  }

  /** Replaces what this owner intercepts. */
  async set(owner: object, interceptor: Interceptor | undefined): Promise<void> {
    if (interceptor) this.#interceptors.set(owner, interceptor);
    else if (!this.#interceptors.delete(owner)) return;
    const { frameSessions, serviceWorkers } = this.#connection;
    await Promise.allSettled([
      ...frameSessions.map((session) => this.#apply(session)),
      ...serviceWorkers.sessions.map((worker) => within(STOPPED_WORKER_MS, pause(worker, this.#inServiceWorkers))),
    ]);
  }

  /**
   * While Chrome shows a certificate warning it takes no command, so a request that paused then would hang for ever.
   */
  #stepAsideForWarnings(frames: Frames): void {
    const connection = this.#connection;
    let topRequestId: string | undefined;
    let isAside = false;
    const comeBack = (frameId: string) => {
      if (!isAside || frameId !== frames.top?.id) return;
      isAside = !!frames.top.failed;
      void this.#apply(connection.root);
    };
    connection.on('Page.frameStartedNavigating', ({ frameId, loaderId }) => {
      if (frameId === frames.top?.id) topRequestId = loaderId;
      comeBack(frameId);
    });
    connection.on('Page.frameNavigated', ({ frame }) => frame.unreachableUrl || comeBack(frame.id));
    connection.on('Network.loadingFailed', ({ requestId, errorText }) => {
      if (requestId !== topRequestId || !/ERR_CERT/.test(errorText) || this.#interceptors.size === 0) return;
      isAside = true;
      connection.root.post('Fetch.disable');
    });
  }

  async #apply(session: Session): Promise<void> {
    const all = this.#inFrames;
    // Images and scripts in the page's memory would never be asked for. Switching the cache off evicts them.
    const evicting = all.some(({ replacesServer }) => replacesServer)
      ? [true, false].map((cacheDisabled) => session.send('Network.setCacheDisabled', { cacheDisabled }))
      : [];
    await Promise.allSettled([pause(session, all), ...evicting]);
  }

  get #inFrames(): Interceptor[] {
    return [...this.#interceptors.values()].filter(({ onlyViaServiceWorker }) => !onlyViaServiceWorker);
  }

  get #inServiceWorkers(): Interceptor[] {
    return [...this.#interceptors.values()].filter(({ replacesServer }) => replacesServer);
  }

  async #answerInWorker(paused: PausedRequest, worker: Session): Promise<void> {
    if (isResponse(paused)) return void answer(this.#inServiceWorkers, paused, worker);
    const claim = await this.#workerRequests.claim(paused, worker);
    if (!claim) worker.post('Fetch.continueRequest', { requestId: paused.requestId });
    else if (await answer(this.#inServiceWorkers, { ...claim.paused, viaServiceWorker: true }, worker)) claim.release();
  }
}
