import { ignore } from '../../../protocol/async.ts';
import type { HostLink } from './connect.ts';

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** A link that is made again whenever it breaks: in the background with back-off, and at once when it is needed. */
export class StandingLink {
  readonly #connect: () => Promise<HostLink>;
  #current: Promise<HostLink> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #retryMs = FIRST_RETRY_MS;

  constructor(connect: () => Promise<HostLink>) {
    this.#connect = connect;
  }

  get(): Promise<HostLink> {
    if (this.#current) return this.#current;
    clearTimeout(this.#timer);
    this.#current = this.#connect();
    this.#current
      .then((link) => {
        this.#retryMs = FIRST_RETRY_MS;
        return link.channel.closed;
      }, ignore)
      .then(() => {
        this.#current = undefined;
        this.#timer = setTimeout(() => this.get().catch(ignore), this.#retryMs).unref();
        this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS);
      });
    return this.#current;
  }
}
