// The agent's end of a forward. It connects to the one target that it was started with, whatever the other side says.

import net from 'node:net';
import * as z from 'zod';
import { TabwireError } from '../../../protocol/errors.ts';
import { FORWARD_BYTES, FORWARD_TTL_MS, MiB } from '../../../protocol/limits.ts';
import { dial, pinnedAddressSchema, printable } from '../net/websocket.ts';
import { CLOSE_NORMAL, MAX_PACKET_BYTES, OUT_OF_TIME, OVER_BYTE_LIMIT } from './packets.ts';
import { Streams } from './streams.ts';

const port = z.int().min(1).max(65_535);

const capabilitySchema = pinnedAddressSchema.extend({
  id: z.string().regex(/^\w+$/),
  token: z.string().regex(/^[\w-]+$/),
  targetHost: z.enum(['127.0.0.1', '::1']),
  targetPort: port,
  browserPort: port,
});

/** All that the agent's end of a forward needs. */
export type Capability = z.infer<typeof capabilitySchema>;

export function parseCapability(text: string): Capability {
  try {
    return capabilitySchema.parse(JSON.parse(text));
  } catch (error) {
    const field = error instanceof z.ZodError ? error.issues[0]?.path[0]?.toString() : undefined;
    const fault =
      field === 'targetHost'
        ? 'its target must be 127.0.0.1 or ::1'
        : field
          ? `its ${field} is missing or wrong`
          : 'it is not one JSON object';
    throw new TabwireError(
      `This is not a forward's capability: ${fault}. Give the line of JSON from create_forward as it is.`,
    );
  }
}

/**
 * The browser's end enforces the limits. This margin only stops a faulty or hostile other end from sending for ever.
 */
const SPARE_BYTES = 128 * MiB;

export interface ForwardEnding {
  reason: string;
  failed: boolean;
}

export async function startAgentEnd(capability: Capability): Promise<{ ended: Promise<ForwardEnding>; stop(): void }> {
  const { token, targetHost: host, targetPort: port } = capability;
  const webSocket = await dial(capability, token, MAX_PACKET_BYTES);
  let endedHere: ForwardEnding | undefined;
  let bytes = 0;
  const end = (reason: string, failed: boolean) => {
    endedHere ??= { reason, failed };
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
  const ended = new Promise<ForwardEnding>((resolve) => {
    webSocket.once('close', (code, closeReason) => {
      clearTimeout(timer);
      streams.closeAll();
      const reason =
        printable(closeReason.toString()) ||
        'the connection broke; the browser, its host, or the relay or tunnel has gone';
      resolve(endedHere ?? { reason, failed: code !== CLOSE_NORMAL });
    });
  });
  return { ended, stop: () => end('it was stopped here', false) };
}
