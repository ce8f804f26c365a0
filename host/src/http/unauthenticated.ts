import type { Server, Socket } from 'node:net';

const MAX_UNAUTHENTICATED = 128;
/** Node accepts every queued connection before it reads from any, so a real client's burst needs a moment. */
const BURST = { connections: 1024, ms: 1000 };
const AUTHENTICATE_MS = 10_000;

/** A TLS socket is another object than the connection under it, but has the same ends. */
const remoteEndOf = ({ remoteAddress, remotePort }: Socket): string => `${remoteAddress} ${remotePort}`;

/**
 * Bounds connections that have not shown a credential, in number and in time. The oldest is closed first,
 * so that idle ones cannot keep a real client out. Returns the function that admits a connection.
 */
export function limitUnauthenticated(server: Server): (socket: Socket) => void {
  const unauthenticated = new Map<string, { socket: Socket; timer: NodeJS.Timeout }>();
  const forget = (ends: string) => {
    clearTimeout(unauthenticated.get(ends)?.timer);
    unauthenticated.delete(ends);
  };
  const keepWithin = (limit: number) => {
    const [oldest] = unauthenticated;
    if (!oldest || unauthenticated.size <= limit) return;
    forget(oldest[0]);
    oldest[1].socket.destroy();
  };
  server.on('connection', (socket) => {
    const ends = remoteEndOf(socket);
    unauthenticated.set(ends, { socket, timer: setTimeout(() => socket.destroy(), AUTHENTICATE_MS).unref() });
    socket.once('close', () => forget(ends));
    keepWithin(BURST.connections);
    if (unauthenticated.size > MAX_UNAUTHENTICATED) setTimeout(keepWithin, BURST.ms, MAX_UNAUTHENTICATED).unref();
  });
  return (socket) => forget(remoteEndOf(socket));
}
