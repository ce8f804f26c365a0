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
  /** The first of each queue has the tab. */
  readonly #queues = new Map<number, { turn: Turn; start(): void }[]>();

  holder(tabId: number): Turn | undefined {
    return this.#queues.get(tabId)?.[0]?.turn;
  }

  /** Resolves once the tab is this turn's, and says whether it had to wait. */
  async take(tabId: number, turn: Turn): Promise<boolean> {
    turn.signal.throwIfAborted();
    const queue = this.#queues.get(tabId) ?? [];
    if (queue.some((ahead) => this.#waitsFor(ahead.turn.owner, turn.owner)))
      throw new TabwireError(
        `Another batch has ${tabId === TRACING ? 'a profile running' : `tab ${tabId}`} and is waiting for a tab that this one has. Run the remaining steps again.`,
      );
    const started = new Promise<void>((start) => this.#queues.set(tabId, [...queue, { turn, start }]));
    if (queue.length === 0) return false;
    await abortable(started, turn.signal).catch((error: unknown) => {
      this.end(tabId, turn);
      throw error;
    });
    return true;
  }

  end(tabId: number, turn: Turn): void {
    const rest = this.#queues.get(tabId)?.filter((other) => other.turn !== turn) ?? [];
    if (rest.length > 0) this.#queues.set(tabId, rest);
    else this.#queues.delete(tabId);
    rest[0]?.start();
  }

  /** Whether one call stands behind another in some queue, directly or through others. */
  #waitsFor(waiter: object, other: object): boolean {
    return [...this.#queues.values()].some((queue) => {
      const ahead = queue.slice(
        0,
        Math.max(
          0,
          queue.findIndex(({ turn }) => turn.owner === waiter),
        ),
      );
      return ahead.some(({ turn }) => turn.owner === other || this.#waitsFor(turn.owner, other));
    });
  }
}
