import { TabwireError } from '../../../protocol/errors.ts';
import { VERSION } from '../../../protocol/identity.ts';
import { type Handlers, Peer } from '../../../protocol/rpc.ts';
import { type Endpoint, extensionMethods, hostMethods } from '../../../protocol/wire.ts';
import { type AgentGateway, CUT_OFF } from '../agents.ts';
import { Credentials } from '../http/credentials.ts';
import { createLoopbackServer } from '../http/server.ts';
import { McpSessions } from '../mcp/http-sessions.ts';
import { openProfile } from '../state/profile.ts';
import { readUploads } from '../workspace/uploads.ts';
import { MainEndpoint } from './endpoint.ts';

export type ExtensionPeer = Peer<typeof hostMethods, typeof extensionMethods>;

/** Joins the host's parts to the extension. */
export class Bridge {
  readonly extension: ExtensionPeer;
  readonly #credentials = new Credentials();
  #endpoint: MainEndpoint | undefined;

  readonly #gateway: AgentGateway = {
    joined: (agent) => this.extension.notify('agentJoined', { agent }),
    left: (id) => this.extension.notify('agentLeft', { id }),
    call: (agent, tool, args, signal) => this.extension.request('call', { agent, tool, args }, signal),
  };

  readonly #handlers: Handlers<typeof hostMethods> = {
    hello: () => ({ version: VERSION }),
    serve: ({ profileId, browser }) => this.#serve(profileId, browser),
    newToken: () => this.#endpoint?.newToken(),
    readUploads: ({ agent, paths, folders }) => readUploads(paths, agent.scope, folders),
  };

  constructor(send: (message: unknown) => void) {
    this.extension = new Peer({ local: hostMethods, remote: extensionMethods, handlers: this.#handlers, send });
  }

  close(): void {
    this.extension.close(new TabwireError(CUT_OFF));
  }

  async #serve(profileId: string, browser: string): Promise<Endpoint> {
    const sessions = new McpSessions({
      ...this.#gateway,
      joined: (agent) => {
        if (agent.scope.kind === 'all') this.#endpoint?.noteUse();
        this.#gateway.joined(agent);
      },
    });
    const server = createLoopbackServer(this.#credentials, sessions);
    this.#endpoint = await MainEndpoint.open(server, openProfile(profileId, browser), this.#credentials, (endpoint) =>
      this.extension.notify('endpointChanged', { endpoint }),
    );
    return this.#endpoint.describe();
  }
}
