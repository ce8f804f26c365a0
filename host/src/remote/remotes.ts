// The remote agents that the user has let in, through a relay or an SSH tunnel.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as z from 'zod';
import { TabwireError } from '../../../protocol/errors.ts';
import type { RemoteInfo, Scope } from '../../../protocol/wire.ts';
import { CONTROL_SERVICE } from '../control/methods.ts';
import { digest, newSecret } from '../crypto.ts';
import { createServer, type HttpServices } from '../http/server.ts';
import { dial, type PinnedAddress, pinnedAddressSchema, withPath } from '../net/websocket.ts';
import { readState, writeState } from '../state/files.ts';
import { homePath } from '../state/home.ts';
import { log } from '../state/log.ts';
import { MAX_RELAY_MESSAGE_BYTES, pairingSchema, readCode } from './pairing.ts';
import { RelayClient } from './relay-client.ts';

const PAIRING_MS = 10_000;

const storedRemoteSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** Where the agent connects. */
  address: pinnedAddressSchema,
  agentDigest: z.string(),
  /** Set for a relay: the token with which this host connects to it. */
  hostToken: z.string().optional(),
});
type StoredRemote = z.infer<typeof storedRemoteSchema>;

interface ActiveRemote {
  stored: StoredRemote;
  relay?: RelayClient;
  withdraw: (() => void)[];
}

export function newRemoteId(): string {
  return `r${randomBytes(8).toString('hex')}`;
}

export class RemoteRegistry {
  readonly #file: string;
  readonly #services: HttpServices;
  readonly #changed: () => void;
  readonly #active = new Map<string, ActiveRemote>();

  constructor(profileId: string, services: HttpServices, changed: () => void) {
    this.#file = homePath('remotes', `${profileId}.json`);
    this.#services = services;
    this.#changed = changed;
    for (const stored of readState(this.#file, z.object({ remotes: z.array(storedRemoteSchema) }))?.remotes ?? [])
      this.#activate(stored);
  }

  get all(): RemoteInfo[] {
    return [...this.#active.values()].map(({ stored: { id, name, address }, relay }) => ({
      id,
      name,
      via: relay ? 'relay' : 'tunnel',
      address: address.url,
      problem: relay?.problem,
    }));
  }

  addressOf(id: string): PinnedAddress | undefined {
    return this.#active.get(id)?.stored.address;
  }

  async publishGrants(id: string): Promise<void> {
    await this.#active.get(id)?.relay?.publishGrants();
  }

  async pair(pasted: string): Promise<void> {
    const { secret, ...address } = readCode(pasted);
    if (!address.url.startsWith('https:'))
      throw new TabwireError('A relay must be reached over https. Start it again, and paste its new code.');
    const socket = await dial(withPath(address, '/pair'), secret, MAX_RELAY_MESSAGE_BYTES);
    const answer = once(socket, 'message', { signal: AbortSignal.timeout(PAIRING_MS) });
    socket.resume();
    const pairing = await answer.then(([data]) => pairingSchema.parse(JSON.parse(`${data}`))).catch(() => undefined);
    socket.close();
    if (!pairing || this.#active.has(pairing.id))
      throw new TabwireError('The relay did not finish pairing. Start it again with --pair, and paste its new code.');
    this.#add({ ...pairing, address });
  }

  /** `port` is where the tunnel listens on the agent's machine. */
  addTunnel(name: string, port: number): { url: string; token: string } {
    const [id, token] = [newRemoteId(), newSecret()];
    const url = `http://127.0.0.1:${port}`;
    this.#add({ id, name, address: { url }, agentDigest: digest(token) });
    return { url: `${url}/mcp/${id}`, token };
  }

  revoke(id: string): void {
    const active = this.#active.get(id);
    if (!active) return;
    this.#active.delete(id);
    for (const withdraw of active.withdraw) withdraw();
    void active.relay?.revoke();
    this.#save();
    log('remote revoked');
  }

  #add(stored: StoredRemote): void {
    this.#activate(stored);
    this.#save();
    log('remote added');
  }

  #activate(stored: StoredRemote): void {
    const { id, name, address, agentDigest, hostToken } = stored;
    const { credentials } = this.#services;
    const scope: Scope = { kind: 'remote', id, name };
    const withdraw = ['mcp', CONTROL_SERVICE].map((service) =>
      credentials.grant(`/${service}/${id}`, agentDigest, scope),
    );
    const relay = hostToken
      ? new RelayClient({
          address,
          token: hostToken,
          server: createServer(this.#services, id),
          grants: () => credentials.grantsOf(id),
          changed: this.#changed,
        })
      : undefined;
    this.#active.set(id, { stored, relay, withdraw });
  }

  #save(): void {
    writeState(this.#file, { remotes: [...this.#active.values()].map(({ stored }) => stored) });
    this.#changed();
  }
}
