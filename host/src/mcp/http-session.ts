// One agent over HTTP, for as long as this host holds its session.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { clients } from '../../../protocol/clients.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { AgentInfo } from '../../../protocol/wire.ts';
import type { AgentGateway } from '../agents.ts';
import type { Credential } from '../http/credentials.ts';
import { refuse } from '../http/refusals.ts';
import { HttpTransport } from './http-transport.ts';
import { askForRoots } from './roots.ts';
import { createMcpServer, type McpRequest } from './server.ts';
import type { SessionInfo } from './session-id.ts';

/** A session with no open request for this long is dropped from memory. Its next request resumes it. */
const EXPIRY_MS = 60 * 60_000;
/** A client that drops its event stream or a call, and opens nothing else, has most likely quit without saying so. */
const GRACE_MS = 3000;

export const REVOKED = 'The user withdrew the token during this call. Ask them for the new Tabwire config.';

interface SessionOptions {
  info: SessionInfo;
  credential: Credential;
  gateway: AgentGateway;
  /** An earlier host opened it, or this one had dropped it from memory. */
  returning: boolean;
  closed(): void;
}

export class HttpSession {
  readonly credential: Credential;
  readonly agent: AgentInfo;
  openRequests = 0;
  lastUsedAt = performance.now();
  hasCalled = false;
  readonly #hasRoots: boolean;
  readonly #transport: HttpTransport;
  readonly #gateway: AgentGateway;
  readonly #connected: Promise<void>;
  readonly #running = new Map<AbortController, McpRequest>();
  #hadStream = false;
  #timer: NodeJS.Timeout | undefined;

  constructor({ info, credential, gateway, returning, closed }: SessionOptions) {
    this.credential = credential;
    this.agent = { id: info.agentId, name: info.name, scope: credential.scope, returning };
    this.#hasRoots = info.hasRoots;
    this.#transport = new HttpTransport(info.sessionId);
    this.#gateway = gateway;
    credential.revoked.addEventListener('abort', this.#cutOff);
    const server = createMcpServer({
      call: async (tool, args, request) => {
        const call = new AbortController();
        request.signal.addEventListener('abort', () => {
          call.abort(new TabwireError('The call was cancelled.'));
          // The SDK sends no answer to a cancelled request, which would leave its response open.
          this.#transport.answer(request.id);
        });
        this.hasCalled = true;
        this.#running.set(call, request);
        return gateway.call(this.agent, tool, args, call.signal).finally(() => this.#running.delete(call));
      },
    });
    server.oninitialized = () => gateway.joined(this.agent);
    server.onclose = () => {
      clearTimeout(this.#timer);
      credential.revoked.removeEventListener('abort', this.#cutOff);
      closed();
      gateway.left(this.agent.id);
    };
    this.#connected = server.connect(this.#transport);
    if (returning) gateway.joined(this.agent);
  }

  async handle(request: IncomingMessage, response: ServerResponse, body: unknown): Promise<void> {
    clearTimeout(this.#timer);
    this.openRequests++;
    response.once('close', () => {
      this.lastUsedAt = performance.now();
      if (--this.openRequests === 0) this.#idle();
    });
    if (
      request.method === 'GET' &&
      Object.values(clients).some(({ noEventStream }) => noEventStream?.test(this.agent.name))
    )
      return refuse(response, { status: 405, message: 'Tabwire has no event stream for this client.' });
    if (request.method === 'GET') {
      this.#hadStream = true;
      this.#gateway.joined(this.agent);
    }
    await this.#connected;
    this.#transport.handle(request, response, body);
  }

  /**
   * The folders that the client has open now. The question travels in a call's response, so it can be asked only while
   * a call runs.
   */
  async roots(): Promise<string[]> {
    const request = [...this.#running.values()].at(-1);
    return request && this.#hasRoots ? askForRoots(request.send) : [];
  }

  endEventStreams(): void {
    this.#transport.endEventStreams();
  }

  close(): void {
    void this.#transport.close();
  }

  #idle(): void {
    this.#timer = setTimeout(() => {
      this.#abortCalls('The client has gone.');
      if (this.#hadStream) this.#gateway.left(this.agent.id);
      else this.#gateway.quiet(this.agent.id);
      this.#hadStream = false;
      this.#timer = setTimeout(() => this.close(), EXPIRY_MS).unref();
    }, GRACE_MS).unref();
  }

  #abortCalls(reason: string): void {
    for (const call of this.#running.keys()) call.abort(new TabwireError(reason));
  }

  /** Running calls get their error first: a client would otherwise wait for them until its own time-out. */
  readonly #cutOff = (): void => {
    this.#abortCalls(REVOKED);
    setImmediate(() => this.close());
  };
}
