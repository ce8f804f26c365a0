// What the user chose. Each setting has its own key, so that writing one never touches another.
import * as z from 'zod';

/** Raising this needs a tested migration from every earlier format. */
export const SETTINGS_FORMAT = 1;
/** In a remote agent's list of sites, this stands for all of them. */
export const EVERY_SITE = '*';

const list = z.array(z.string()).default([]);

const settingsSchema = z.object({
  format: z.int().default(SETTINGS_FORMAT),
  enabled: z.boolean().default(false),
  paused: z.boolean().default(false),
  blockedSites: list,
  localOnly: z.boolean().default(false),
  allowFiles: z.boolean().default(false),
  uploadFolders: list,
  recorder: z.boolean().default(true),
  recorderHosts: list,
  maskSecrets: z.boolean().default(true),
  links: z.enum(['local', 'all', 'none']).default('local'),
  reloadOnSave: z.boolean().default(false),
  /** The sites approved for each remote agent. */
  remoteSites: z.record(z.string(), z.array(z.string())).default({}),
});
export type Settings = z.infer<typeof settingsSchema>;

/** Kept current from `followSettings` on. */
export const settings: Settings = settingsSchema.parse({});

const listeners: (() => void)[] = [];

export function onSettings(listener: () => void): void {
  listeners.push(listener);
}

function apply(change: Record<string, unknown>): void {
  Object.assign(settings, settingsSchema.parse({ ...settings, ...change }));
  for (const listener of listeners) listener();
}

export async function followSettings(): Promise<void> {
  chrome.storage.local.onChanged.addListener((changes) => {
    const own = Object.entries(changes).filter(([key]) => key in settings);
    if (own.length > 0) apply(Object.fromEntries(own.map(([key, { newValue }]) => [key, newValue])));
  });
  apply(await chrome.storage.local.get(Object.keys(settings)));
}

export function saveSettings(change: Partial<Settings>): Promise<void> {
  return chrome.storage.local.set({ format: settings.format, ...change });
}
