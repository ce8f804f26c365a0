// Native messaging's format, which the control socket shares: a 4-byte little-endian length, then JSON.
import type { Readable } from 'node:stream';
import { MiB } from '../../../protocol/limits.ts';

const HEADER_BYTES = 4;
const MAX_MESSAGE_BYTES = 80 * MiB;

export function encodeMessage(json: string): Buffer {
  const bytes = Buffer.allocUnsafe(HEADER_BYTES + Buffer.byteLength(json));
  bytes.writeUInt32LE(bytes.write(json, HEADER_BYTES));
  return bytes;
}

/** Delivers each message of the stream. A malformed one, or one that `deliver` throws on, destroys the stream. */
export function readMessages(stream: Readable, deliver: (message: unknown) => void): void {
  let length: number | undefined;
  stream.on('readable', () => {
    try {
      for (;;) {
        const bytes: Buffer | null = stream.read(length ?? HEADER_BYTES);
        if (!bytes || bytes.length < (length ?? HEADER_BYTES)) return;
        if (length === undefined) {
          length = bytes.readUInt32LE();
          if (length === 0 || length > MAX_MESSAGE_BYTES)
            throw new Error(`A message of ${length} bytes is not allowed.`);
        } else {
          length = undefined;
          deliver(JSON.parse(bytes.toString()));
        }
      }
    } catch (error) {
      stream.destroy(error as Error);
    }
  });
}
