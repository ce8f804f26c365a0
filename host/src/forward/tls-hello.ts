// Reads the first record of a TLS connection, which is sent in the clear.
const HANDSHAKE = 0x16;
const CLIENT_HELLO = 1;
const RECORD_HEAD_BYTES = 5;
/** The record's head, the message's head, a version and the random bytes. */
const SESSION_AT = RECORD_HEAD_BYTES + 4 + 2 + 32;
const SERVER_NAME = 0;
const ENCRYPTED_HELLO = 0xfe0d;

/** A fatal `unrecognized_name`. */
export const WRONG_NAME_ALERT = Buffer.from([0x15, 3, 3, 0, 2, 2, 112]);

export interface Hello {
  /** Missing when the client was given an IP address. */
  serverName?: string;
  fromBrowser: boolean;
}

/** Whether these first bytes are, or may become, a client's hello. */
export function startsHello(bytes: Buffer): boolean {
  return bytes[0] === HANDSHAKE && (bytes[1] ?? 3) === 3 && (bytes[RECORD_HEAD_BYTES] ?? CLIENT_HELLO) === CLIENT_HELLO;
}

/** RFC 8701's reserved values. Chromium and Safari always offer one as a cipher; OpenSSL, Go and Java never do. */
const isGrease = (value: number): boolean => (value & 0x0f0f) === 0x0a0a;

/** Undefined until the record is whole. */
export function readHello(bytes: Buffer): Hello | undefined {
  if (bytes.length < RECORD_HEAD_BYTES) return undefined;
  const length = RECORD_HEAD_BYTES + bytes.readUInt16BE(3);
  if (bytes.length < length) return undefined;
  const record = bytes.subarray(0, length);
  const hello: Hello = { fromBrowser: false };
  let at = SESSION_AT;
  const field = (lengthBytes: number): Buffer => {
    const start = at + lengthBytes;
    at = start + record.readUIntBE(at, lengthBytes);
    return record.subarray(start, at);
  };
  try {
    field(1);
    hello.fromBrowser = isGrease(field(2).readUInt16BE(0));
    field(1);
    for (at += 2; at < length; ) {
      const type = record.readUInt16BE(at);
      at += 2;
      const value = field(2);
      if (type === SERVER_NAME) hello.serverName = value.toString('latin1', 5).toLowerCase();
      // Firefox offers no GREASE cipher, but sends this extension.
      if (type === ENCRYPTED_HELLO) hello.fromBrowser = true;
    }
  } catch (error) {
    // A hello that is cut short is judged by what it has shown.
    if (!(error instanceof RangeError)) throw error;
  }
  return hello;
}
