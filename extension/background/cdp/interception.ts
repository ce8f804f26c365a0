// The Fetch domain takes one list of patterns, so all who pause requests in a tab go through here.
import { ignore, within } from '../../../protocol/async.ts';
import type { Connection } from './connection.ts';
import type { Frames } from './frames.ts';
import { PassedOn } from './passed-on.ts';
import type { EventOf, Protocol, Session } from './session.ts';

/** A service worker that is stopped or stuck answers nothing until it runs again. */
const STOPPED_WORKER_MS = 1000;

export type PausedRequest = EventOf<'Fetch.requestPaused'> & {
  /** It comes from the site's service worker, which other tabs share. */
  isPassedOn?: boolean;
};

export interface Interceptor {
  patterns: Protocol.Fetch.RequestPattern[];
  /** Whether it is asked before or after the others. */
  turn?: 'first' | 'last';
  /** It also gets what a cache would have answered, and what a service worker sends on for this tab. */
  standsForServer?: boolean;
  /** It gets nothing but the latter. */
  onlyPassedOn?: boolean;
  /** False leaves the request to the next, and in the end to the server. */
  answer(paused: PausedRequest, session: Session): boolean | Promise<boolean>;
  /** For the requests that it has continued with `interceptResponse`. */
  answerResponse?(paused: PausedRequest, session: Session): boolean;
}

const placeOf = ({ turn }: Interceptor): number => (turn === 'first' ? 0 : turn === 'last' ? 2 : 1);

const isResponse = (paused: PausedRequest): boolean => !!(paused.responseStatusCode ?? paused.responseErrorReason);

function pause(session: Session, interceptors: Interceptor[]): Promise<unknown> {
  const patterns = interceptors.flatMap((interceptor) => interceptor.patterns);
  return patterns.length > 0 ? session.send('Fetch.enable', { patterns }) : session.send('Fetch.disable');
}

/** Returns whether one of them took it. */
async function answer(interceptors: Interceptor[], paused: PausedRequest, session: Session): Promise<boolean> {
  for (const each of interceptors.sort((a, b) => placeOf(a) - placeOf(b)))
    if (isResponse(paused) ? each.answerResponse?.(paused, session) : await each.answer(paused, session)) return true;
  session.post('Fetch.continueRequest', { requestId: paused.requestId });
  return false;
}

export class Interception {
  readonly #connection: Connection;
  readonly #interceptors = new Map<object, Interceptor>();
  readonly #passedOn: PassedOn;

  constructor(connection: Connection, frames: Frames) {
    this.#connection = connection;
    connection.sessionStarted.listen((session) => {
      if (session.kind !== 'worker' && this.#interceptors.size > 0) void this.#apply(session);
    });
    connection.on('Fetch.requestPaused', (paused, session) => void answer(this.#inFrames, paused, session));
    const { serviceWorkers } = connection;
    this.#passedOn = new PassedOn(connection, () => this.#inServiceWorkers.length > 0);
    serviceWorkers.started.listen((worker) => pause(worker, this.#inServiceWorkers).catch(ignore));
    serviceWorkers.on('Fetch.requestPaused', (paused, worker) => void this.#answerPassedOn(paused, worker));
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
    const evicting = all.some(({ standsForServer }) => standsForServer)
      ? [true, false].map((cacheDisabled) => session.send('Network.setCacheDisabled', { cacheDisabled }))
      : [];
    await Promise.allSettled([pause(session, all), ...evicting]);
  }

  get #inFrames(): Interceptor[] {
    return [...this.#interceptors.values()].filter(({ onlyPassedOn }) => !onlyPassedOn);
  }

  get #inServiceWorkers(): Interceptor[] {
    return [...this.#interceptors.values()].filter(({ standsForServer }) => standsForServer);
  }

  async #answerPassedOn(paused: PausedRequest, worker: Session): Promise<void> {
    if (isResponse(paused)) return void answer(this.#inServiceWorkers, paused, worker);
    const claim = await this.#passedOn.claim(paused, worker);
    if (!claim) worker.post('Fetch.continueRequest', { requestId: paused.requestId });
    else if (await answer(this.#inServiceWorkers, { ...claim.paused, isPassedOn: true }, worker)) claim.release();
  }
}
