// Finds, opens or resumes the session of each MCP request over HTTP.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { PARSE_ERROR } from '@modelcontextprotocol/server';
import QuickLRU from 'quick-lru';
import getRawBody from 'raw-body';
import { MAX_REQUEST_BYTES, MiB, SESSIONS_PER_CREDENTIAL } from '../../../protocol/limits.ts';
import type { AgentGateway } from '../agents.ts';
import type { Credential } from '../http/credentials.ts';
import { type HttpRefusal, refuse, refuseWhileReading } from '../http/refusals.ts';
import { HttpSession, REVOKED } from './http-session.ts';
import { isInitialize, refuseRequest } from './http-transport.ts';
import { parseClientInfo } from './server.ts';
import { newSession, parseSessionId, type SessionInfo } from './session-id.ts';

const REMEMBERED_ENDINGS = 1000;

const TOO_LARGE: HttpRefusal = {
  status: 413,
  message: `The request is over ${MAX_REQUEST_BYTES / MiB} MiB. Send less in one call.`,
};
const NOT_JSON: HttpRefusal = {
  status: 400,
  code: PARSE_ERROR,
  message: 'The request is not JSON. Connect with an MCP client.',
};
const NOT_INITIALIZED: HttpRefusal = { status: 400, message: 'There is no session. Start with initialize.' };
const NO_SESSION: HttpRefusal = { status: 404, message: 'This session has ended. Initialize a new one.' };
const TOO_MANY: HttpRefusal = {
  status: 429,
  message: `This token has ${SESSIONS_PER_CREDENTIAL} sessions in use, which is the limit. Close a client, then connect again.`,
};

/** MCP over Streamable HTTP. Each session is one agent, and stays with the credential that opened it. */
export class McpSessions {
  readonly #sessions = new Map<string, HttpSession>();
  /** The sessions that their clients have ended. Any other with a valid id is resumed. */
  readonly #ended = new QuickLRU<string, true>({ maxSize: REMEMBERED_ENDINGS });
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
    const id = request.headers['mcp-session-id']?.toString() ?? '';
    const session = refuseRequest(request, body) ?? this.#sessionFor(credential, id, body);
    if ('status' in session) return refuse(response, session);
    if (request.method === 'DELETE') this.#ended.set(id, true);
    await session.handle(request, response, body);
  }

  ofAgent(agentId: string): HttpSession | undefined {
    return [...this.#sessions.values()].find(({ agent }) => agent.id === agentId);
  }

  /** Called as the host stops. */
  endEventStreams(): void {
    for (const session of this.#sessions.values()) session.endEventStreams();
  }

  #sessionFor(credential: Credential, id: string, body: unknown): HttpSession | HttpRefusal {
    // Some clients send their old id along when they start again.
    if (isInitialize(body)) return this.#open(newSession(parseClientInfo(body.params), credential), credential, false);
    if (!id) return NOT_INITIALIZED;
    const known = this.#sessions.get(id);
    if (known) return known.credential === credential ? known : NO_SESSION;
    const info = this.#ended.has(id) ? undefined : parseSessionId(id, credential);
    return info ? this.#open(info, credential, true) : NO_SESSION;
  }

  #open(info: SessionInfo, credential: Credential, returning: boolean): HttpSession | HttpRefusal {
    if (!this.#makeRoom(credential)) return TOO_MANY;
    const closed = () => this.#sessions.delete(info.sessionId);
    const session = new HttpSession({ info, credential, gateway: this.#gateway, returning, closed });
    this.#sessions.set(info.sessionId, session);
    return session;
  }

  /**
   * At the limit, closes an idle session of the same credential, so that no token can push out another's sessions.
   * Those that never called a tool go first. False if all are in use.
   */
  #makeRoom(credential: Credential): boolean {
    const own = [...this.#sessions.values()].filter((session) => session.credential === credential);
    if (own.length < SESSIONS_PER_CREDENTIAL) return true;
    const [leastUsed] = own
      .filter((session) => session.openRequests === 0)
      .sort((a, b) => Number(a.hasCalled) - Number(b.hasCalled) || a.lastUsedAt - b.lastUsedAt);
    leastUsed?.close();
    return leastUsed !== undefined;
  }
}
