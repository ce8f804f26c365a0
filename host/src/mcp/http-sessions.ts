import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import getRawBody from 'raw-body';
import { TabwireError } from '../../../protocol/errors.ts';
import { MAX_REQUEST_BYTES, MiB } from '../../../protocol/limits.ts';
import type { AgentInfo } from '../../../protocol/wire.ts';
import type { AgentGateway } from '../agents.ts';
import type { Credential } from '../http/credentials.ts';
import { type Refusal, refuse, refuseWhileReading } from '../http/guards.ts';
import { HttpTransport, isInitialize } from './http-transport.ts';
import { clientName, createMcpServer } from './server.ts';

/** A session with no open request for this long is abandoned. */
const EXPIRY_MS = 60 * 60_000;
/** A client that drops its event stream and does not open another has most likely quit without saying so. */
const STREAM_GRACE_MS = 3000;
const SESSIONS_PER_CREDENTIAL = 200;

const TOO_LARGE: Refusal = {
  status: 413,
  message: `The request is over ${MAX_REQUEST_BYTES / MiB} MiB. Send less in one call.`,
};
const NOT_JSON: Refusal = { status: 400, message: 'The request is not JSON. Connect with an MCP client.' };
const NOT_INITIALIZED: Refusal = { status: 400, message: 'There is no session. Start with initialize.' };
const NO_SESSION: Refusal = { status: 404, message: 'This session has ended. Initialize a new one.' };
const TOO_MANY: Refusal = {
  status: 429,
  message: `This token has ${SESSIONS_PER_CREDENTIAL} sessions in use, which is the limit. Close a client, then connect again.`,
};
const REVOKED = 'The user withdrew the token during this call. Ask them for the new Tabwire config.';

class HttpSession {
  readonly id = randomUUID();
  readonly credential: Credential;
  openRequests = 0;
  lastUsedAt = performance.now();
  readonly #transport = new HttpTransport(this.id);
  readonly #gateway: AgentGateway;
  readonly #connected: Promise<void>;
  readonly #running = new Set<AbortController>();
  #hadStream = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(credential: Credential, gateway: AgentGateway, sessions: Map<string, HttpSession>) {
    this.credential = credential;
    this.#gateway = gateway;
    sessions.set(this.id, this);
    credential.revoked.addEventListener('abort', this.#cutOff);
    const agent = (): AgentInfo => ({ id: this.id, name: clientName(server), scope: credential.scope });
    const server = createMcpServer(async (tool, args, cancelled, requestId) => {
      const call = new AbortController();
      cancelled.addEventListener('abort', () => {
        call.abort(new TabwireError('The call was cancelled.'));
        // The SDK sends no answer to a cancelled request, which would leave its response open.
        this.#transport.answer(requestId);
      });
      this.#running.add(call);
      return gateway.call(agent(), tool, args, call.signal).finally(() => this.#running.delete(call));
    });
    server.oninitialized = () => gateway.joined(agent());
    server.onclose = () => {
      clearTimeout(this.#timer);
      credential.revoked.removeEventListener('abort', this.#cutOff);
      sessions.delete(this.id);
      gateway.left(this.id);
    };
    this.#connected = server.connect(this.#transport);
  }

  async handle(request: IncomingMessage, response: ServerResponse, body: unknown): Promise<void> {
    clearTimeout(this.#timer);
    this.openRequests++;
    if (request.method === 'GET') this.#hadStream = true;
    response.once('close', () => {
      this.lastUsedAt = performance.now();
      if (--this.openRequests === 0) this.#idle(this.#hadStream);
    });
    await this.#connected;
    this.#transport.handle(request, response, body);
  }

  close(): void {
    void this.#transport.close();
  }

  #idle(streamDropped: boolean): void {
    const expire = () => {
      this.#timer = setTimeout(() => this.close(), EXPIRY_MS).unref();
    };
    if (!streamDropped) return expire();
    this.#timer = setTimeout(() => {
      this.#abortCalls('The client has gone.');
      this.#gateway.left(this.id);
      this.#hadStream = false;
      expire();
    }, STREAM_GRACE_MS).unref();
  }

  #abortCalls(reason: string): void {
    for (const call of this.#running) call.abort(new TabwireError(reason));
  }

  /** Running calls get their error first: a client would otherwise wait for them until its own time-out. */
  readonly #cutOff = (): void => {
    this.#abortCalls(REVOKED);
    setImmediate(() => this.close());
  };
}

/** MCP over Streamable HTTP. Each session is one agent, and stays with the credential that opened it. */
export class McpSessions {
  readonly #sessions = new Map<string, HttpSession>();
  readonly #gateway: AgentGateway;

  constructor(gateway: AgentGateway) {
    this.#gateway = gateway;
  }

  async handle(credential: Credential, request: IncomingMessage, response: ServerResponse): Promise<void> {
    let body: unknown;
    try {
      const options = { limit: MAX_REQUEST_BYTES, length: request.headers['content-length'], encoding: 'utf8' };
      if (request.method === 'POST') body = JSON.parse(await getRawBody(request, options));
    } catch (error) {
      return refuseWhileReading(
        request,
        response,
        (error as getRawBody.RawBodyError).status === 413 ? TOO_LARGE : NOT_JSON,
      );
    }
    if (credential.revoked.aborted) return refuse(response, { status: 401, message: REVOKED });
    const id = request.headers['mcp-session-id'];
    if (id === undefined && !isInitialize(body)) return refuse(response, NOT_INITIALIZED);
    if (id === undefined && !this.#makeRoom(credential)) return refuse(response, TOO_MANY);
    const session =
      id === undefined ? new HttpSession(credential, this.#gateway, this.#sessions) : this.#sessions.get(String(id));
    if (session?.credential !== credential) return refuse(response, NO_SESSION);
    await session.handle(request, response, body);
  }

  /** Only a credential's own sessions give way, so that none can push out another's. False if all are in use. */
  #makeRoom(credential: Credential): boolean {
    const own = [...this.#sessions.values()].filter((session) => session.credential === credential);
    if (own.length < SESSIONS_PER_CREDENTIAL) return true;
    const [longestIdle] = own
      .filter((session) => session.openRequests === 0)
      .sort((a, b) => a.lastUsedAt - b.lastUsedAt);
    longestIdle?.close();
    return longestIdle !== undefined;
  }
}
