// A forward carries many TCP connections over one WebSocket. Each message is one packet:
// a byte for its kind, four for its connection, then its payload.
import { FORWARD_BYTES, KiB, MiB } from '../../../protocol/limits.ts';

const KINDS = ['open', 'data', 'end', 'reset', 'credit'] as const;
const HEADER_BYTES = 5;
export const MAX_DATA_BYTES = 256 * KiB;
export const MAX_PACKET_BYTES = HEADER_BYTES + MAX_DATA_BYTES;

export type Packet =
  | { kind: 'open' | 'end'; stream: number }
  | { kind: 'data'; stream: number; data: Buffer }
  /** `code` is the system's, such as ECONNREFUSED, or empty. */
  | { kind: 'reset'; stream: number; code: string }
  /** The receiver has passed this many bytes on, and has room for as many more. */
  | { kind: 'credit'; stream: number; bytes: number };

export class MalformedPacket extends Error {}

function payloadOf(packet: Packet): Buffer {
  if (packet.kind === 'data') return packet.data;
  if (packet.kind === 'reset') return Buffer.from(packet.code, 'latin1');
  const payload = Buffer.alloc(packet.kind === 'credit' ? 4 : 0);
  if (packet.kind === 'credit') payload.writeUInt32BE(packet.bytes);
  return payload;
}

export function encode(packet: Packet): Buffer {
  const payload = payloadOf(packet);
  const bytes = Buffer.allocUnsafe(HEADER_BYTES + payload.length);
  bytes.writeUInt8(KINDS.indexOf(packet.kind));
  bytes.writeUInt32BE(packet.stream, 1);
  payload.copy(bytes, HEADER_BYTES);
  return bytes;
}

export function decode(bytes: Buffer): Packet {
  const kind = KINDS[bytes[0] ?? -1];
  if (kind && bytes.length >= HEADER_BYTES && bytes.length <= MAX_PACKET_BYTES) {
    const stream = bytes.readUInt32BE(1);
    const payload = bytes.subarray(HEADER_BYTES);
    if (kind === 'data' && payload.length > 0) return { kind, stream, data: payload };
    if (kind === 'credit' && payload.length === 4) return { kind, stream, bytes: payload.readUInt32BE() };
    if (kind === 'reset' && /^[A-Z_]{0,30}$/.test(payload.toString('latin1')))
      return { kind, stream, code: payload.toString('latin1') };
    if ((kind === 'open' || kind === 'end') && payload.length === 0) return { kind, stream };
  }
  throw new MalformedPacket('a packet was malformed');
}

// How a forward ends, in the same terms at both of its ends.

/** WebSocket close codes. */
export const CLOSE_NORMAL = 1000;
export const CLOSE_FAILED = 1008;

export const OUT_OF_TIME = 'its time ran out';
export const OVER_BYTE_LIMIT = `it reached its limit of ${FORWARD_BYTES / (1024 * MiB)} GiB`;
