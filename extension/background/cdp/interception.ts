// The Fetch domain takes one list of patterns, so all who pause requests in a tab go through here.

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
  /** It also gets what a cache would have answered, and what a service worker sends on for this tab. */
  replacesServer?: boolean;
  /** It gets nothing but the latter. */
  onlyViaServiceWorker?: boolean;
  /** False leaves the request to the next, and in the end to the server. */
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

/** How long a request, which may be the user's, is held while this tab's page is too busy to tell of its own. */
const BUSY_PAGE_MS = 2000;

export function headerOf({ request }: PausedRequest, name: string): string | undefined {
  return Object.entries(request.headers).find(([key]) => key.toLowerCase() === name)?.[1];
}

/** The method of the request that this one asks leave for. */
export function preflightFor(paused: PausedRequest): string | undefined {
  return paused.request.method === 'OPTIONS' ? headerOf(paused, 'access-control-request-method') : undefined;
}

interface Unanswered {
  sent: EventOf<'Network.requestWillBeSent'>;
  /** The worker has passed it on, so a request like it is another tab's. */
  isTaken: boolean;
}

export interface Claim {
  /** With the id, frame and type of the tab's own request, if there is one. */
  paused: PausedRequest;
  /** For one that never reached the server, and that the worker may try again. */
  release(): void;
}

export class ServiceWorkerRequests {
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
  async claim(paused: PausedRequest, worker: Session): Promise<Claim | undefined> {
    const found = this.#take(paused);
    if (found) return found;
    // A page tells of its requests at the end of the task that sent them, and so before it answers this.
    const told = this.#connection.sessions.map(pingPage);
    await within(BUSY_PAGE_MS, Promise.allSettled(told));
    return this.#take(paused) ?? ((await this.#servesNoOther(paused, worker)) ? { paused, release() {} } : undefined);
  }

  #take(paused: PausedRequest): Claim | undefined {
    const asked = preflightFor(paused);
    const { url, method } = paused.request;
    const own = this.#unanswered
      .values()
      .find(
        ({ sent: { request }, isTaken }) => !isTaken && request.url === url && request.method === (asked ?? method),
      );
    if (!own) return undefined;
    own.isTaken = !asked;
    const { requestId: networkId, frameId = paused.frameId, type: resourceType = paused.resourceType } = own.sent;
    const release = () => {
      own.isTaken = false;
    };
    return { paused: { ...paused, networkId, frameId, resourceType }, release };
  }

  /** Then what the worker sends by itself, such as a queue of failed writes, counts as this tab's too. */
  async #servesNoOther(paused: PausedRequest, worker: Session): Promise<boolean> {
    // A tab that is only just coming to the site does not have its address yet.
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

  /** While Chrome shows a certificate warning it takes no command, so a request that paused then would hang for ever. */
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
    // Images and scripts in the page's memory would never be asked for. Switching the cache off drops them from there.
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
