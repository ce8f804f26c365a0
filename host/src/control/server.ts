// The host's end of a control connection from the command line.
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { BUILD, VERSION } from '../../../protocol/release.ts';
import type { Handlers, Peer } from '../../../protocol/rpc.ts';
import type { AgentInfo } from '../../../protocol/wire.ts';
import { type AgentGateway, MAX_NAME_CHARS } from '../agents.ts';
import { digest, matchesDigest } from '../crypto.ts';
import type { Credential } from '../http/credentials.ts';
import { type Channel, peerOver } from '../net/channel.ts';
import { savePicture } from '../state/pictures.ts';
import { workspaceOf } from '../workspace/identify.ts';
import { agentMethods, controlMethods } from './methods.ts';

const LINGER_MS = 10 * 60_000;

type OwnerOnly = 'openLink' | 'addTunnel' | 'isPaused' | 'listRemotes' | 'revoke';

export interface OwnerServices extends Pick<Handlers<typeof controlMethods>, OwnerOnly> {
  grant(params: Parameters<Handlers<typeof controlMethods>['grant']>[0], until: Promise<unknown>): string;
}

export class ControlServer {
  readonly #gateway: AgentGateway;
  readonly #peers = new Map<string, Peer<typeof controlMethods, typeof agentMethods>>();
  readonly #withFiles = new WeakSet<object>();
  readonly #lingering = new Map<string, NodeJS.Timeout>();

  constructor(gateway: AgentGateway) {
    this.#gateway = gateway;
  }

  /** The agent's own `tabwire mcp`, which reads and writes its files. */
  peerOf(agentId: string): Peer<typeof controlMethods, typeof agentMethods> | undefined {
    const peer = this.#peers.get(agentId);
    return peer && this.#withFiles.has(peer) ? peer : undefined;
  }

  /** For a process of the same user, which may choose its scope. */
  serveOwner(channel: Channel, secret: string, services: OwnerServices): void {
    this.#serve(channel, (agent, folder) => ({ ...agent, folder }), { secret, services });
  }

  serveRemote(channel: Channel, { scope, revoked }: Credential): void {
    const confine = ({ id, name, returning }: AgentInfo): AgentInfo => ({
      id: `${scope.id}:${id.slice(0, MAX_NAME_CHARS)}`,
      name: name.slice(0, MAX_NAME_CHARS),
      scope,
      returning,
    });
    const peer = this.#serve(channel, confine);
    const cutOff = () => {
      peer.close(new TabwireError('Revoked.'));
      channel.close('The user revoked this credential.');
    };
    revoked.addEventListener('abort', cutOff);
    void channel.closed.then(() => revoked.removeEventListener('abort', cutOff));
  }

  #serve(
    channel: Channel,
    confine: (agent: AgentInfo, folder: string | undefined) => AgentInfo,
    owner?: { secret: string; services: OwnerServices },
  ): Peer<typeof controlMethods, typeof agentMethods> {
    let authenticated = !owner;
    let joined: { agent: AgentInfo; lingers?: boolean } | undefined;
    const services = (): OwnerServices => {
      if (!owner || !authenticated) throw new TabwireError('This connection may not do that.');
      return owner.services;
    };
    const join = (agent: AgentInfo, lingers = false): AgentInfo => {
      const isOther = joined && joined.agent.id !== agent.id;
      if (!authenticated || isOther) throw new TabwireError('This connection may not do that.');
      if (joined && joined.agent.scope.id !== agent.scope.id) this.#gateway.left(agent.id);
      joined = { agent, lingers };
      clearTimeout(this.#lingering.get(agent.id));
      this.#peers.set(agent.id, peer);
      this.#gateway.joined(agent);
      return agent;
    };
    const peer = peerOver(channel, controlMethods, agentMethods, {
      hello({ secret = '' }) {
        authenticated = !owner || matchesDigest(secret, digest(owner.secret));
        if (!authenticated) throw new TabwireError('This is another host than the one that was looked for. Try again.');
        return { version: VERSION, build: BUILD };
      },
      join: ({ agent, folder }) => {
        join(confine(agent, folder));
        this.#withFiles.add(peer);
      },
      call: ({ tool, args }, signal) => {
        if (!joined) throw new TabwireError('No agent has joined on this connection.');
        return this.#gateway.call(joined.agent, tool, args, signal);
      },
      shellCall: async ({ location, tool, args }, signal) => {
        services();
        const scope = workspaceOf(location);
        const agent = join({ id: `call:${scope.id}`, name: 'tabwire call', scope }, true);
        try {
          const { text, images = [], isError } = await this.#gateway.call(agent, tool, args, signal);
          return { output: [text, ...images.map(savePicture)].join('\n'), isError };
        } catch (error) {
          return { output: messageOf(error), isError: true };
        }
      },
      openLink: (params, signal) => services().openLink(params, signal),
      grant: (params) => services().grant(params, channel.closed),
      addTunnel: (params, signal) => services().addTunnel(params, signal),
      isPaused: (params, signal) => services().isPaused(params, signal),
      listRemotes: (params, signal) => services().listRemotes(params, signal),
      revoke: (params, signal) => services().revoke(params, signal),
    });
    void channel.closed.then(() => {
      if (!joined || this.#peers.get(joined.agent.id) !== peer) return;
      const { id } = joined.agent;
      this.#peers.delete(id);
      const leave = () => {
        this.#lingering.delete(id);
        this.#gateway.left(id);
      };
      if (joined.lingers) this.#lingering.set(id, setTimeout(leave, LINGER_MS));
      else leave();
    });
    return peer;
  }
}
