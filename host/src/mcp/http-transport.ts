// One session's Streamable HTTP. The SDK's own transport either always streams, which makes a quick call half
// as slow again, or never does, and clients give up on a silent response. This answers in JSON when it can.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  type JSONRPCMessage,
  JSONRPCMessageSchema,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/sdk/types.js';
import { type Refusal, refuse } from '../http/guards.ts';

const STREAM_AFTER_MS = 2000;
const KEEP_ALIVE_MS = 15_000;

/** A response that is waiting for the answers to its requests. */
class PendingResponse {
  readonly awaited: Set<RequestId>;
  readonly #response: ServerResponse;
  #timer: NodeJS.Timeout;

  constructor(response: ServerResponse, ids: RequestId[]) {
    this.awaited = new Set(ids);
    this.#response = response;
    this.#timer = setTimeout(() => this.stream(), STREAM_AFTER_MS);
    response.once('close', () => clearTimeout(this.#timer));
  }

  stream(): void {
    if (!this.#response.headersSent)
      this.#response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' });
    this.#response.write(':\n\n');
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.stream(), KEEP_ALIVE_MS);
  }

  /** Without a message, the request was cancelled and gets no answer. */
  answer(id: RequestId, message?: JSONRPCMessage): void {
    this.awaited.delete(id);
    if (message && this.awaited.size === 0 && !this.#response.headersSent) {
      clearTimeout(this.#timer);
      this.#response.setHeader('content-type', 'application/json').end(JSON.stringify(message));
      return;
    }
    this.stream();
    if (message) this.#response.write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
    if (this.awaited.size === 0) this.end();
  }

  end(): void {
    if (!this.#response.headersSent) this.stream();
    clearTimeout(this.#timer);
    this.#response.end();
  }
}

export function isInitialize(body: unknown): boolean {
  return typeof body === 'object' && body !== null && 'method' in body && body.method === 'initialize' && 'id' in body;
}

function refuseRequest({ method, headers }: IncomingMessage, body: unknown): Refusal | undefined {
  const version = headers['mcp-protocol-version']?.toString();
  if (version && !SUPPORTED_PROTOCOL_VERSIONS.includes(version) && !isInitialize(body)) {
    return {
      status: 400,
      message: `Tabwire speaks these protocol versions: ${SUPPORTED_PROTOCOL_VERSIONS.join(', ')}.`,
    };
  }
  if (method === 'POST' && !headers['content-type']?.includes('application/json'))
    return { status: 415, message: 'Send the request as application/json.' };
  return ['GET', 'POST', 'DELETE'].includes(method ?? '')
    ? undefined
    : { status: 405, message: 'MCP uses POST, GET and DELETE.' };
}

export class HttpTransport implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  readonly sessionId: string;
  readonly #pendingResponses = new Set<PendingResponse>();

  constructor(sessionId: string) {
    this.sessionId = sessionId;
  }

  async start(): Promise<void> {}

  /** Tabwire sends nothing but answers. */
  async send(message: JSONRPCMessage): Promise<void> {
    if ('id' in message && message.id !== undefined) this.answer(message.id, message);
  }

  answer(id: RequestId, message?: JSONRPCMessage): void {
    for (const pending of this.#pendingResponses) if (pending.awaited.has(id)) return pending.answer(id, message);
  }

  async close(): Promise<void> {
    for (const pending of this.#pendingResponses) pending.end();
    this.onclose?.();
  }

  handle(request: IncomingMessage, response: ServerResponse, body: unknown): void {
    const refusal = refuseRequest(request, body);
    if (refusal) return refuse(response, refusal);
    response.setHeader('mcp-session-id', this.sessionId);
    // The stream carries nothing, but its end tells that the client has gone.
    if (request.method === 'GET') return this.#open(response, []).stream();
    if (request.method === 'DELETE') {
      response.end();
      return void this.close();
    }
    const parsed = [body].flat().map((message) => JSONRPCMessageSchema.safeParse(message).data);
    const messages = parsed.filter((message) => message !== undefined);
    if (messages.length === 0 || messages.length < parsed.length)
      return refuse(response, { status: 400, message: 'The request is not JSON-RPC. Connect with an MCP client.' });
    const ids = messages.flatMap((message) => ('method' in message && 'id' in message ? message.id : []));
    if (ids.length === 0) response.writeHead(202).end();
    else if (Array.isArray(body)) this.#open(response, ids).stream();
    else this.#open(response, ids);
    for (const message of messages) this.onmessage?.(message);
  }

  #open(response: ServerResponse, ids: RequestId[]): PendingResponse {
    const pending = new PendingResponse(response, ids);
    this.#pendingResponses.add(pending);
    response.once('close', () => this.#pendingResponses.delete(pending));
    return pending;
  }
}
