import { ignore } from '../../../protocol/async.ts';
import { Backoff } from '../../../protocol/backoff.ts';
import type { HostLink } from './connect.ts';

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** A link that is made again whenever it breaks: in the background with back-off, and at once when it is needed. */
export class StandingLink {
  readonly #connect: () => Promise<HostLink>;
  readonly #backoff = new Backoff(FIRST_RETRY_MS, LAST_RETRY_MS);
  #current: Promise<HostLink> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(connect: () => Promise<HostLink>) {
    this.#connect = connect;
  }

  get(): Promise<HostLink> {
    if (this.#current) return this.#current;
    clearTimeout(this.#timer);
    this.#current = this.#connect();
    this.#current
      .then((link) => {
        this.#backoff.reset();
        return link.channel.closed;
      }, ignore)
      .then(() => {
        this.#current = undefined;
        this.#timer = setTimeout(() => this.get().catch(ignore), this.#backoff.nextMs()).unref();
      });
    return this.#current;
  }
}
