// The meeting point of one agent's machine and one browser. It checks credentials and joins connections.
import type http from 'node:http';
import type { Duplex } from 'node:stream';
import { ignore, within } from '../../../protocol/async.ts';
import type { Peer } from '../../../protocol/rpc.ts';
import { CONTROL_SERVICE } from '../control/methods.ts';
import { digest, matchesDigest, newSecret } from '../crypto.ts';
import { bearerToken } from '../http/credentials.ts';
import { type HttpRefusal, pathOf, refuse, refuseUpgrade } from '../http/refusals.ts';
import { BAD_CAPABILITY, BAD_CREDENTIAL } from '../http/server.ts';
import { limitUnauthenticated } from '../http/unauthenticated.ts';
import { type Channel, peerOver, webSocketChannel } from '../net/channel.ts';
import { accept } from '../net/websocket.ts';
import { DIAL_BACK_PATH, dialBackStream, MAX_DIAL_BACK_BYTES } from '../remote/dial-back.ts';
import {
  type Grant,
  MAX_RELAY_MESSAGE_BYTES,
  type Pairing,
  relayedHostMethods,
  relayMethods,
} from '../remote/pairing.ts';
import { proxyRequest, proxyUpgrade } from './proxy.ts';

export const CODE_MS = 10 * 60_000;
const DIAL_BACK_MS = 10_000;

const NO_BROWSER: HttpRefusal = {
  status: 503,
  message: 'The browser is not connected to the relay. Ask the user to open it with Tabwire on, then call again.',
};
const NOT_PAIRED: HttpRefusal = {
  status: 503,
  message: "The relay is not paired with a browser yet. Ask the user to paste its code into Tabwire's options.",
};
const REVOKED: HttpRefusal = {
  status: 401,
  message: 'The user revoked this credential. To pair again, restart the relay.',
};
const UNKNOWN_HOST: HttpRefusal = {
  status: 401,
  message: 'The relay does not know this browser any more. Revoke it here, and pair again.',
};
const FROM_PAGE: HttpRefusal = { status: 403, message: 'The relay does not answer web pages.' };

export interface RelayOptions {
  id: string;
  name: string;
  agentToken: string;
  /** The digest of the paired host's token. Without it, the relay waits to be paired. */
  hostDigest?: string;
  paired(hostDigest: string): void;
  revoked(): void;
  report(event: string): void;
}

export class Relay {
  /** For pairing: good once, and for `CODE_MS`. */
  readonly secret = newSecret();
  readonly #options: RelayOptions;
  readonly #codeExpiresAt = Date.now() + CODE_MS;
  readonly #admit: (socket: http.IncomingMessage['socket']) => void;
  readonly #tickets = new Map<string, (dialBack: Duplex) => void>();
  #hostDigest: string | undefined;
  #isRevoked = false;
  #host: { peer: Peer<typeof relayMethods, typeof relayedHostMethods>; channel: Channel; grants: Grant[] } | undefined;

  constructor(server: http.Server, options: RelayOptions) {
    this.#options = options;
    this.#hostDigest = options.hostDigest;
    this.#admit = limitUnauthenticated(server);
    server.on('request', async (request, response) => {
      const dialBack = await this.#dialBackFor(request);
      if ('status' in dialBack) refuse(response, dialBack);
      else if (response.destroyed) dialBack.destroy();
      else proxyRequest(request, response, dialBack);
    });
    server.on('upgrade', async (request, socket, head) => {
      socket.on('error', () => socket.destroy());
      if (['/pair', '/host', DIAL_BACK_PATH].includes(pathOf(request))) return this.#fromHost(request, socket, head);
      const dialBack = await this.#dialBackFor(request);
      if ('status' in dialBack) refuseUpgrade(socket, dialBack);
      else if (socket.destroyed) dialBack.destroy();
      else proxyUpgrade(request, socket, head, dialBack);
    });
  }

