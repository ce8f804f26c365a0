// The agent's end of a forward. It connects to the one target that it was started with, whatever the other side says.
import net from 'node:net';
import { FORWARD_BYTES, FORWARD_TTL_MS, MiB } from '../../../protocol/limits.ts';
import { dial, printable } from '../net/websocket.ts';
import type { Capability } from './capability.ts';
import { CLOSE_NORMAL, OUT_OF_TIME, OVER_BYTE_LIMIT } from './endings.ts';
import { MAX_PACKET_BYTES } from './packets.ts';
import { Streams } from './streams.ts';

/** The browser's end enforces the limits. These only keep one that does not from going on for ever. */
const SPARE_BYTES = 128 * MiB;

export interface Ending {
  reason: string;
  failed: boolean;
}

export async function startAgentEnd(capability: Capability): Promise<{ ended: Promise<Ending>; stop(): void }> {
  const { token, targetHost: host, targetPort: port } = capability;
  const webSocket = await dial(capability, token, MAX_PACKET_BYTES);
  let own: Ending | undefined;
  let bytes = 0;
  const end = (reason: string, failed: boolean) => {
    own ??= { reason, failed };
    webSocket.terminate();
  };
  const timer = setTimeout(() => end(OUT_OF_TIME, false), FORWARD_TTL_MS.max);
  const streams = new Streams(webSocket, {
    connect: () => net.connect({ host, port, allowHalfOpen: true }),
    counted(more) {
      bytes += more;
      if (bytes > FORWARD_BYTES + SPARE_BYTES) end(OVER_BYTE_LIMIT, true);
    },
    violated: (why) => end(why, true),
  });
  const ended = new Promise<Ending>((resolve) => {
    webSocket.once('close', (code, said) => {
      clearTimeout(timer);
      streams.closeAll();
      const reason =
        printable(said.toString()) || 'the connection broke; the browser, its host, or the relay or tunnel has gone';
      resolve(own ?? { reason, failed: code !== CLOSE_NORMAL });
    });
  });
  return { ended, stop: () => end('it was stopped here', false) };
}
