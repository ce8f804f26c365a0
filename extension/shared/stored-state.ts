// The extension's state in `storage.local`. Every write goes through here, so that none overwrites a newer release's.
// One `format` key covers all that is stored.
import browser from 'webextension-polyfill';
import { TabwireError } from '../../protocol/errors.ts';
import { STORAGE_FORMAT } from '../../protocol/release.ts';
import { isNewerFormat, type Settings, settingsSchema } from './settings.ts';

/** Asks the storage itself, since a write may come before the settings have been read. */
export async function isStoredStateNewer(): Promise<boolean> {
  return isNewerFormat((await browser.storage.local.get('format')).format);
}

/** False if the state is a newer Tabwire's, which is left as it is. */
export async function writeStoredState(items: Record<string, unknown>): Promise<boolean> {
  if (await isStoredStateNewer()) return false;
  await browser.storage.local.set(items);
  return true;
}

/** The settings in `storage.local`. Each has its own key, so that writing one never touches another. */
export class SettingsStore {
  /** One object, kept up to date from `follow` on. */
  readonly current: Settings = settingsSchema.parse({});
  readonly #stored: Record<string, unknown> = {};
  readonly #listeners: (() => void)[] = [];

  /** A newer Tabwire's settings are not read at all: `current` has the defaults, and so the bridge is off. */
  get isNewer(): boolean {
    return isNewerFormat(this.#stored.format);
  }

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

  async save(change: Partial<Settings>): Promise<void> {
    if (!(await writeStoredState({ format: STORAGE_FORMAT, ...change })))
      throw new TabwireError('Nothing was saved: these settings are from a newer Tabwire. Update the extension.');
  }

  #apply(change: Record<string, unknown>): void {
    const before = this.isNewer ? this.#stored : this.current;
    Object.assign(this.#stored, change);
    Object.assign(this.current, settingsSchema.parse(this.isNewer ? {} : { ...before, ...change }));
    for (const listener of this.#listeners) listener();
  }
}
