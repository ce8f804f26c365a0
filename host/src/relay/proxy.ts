// Passes an agent's request on to the host, over a connection that the host has dialled for it.
import http from 'node:http';
import type { Socket } from 'node:net';
import { type Duplex, pipeline, Transform } from 'node:stream';
import { KiB } from '../../../protocol/limits.ts';
import { makeRoomForTraffic } from '../heap.ts';

const GATHERED_BYTES = 256 * KiB;

/**
 * TLS delivers 16 KiB at a time. This joins what one turn of the event loop has read, so that fewer messages are sent.
 */
function gathering(): Transform {
  let [chunks, bytes]: [Buffer[], number] = [[], 0];
  const pass = () => {
    if (bytes > 0) stream.push(Buffer.concat(chunks));
    [chunks, bytes] = [[], 0];
  };
  const stream = new Transform({
    transform(chunk: Buffer, _, done) {
      if (chunks.push(chunk) === 1) setImmediate(pass);
      bytes += chunk.length;
      if (bytes >= GATHERED_BYTES) pass();
      done();
    },
    flush(done) {
      pass();
      done();
    },
  });
  return stream;
}

/** The host answers only to a loopback name. */
function headersFor(request: http.IncomingMessage): http.IncomingHttpHeaders {
  return { ...request.headers, host: '127.0.0.1' };
}

export function proxyRequest(request: http.IncomingMessage, response: http.ServerResponse, dialBack: Duplex): void {
  const { method, url: path } = request;
  const onward = http.request({
    method,
    path,
    headers: { ...headersFor(request), connection: 'close' },
    createConnection: () => dialBack as Socket,
  });
  onward.once('response', (answer) => {
    // Without the last header, nginx would hold back an event stream.
    response.writeHead(answer.statusCode ?? 502, { ...answer.headers, 'x-accel-buffering': 'no' }).flushHeaders();
    pipeline(answer, response, () => {});
  });
  onward.on('error', () => response.headersSent || response.destroy());
  response.once('close', () => dialBack.destroy());
  request.pipe(onward);
}

export function proxyUpgrade(request: http.IncomingMessage, socket: Duplex, head: Buffer, dialBack: Duplex): void {
  const headers = Object.entries(headersFor(request)).map(([name, value]) => `${name}: ${value}\r\n`);
  dialBack.write(`GET ${request.url} HTTP/1.1\r\n${headers.join('')}\r\n`);
  if (head.length > 0) dialBack.write(head);
  (socket as Socket).setNoDelay(true);
  socket.pipe(gathering()).pipe(dialBack).pipe(socket);
  socket.once('close', makeRoomForTraffic());
  dialBack.on('error', () => socket.destroy()).once('close', () => (socket as Socket).destroySoon());
  socket.once('close', () => dialBack.destroy());
}
