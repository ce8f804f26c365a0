// The record of what `setup` wrote.
import * as z from 'zod';
import { CLIENT_NAMES } from '../../../protocol/clients.ts';
import { readState, writeState } from '../state/files.ts';
import { homePath } from '../state/home.ts';

const clientEditSchema = z.object({
  client: z.enum(CLIENT_NAMES),
  file: z.string(),
  /** The text that went in, and what stood there before. */
  added: z.string(),
  replaced: z.string(),
  createdFile: z.boolean(),
});
export type ClientEdit = z.infer<typeof clientEditSchema>;

const recordSchema = z.object({
  version: z.string(),
  node: z.string(),
  manifests: z.array(z.string()),
  registryKeys: z.array(z.string()),
  storeIds: z.array(z.string()),
  /** Folders outside the state folder that did not exist before. */
  folders: z.array(z.string()),
  clients: z.array(clientEditSchema),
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
