// The user's settings, with their defaults.
import * as z from 'zod';
import { STORAGE_FORMAT } from '../../protocol/release.ts';

/** In a remote agent's list of sites, this stands for all of them. */
export const EVERY_SITE = '*';

/** `format` is the stored key, which is missing on a first start. */
export function isNewerFormat(format: unknown): boolean {
  return format !== undefined && !(Number.isInteger(format) && Number(format) <= STORAGE_FORMAT);
}

const list = z.array(z.string()).default([]);

export const settingsSchema = z.object({
  format: z.int().default(STORAGE_FORMAT),
  enabled: z.boolean().default(false),
  paused: z.boolean().default(false),
  blockedSites: list,
  localOnly: z.boolean().default(false),
  allowFiles: z.boolean().default(false),
  uploadFolders: list,
  /** The roots that agents over HTTP may have as their folder. */
  approvedFolders: list,
  recorder: z.boolean().default(true),
  recorderHosts: list,
  maskSecrets: z.boolean().default(true),
  links: z.enum(['local', 'all', 'none']).default('local'),
  tabGroups: z.boolean().default(true),
  reloadOnSave: z.boolean().default(false),
  /** The sites approved for each remote agent. */
  remoteSites: z.record(z.string(), z.array(z.string())).default({}),
});
export type Settings = z.infer<typeof settingsSchema>;
