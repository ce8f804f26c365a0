import { once } from 'node:events';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decode, encode, MalformedFrame } from '../../host/src/forward/frames.ts';
import { encodeFrame, readFrames } from '../../host/src/frames.ts';
import { joinChunks, splitMessage } from '../../protocol/chunks.ts';

const messages = fc.array(
  fc.record({ body: fc.oneof(fc.string({ unit: 'binary' }), fc.integer()) }, { noNullPrototype: true }),
);

describe('native frames', () => {
  test('come out as they went in, however the bytes are cut', () =>
    fc.assert(
      fc.asyncProperty(messages, fc.integer({ min: 1, max: 40 }), async (sent, size) => {
        const bytes = Buffer.concat(sent.map((message) => encodeFrame(JSON.stringify(message))));
        const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
          bytes.subarray(index * size, (index + 1) * size),
        );
        const stream = Readable.from(pieces, { objectMode: false });
        const received = [];
        readFrames(stream, (message) => received.push(message));
        await once(stream, 'close');
        expect(received).toEqual(sent);
      }),
    ));

  test.each([Buffer.from([255, 255, 255, 255]), Buffer.alloc(4), encodeFrame('{')])(
    'a bad one ends the stream',
    async (bytes) => {
      const stream = Readable.from([bytes], { objectMode: false });
      readFrames(stream, () => {});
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

describe('forward frames', () => {
  const stream = fc.nat(2 ** 32 - 1);
  const frames = fc.oneof(
    fc.record({ kind: fc.constantFrom('open', 'end'), stream }),
    fc.record({ kind: fc.constant('data'), stream, data: fc.uint8Array({ minLength: 1 }).map(Buffer.from) }),
    fc.record({ kind: fc.constant('reset'), stream, code: fc.constantFrom('', 'ECONNREFUSED') }),
    fc.record({ kind: fc.constant('credit'), stream, bytes: stream }),
  );

  test('decode to what was encoded', () => {
    fc.assert(fc.property(frames, (frame) => void expect(decode(encode(frame))).toEqual({ ...frame })));
  });

  test('any bytes are either exactly a frame or are called malformed', () => {
    fc.assert(
      fc.property(fc.nat(6), fc.uint8Array({ maxLength: 12 }), (kind, rest) => {
        const bytes = Buffer.from([kind, ...rest]);
        let frame;
        try {
          frame = decode(bytes);
        } catch (error) {
          expect(error).toBeInstanceOf(MalformedFrame);
          return;
        }
        expect(encode(frame)).toEqual(bytes);
      }),
    );
  });
});
