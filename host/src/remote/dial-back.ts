// A dial-back is the connection that the host opens to the relay for one connection of an agent's.
import type { Duplex } from 'node:stream';
import { createWebSocketStream, type WebSocket } from 'ws';
import { MiB } from '../../../protocol/limits.ts';

export const DIAL_BACK_PATH = '/leg';
/** Of one message. The other end hangs up on a larger one. */
export const MAX_DIAL_BACK_BYTES = MiB;

/** The agent's connection as a stream. `ws` sends each write as one message, so a large one, such as a file, is cut up. */
export function dialBackStream(socket: WebSocket): Duplex {
  const stream = createWebSocketStream(socket, { allowHalfOpen: false });
  const send = stream._write.bind(stream);
  stream._write = function sendInPieces(bytes: Buffer, encoding, done) {
    const rest = bytes.subarray(MAX_DIAL_BACK_BYTES);
    send(bytes.subarray(0, MAX_DIAL_BACK_BYTES), encoding, (error) =>
      error || rest.length === 0 ? done(error) : sendInPieces(rest, encoding, done),
    );
  };
  return stream;
}
