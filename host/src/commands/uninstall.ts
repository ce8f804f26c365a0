import fs from 'node:fs';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { removeEntry } from '../clients/entries.ts';
import { readRecord, recordFile, writeRecord } from '../install/record.ts';
import { deleteRegistryKey, readManifest } from '../install/registration.ts';
import { homePath } from '../state/home.ts';

function remove(file: string): void {
  if (!fs.existsSync(file)) return;
  fs.rmSync(file, { recursive: true });
  console.log(`removed ${file}`);
}

function removeIfEmpty(folder: string): void {
  if (fs.existsSync(folder) && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
}

export async function uninstall(): Promise<void> {
  const record = readRecord();
  if (!record) return console.log(`Nothing is set up in ${homePath()}.`);
  const failures: string[] = [];
  const notRemoved = record.clients.filter((edit) => {
    try {
      removeEntry(edit);
      console.log(`removed the entry from ${edit.file}`);
      return false;
    } catch (error) {
      return failures.push(messageOf(error));
    }
  });
  // Another installation may have registered itself there since.
  for (const manifest of record.manifests)
    if (readManifest(manifest)?.path.startsWith(homePath('bin')) !== false) remove(manifest);
  for (const key of record.registryKeys) await deleteRegistryKey(key);
  if (notRemoved.length > 0) {
    writeRecord({ ...record, manifests: [], registryKeys: [], clients: notRemoved });
    throw new TabwireError(failures.join('\n'));
  }
  for (const own of [homePath('app'), homePath('bin'), recordFile()]) remove(own);
  for (const folder of [...record.folders.toSorted((a, b) => b.length - a.length), homePath()]) removeIfEmpty(folder);
  console.log('\nNow remove the extension on chrome://extensions.');
  if (fs.existsSync(homePath()))
    console.log(`Your tokens, pairings and logs are still in ${homePath()}; delete it if you are done with them.`);
}
