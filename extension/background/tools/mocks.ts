// mock_requests: requests that Tabwire answers in the server's place.

import { delay } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { MAX_MOCKS } from '../../../protocol/limits.ts';
import { address, block, count, joined, type Phrase, quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { MockPermit } from '../access/tab-view.ts';
import { headerOf, type PausedRequest, preflightFor } from '../cdp/interception.ts';
import type { TabPlugin } from '../cdp/plugins.ts';
import type { Protocol, Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import { givesAnswer, type MockRule } from '../model/request.ts';
import { matchesWildcards } from '../model/wildcards.ts';
import type { Tool } from './tool.ts';
import { refuseMasks } from './tool.ts';

const NAMED_IN_REPLIES = 5;

interface Mock extends MockRule {
  owner: string;
  permit: MockPermit;
  hits: number;
}

function contentType(paused: PausedRequest, body: string): string {
  const byKind: Record<string, string> = { Document: 'text/html', Script: 'text/javascript', Stylesheet: 'text/css' };
  return `${byKind[paused.resourceType] ?? (/^\s*[[{]/.test(body) ? 'application/json' : 'text/plain')}; charset=utf-8`;
}

function response(paused: PausedRequest, responseCode: number, body: string): Protocol.Fetch.FulfillRequestRequest {
  // A mock of another origin's API is of no use unless the page may read it.
  const headers = {
    'content-type': contentType(paused, body),
    'cache-control': 'no-store',
    'access-control-allow-origin': headerOf(paused, 'origin') ?? '*',
    'access-control-allow-credentials': 'true',
    'access-control-allow-methods': headerOf(paused, 'access-control-request-method'),
    'access-control-allow-headers': headerOf(paused, 'access-control-request-headers'),
    'access-control-max-age': '0',
    // No cache stores a response with `Vary: *`. So a service worker cannot hand it to the user's tabs, or keep it once
    // the mock has gone.
    ...(paused.viaServiceWorker && { vary: '*', 'access-control-expose-headers': 'vary' }),
  };
  const responseHeaders = Object.entries(headers).flatMap(([name, value]) => (value ? { name, value } : []));
  return {
    requestId: paused.requestId,
    responseCode,
    responseHeaders,
    body: new TextEncoder().encode(body).toBase64(),
  };
}

const methodOf = ({ method }: Mock): Phrase => method && address(method.toUpperCase());

export class Mocks implements TabPlugin {
  readonly name = 'mocks';
  all: Mock[] = [];
  readonly #tab: Tab;

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  get isBehindServiceWorker(): boolean {
    return this.#tab.connection.serviceWorkers.sessions.length > 0;
  }

  set(mocks: Mock[]): Promise<void> {
    this.all = mocks;
    const patterns = mocks.map(({ url }) => ({ urlPattern: url.replace(/[\\?]/g, '\\$&') }));
    const answer = this.#answer.bind(this);
    return this.#tab.interception.set(this, mocks.length > 0 ? { patterns, replacesServer: true, answer } : undefined);
  }

  describe(): Phrase {
    const named = this.all
      .slice(0, NAMED_IN_REPLIES)
      .map((mock) => joined(' ', methodOf(mock), quoted(mock.url, { max: 100 })));
    return named.length > 0 && say`${count(this.all.length, 'mock')}: ${joined(', ', ...named)}`;
  }

  setUpBy(agentId: string): 'mocks' | false {
    return this.all.some(({ owner }) => owner === agentId) && 'mocks';
  }

  end(agentId?: string): Promise<void> {
    return this.set(this.all.filter(({ owner }) => agentId && owner !== agentId));
  }

  async #answer(paused: PausedRequest, session: Session): Promise<boolean> {
    const { requestId, request } = paused;
    const asked = preflightFor(paused);
    const mock = this.all.findLast(
      ({ url, method, permit }) =>
        matchesWildcards(url, request.url) &&
        (!method || method.toUpperCase() === (asked ?? request.method)) &&
        permit.covers(paused),
    );
    if (!mock) return false;
    if (!asked) {
      mock.hits++;
      mock.permit.noteHit(paused);
      if (mock.delayMs) await delay(mock.delayMs);
    }
    const fails = !asked && !!mock.fail;
    const [status, body] = asked ? [204, ''] : [mock.status ?? 200, mock.body ?? ''];
    if (fails) session.post('Fetch.failRequest', { requestId, errorReason: 'Failed' });
    else if (givesAnswer(mock)) session.post('Fetch.fulfillRequest', response(paused, status, body));
    return fails || givesAnswer(mock);
  }
}

function mockLine(mock: Mock): Phrase {
  const { url, status = 200, delayMs, fail, hits } = mock;
  const answer = fail ? 'fails' : givesAnswer(mock) ? say`answers ${status}` : 'goes to the server';
  return say`${methodOf(mock) || 'any method'} ${quoted(url)} ${answer}${!!delayMs && say` after ${delayMs} ms`}, used ${count(hits, 'time')}`;
}

export const mockRequests: Tool<'mock_requests'> = {
  doing: 'mocking requests',
  needs: 'page',
  async run({ view }, { clear, tabId: _, url, ...answer }) {
    const hasAnswer = Object.keys(answer).some((name) => name !== 'method');
    if (!url && (hasAnswer || answer.method))
      throw new TabwireError('Say which requests: give url, such as "*/api/cart*".');
    if (url && !/^(?:\*|[a-z]+:)/.test(url))
      throw new Refusal(
        say`url is matched against the whole URL, so this would match nothing. Write ${quoted(`*${url}`)}.`,
      );
    if (answer.fail && (answer.status || answer.body))
      throw new TabwireError('Give either fail, or a status and body.');
    refuseMasks(url, 'url');
    refuseMasks(answer.body, 'body');
    const feature = view.use(Mocks);
    const replaced = (mock: Mock) =>
      mock.url === url && ((clear && !answer.method) || mock.method?.toUpperCase() === answer.method?.toUpperCase());
    const mocks = clear && (!url || hasAnswer) ? [] : feature.all.filter((mock) => !replaced(mock));
    if (url && (!clear || hasAnswer))
      mocks.push({ ...answer, url, owner: view.agent.id, permit: view.mockPermit, hits: 0 });
    if (mocks.length > MAX_MOCKS)
      throw new TabwireError(`A tab takes at most ${MAX_MOCKS} mocks. Remove some with clear.`);
    await view.ask(feature.set(mocks));
    const list = block(say`mocks, of which the last that matches answers:`, mocks.map(mockLine));
    const note =
      list &&
      feature.isBehindServiceWorker &&
      say`the site's service worker comes first: what it answers by itself is not mocked`;
    return { sections: [list ?? say`there are no mocks`, note] };
  },
};
