import { once } from 'node:events';
import net from 'node:net';

/** A TCP server that allows half-closed connections. */
export async function tcpServer(handle, host = '127.0.0.1') {
  const sockets = new Set();
  const server = net.createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket.on('error', () => {}));
    handle(socket);
  });
  await once(server.listen(0, host), 'listening');
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port: server.address().port, close };
}

export const echoServer = () => tcpServer((socket) => socket.pipe(socket));

export function dial(port) {
  return net.connect({ port, host: '127.0.0.1', allowHalfOpen: true }).on('error', () => {});
}

/** Sends the bytes, closes its own half, and gives all that comes back. */
export async function exchange(port, bytes) {
  return Buffer.concat(await dial(port).end(bytes).toArray());
}

export function isClosed(port) {
  const socket = dial(port);
  return once(socket, 'connect')
    .then(
      () => false,
      (error) => error.code === 'ECONNREFUSED',
    )
    .finally(() => socket.destroy());
}
