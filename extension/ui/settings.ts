// The settings, as the popup and the options page see them.
import { SettingsStore } from '../shared/settings-store.ts';

export const store = new SettingsStore();
export const settings = store.current;
