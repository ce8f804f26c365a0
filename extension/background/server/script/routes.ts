// A script's routes: requests are paused here until its handler says what becomes of them.
import { LOOPBACK_NAMES, parseUrl } from '../../../../protocol/address.ts';
import { abortable } from '../../../../protocol/async.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import type { FetchedResponse } from '../../../../protocol/script.ts';
import type { StepArgs } from '../../../../protocol/script-steps.ts';
import { count, say } from '../../../shared/phrase.ts';
import { quote } from '../../../shared/text.ts';
import type { Interceptor, PausedRequest } from '../../cdp/interception.ts';
import { headerOf, preflightFor } from '../../cdp/interception.ts';
import type { Protocol, Session } from '../../cdp/session.ts';
import type { HeaderMap } from '../../model/request.ts';
import { refuseMasks } from '../../tools/tool.ts';
import type { ScriptTab, StepHandlers } from './script-tab.ts';
import { bounded, headersFor, OWN_FETCH } from './traffic.ts';

const ABORT_REASONS: Protocol.Network.ErrorReason[] = [
  ...(['Failed', 'Aborted', 'TimedOut', 'AccessDenied', 'NameNotResolved', 'InternetDisconnected'] as const),
  ...(['AddressUnreachable', 'BlockedByClient', 'BlockedByResponse'] as const),
  ...(['Closed', 'Reset', 'Refused', 'Aborted', 'Failed'] as const).map((what) => `Connection${what}` as const),
];

interface Held {
  paused: PausedRequest;
  session: Session;
  /** False leaves it to the agent's mocks, and then to the server. */
  release(isTaken: boolean): void;
  /** After `route.fetch`: takes the server's answer, which is paused in turn. */
  onAnswer?(answer: PausedRequest): void;
  isFetched?: boolean;
}

const asEntries = (headers: HeaderMap): Protocol.Fetch.HeaderEntry[] =>
  Object.entries(headers).flatMap(([name, values]) => values.split('\n').map((value) => ({ name, value })));

function postDataOf({ request }: PausedRequest): string | undefined {
  const parts = request.postDataEntries?.map(({ bytes = '' }) =>
    new TextDecoder().decode(Uint8Array.fromBase64(bytes)),
  );
  return request.postData ?? parts?.join('');
}

class Routes implements Interceptor {
  readonly replacesServer = true;
  patterns: Interceptor['patterns'] = [];
  readonly #tab: ScriptTab;
  readonly #held = new Map<string, Held>();
  #lastId = 0;

