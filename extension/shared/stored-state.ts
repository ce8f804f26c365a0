// Every write to `storage.local` goes through here. One `format` key speaks for all that is stored there.
import browser from 'webextension-polyfill';
import { isNewerFormat } from './settings.ts';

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
