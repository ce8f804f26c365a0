import type { Server, Socket } from 'node:net';

/** Node accepts all that the system has queued, up to 511, before it reads from any. A real client's burst must fit. */
const MAX_UNAUTHENTICATED = 1024;
const AUTHENTICATE_MS = 10_000;

/** A TLS socket is another object than the connection under it, but has the same ends. */
const remoteEndOf = ({ remoteAddress, remotePort }: Socket): string => `${remoteAddress} ${remotePort}`;

/**
 * Bounds connections that have not shown a credential, in number and in time. The oldest gives way,
 * so that idle ones cannot keep a real client out. Returns the function that admits a connection.
 */
export function limitUnauthenticated(server: Server): (socket: Socket) => void {
  const unauthenticated = new Map<string, { socket: Socket; timer: NodeJS.Timeout }>();
  const forget = (ends: string) => {
    clearTimeout(unauthenticated.get(ends)?.timer);
    unauthenticated.delete(ends);
  };
  server.on('connection', (socket) => {
    const ends = remoteEndOf(socket);
    unauthenticated.set(ends, { socket, timer: setTimeout(() => socket.destroy(), AUTHENTICATE_MS).unref() });
    socket.once('close', () => forget(ends));
    const [oldest] = unauthenticated;
    if (!oldest || unauthenticated.size <= MAX_UNAUTHENTICATED) return;
    forget(oldest[0]);
    oldest[1].socket.destroy();
  });
  return (socket) => forget(remoteEndOf(socket));
}
