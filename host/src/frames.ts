// Native messaging's framing, which the control socket shares: a 4-byte little-endian length, then JSON.
import type { Readable } from 'node:stream';
import { MiB } from '../../protocol/limits.ts';

const HEADER_BYTES = 4;
const MAX_FRAME_BYTES = 80 * MiB;

export function encodeFrame(json: string): Buffer {
  const frame = Buffer.allocUnsafe(HEADER_BYTES + Buffer.byteLength(json));
  frame.writeUInt32LE(frame.write(json, HEADER_BYTES));
  return frame;
}

/** Delivers each message of the stream. A malformed frame, or one that `deliver` throws on, destroys the stream. */
export function readFrames(stream: Readable, deliver: (message: unknown) => void): void {
  let length: number | undefined;
  stream.on('readable', () => {
    try {
      for (;;) {
        const bytes: Buffer | null = stream.read(length ?? HEADER_BYTES);
        if (!bytes || bytes.length < (length ?? HEADER_BYTES)) return;
        if (length === undefined) {
          length = bytes.readUInt32LE();
          if (length === 0 || length > MAX_FRAME_BYTES) throw new Error(`A frame of ${length} bytes is not allowed.`);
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
