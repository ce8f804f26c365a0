import { once } from 'node:events';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decode, encode, MalformedPacket } from '../../host/src/forward/packets.ts';
import { encodeMessage, readMessages } from '../../host/src/net/length-prefixed.ts';
import { joinChunks, splitMessage } from '../../protocol/chunks.ts';

const messages = fc.array(
  fc.record({ body: fc.oneof(fc.string({ unit: 'binary' }), fc.integer()) }, { noNullPrototype: true }),
);

describe('native messages', () => {
  test('come out as they went in, however the bytes are cut', () =>
    fc.assert(
      fc.asyncProperty(messages, fc.integer({ min: 1, max: 40 }), async (sent, size) => {
        const bytes = Buffer.concat(sent.map((message) => encodeMessage(JSON.stringify(message))));
        const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
          bytes.subarray(index * size, (index + 1) * size),
        );
        const stream = Readable.from(pieces, { objectMode: false });
        const received = [];
        readMessages(stream, (message) => received.push(message));
        await once(stream, 'close');
        expect(received).toEqual(sent);
      }),
    ));

  test.each([Buffer.from([255, 255, 255, 255]), Buffer.alloc(4), encodeMessage('{')])(
    'a bad one ends the stream',
    async (bytes) => {
      const stream = Readable.from([bytes], { objectMode: false });
      readMessages(stream, () => {});
      expect((await once(stream, 'error'))[0]).toBeInstanceOf(Error);
    },
  );
});

describe('chunks', () => {
  test('join to the message, and none splits a character', () => {
    fc.assert(
      fc.property(messages, fc.integer({ min: 1, max: 30 }), (sent, size) => {
        const received = [];
        const receive = joinChunks((message) => received.push(message));
        for (const json of sent.flatMap((message) => [...splitMessage(message, size)])) {
          expect(JSON.parse(json).chunk?.isWellFormed()).not.toBe(false);
          receive(JSON.parse(json));
        }
        expect(received).toEqual(sent);
      }),
    );
  });

  test.each(['日', '"', '\u0001', '😀'])("stay within Chrome's 1 MiB for text of %j", (character) => {
    const sizes = [...splitMessage({ text: character.repeat(1_000_000) })].map((json) => Buffer.byteLength(json));
    expect(Math.max(...sizes)).toBeLessThanOrEqual(2 ** 20);
  });
});

describe('forward packets', () => {
  const stream = fc.nat(2 ** 32 - 1);
  const packets = fc.oneof(
    fc.record({ kind: fc.constantFrom('open', 'end'), stream }),
    fc.record({ kind: fc.constant('data'), stream, data: fc.uint8Array({ minLength: 1 }).map(Buffer.from) }),
    fc.record({ kind: fc.constant('reset'), stream, code: fc.constantFrom('', 'ECONNREFUSED') }),
    fc.record({ kind: fc.constant('credit'), stream, bytes: stream }),
  );

  test('decode to what was encoded', () => {
    fc.assert(fc.property(packets, (packet) => void expect(decode(encode(packet))).toEqual({ ...packet })));
  });

  test('any bytes are either exactly a packet or are called malformed', () => {
    fc.assert(
      fc.property(fc.nat(6), fc.uint8Array({ maxLength: 12 }), (kind, rest) => {
        const bytes = Buffer.from([kind, ...rest]);
        let packet;
        try {
          packet = decode(bytes);
        } catch (error) {
          expect(error).toBeInstanceOf(MalformedPacket);
          return;
        }
        expect(encode(packet)).toEqual(bytes);
      }),
    );
  });
});
