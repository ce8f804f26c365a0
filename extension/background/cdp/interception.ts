// The Fetch domain takes one list of patterns, so all who pause requests in a tab go through here.
import type { Connection } from './connection.ts';
import type { Frames } from './frames.ts';
import type { EventOf, Protocol, Session } from './session.ts';

export type PausedRequest = EventOf<'Fetch.requestPaused'>;

export interface Interceptor {
  patterns: Protocol.Fetch.RequestPattern[];
  /** Whether it is asked before or after the others. */
  turn?: 'first' | 'last';
  /** Requests must reach it rather than the cache or a service worker. */
  bypassesCaches?: boolean;
  /** False leaves the request to the next, and in the end to the server. */
  answer(paused: PausedRequest, session: Session): boolean | Promise<boolean>;
  /** For the requests that it has continued with `interceptResponse`. */
  answerResponse?(paused: PausedRequest, session: Session): boolean;
}

export function headerOf({ request }: PausedRequest, name: string): string | undefined {
  return Object.entries(request.headers).find(([key]) => key.toLowerCase() === name)?.[1];
}

const placeOf = ({ turn }: Interceptor): number => (turn === 'first' ? 0 : turn === 'last' ? 2 : 1);

export class Interception {
  readonly #connection: Connection;
  readonly #interceptors = new Map<object, Interceptor>();

  constructor(connection: Connection, frames: Frames) {
    this.#connection = connection;
    connection.sessionStarted.listen((session) => {
      if (session.kind !== 'worker' && this.#interceptors.size > 0) void this.#apply(session);
    });
    connection.on('Fetch.requestPaused', (paused, session) => void this.#answer(paused, session));
    this.#stepAsideForWarnings(frames);
  }

  /** Replaces what this owner intercepts. */
  async set(owner: object, interceptor: Interceptor | undefined): Promise<void> {
    if (interceptor) this.#interceptors.set(owner, interceptor);
    else if (!this.#interceptors.delete(owner)) return;
    await Promise.all(this.#connection.frameSessions.map((session) => this.#apply(session)));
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
    const all = [...this.#interceptors.values()];
    const patterns = all.flatMap((interceptor) => interceptor.patterns);
    const bypass = all.some(({ bypassesCaches }) => bypassesCaches);
    await Promise.allSettled([
      patterns.length > 0 ? session.send('Fetch.enable', { patterns }) : session.send('Fetch.disable'),
      session.send('Network.setCacheDisabled', { cacheDisabled: bypass }),
      session.send('Network.setBypassServiceWorker', { bypass }),
    ]);
  }

  async #answer(paused: PausedRequest, session: Session): Promise<void> {
    const isResponse = !!(paused.responseStatusCode ?? paused.responseErrorReason);
    for (const each of [...this.#interceptors.values()].sort((a, b) => placeOf(a) - placeOf(b)))
      if (isResponse ? each.answerResponse?.(paused, session) : await each.answer(paused, session)) return;
    session.post('Fetch.continueRequest', { requestId: paused.requestId });
  }
}
