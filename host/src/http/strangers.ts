import type { Server, Socket } from 'node:net';

const MAX_STRANGERS = 128;
const STRANGER_MS = 10_000;

/** A TLS socket is another object than the connection under it, but has the same ends. */
const endsOf = ({ remoteAddress, remotePort }: Socket): string => `${remoteAddress} ${remotePort}`;

/**
 * Bounds connections that have not shown a credential, in number and in time. The oldest gives way,
 * so that idle ones cannot keep a real client out. Returns the function that admits a connection.
 */
export function limitStrangers(server: Server): (socket: Socket) => void {
  const strangers = new Map<string, { socket: Socket; timer: NodeJS.Timeout }>();
  const forget = (ends: string) => {
    clearTimeout(strangers.get(ends)?.timer);
    strangers.delete(ends);
  };
  server.on('connection', (socket) => {
    const ends = endsOf(socket);
    strangers.set(ends, { socket, timer: setTimeout(() => socket.destroy(), STRANGER_MS).unref() });
    socket.once('close', () => forget(ends));
    const [oldest] = strangers;
    if (!oldest || strangers.size <= MAX_STRANGERS) return;
    forget(oldest[0]);
    oldest[1].socket.destroy();
  });
  return (socket) => forget(endsOf(socket));
}
