import { createHash } from 'node:crypto';

export const BLOCK_BYTES = 1024 * 1024;
const NOISE = createHash('shake256', { outputLength: BLOCK_BYTES }).update('tabwire').digest();

/** Bytes that do not compress, the same in every process. Each block carries its number, so that order shows. */
export function* blocks(count: number): Generator<Buffer> {
  for (let index = 0; index < count; index++) {
    const block = Buffer.from(NOISE);
    block.writeUInt32BE(index);
    yield block;
  }
}
