// Domains that slow a page down are on only while someone holds them.
import { ignore } from '../../../protocol/async.ts';
import type { Session } from './session.ts';

export type LeasedDomain = 'CSS' | 'DOM';

export class Leases {
  readonly #counts = new WeakMap<Session, Map<LeasedDomain, number>>();

  /** Switches the domain on for the first holder. The function that this gives lets go, and waits for its events. */
  hold(session: Session, domain: LeasedDomain): () => Promise<void> {
    const counts = this.#counts.get(session) ?? new Map<LeasedDomain, number>();
    this.#counts.set(session, counts);
    const change = (by: number) => counts.set(domain, (counts.get(domain) ?? 0) + by).get(domain);
    if (change(1) === 1) session.post(`${domain}.enable`);
    return async () => {
      await session.send(change(-1) === 0 ? `${domain}.disable` : 'Runtime.getIsolateId').catch(ignore);
    };
  }
}