  constructor(tab: ScriptTab) {
    this.#tab = tab;
    tab.undoings.push(() => this.#end());
  }

  set(parts: string[]): Promise<void> {
    this.patterns = [...new Set(parts)].map((part) => ({ urlPattern: `*${part.replace(/[^\w-]/g, '?')}*` }));
    return this.#tab.view.intercept(this, parts.length > 0 ? this : undefined);
  }

  answer(paused: PausedRequest, session: Session): boolean | Promise<boolean> {
    const { view, script } = this.#tab;
    const { request, networkId, frameId, resourceType } = paused;
    if (script.ended.aborted || request.urlFragment === OWN_FETCH || !view.mockPermit.covers(paused)) return false;
    const routeId = `route ${++this.#lastId}`;
    const seen = view.journal.hopsOf(networkId).findLast(({ url, status }) => url === request.url && !status);
    const isPreflight = !!preflightFor(paused);
    const contents = this.#reaches(paused) && {
      headers: headersFor(this.#tab, request.headers),
      postData: postDataOf(paused),
    };
    const type = seen?.type ?? resourceType.toLowerCase();
    const facts = {
      id: (!isPreflight && seen?.id) || routeId,
      url: request.url,
      method: request.method,
      type,
      frameId,
    };
    return new Promise((release) => {
      this.#held.set(routeId, { paused, session, release });
      this.#tab.tell({
        name: 'route',
        routeId,
        isPreflight,
        request: { ...facts, startedAt: Date.now(), headers: {}, ...contents },
      });
    });
  }

  answerResponse(answer: PausedRequest): boolean {
    const held = this.#held.values().find(({ paused, onAnswer }) => onAnswer && paused.requestId === answer.requestId);
    held?.onAnswer?.(answer);
    return !!held;
  }

  continue({ routeId, ...changes }: StepArgs<'continueRoute'>): void {
    const held = this.#find(routeId);
    const isChanged = Object.keys(changes).length > 0;
    if (isChanged || held.isFetched)
      held.session.post('Fetch.continueRequest', this.#changed(held, held.isFetched ? {} : changes));
    this.#held.delete(routeId);
    held.release(isChanged || !!held.isFetched);
  }

  /** The request itself goes on, with the page's cookies and origin, and its answer is held back from the page. */
  async fetch({ routeId, ...changes }: StepArgs<'fetchRoute'>): Promise<FetchedResponse> {
    const held = this.#find(routeId);
    const { paused, session } = held;
    if (held.isFetched) throw new TabwireError('route.fetch sends the request itself, and so works once for each.');
    const changed = this.#changed(held, changes);
    const answering = new Promise<PausedRequest>((onAnswer) => Object.assign(held, { onAnswer, isFetched: true }));
    held.release(true);
    await session.send('Fetch.continueRequest', { ...changed, interceptResponse: true });
    const answer = await abortable(answering, this.#tab.script.ended);
    const { requestId, responseStatusCode: status, responseStatusText: statusText = '', responseHeaders = [] } = answer;
    held.onAnswer = undefined;
    this.#tab.script.noteSite(changes.url ?? paused.request.url);
    if (!status) throw new TabwireError(`The request failed: ${answer.responseErrorReason}.`);
    const isRedirect = status >= 300 && status < 400;
    const { body = '', base64Encoded = true } = isRedirect
      ? {}
      : await session.send('Fetch.getResponseBody', { requestId });
    const headers = headersFor(this.#tab, Object.fromEntries(responseHeaders.map(({ name, value }) => [name, value])));
    const base64 = bounded(base64Encoded ? body : new TextEncoder().encode(body).toBase64());
    return { url: changes.url ?? paused.request.url, status, statusText, headers, base64 };
  }

  fulfill({ routeId, status, headers: given, base64 }: StepArgs<'fulfillRoute'>): void {
    const { 'content-length': _, 'content-encoding': __, ...headers } = given;
    const { paused, session } = this.#take(routeId);
    // An answer for another origin's API is of no use unless the page may read it.
    const origin = headerOf(paused, 'origin');
    const cors = origin &&
      origin !== parseUrl(paused.request.url)?.origin && {
        'access-control-allow-origin': origin,
        'access-control-allow-credentials': 'true',
        'access-control-allow-methods': preflightFor(paused) ?? paused.request.method,
        'access-control-allow-headers': headerOf(paused, 'access-control-request-headers') ?? '*',
        'access-control-max-age': '0',
      };
    // The cache is the user's too, and outlasts the script.
    const responseHeaders = asEntries({ ...cors, ...headers, 'cache-control': 'no-store' });
    const kept = this.#reaches(paused) ? responseHeaders : responseHeaders.filter(({ name }) => name !== 'set-cookie');
    session.post('Fetch.fulfillRequest', {
      requestId: paused.requestId,
      responseCode: status,
      responseHeaders: kept,
      body: base64,
    });
  }

  abort({ routeId, errorCode }: StepArgs<'abortRoute'>): void {
    const errorReason = ABORT_REASONS.find((reason) => reason.toLowerCase() === errorCode);
    if (!errorReason)
      throw new TabwireError(`${quote(errorCode)} is no error code. Give one such as "failed" or "timedout".`);
    const { paused, session } = this.#take(routeId);
    session.post('Fetch.failRequest', { requestId: paused.requestId, errorReason });
  }

  #reaches({ request }: PausedRequest): boolean {
    return this.#tab.script.call.browser.reaches(request.url);
  }

  #find(routeId: string): Held {
    const held = this.#held.get(routeId);
    if (!held) throw new TabwireError('Route is already handled!');
    return held;
  }

  /** For an answer that is not the server's. */
  #take(routeId: string): Held {
    const held = this.#find(routeId);
    this.#held.delete(routeId);
    this.#tab.view.mockPermit.noteHit(held.paused);
    held.release(true);
    return held;
  }

  #changed(
    { paused }: Held,
    { url, method, headers, base64 }: Omit<StepArgs<'continueRoute'>, 'routeId'>,
  ): Protocol.Fetch.ContinueRequestRequest {
    const { view, script } = this.#tab;
    for (const address of [paused.request.url, url ?? paused.request.url]) {
      script.call.browser.mustReach(address);
      // It would skip the rerouting that keeps it from the user's own cookies and servers.
      if (view.siteAlias && LOOPBACK_NAMES.includes(parseUrl(address)?.hostname ?? ''))
        throw new TabwireError(
          'In an identity or a forward, a request to localhost cannot be changed or fetched. Fulfill it, or let it go on as it is.',
        );
    }
    // What the script was given masked, or not at all, goes on as it was.
    const [real, shown] = [paused.request.headers, headersFor(this.#tab, paused.request.headers)];
    const hidden = Object.entries(real).filter(
      ([name, value]) =>
        shown[name.toLowerCase()] !== value && headers?.[name.toLowerCase()] === shown[name.toLowerCase()],
    );
    const merged = headers && {
      ...headers,
      ...Object.fromEntries(hidden.map(([name, value]) => [name.toLowerCase(), value])),
    };
    refuseMasks(JSON.stringify([url, merged]), 'The request');
    return { requestId: paused.requestId, url, method, postData: base64, headers: merged && asEntries(merged) };
  }

  /** Ends the routes. Writes that a handler still holds are failed, since it may have meant to keep them from the server. */
  async #end(): Promise<void> {
    const { script } = this.#tab;
    const writes = [...this.#held].filter(
      ([, { paused, isFetched }]) => !isFetched && !/^(?:GET|HEAD|OPTIONS)$/.test(paused.request.method),
    );
    for (const [routeId] of writes) this.abort({ routeId, errorCode: 'aborted' });
    for (const routeId of [...this.#held.keys()]) this.continue({ routeId });
    if (this.patterns.length > 0) script.note(say`its routes have ended with the script`);
    if (writes.length > 0)
      script.note(say`${count(writes.length, 'write')} that a route still held did not go to the server`);
    await this.set([]);
  }
}

export const routes: StepHandlers<'setRoutes' | `${'continue' | 'fetch' | 'fulfill' | 'abort'}Route`> = {
  async setRoutes(tab, { args }) {
    await tab.view.attach();
    await tab.view.ask(tab.part(Routes).set(args.parts));
  },
  continueRoute: async (tab, { args }) => tab.part(Routes).continue(args),
  fetchRoute: (tab, { args }) => tab.part(Routes).fetch(args),
  fulfillRoute: async (tab, { args }) => tab.part(Routes).fulfill(args),
  abortRoute: async (tab, { args }) => tab.part(Routes).abort(args),
};
