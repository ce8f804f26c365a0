// Runs scripts in threads, so that one which computes holds up nobody and can always be ended.
import path from 'node:path';
import type { Worker } from 'node:worker_threads';
import { TabwireError } from '../../../protocol/errors.ts';
import { RUNNING_SCRIPTS } from '../../../protocol/limits.ts';
import { type ScriptEnd, type ScriptStart, scriptEnd } from '../../../protocol/script.ts';
import type { FromThread, ToThread } from './thread.ts';

/** The sandbox stops itself on time, unless it is inside one long operation, such as a sort. */
const GRACE_MS = 500;
/** A thread takes a tenth of a second to start, and agents send scripts in series. */
const IDLE_MS = 5 * 60_000;

export class Sandboxes {
  readonly #running = new Map<string, Worker>();
  readonly #forward: (scriptId: string, message: string) => void;
  #idle: { thread: Worker; timer: NodeJS.Timeout } | undefined;

  /** `forward` takes what a script has to tell the extension. */
  constructor(forward: (scriptId: string, message: string) => void) {
    this.#forward = forward;
  }

  async run(start: ScriptStart, signal: AbortSignal): Promise<ScriptEnd> {
    const { scriptId } = start;
    if (this.#running.size >= RUNNING_SCRIPTS)
      throw new TabwireError(`${RUNNING_SCRIPTS} scripts are running already. Try again when one has ended.`);
    const thread = this.#takeThread();
    this.#running.set(scriptId, thread);
    let timer: NodeJS.Timeout | undefined;
    let isReusable = false;
    try {
      return await new Promise<ScriptEnd>((resolve, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason));
        thread.on('error', reject).on('message', (sent: FromThread) => {
          if ('message' in sent) return this.#forward(scriptId, sent.message);
          // On a busy machine a thread takes longer than the grace to start, which is not the script's time.
          if ('hasBegun' in sent) {
            timer = setTimeout(() => resolve({ failure: { kind: 'loop' } }), start.timeoutMs + GRACE_MS);
            return;
          }
          // The script may have replaced the built-ins with which the facade writes this message.
          const end = scriptEnd.safeParse(sent.end).data ?? { failure: { kind: 'value' } };
          isReusable = !end.failure || end.failure.kind === 'thrown' || end.failure.kind === 'syntax';
          resolve(end);
        });
        thread.postMessage({ start } satisfies ToThread);
      });
    } finally {
      clearTimeout(timer);
      this.#running.delete(scriptId);
      thread.removeAllListeners('message').removeAllListeners('error');
      thread.on('error', () => this.#idle?.thread === thread && this.#takeThread());
      if (isReusable && !this.#idle) this.#keep(thread);
      else void thread.terminate();
    }
  }

  tell(scriptId: string, message: string): void {
    this.#running.get(scriptId)?.postMessage({ message } satisfies ToThread);
  }

  #takeThread(): Worker {
    const idle = this.#idle;
    this.#idle = undefined;
    clearTimeout(idle?.timer);
    if (idle) return idle.thread;
    const { Worker } = process.getBuiltinModule('node:worker_threads');
    // The host's standard output is its link to the browser.
    const thread = new Worker(path.join(__dirname, 'script-thread.cjs'), { env: {}, stdout: true, stderr: true });
    thread.unref();
    return thread;
  }

  #keep(thread: Worker): void {
    const timer = setTimeout(() => void this.#takeThread().terminate(), IDLE_MS).unref();
    this.#idle = { thread, timer };
  }
}
