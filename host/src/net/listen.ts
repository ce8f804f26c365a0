// Chooses the port that the host serves on.
import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { TabwireError } from '../../../protocol/errors.ts';
import { FIRST_PORT, PORT_COUNT } from '../../../protocol/limits.ts';
import { errorCode } from '../system-errors.ts';

/** The ports that the host may serve on; just 0 when any will do. */
export function portRange(): number[] {
  const setting = process.env.TABWIRE_PORT;
  const first = setting ? Number(setting) : FIRST_PORT;
  if (!Number.isInteger(first) || first < 0 || first > 65_536 - PORT_COUNT) {
    throw new TabwireError(`TABWIRE_PORT is "${setting}", which is no port. Set it to a number, or unset it.`);
  }
  return first === 0 ? [0] : Array.from({ length: PORT_COUNT }, (_, index) => first + index);
}

export async function listen(server: Server, port: number, host: string): Promise<number> {
  server.listen(port, host);
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

export async function listenOnFreePort(server: Server, lastUsed: number | undefined): Promise<number> {
  const range = portRange();
  const preferred = lastUsed && (range.includes(lastUsed) || range[0] === 0) ? [lastUsed] : [];
  for (const port of [...preferred, ...range]) {
    try {
      return await listen(server, port, '127.0.0.1');
    } catch (error) {
      // Windows answers EACCES for ports that it has reserved.
      if (errorCode(error) !== 'EADDRINUSE' && errorCode(error) !== 'EACCES') throw error;
    }
  }
  throw new TabwireError(
    `Ports ${range[0]} to ${range.at(-1)} are all in use. Close a program that holds one, or start the browser with TABWIRE_PORT set to the first of ${PORT_COUNT} other ports.`,
    'no-free-port',
  );
}
