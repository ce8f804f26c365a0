// Requests that Tabwire answers itself: an agent's mocks, and documents that an agent may not load.
import { delay } from '../../../protocol/async.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import type { Scope } from '../../../protocol/wire.ts';
import { hasSiteLimits, isBlocked, reaches, refusalOf } from '../policy.ts';
import { Signal } from '../signal.ts';
import type { EventOf, Protocol, Session } from './cdp.ts';
import { reachesFrame } from './frames.ts';
import type { Tab } from './tab.ts';
import { matchesWildcards } from './wildcards.ts';

export interface Mock extends Omit<ToolArgs<'mock_requests'>, 'clear' | 'tabId'> {
  url: string;
  owner: string;
  scope: Scope;
  hits: number;
}

type Paused = EventOf<'Fetch.requestPaused'>;

function headerOf({ request }: Paused, name: string): string | undefined {
  return Object.entries(request.headers).find(([key]) => key.toLowerCase() === name)?.[1];
}

function contentType(paused: Paused, body: string): string {
  const byKind: Record<string, string> = { Document: 'text/html', Script: 'text/javascript', Stylesheet: 'text/css' };
  return `${byKind[paused.resourceType] ?? (/^\s*[[{]/.test(body) ? 'application/json' : 'text/plain')}; charset=utf-8`;
}

function response(paused: Paused, responseCode: number, body: string): Protocol.Fetch.FulfillRequestRequest {
  // A mock of another origin's API is of no use unless the page may read it.
  const headers = {
    'content-type': contentType(paused, body),
    'cache-control': 'no-store',
    'access-control-allow-origin': headerOf(paused, 'origin') ?? '*',
    'access-control-allow-credentials': 'true',
    'access-control-allow-methods': headerOf(paused, 'access-control-request-method'),
    'access-control-allow-headers': headerOf(paused, 'access-control-request-headers'),
    'access-control-max-age': '0',
  };
  const responseHeaders = Object.entries(headers).flatMap(([name, value]) => (value ? { name, value } : []));
  return {
    requestId: paused.requestId,
    responseCode,
    responseHeaders,
    body: new TextEncoder().encode(body).toBase64(),
  };
}

export class Interception {
  mocks: Mock[] = [];
  /** The top frame was kept from going somewhere, for this reason. */
  readonly refused = new Signal<[string]>();
  readonly #tab: Tab;
  #guardsDocuments = false;

  constructor(tab: Tab) {
    this.#tab = tab;
    tab.connection.sessionStarted.listen((session) => {
      if (session.kind !== 'worker' && this.#patterns().length > 0) void this.#apply(session);
    });
    tab.connection.on('Fetch.requestPaused', (paused, session) => void this.#answer(paused, session));
  }

  async setMocks(mocks: Mock[]): Promise<void> {
    this.mocks = mocks;
    await this.#applyEverywhere();
  }

  /** Call before an agent acts, so that no redirect or link takes it where it may not go. */
  async guardDocuments(scope: Scope): Promise<void> {
    if (this.#guardsDocuments || !hasSiteLimits(scope)) return;
    this.#guardsDocuments = true;
    await this.#applyEverywhere();
  }

  #patterns(): Protocol.Fetch.RequestPattern[] {
    const mocked = this.mocks.map(({ url }) => ({ urlPattern: url.replace(/[\\?]/g, '\\$&') }));
    return this.#guardsDocuments ? [...mocked, { resourceType: 'Document' }] : mocked;
  }

  async #applyEverywhere(): Promise<void> {
    await Promise.all(this.#tab.connection.frameSessions.map((session) => this.#apply(session)));
  }

  async #apply(session: Session): Promise<void> {
    const patterns = this.#patterns();
    await Promise.allSettled([
      patterns.length > 0 ? session.send('Fetch.enable', { patterns }) : session.send('Fetch.disable'),
      session.send('Network.setCacheDisabled', { cacheDisabled: this.mocks.length > 0 }),
      session.send('Network.setBypassServiceWorker', { bypass: this.mocks.length > 0 }),
    ]);
  }

  /** A mock is code of the agent's, so it must never run in a page that the agent could not reach. */
  #mayMock({ scope }: Mock, { request, frameId, resourceType }: Paused): boolean {
    if (resourceType === 'Document') return reaches(scope, request.url);
    const frame = this.#tab.frames.byId(frameId) ?? this.#tab.frames.top;
    return !!frame && reachesFrame(scope, frame) && !isBlocked(request.url);
  }

  async #answer(paused: Paused, session: Session): Promise<void> {
    const { requestId, request, resourceType, frameId } = paused;
    // Between calls the tab is the user's, who may go anywhere.
    const { user } = this.#tab;
    const refusal =
      user && resourceType === 'Document' && frameId === this.#tab.frames.top?.id && refusalOf(user, request.url);
    if (refusal) {
      this.refused.emit(refusal);
      return session.post('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    }
    const preflightFor = request.method === 'OPTIONS' ? headerOf(paused, 'access-control-request-method') : undefined;
    const mock = this.mocks.findLast(
      (candidate) =>
        matchesWildcards(candidate.url, request.url) &&
        (!candidate.method || candidate.method.toUpperCase() === (preflightFor ?? request.method)) &&
        this.#mayMock(candidate, paused),
    );
    const answers = mock && (mock.status !== undefined || mock.body !== undefined || !(mock.delayMs || mock.fail));
    if (preflightFor && answers) return session.post('Fetch.fulfillRequest', response(paused, 204, ''));
    if (mock && !preflightFor) {
      mock.hits++;
      this.#tab.journal.network.markMocked(paused.networkId);
      if (mock.delayMs) await delay(mock.delayMs);
      if (mock.fail) return session.post('Fetch.failRequest', { requestId, errorReason: 'Failed' });
      if (answers) return session.post('Fetch.fulfillRequest', response(paused, mock.status ?? 200, mock.body ?? ''));
    }
    session.post('Fetch.continueRequest', { requestId });
  }
}
