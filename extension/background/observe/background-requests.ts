// The one test of whether a page sent a request by itself, rather than for an action. It is made as the request is
// announced. Waiting, replies, news and exported tests all go by its result, the request's `background`.
import { REQUEST_MARKS } from '../../shared/page-protocol.ts';
import type { Protocol } from '../cdp/session.ts';
import type { RequestStatus } from '../model/request.ts';
import type { JournalRequest } from './network-journal.ts';

/** The page has to send the same request this often by itself to be polling. */
const POLLING_REPEATS = 2;
const MAX_REMEMBERED = 500;

/** A time or a random number, which pages add to get past caches, does not make a request a new one. */
const withoutCacheBuster = (text: string): string => text.replace(/\d{6,}|0\.\d+/g, '');

/** For one document. */
export class BackgroundRequests {
  /** How often the page has sent each request by itself. */
  readonly #repeats = new Map<string, number>();

  /** `stack` is the request's, and has the tracker's mark if there is one. */
  judge(
    request: JournalRequest,
    stack: Protocol.Runtime.StackTrace | undefined,
    inAction: boolean,
  ): RequestStatus['background'] {
    const hasMark = (mark: string) => !!stack?.callFrames.some(({ functionName }) => functionName.endsWith(mark));
    const isUnrelated = hasMark(REQUEST_MARKS.unrelated);
    if (this.#isPolling(request, isUnrelated || !inAction)) return 'polling';
    if (request.type === 'ping') return 'beacon';
    if (isUnrelated) return 'unrelated';
    return hasMark(REQUEST_MARKS.beacon) ? 'beacon' : undefined;
  }

  #isPolling({ method, url, type, requestBody = '', tracked }: JournalRequest, byItself: boolean): boolean {
    if (type === 'document') return false;
    const key = `${method} ${withoutCacheBuster(url + requestBody)}`;
    if (this.#repeats.size > MAX_REMEMBERED) this.#repeats.clear();
    if (byItself) this.#repeats.set(key, (this.#repeats.get(key) ?? 0) + 1);
    // An action may send the very request that the page polls with. The tracker knows which it was. If it did not see
    // it, a read is taken for polling, and a write never is.
    return (this.#repeats.get(key) ?? 0) >= POLLING_REPEATS && (tracked ? byItself : method === 'GET');
  }
}
