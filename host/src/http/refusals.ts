// How an HTTP request is refused, and the check that keeps web pages out.
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { type Duplex, finished } from 'node:stream';

export interface HttpRefusal {
  status: number;
  /** JSON-RPC's error code, where it has one for this. */
  code?: number;
  message: string;
}

/** Keeps web pages out, those that rebind their own name to 127.0.0.1 included. */
export function refusalForWebPage(request: IncomingMessage): HttpRefusal | undefined {
  const { host = '', origin } = request.headers;
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(host)) {
    return { status: 403, message: 'Tabwire answers only to the host names 127.0.0.1 and localhost.' };
  }
  if (origin !== undefined && origin !== `http://${host}`) {
    return { status: 403, message: 'Tabwire does not answer web pages. Connect with an MCP client.' };
  }
  return undefined;
}

export function pathOf(request: IncomingMessage): string {
  return (request.url ?? '').replace(/\/?(\?.*)?$/, '');
}

/** The headers that HTTP requires with these statuses. */
const HEADERS: Record<number, Record<string, string>> = {
  401: { 'www-authenticate': 'Bearer realm="Tabwire"', connection: 'close' },
  405: { allow: 'POST, GET, DELETE' },
};

function bodyOf({ code = -32000, message }: HttpRefusal): string {
  return JSON.stringify({ jsonrpc: '2.0', error: { code, message }, id: null });
}

export function refuse(response: ServerResponse, refusal: HttpRefusal): void {
  response
    .writeHead(refusal.status, {
      'content-type': 'application/json',
      ...HEADERS[refusal.status],
    })
    .end(bodyOf(refusal));
}

/**
 * Answers at once, and ends only when the request has. A client that is still sending would otherwise lose the answer.
 */
export function refuseWhileReading(request: IncomingMessage, response: ServerResponse, refusal: HttpRefusal): void {
  const body = bodyOf(refusal);
  response
    .writeHead(refusal.status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) })
    .write(body);
  finished(request.resume(), () => response.end());
}

export function refuseUpgrade(socket: Duplex, refusal: HttpRefusal): void {
  const body = bodyOf(refusal);
  const head = [
    `HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}`,
    'connection: close',
    'content-type: application/json',
    `content-length: ${Buffer.byteLength(body)}`,
  ];
  socket.on('error', () => socket.destroy());
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy());
}
