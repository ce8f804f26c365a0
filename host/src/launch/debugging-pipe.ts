import type { Readable, Writable } from 'node:stream';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import * as z from 'zod';

type Commands = ProtocolMapping.Commands;

const answerSchema = z.object({
  id: z.number().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

/** Just enough CDP over `--remote-debugging-pipe` to load the extension: NUL-separated JSON. */
export class DebuggingPipe {
  readonly #toBrowser: Writable;
  readonly #waiting = new Map<number | undefined, (answer: z.infer<typeof answerSchema>) => void>();
  #lastId = 0;

  constructor(toBrowser: Writable, fromBrowser: Readable) {
    this.#toBrowser = toBrowser;
    // The browser's exit is what gets reported.
    for (const stream of [toBrowser, fromBrowser]) stream.on('error', () => {});
    let rest = '';
    fromBrowser.setEncoding('utf8').on('data', (text: string) => {
      const messages = (rest + text).split('\0');
      rest = messages.pop() ?? '';
      for (const message of messages) {
        const answer = answerSchema.parse(JSON.parse(message));
        this.#waiting.get(answer.id)?.(answer);
        this.#waiting.delete(answer.id);
      }
    });
  }

  send<Method extends keyof Commands>(
    method: Method,
    params?: Commands[Method]['paramsType'][0],
    sessionId?: string,
  ): Promise<Commands[Method]['returnType']> {
    const id = ++this.#lastId;
    this.#toBrowser.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, ({ result, error }) =>
        error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result as Commands[Method]['returnType']),
      );
    });
  }
}
