// The remote agents that the user has let in, through a relay or an SSH tunnel.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as z from 'zod';
import { TabwireError } from '../../../protocol/errors.ts';
import type { RemoteInfo, Scope } from '../../../protocol/wire.ts';
import { createServer, type Services } from '../http/server.ts';
import { type Address, addressSchema, below, dial } from '../net/websocket.ts';
import { digest, newSecret } from '../secrets.ts';
import { readState, writeState } from '../state/files.ts';
import { homePath } from '../state/home.ts';
import { log } from '../state/log.ts';
import { MAX_CONTROL_BYTES, pairingSchema, readCode } from './pairing.ts';
import { RelayLink } from './relay-link.ts';

const PAIRING_MS = 10_000;

const storedSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** Where the agent connects. */
  address: addressSchema,
  agentDigest: z.string(),
  /** Set for a relay: what this host shows it. */
  hostToken: z.string().optional(),
});
type Stored = z.infer<typeof storedSchema>;

interface Active {
  stored: Stored;
  link?: RelayLink;
  withdraw: (() => void)[];
}

export function newRemoteId(): string {
  return `r${randomBytes(8).toString('hex')}`;
}

export class Remotes {
  readonly #file: string;
  readonly #services: Services;
  readonly #changed: () => void;
  readonly #active = new Map<string, Active>();

  constructor(profileId: string, services: Services, changed: () => void) {
    this.#file = homePath('remotes', `${profileId}.json`);
    this.#services = services;
    this.#changed = changed;
    for (const stored of readState(this.#file, z.object({ remotes: z.array(storedSchema) }))?.remotes ?? [])
      this.#activate(stored);
  }

  get all(): RemoteInfo[] {
    return [...this.#active.values()].map(({ stored: { id, name, address }, link }) => ({
      id,
      name,
      via: link ? 'relay' : 'tunnel',
      address: address.url,
      problem: link?.problem,
    }));
  }

  addressOf(id: string): Address | undefined {
    return this.#active.get(id)?.stored.address;
  }

  async publishGrants(id: string): Promise<void> {
    await this.#active.get(id)?.link?.publishGrants();
  }

  async pair(pasted: string): Promise<void> {
    const { secret, ...address } = readCode(pasted);
    if (!address.url.startsWith('https:'))
      throw new TabwireError('A relay must be reached over https. Start it again, and paste its new code.');
    const socket = await dial(below(address, '/pair'), secret, MAX_CONTROL_BYTES);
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
    void active.link?.revoke();
    this.#save();
    log('remote revoked');
  }

  #add(stored: Stored): void {
    this.#activate(stored);
    this.#save();
    log('remote added');
  }

  #activate(stored: Stored): void {
    const { id, name, address, agentDigest, hostToken } = stored;
    const { credentials } = this.#services;
    const scope: Scope = { kind: 'remote', id, name };
    const withdraw = ['mcp', 'link'].map((service) => credentials.grant(`/${service}/${id}`, agentDigest, scope));
    const link = hostToken
      ? new RelayLink({
          address,
          token: hostToken,
          door: createServer(this.#services, id),
          grants: () => credentials.grantsOf(id),
          changed: this.#changed,
        })
      : undefined;
    this.#active.set(id, { stored, link, withdraw });
  }

  #save(): void {
    writeState(this.#file, { remotes: [...this.#active.values()].map(({ stored }) => stored) });
    this.#changed();
  }
}
