// The host's connection to a relay. The host dials out, so the browser's machine opens no port to the network.

import type { Server } from 'node:http';
import type { WebSocket } from 'ws';
import { Backoff, ignore, within } from '../../../protocol/async.ts';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import type { Peer } from '../../../protocol/rpc.ts';
import { peerOver, webSocketChannel } from '../net/channel.ts';
import { dial, type PinnedAddress, withPath } from '../net/websocket.ts';
import { DIAL_BACK_PATH, dialBackStream, MAX_DIAL_BACK_BYTES } from './dial-back.ts';
import { type Grant, MAX_RELAY_MESSAGE_BYTES, relayedHostMethods, relayMethods } from './pairing.ts';

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 30_000;
const MAX_DIAL_BACKS = 64;
const ANSWER_MS = 2000;

export interface RelayClientOptions {
  address: PinnedAddress;
  token: string;
  /** Takes the agents' connections. */
  server: Server;
  grants(): Grant[];
  changed(): void;
}

export class RelayClient {
  problem: string | undefined = 'Connecting to the relay.';
  readonly #options: RelayClientOptions;
  readonly #sockets = new Set<WebSocket>();
  readonly #backoff = new Backoff(FIRST_RETRY_MS, LAST_RETRY_MS);
  #peer: Peer<typeof relayedHostMethods, typeof relayMethods> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #dialling = 0;
  #ended = false;

  constructor(options: RelayClientOptions) {
    this.#options = options;
    void this.#stayConnected();
  }

  /** Resolves when the relay knows the current credentials, or cannot be told. */
  async publishGrants(): Promise<void> {
    if (this.#peer)
      await within(ANSWER_MS, this.#peer.request('setGrants', { grants: this.#options.grants() })).catch(ignore);
  }

  async revoke(): Promise<void> {
    this.#ended = true;
    clearTimeout(this.#timer);
    if (this.#peer) await within(ANSWER_MS, this.#peer.request('revoked', {})).catch(ignore);
    for (const socket of this.#sockets) socket.close();
  }

  async #dial(path: string, token: string, maxBytes: number): Promise<WebSocket> {
    this.#dialling++;
    const socket = await dial(withPath(this.#options.address, path), token, maxBytes).finally(() => this.#dialling--);
    this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket)));
    if (this.#ended) socket.terminate();
    return socket;
  }

  async #stayConnected(): Promise<void> {
    try {
      const channel = webSocketChannel(await this.#dial('/host', this.#options.token, MAX_RELAY_MESSAGE_BYTES));
      this.#peer = peerOver(channel, relayedHostMethods, relayMethods, {
        dial: ({ ticket }) => this.#dialBack(ticket),
      });
      await this.publishGrants();
      this.#report(undefined);
      const since = Date.now();
      await channel.closed;
      if (Date.now() - since > ANSWER_MS) this.#backoff.reset();
      this.#report('The connection to the relay broke. Tabwire keeps trying.');
    } catch (error) {
      this.#report(messageOf(error));
    }
    this.#peer = undefined;
    if (this.#ended) return;
    this.#timer = setTimeout(() => this.#stayConnected(), this.#backoff.nextMs());
  }

  async #dialBack(ticket: string): Promise<void> {
    if (this.#sockets.size + this.#dialling > MAX_DIAL_BACKS)
      throw new TabwireError('This remote has too many connections open.');
    const socket = await this.#dial(DIAL_BACK_PATH, ticket, MAX_DIAL_BACK_BYTES);
    const stream = dialBackStream(socket);
    this.#options.server.emit('connection', stream);
    socket.resume();
  }

  #report(problem: string | undefined): void {
    if (problem === this.problem) return;
    this.problem = problem;
    this.#options.changed();
  }
}
