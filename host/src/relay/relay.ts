// The meeting point of one agent's machine and one browser. It checks credentials and joins connections.
import type http from 'node:http';
import type { Duplex } from 'node:stream';
import { createWebSocketStream } from 'ws';
import { ignore, within } from '../../../protocol/async.ts';
import type { Peer } from '../../../protocol/rpc.ts';
import { bearerToken } from '../http/credentials.ts';
import { pathOf, type Refusal, refuse, refuseUpgrade } from '../http/guards.ts';
import { unauthorized } from '../http/server.ts';
import { limitStrangers } from '../http/strangers.ts';
import { type Channel, peerOver, webSocketChannel } from '../link/channel.ts';
import { accept } from '../net/websocket.ts';
import {
  type Grant,
  MAX_CONTROL_BYTES,
  MAX_LEG_BYTES,
  type Pairing,
  relayedHostMethods,
  relayMethods,
} from '../remote/pairing.ts';
import { digest, matchesDigest, newSecret } from '../secrets.ts';
import { passRequest, passUpgrade } from './passing.ts';

export const CODE_MS = 10 * 60_000;
const LEG_MS = 10_000;

const NO_BROWSER: Refusal = {
  status: 503,
  message: 'The browser is not connected to the relay. Ask the user to open it with the bridge on, then call again.',
};
const NOT_PAIRED: Refusal = {
  status: 503,
  message: "The relay is not paired with a browser yet. Ask the user to paste its code into Tabwire's options.",
};
const REVOKED: Refusal = {
  status: 401,
  message: 'The user revoked this credential. To pair again, restart the relay.',
};
const UNKNOWN_HOST: Refusal = {
  status: 401,
  message: 'The relay does not know this browser any more. Revoke it here, and pair again.',
};
const FROM_PAGE: Refusal = { status: 403, message: 'The relay does not answer web pages.' };

export interface RelayOptions {
  id: string;
  name: string;
  agentToken: string;
  /** Of the paired host's token. Without it, the relay waits for its code. */
  hostDigest?: string;
  paired(hostDigest: string): void;
  revoked(): void;
  say(event: string): void;
}

export class Relay {
  /** For pairing: good once, and for `CODE_MS`. */
  readonly secret = newSecret();
  readonly #options: RelayOptions;
  readonly #codeExpiresAt = Date.now() + CODE_MS;
  readonly #admit: (socket: http.IncomingMessage['socket']) => void;
  readonly #tickets = new Map<string, (leg: Duplex) => void>();
  #hostDigest: string | undefined;
  #isRevoked = false;
  #host: { peer: Peer<typeof relayMethods, typeof relayedHostMethods>; channel: Channel; grants: Grant[] } | undefined;

  constructor(server: http.Server, options: RelayOptions) {
    this.#options = options;
    this.#hostDigest = options.hostDigest;
    this.#admit = limitStrangers(server);
    server.on('request', async (request, response) => {
      const leg = await this.#legFor(request);
      if ('status' in leg) refuse(response, leg);
      else if (response.destroyed) leg.destroy();
      else passRequest(request, response, leg);
    });
    server.on('upgrade', async (request, socket, head) => {
      socket.on('error', () => socket.destroy());
      if (['/pair', '/host', '/leg'].includes(pathOf(request))) return this.#fromHost(request, socket, head);
      const leg = await this.#legFor(request);
      if ('status' in leg) refuseUpgrade(socket, leg);
      else if (socket.destroyed) leg.destroy();
      else passUpgrade(request, socket, head, leg);
    });
  }

  #refuseAgent(request: http.IncomingMessage): Refusal | undefined {
    const [path, token] = [pathOf(request), bearerToken(request)];
    const { id, agentToken } = this.#options;
    if (request.headers.origin !== undefined) return FROM_PAGE;
    if (this.#host?.grants.some((grant) => grant.path === path && matchesDigest(token, grant.tokenDigest)))
      return undefined;
    if (![`/mcp/${id}`, `/link/${id}`].includes(path) || !matchesDigest(token, digest(agentToken)))
      return unauthorized(path.startsWith('/forward/') ? path : '/link/other');
    return this.#isRevoked ? REVOKED : this.#hostDigest ? NO_BROWSER : NOT_PAIRED;
  }

  async #legFor(request: http.IncomingMessage): Promise<Duplex | Refusal> {
    const refusal = this.#refuseAgent(request);
    if (refusal || !this.#host) return refusal ?? NO_BROWSER;
    this.#admit(request.socket);
    const ticket = newSecret();
    const arrived = new Promise<Duplex>((resolve) => this.#tickets.set(digest(ticket), resolve));
    const leg = await within(
      LEG_MS,
      this.#host.peer.request('dial', { ticket }).then(() => arrived),
    ).catch(ignore);
    this.#tickets.delete(digest(ticket));
    return leg ?? NO_BROWSER;
  }

  #refuseCode(token: string): Refusal | undefined {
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
    const takeLeg = this.#tickets.get(digest(token));
    const known = path === '/leg' ? !!takeLeg : !!this.#hostDigest && matchesDigest(token, this.#hostDigest);
    const refusal = path === '/pair' ? this.#refuseCode(token) : known ? undefined : UNKNOWN_HOST;
    if (refusal) return refuseUpgrade(socket, refusal);
    this.#admit(request.socket);
    this.#tickets.delete(digest(token));
    accept(request, socket, head, path === '/leg' ? MAX_LEG_BYTES : MAX_CONTROL_BYTES, (accepted) => {
      if (path === '/leg') takeLeg?.(createWebSocketStream(accepted, { allowHalfOpen: false }).on('error', () => {}));
      else if (path === '/pair') this.#pair(webSocketChannel(accepted));
      else this.#keepHost(webSocketChannel(accepted));
    });
  }

  #pair(channel: Channel): void {
    const { id, name, agentToken } = this.#options;
    const hostToken = newSecret();
    this.#hostDigest = digest(hostToken);
    this.#options.paired(this.#hostDigest);
    channel.send({ id, name, hostToken, agentDigest: digest(agentToken) } satisfies Pairing);
    channel.close();
  }

  #keepHost(channel: Channel): void {
    this.#host?.channel.close();
    const grants: Grant[] = [];
    const peer = peerOver(channel, relayMethods, relayedHostMethods, {
      setGrants: (params) => {
        if (grants.length === 0 && params.grants.length > 0) this.#options.say('The browser is connected.');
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
      this.#options.say('The browser has gone. It connects again by itself.');
    });
  }
}
