// As much of Node's Buffer as bodies, files and pictures need.
import { native } from './link.ts';

/** QuickJS has these, and the types of Node 20 do not. */
const base64 = {
  read: (text: string): Uint8Array => Reflect.get(Uint8Array, 'fromBase64')(text),
  write: (bytes: Uint8Array): string => Reflect.get(Uint8Array.prototype, 'toBase64').call(bytes),
};

class Buffer extends Uint8Array {
  override toString(encoding: BufferEncoding = 'utf8'): string {
    return encoding === 'base64' ? base64.write(this) : native('fromBase64', base64.write(this), encoding);
  }

  equals(other: Uint8Array): boolean {
    return base64.write(this) === base64.write(other);
  }

  toJSON(): string {
    return `Buffer of ${this.length} bytes`;
  }
}

export const Bytes = Object.assign(Buffer, {
  from(content: string | ArrayLike<number>, encoding: BufferEncoding = 'utf8'): Buffer {
    return new Buffer(typeof content === 'string' ? base64.read(native('toBase64', content, encoding)) : content);
  },
  alloc(length: number, fill: number | string = 0): Buffer {
    return new Buffer(length).fill(typeof fill === 'string' ? fill.charCodeAt(0) : fill);
  },
  concat(parts: Uint8Array[]): Buffer {
    const whole = new Buffer(parts.reduce((sum, { length }) => sum + length, 0));
    let offset = 0;
    for (const part of parts) {
      whole.set(part, offset);
      offset += part.length;
    }
    return whole;
  },
  isBuffer: (value: unknown): boolean => value instanceof Buffer,
  byteLength: (text: string): number => bytesOf(toBase64(text)).length,
});

export function bytesOf(text: string): Buffer {
  return new Buffer(base64.read(text));
}

export function textOf(text: string): string {
  return native('fromBase64', text, 'utf8');
}

export function toBase64(content: string | Uint8Array): string {
  return typeof content === 'string' ? native('toBase64', content, 'utf8') : base64.write(content);
}

export class TextEncoder {
  encode(text = ''): Uint8Array {
    return base64.read(toBase64(text));
  }
}

export class TextDecoder {
  readonly #encoding: BufferEncoding;

  constructor(encoding: BufferEncoding = 'utf8') {
    this.#encoding = encoding;
  }

  decode(bytes: ArrayLike<number>): string {
    return new Buffer(bytes).toString(this.#encoding);
  }
}
