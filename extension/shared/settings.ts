// What the user chose.
import * as z from 'zod';

/** Raising this needs a tested migration from every earlier format. */
export const SETTINGS_FORMAT = 1;
/** In a remote agent's list of sites, this stands for all of them. */
export const EVERY_SITE = '*';

const list = z.array(z.string()).default([]);

export const settingsSchema = z.object({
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
