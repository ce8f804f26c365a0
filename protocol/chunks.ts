// Splits a native message that is too large for Chrome into chunks, and joins them again.

/**
 * Chrome closes the port on a message over 1 MiB. Once a chunk is written as JSON, each character takes at most three
 * bytes.
 */
const CHUNK_CHARS = 340_000;

interface Chunk {
  chunk: string;
  last: boolean;
}

/** The JSON texts to send for one message: itself if it is small, else its chunks in order. */
export function* splitMessage(message: unknown, chunkChars = CHUNK_CHARS): Generator<string> {
  const json = JSON.stringify(message);
  if (json.length <= chunkChars) return yield json;
  for (let start = 0; start < json.length; ) {
    let end = start + chunkChars;
    if ((json.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    yield JSON.stringify({ chunk: json.slice(start, end), last: end >= json.length } satisfies Chunk);
    start = end;
  }
}

function isChunk(message: unknown): message is Chunk {
  return typeof message === 'object' && message !== null && 'chunk' in message && typeof message.chunk === 'string';
}

/** Returns a receiver that puts chunks together and passes whole messages on. */
export function joinChunks(deliver: (message: unknown) => void): (message: unknown) => void {
  const parts: string[] = [];
  return (message) => {
    if (!isChunk(message)) return deliver(message);
    parts.push(message.chunk);
    if (message.last) deliver(JSON.parse(parts.splice(0).join('')));
  };
}
