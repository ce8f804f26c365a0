// The settings, as the popup and the options page see and change them.
import type { Settings } from '../shared/settings.ts';
import { SettingsStore } from '../shared/stored-state.ts';
import { confirmed } from './confirm.ts';
import { questionAbout } from './widening.ts';

export const store = new SettingsStore();
export const settings = store.current;

/**
 * Saves a change, after asking if it widens what agents reach. False if the user said no.
 * `change` is called again after the question, since another window may have changed the settings meanwhile.
 */
export async function save(change: () => Partial<Settings>, remote?: string): Promise<boolean> {
  const question = questionAbout(settings, { ...settings, ...change() }, remote);
  if (question && !(await confirmed(question))) return false;
  await store.save(change());
  return true;
}
