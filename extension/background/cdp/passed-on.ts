// Tells which of a service worker's requests it sends for this tab. Chrome does not say, and the others are the user's.
import browser from 'webextension-polyfill';
import { within } from '../../../protocol/async.ts';
import { hostnameOf } from '../model/site-aliases.ts';
import type { Connection } from './connection.ts';
import { pingPage } from './page-functions.ts';
import type { EventOf, Session } from './session.ts';

/** How long a request, which may be the user's, is held while this tab's page is too busy to tell of its own. */
const BUSY_PAGE_MS = 2000;

type Paused = EventOf<'Fetch.requestPaused'>;

export function headerOf({ request }: Paused, name: string): string | undefined {
  return Object.entries(request.headers).find(([key]) => key.toLowerCase() === name)?.[1];
}

/** The method of the request that this one asks leave for. */
export function preflightFor(paused: Paused): string | undefined {
  return paused.request.method === 'OPTIONS' ? headerOf(paused, 'access-control-request-method') : undefined;
}

interface Unanswered {
  sent: EventOf<'Network.requestWillBeSent'>;
  /** The worker has passed it on, so a request like it is another tab's. */
  isTaken: boolean;
}

export interface Claim {
  /** With the id, frame and type of the tab's own request, if there is one. */
  paused: Paused;
  /** For one that never reached the server, and that the worker may try again. */
  release(): void;
}

export class PassedOn {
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
  async claim(paused: Paused, worker: Session): Promise<Claim | undefined> {
    const found = this.#take(paused);
    if (found) return found;
    // A page tells of its requests at the end of the task that sent them, and so before it answers this.
    const told = this.#connection.sessions.map(pingPage);
    await within(BUSY_PAGE_MS, Promise.allSettled(told));
    return this.#take(paused) ?? ((await this.#servesNoOther(paused, worker)) ? { paused, release() {} } : undefined);
  }

  #take(paused: Paused): Claim | undefined {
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
  async #servesNoOther(paused: Paused, worker: Session): Promise<boolean> {
    // A tab that is only just coming to the site does not have its address yet.
    if (headerOf(paused, 'upgrade-insecure-requests')) return false;
    const isAtSite = (address = '') => hostnameOf(address) === hostnameOf(worker.url);
    const tabs = await browser.tabs.query({});
    return !tabs.some(
      ({ id, url, pendingUrl }) => id !== this.#connection.tabId && (isAtSite(url) || isAtSite(pendingUrl)),
    );
  }
}
