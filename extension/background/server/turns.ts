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

/** Stands in place of a tab for Chrome's one trace, so that calls cannot wait for each other over that either. */
export const TRACING = -1;

export class Turns {
  /** Each turn with what starts it. The first of each queue has the tab. */
  readonly #queues = new Map<number, Map<Turn, () => void>>();

  holder(tabId: number): Turn | undefined {
    return this.#queues.get(tabId)?.keys().next().value;
  }

  /** Resolves once the tab is this turn's, and says whether it had to wait. */
  async take(tabId: number, turn: Turn): Promise<boolean> {
    turn.signal.throwIfAborted();
    if (this.#wouldDeadlock(turn.owner, tabId))
      throw new TabwireError(
        `Another batch has ${tabId === TRACING ? 'a profile running' : `tab ${tabId}`} and is waiting for a tab that this one has. Run the remaining steps again.`,
      );
    const queue = this.#queues.get(tabId) ?? new Map<Turn, () => void>();
    const started = new Promise<void>((start) => this.#queues.set(tabId, queue.set(turn, start)));
    if (queue.size === 1) return false;
    await abortable(started, turn.signal).catch((error: unknown) => {
      this.end(tabId, turn);
      throw error;
    });
    return true;
  }

  end(tabId: number, turn: Turn): void {
    const queue = this.#queues.get(tabId);
    queue?.delete(turn);
    if (queue?.size === 0) this.#queues.delete(tabId);
    queue?.values().next().value?.();
  }

  /** Whether the call that has this tab waits, directly or through others, for a tab that `owner` has. */
  #wouldDeadlock(owner: object, tabId: number): boolean {
    const heldUp = new Set([owner]);
    for (const call of heldUp) {
      for (const [id, queue] of this.#queues) {
        if (this.holder(id)?.owner !== call) continue;
        if (id === tabId) return true;
        for (const waiting of queue.keys()) heldUp.add(waiting.owner);
      }
    }
    return false;
  }
}
