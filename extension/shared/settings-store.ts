import browser from 'webextension-polyfill';
import { type Settings, settingsSchema } from './settings.ts';

/** The settings in `storage.local`. Each has its own key, so that writing one never touches another. */
export class SettingsStore {
  /** One object, kept up to date from `follow` on. */
  readonly current: Settings = settingsSchema.parse({});
  readonly #listeners: (() => void)[] = [];

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  async follow(): Promise<void> {
    browser.storage.local.onChanged.addListener((changes) => {
      const own = Object.entries(changes).filter(([key]) => key in this.current);
      if (own.length > 0) this.#apply(Object.fromEntries(own.map(([key, { newValue }]) => [key, newValue])));
    });
    this.#apply(await browser.storage.local.get(Object.keys(this.current)));
  }

  save(change: Partial<Settings>): Promise<void> {
    return browser.storage.local.set({ format: this.current.format, ...change });
  }

  #apply(change: Record<string, unknown>): void {
    Object.assign(this.current, settingsSchema.parse({ ...this.current, ...change }));
    for (const listener of this.#listeners) listener();
  }
}
