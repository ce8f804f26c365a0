// The counter behind refs and other ids, which must stay unique across restarts of the worker.
import browser from 'webextension-polyfill';
import * as z from 'zod';
import { writeStoredState } from '../../shared/stored-state.ts';

const RESERVE = 300;
/**
 * After this long without use, counting starts over: no conversation still uses the old numbers, and short ones cost
 * fewer tokens.
 */
const START_OVER_MS = 7 * 24 * 3600_000;

const storedSchema = z.object({ reserved: z.int(), at: z.number() });

/** Numbers are reserved in storage ahead of use, so that a restarted worker never repeats one. */
export class StoredCounter {
  readonly #key: string;
  #last = 0;
  #reserved = 0;

  constructor(key: string) {
    this.#key = key;
  }

  async restore(): Promise<void> {
    const stored = storedSchema.safeParse((await browser.storage.local.get(this.#key))[this.#key]).data;
    if (stored && Date.now() - stored.at < START_OVER_MS) this.#last = Math.max(this.#last, stored.reserved);
  }

  next(): number {
    if (++this.#last > this.#reserved) {
      this.#reserved = this.#last + RESERVE;
      void writeStoredState({ [this.#key]: { reserved: this.#reserved, at: Date.now() } });
    }
    return this.#last;
  }
}
