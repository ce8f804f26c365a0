// Typed requests in both directions over any connection that carries JSON.
import * as z from 'zod';
import { abortable } from './async.ts';
import { ERROR_CODES, messageOf, TabwireError } from './errors.ts';

export type Methods = Record<string, { params: z.ZodType; result: z.ZodType }>;
export type MethodParams<M extends Methods, K extends keyof M> = z.infer<M[K]['params']>;
export type MethodResult<M extends Methods, K extends keyof M> = z.infer<M[K]['result']>;
export type Handlers<M extends Methods> = {
  [K in keyof M]: (params: MethodParams<M, K>, signal: AbortSignal) => MethodResult<M, K> | Promise<MethodResult<M, K>>;
};

const envelope = z.object({
  type: z.enum(['request', 'result', 'error', 'cancel']),
  id: z.number(),
  method: z.string().optional(),
  body: z.unknown().optional(),
  code: z.enum(ERROR_CODES).optional().catch(undefined),
});
type Envelope = z.infer<typeof envelope>;

interface PeerOptions<Local extends Methods, Remote extends Methods> {
  local: Local;
  remote: Remote;
  handlers: Handlers<Local>;
  send(message: Envelope): void;
}

/** One end of a two-way link: typed requests with cancellation, checked against their schemas on arrival. */
export class Peer<Local extends Methods, Remote extends Methods> {
  readonly #options: PeerOptions<Local, Remote>;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  readonly #running = new Map<number, AbortController>();
  #lastId = 0;
  #closedBy: Error | undefined;

  constructor(options: PeerOptions<Local, Remote>) {
    this.#options = options;
  }

  async request<K extends keyof Remote & string>(
    method: K,
    params: MethodParams<Remote, K>,
    signal?: AbortSignal,
  ): Promise<MethodResult<Remote, K>> {
    if (this.#closedBy) throw this.#closedBy;
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    const answer = new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
    try {
      this.#send({ type: 'request', id, method, body: params });
      const result = await (signal ? abortable(answer, signal) : answer);
      return this.#options.remote[method]?.result.parse(result) as MethodResult<Remote, K>;
    } finally {
      if (this.#waiting.delete(id)) this.#send({ type: 'cancel', id });
    }
  }

  /** Sends a request whose outcome does not matter. */
  notify<K extends keyof Remote & string>(method: K, params: MethodParams<Remote, K>): void {
    this.request(method, params).catch(() => {});
  }

  /** Throws if the message is not one of this protocol. */
  receive(raw: unknown): void {
    const { type, id, method, body, code } = envelope.parse(raw);
    if (this.#closedBy) return;
    if (type === 'request') return void this.#serve(id, method ?? '', body);
    if (type === 'cancel') return this.#running.get(id)?.abort(new TabwireError('The call was cancelled.'));
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (type === 'result') waiting?.resolve(body);
    else waiting?.reject(new TabwireError(String(body), code));
  }

  /** Fails what this end waits for and aborts what it runs. */
  close(reason: Error): void {
    this.#closedBy ??= reason;
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
    for (const controller of this.#running.values()) controller.abort(reason);
  }

  async #serve<K extends keyof Local & string>(id: number, method: K, body: unknown): Promise<void> {
    const { local, handlers } = this.#options;
    const controller = new AbortController();
    this.#running.set(id, controller);
    try {
      if (!Object.hasOwn(local, method)) throw new Error(`This version of Tabwire has no "${method}". Update it.`);
      const params = local[method]?.params.parse(body) as MethodParams<Local, K>;
      this.#send({ type: 'result', id, body: await handlers[method](params, controller.signal) });
    } catch (error) {
      const message = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      this.#send({ type: 'error', id, body: message, code: error instanceof TabwireError ? error.code : undefined });
    } finally {
      this.#running.delete(id);
    }
  }

  #send(message: Envelope): void {
    if (!this.#closedBy) this.#options.send(message);
  }
}

/** Declares a method. Without `result` it answers nothing. */
export function method<P extends z.ZodRawShape>(params: P): { params: z.ZodObject<P>; result: z.ZodVoid };
export function method<P extends z.ZodRawShape, R extends z.ZodType>(
  params: P,
  result: R,
): { params: z.ZodObject<P>; result: R };
export function method(params: z.ZodRawShape, result: z.ZodType = z.void()): Methods[string] {
  return { params: z.object(params), result };
}
