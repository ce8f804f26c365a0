import { once } from 'node:events';
import net from 'node:net';

export const portOf = (server: net.Server): number => (server.address() as net.AddressInfo).port;

/** A TCP server that allows half-closed connections. */
export async function tcpServer(handle: (socket: net.Socket) => void, host = '127.0.0.1') {
  const sockets = new Set<net.Socket>();
  const server = net.createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket.on('error', () => {}));
    handle(socket);
  });
  await once(server.listen(0, host), 'listening');
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port: portOf(server), close };
}

export const echoServer = () => tcpServer((socket) => socket.pipe(socket));

export function dial(port: number): net.Socket {
  return net.connect({ port, host: '127.0.0.1', allowHalfOpen: true }).on('error', () => {});
}

/** Sends the bytes, closes its own half, and gives all that comes back. */
export async function exchange(port: number, bytes: Buffer | string): Promise<Buffer> {
  return Buffer.concat(await dial(port).end(bytes).toArray());
}

export function isClosed(port: number): Promise<boolean> {
  const socket = dial(port);
  return once(socket, 'connect')
    .then(
      () => false,
      (error) => error.code === 'ECONNREFUSED',
    )
    .finally(() => socket.destroy());
}
