import * as z from 'zod';
import { readState, writeState } from '../state/files.ts';
import { homePath } from '../state/home.ts';

const recordSchema = z.object({
  version: z.string(),
  node: z.string(),
  manifests: z.array(z.string()),
  registryKeys: z.array(z.string()),
  storeIds: z.array(z.string()),
  /** Folders outside the state folder that did not exist before. */
  folders: z.array(z.string()),
});

/** What `setup` wrote, for `doctor` to check and `uninstall` to take back. */
export type InstallRecord = z.infer<typeof recordSchema>;

export function recordFile(): string {
  return homePath('install.json');
}

export function readRecord(): InstallRecord | undefined {
  return readState(recordFile(), recordSchema);
}

export function writeRecord(record: InstallRecord): void {
  writeState(recordFile(), record);
}
