// One session's Streamable HTTP. The SDK's own transport for sessions either always streams, which makes a quick call
// 50% slower, or never does, and then carries no progress. This answers in JSON when it can.
import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  INVALID_REQUEST,
  type JSONRPCMessage,
  parseJSONRPCMessage,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/server';
import { type HttpRefusal, refuse } from '../http/refusals.ts';

const STREAM_AFTER_MS = 2000;
const KEEP_ALIVE_MS = 15_000;
/**
 * Clients try a broken event stream again within seconds, and then give the server up. A browser may stay closed for
 * days.
 */
const RETRY_AFTER_STOP_MS = 7 * 24 * 60 * 60_000;

const NOT_JSON_RPC: HttpRefusal = {
  status: 400,
  code: INVALID_REQUEST,
  message: 'The request is not JSON-RPC. Connect with an MCP client.',
};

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

  write(message: JSONRPCMessage): void {
    this.stream();
    this.#response.write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
  }

  /** Without a message, the request was cancelled and gets no answer. */
  answer(id: RequestId, message?: JSONRPCMessage): void {
    this.awaited.delete(id);
    if (message && this.awaited.size === 0 && !this.#response.headersSent) {
      clearTimeout(this.#timer);
      this.#response.setHeader('content-type', 'application/json').end(JSON.stringify(message));
      return;
    }
    if (message) this.write(message);
    if (this.awaited.size === 0) this.end();
  }

  end(lastEvent = ''): void {
    if (this.#response.writableEnded) return;
    if (!this.#response.headersSent) this.stream();
    clearTimeout(this.#timer);
    this.#response.end(lastEvent);
  }
}

export function isInitialize(body: unknown): body is { params?: unknown } {
  return typeof body === 'object' && body !== null && 'method' in body && body.method === 'initialize' && 'id' in body;
}

function messagesIn(body: unknown): JSONRPCMessage[] {
  try {
    return [body].flat().map(parseJSONRPCMessage);
  } catch {
    return [];
  }
}

export function refuseRequest({ method, headers }: IncomingMessage, body: unknown): HttpRefusal | undefined {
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

  /** Tabwire sends only answers, and messages that belong to a request which is not yet answered. */
  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if ('method' in message) this.#awaiting(options?.relatedRequestId)?.write(message);
    else if (message.id !== undefined) this.answer(message.id, message);
  }

  answer(id: RequestId, message?: JSONRPCMessage): void {
    this.#awaiting(id)?.answer(id, message);
  }

  endEventStreams(): void {
    for (const pending of this.#pendingResponses)
      if (pending.awaited.size === 0) pending.end(`retry: ${RETRY_AFTER_STOP_MS}\n\n`);
  }

  async close(): Promise<void> {
    for (const pending of this.#pendingResponses) pending.end();
    this.#pendingResponses.clear();
    this.onclose?.();
  }

  handle(request: IncomingMessage, response: ServerResponse, body: unknown): void {
    response.setHeader('mcp-session-id', this.sessionId);
    // The stream carries nothing, but its end tells that the client has gone.
    if (request.method === 'GET') return this.#open(response, []).stream();
    if (request.method === 'DELETE') {
      response.end();
      return void this.close();
    }
    const messages = messagesIn(body);
    if (messages.length === 0) return refuse(response, NOT_JSON_RPC);
    const ids = messages.flatMap((message) => ('method' in message && 'id' in message ? message.id : []));
    if (ids.length === 0) response.writeHead(202).end();
    else if (Array.isArray(body)) this.#open(response, ids).stream();
    else this.#open(response, ids);
    for (const message of messages) this.onmessage?.(message);
  }

  #awaiting(id: RequestId | undefined): PendingResponse | undefined {
    return id === undefined ? undefined : [...this.#pendingResponses].find(({ awaited }) => awaited.has(id));
  }

  #open(response: ServerResponse, ids: RequestId[]): PendingResponse {
    const pending = new PendingResponse(response, ids);
    this.#pendingResponses.add(pending);
    response.once('close', () => this.#pendingResponses.delete(pending));
    return pending;
  }
}
