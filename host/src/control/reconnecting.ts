import { Backoff, ignore } from '../../../protocol/async.ts';
import type { HostConnection } from './client.ts';

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** A connection that is made again whenever it breaks: in the background with back-off, and at once when it is needed. */
export class ReconnectingClient {
  readonly #connect: () => Promise<HostConnection>;
  readonly #backoff = new Backoff(FIRST_RETRY_MS, LAST_RETRY_MS);
  #current: Promise<HostConnection> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(connect: () => Promise<HostConnection>) {
    this.#connect = connect;
  }

  get(): Promise<HostConnection> {
    if (this.#current) return this.#current;
    clearTimeout(this.#timer);
    this.#current = this.#connect();
    this.#current
      .then((connection) => {
        this.#backoff.reset();
        return connection.channel.closed;
      }, ignore)
      .then(() => {
        this.#current = undefined;
        this.#timer = setTimeout(() => this.get().catch(ignore), this.#backoff.nextMs()).unref();
      });
    return this.#current;
  }
}
