import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';

/**
 * A copy of some state in the browser's memory, which is never on disk and out of the reach of content scripts.
 * It outlasts the worker, but not a reload of the extension.
 */
export class SessionCopy<State> {
  readonly #key: string;
  readonly #state: () => State;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(key: string, state: () => State) {
    this.#key = key;
    this.#state = state;
  }

  /** Needs no schema: an update clears this storage, so only this build can have written it. */
  async read(): Promise<State | undefined> {
    return (await browser.storage.session.get(this.#key))[this.#key] as State | undefined;
  }

  saveSoon(withinMs = 0): void {
    this.#timer ??= setTimeout(() => void this.flush(), withinMs);
  }

  /** A state that is over Chrome's quota leaves no copy, since an older one would mislead. */
  async flush(): Promise<void> {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { session } = browser.storage;
    await session.set({ [this.#key]: this.#state() }).catch(() => session.remove(this.#key).catch(ignore));
  }
}
