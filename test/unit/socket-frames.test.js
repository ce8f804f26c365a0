import { expect, test } from 'vitest';
import { frameBody } from '../../extension/background/observe/socket-frames.ts';

const binary = (text) => frameBody({ opcode: 2, payloadData: Buffer.from(text, 'latin1').toString('base64') });

test.each([
  ['text', '{"room":7}', '(binary: 10 bytes) {"room":7}'],
  ['a few bytes', '\x01\x02\xff', '(binary: 3 bytes) 01 02 ff'],
  ['bytes around a word', '\x0a\x05lobby\x10\x01', '(binary: 9 bytes) 0a 05 lobby 10 01'],
  ['the name of a secret', '\x81\xa5token\xa6s3cr3t', { binary: undefined, bytes: 14 }],
  ['many bytes', '\x00'.repeat(49), { binary: undefined, bytes: 49 }],
])('a binary frame with %s', (_, sent, kept) => {
  expect(binary(sent)).toEqual(kept);
});
