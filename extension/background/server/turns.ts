// Each tab serves one call at a time, in the order in which they came.
import { abortable } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';

/** One call's place in one tab's queue. */
export interface Turn {
  /** The call. A batch may have turns in several tabs. */
  owner: object;
  signal: AbortSignal;
  interrupt(reason: Error): void;
}

/**
 * A tab's id, or the name of something else that serves one call at a time, such as Chrome's one trace.
 * The name completes the sentence "Another batch has …".
 */
type QueueKey = number | string;

export class Turns {
  /** Each turn, with the function that starts it. The first in each queue has the tab. */
  readonly #queues = new Map<QueueKey, Map<Turn, () => void>>();

  holder(key: QueueKey): Turn | undefined {
    return this.#queues.get(key)?.keys().next().value;
  }

  /** Resolves once the tab is this turn's, and says whether it had to wait. */
  async take(key: QueueKey, turn: Turn): Promise<boolean> {
    turn.signal.throwIfAborted();
    if (this.#wouldDeadlock(turn.owner, key))
      throw new TabwireError(
        `Another batch has ${typeof key === 'number' ? `tab ${key}` : key} and is waiting for a tab that this one has. Run the remaining steps again.`,
      );
    const queue = this.#queues.get(key) ?? new Map<Turn, () => void>();
    const started = new Promise<void>((start) => this.#queues.set(key, queue.set(turn, start)));
    if (queue.size === 1) return false;
    await abortable(started, turn.signal).catch((error: unknown) => {
      this.end(key, turn);
      throw error;
    });
    return true;
  }

  end(key: QueueKey, turn: Turn): void {
    const queue = this.#queues.get(key);
    queue?.delete(turn);
    if (queue?.size === 0) this.#queues.delete(key);
    queue?.values().next().value?.();
  }

  /** Whether the call that has this tab waits, directly or through others, for a tab that `owner` has. */
  #wouldDeadlock(owner: object, key: QueueKey): boolean {
    const heldUp = new Set([owner]);
    for (const call of heldUp) {
      for (const [id, queue] of this.#queues) {
        if (this.holder(id)?.owner !== call) continue;
        if (id === key) return true;
        for (const waiting of queue.keys()) heldUp.add(waiting.owner);
      }
    }
    return false;
  }
}
