// Everything that the host serves for one browser profile: its port, its control socket, remotes and forwards.

import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { TabwireError } from '../../../protocol/errors.ts';
import { FIRST_PORT, PORT_COUNT } from '../../../protocol/limits.ts';
import type { MethodParams, MethodResult, Peer } from '../../../protocol/rpc.ts';
import type { AgentInfo, extensionMethods, hostMethods } from '../../../protocol/wire.ts';
import type { AgentGateway } from '../agents.ts';
import { CONTROL_SERVICE, MAX_CONTROL_MESSAGE_BYTES } from '../control/methods.ts';
import { announceHost, newSocketPath, sweepLeftovers } from '../control/running-hosts.ts';
import { ControlServer, type OwnerServices } from '../control/server.ts';
import { newSecret } from '../crypto.ts';
import { AgentFiles } from '../files/agent-files.ts';
import { approvedFolderAmong } from '../files/agent-folder.ts';
import type { ProjectFolder } from '../files/paths.ts';
import { Forwards } from '../forward/forwards.ts';
import { Credentials } from '../http/credentials.ts';
import { createServer, type HttpServices } from '../http/server.ts';
import { McpSessions } from '../mcp/http-sessions.ts';
import { socketChannel, webSocketChannel } from '../net/channel.ts';
import { portRange } from '../net/listen.ts';
import { accept } from '../net/websocket.ts';
import { RemoteRegistry } from '../remote/remotes.ts';
import { type BrowserProfile, mcpUrl } from '../state/browser-profile.ts';
import { MainEndpoint } from './endpoint.ts';

export type ExtensionPeer = Peer<typeof hostMethods, typeof extensionMethods>;

export class ProfileServices {
  readonly control: ControlServer;
  readonly files: AgentFiles;
  readonly sessions: McpSessions;
  readonly forwards: Forwards;
  readonly remotes: RemoteRegistry;
  readonly endpoint: MainEndpoint;
  readonly #extension: ExtensionPeer;
  readonly #http: HttpServices;

  constructor(extension: ExtensionPeer, profile: BrowserProfile) {
    const credentials = new Credentials();
    const gateway: AgentGateway = {
      joined: (agent) => extension.notify('agentJoined', { agent }),
      left: (id) => {
        this.files.forget(id);
        extension.notify('agentLeft', { id });
      },
      quiet: (id) => extension.notify('agentQuiet', { id }),
      call: (agent, tool, args, signal) => extension.request('call', { agent, tool, args }, signal),
    };
    const changed = () => queueMicrotask(() => this.#publishRemotes());
    this.#extension = extension;
    this.control = new ControlServer(gateway);
    this.files = new AgentFiles(this.control, (agent) => this.#httpFolder(agent));
    this.forwards = new Forwards(credentials, changed);
    this.endpoint = new MainEndpoint(profile, credentials, (endpoint) =>
      extension.notify('endpointChanged', { endpoint }),
    );
    this.sessions = new McpSessions({
      ...gateway,
      joined: (agent) => {
        if (agent.scope.kind === 'all') this.endpoint.noteUse();
        gateway.joined(agent);
      },
    });
    this.#http = {
      credentials,
      serveMcp: (credential, request, response) => this.sessions.handle(credential, request, response),
      upgrades: {
        forward: this.forwards.upgrade,
        [CONTROL_SERVICE]: (credential, request, socket, head) =>
          accept(request, socket, head, MAX_CONTROL_MESSAGE_BYTES, (accepted) =>
            this.control.serveRemote(webSocketChannel(accepted), credential),
          ),
      },
    };
    this.remotes = new RemoteRegistry(profile.id, this.#http, changed);
  }

  async start(): Promise<void> {
    await this.endpoint.listen(createServer(this.#http));
    sweepLeftovers();
    const [socket, secret] = [newSocketPath(), newSecret()];
    const socketServer = net.createServer((connection) =>
      this.control.serveOwner(socketChannel(connection), secret, this.#ownerServices()),
    );
    await once(socketServer.listen(socket), 'listening');
    if (process.platform !== 'win32') fs.chmodSync(socket, 0o600);
    const { name, url } = this.endpoint.describe();
    announceHost({ pid: process.pid, profileId: this.endpoint.id, name, url, socket, secret, startedAt: Date.now() });
    this.#publishRemotes();
  }

  async createForward(
    params: MethodParams<typeof hostMethods, 'createForward'>,
  ): Promise<MethodResult<typeof hostMethods, 'createForward'>> {
    const { scope } = params;
    const { port } = this.endpoint;
    const address = scope.kind === 'remote' ? this.remotes.addressOf(scope.id) : { url: `http://127.0.0.1:${port}` };
    if (!address) throw new TabwireError('The user revoked this credential.');
    const usual = Array.from({ length: PORT_COUNT }, (_, index) => FIRST_PORT + index);
    const made = await this.forwards.create(params, address, [port, ...portRange(), ...usual]);
    await this.remotes.publishGrants(scope.id);
    return made;
  }

  newToken(): void {
    this.endpoint.newToken();
    this.#endForwardsOf('all');
  }

  revoke(id: string): void {
    this.#endForwardsOf(id);
    this.remotes.revoke(id);
  }

  async #httpFolder({ id }: AgentInfo): Promise<ProjectFolder> {
    const roots = (await this.sessions.ofAgent(id)?.roots()) ?? [];
    return approvedFolderAmong(roots, (folders) => this.#extension.request('approvedFolder', { agentId: id, folders }));
  }

  #endForwardsOf(scopeId: string): void {
    this.forwards.stop(({ scope }) => scope.id === scopeId, 'its credential was revoked');
  }

  #publishRemotes(): void {
    this.#extension.notify('remotesChanged', { remotes: this.remotes.all, forwards: this.forwards.live });
  }

  #ownerServices(): OwnerServices {
    let withdraw = () => {};
    return {
      openLink: (params, signal) => this.#extension.request('openLink', params, signal),
      addTunnel: ({ name, port }) => this.remotes.addTunnel(name, port ?? this.endpoint.port),
      isPaused: (params, signal) => this.#extension.request('isPaused', params, signal),
      listRemotes: () => this.remotes.all,
      revoke: ({ id }) => this.revoke(id),
      grant: ({ scope, tokenDigest }, until) => {
        withdraw();
        withdraw = this.#http.credentials.grant(`/mcp/${scope.id}`, tokenDigest, scope);
        void until.then(() => {
          withdraw();
          this.#endForwardsOf(scope.id);
        });
        return `${mcpUrl(this.endpoint.port)}/${scope.id}`;
      },
    };
  }
}