  #refuseAgent(request: http.IncomingMessage): HttpRefusal | undefined {
    const [path, token] = [pathOf(request), bearerToken(request)];
    const { id, agentToken } = this.#options;
    if (request.headers.origin !== undefined) return FROM_PAGE;
    if (this.#host?.grants.some((grant) => grant.path === path && matchesDigest(token, grant.tokenDigest)))
      return undefined;
    if (![`/mcp/${id}`, `/${CONTROL_SERVICE}/${id}`].includes(path) || !matchesDigest(token, digest(agentToken)))
      return path.startsWith('/forward/') ? BAD_CAPABILITY : BAD_CREDENTIAL;
    return this.#isRevoked ? REVOKED : this.#hostDigest ? NO_BROWSER : NOT_PAIRED;
  }

  async #dialBackFor(request: http.IncomingMessage): Promise<Duplex | HttpRefusal> {
    const refusal = this.#refuseAgent(request);
    if (refusal || !this.#host) return refusal ?? NO_BROWSER;
    this.#admit(request.socket);
    const ticket = newSecret();
    const arrived = new Promise<Duplex>((resolve) => this.#tickets.set(digest(ticket), resolve));
    const dialBack = await within(
      DIAL_BACK_MS,
      this.#host.peer.request('dial', { ticket }).then(() => arrived),
    ).catch(ignore);
    this.#tickets.delete(digest(ticket));
    return dialBack ?? NO_BROWSER;
  }

  #refuseCode(token: string): HttpRefusal | undefined {
    const fault = !matchesDigest(token, digest(this.secret))
      ? 'is wrong, or from an earlier run of the relay'
      : this.#hostDigest || this.#isRevoked
        ? 'has been used'
        : Date.now() > this.#codeExpiresAt && 'has expired';
    return fault
      ? { status: 401, message: `This pairing code ${fault}. Start the relay again with --pair for a new one.` }
      : undefined;
  }

  #fromHost(request: http.IncomingMessage, socket: Duplex, head: Buffer): void {
    const [path, token] = [pathOf(request), bearerToken(request)];
    const takeDialBack = this.#tickets.get(digest(token));
    const known =
      path === DIAL_BACK_PATH ? !!takeDialBack : !!this.#hostDigest && matchesDigest(token, this.#hostDigest);
    const refusal = path === '/pair' ? this.#refuseCode(token) : known ? undefined : UNKNOWN_HOST;
    if (refusal) return refuseUpgrade(socket, refusal);
    this.#admit(request.socket);
    this.#tickets.delete(digest(token));
    accept(
      request,
      socket,
      head,
      path === DIAL_BACK_PATH ? MAX_DIAL_BACK_BYTES : MAX_RELAY_MESSAGE_BYTES,
      (accepted) => {
        if (path === DIAL_BACK_PATH) takeDialBack?.(dialBackStream(accepted).on('error', () => {}));
        else if (path === '/pair') this.#pair(webSocketChannel(accepted));
        else this.#serveHost(webSocketChannel(accepted));
      },
    );
  }

  #pair(channel: Channel): void {
    const { id, name, agentToken } = this.#options;
    const hostToken = newSecret();
    this.#hostDigest = digest(hostToken);
    this.#options.paired(this.#hostDigest);
    channel.send({ id, name, hostToken, agentDigest: digest(agentToken) } satisfies Pairing);
    channel.close();
  }

  #serveHost(channel: Channel): void {
    this.#host?.channel.close();
    const grants: Grant[] = [];
    const peer = peerOver(channel, relayMethods, relayedHostMethods, {
      setGrants: (params) => {
        if (grants.length === 0 && params.grants.length > 0) this.#options.report('The browser is connected.');
        grants.splice(0, grants.length, ...params.grants);
      },
      revoked: () => {
        this.#isRevoked = true;
        this.#hostDigest = undefined;
        this.#host = undefined;
        this.#options.revoked();
      },
    });
    this.#host = { peer, channel, grants };
    void channel.closed.then(() => {
      if (this.#host?.channel !== channel) return;
      this.#host = undefined;
      this.#options.report('The browser has gone. It connects again by itself.');
    });
  }
}
