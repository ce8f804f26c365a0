// The MCP library stops reading for good at a line that is too long. Here such a line gets an error, and the next is read.
import { Transform } from 'node:stream';
import { MAX_STDIO_REQUEST_BYTES, MiB } from '../../../protocol/limits.ts';

const NEWLINE = 10;
const EDGE_BYTES = 500;
const PLAIN = String.raw`(?:-?\d+|"[^"\\]*")`;
const FIELD = String.raw`\s*"\w+"\s*:\s*${PLAIN}\s*`;
const ID = String.raw`\s*"id"\s*:\s*(${PLAIN})\s*`;
/** The request's own id is before or after its one nested field, `params`. */
const [ID_FIRST, ID_LAST] = [
  new RegExp(String.raw`^\s*\{(?:${FIELD},)*${ID},`),
  new RegExp(String.raw`,${ID}(?:,${FIELD})*\}\s*$`),
];

function refusal(head: Buffer, tail: Buffer): string {
  const id = ID_FIRST.exec(head.toString())?.[1] ?? ID_LAST.exec(tail.toString())?.[1] ?? null;
  const message = `The request is over ${MAX_STDIO_REQUEST_BYTES / MiB} MiB. Send less in one call.`;
  return `{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify({ code: -32600, message })}}\n`;
}

/** Passes on whole lines of up to `maxBytes`, and gives `answer` a line for each of the others. */
export function refusingLongLines(answer: (line: string) => void, maxBytes = MAX_STDIO_REQUEST_BYTES): Transform {
  let [pieces, bytes]: [Buffer[], number] = [[], 0];
  let head: Buffer | undefined;
  const take = (piece: Buffer) => {
    pieces.push(piece);
    bytes += piece.length;
    if (bytes <= maxBytes) return;
    const kept = Buffer.concat(pieces);
    head ??= Buffer.from(kept.subarray(0, EDGE_BYTES));
    pieces = [kept.subarray(-EDGE_BYTES)];
  };
  return new Transform({
    // Lines that were joined again could be too long together.
    readableObjectMode: true,
    transform(chunk: Buffer, _, done) {
      let from = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
        take(chunk.subarray(from, end + 1));
        if (head) answer(refusal(head, Buffer.concat(pieces)));
        else this.push(Buffer.concat(pieces));
        [pieces, bytes, head, from] = [[], 0, undefined, end + 1];
      }
      take(chunk.subarray(from));
      done();
    },
  });
}
