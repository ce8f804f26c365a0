// `tabwire uninstall`: undoes each edit in the record of `setup`. That record is lost if the state folder was deleted,
// so this also looks for other entries and manifests that start this installation.
import fs from 'node:fs';
import path from 'node:path';
import type { ClientName } from '../../../protocol/clients.ts';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { readEntry, removeEntry } from '../clients/entries.ts';
import { clientsByFile } from '../clients/locations.ts';
import { hostPids } from '../control/running-hosts.ts';
import { browserFoldersInUse, usualBrowserFolders } from '../install/browser-folders.ts';
import { BROWSER_NAMES } from '../install/browsers.ts';
import { type ClientEdit, type InstallRecord, readRecord, recordFile, writeRecord } from '../install/install-record.ts';
import { isInstalledFile } from '../install/launcher.ts';
import { deleteRegistryKey, manifestIn, readManifest, readRegistryKey, registryKeys } from '../install/registration.ts';
import { homePath, listHome, writingTo } from '../state/home.ts';
import { isUnreadable } from '../system-errors.ts';

/** The user's data that stays in the state folder, by its name there. */
const USER_DATA: Record<string, string> = {
  profiles: 'tokens',
  remotes: 'pairings',
  credentials: "remote agents' credentials",
  relay: "the relay's key and pairing",
  'remote.json': "this machine's credential for a remote browser",
  logs: 'logs',
  pictures: 'pictures of your pages',
  files: 'files that agents saved',
  'launch-profile': 'the browser profile of "tabwire launch", with its sign-ins',
};

function whatRemains(): string[] {
  const entries = listHome('');
  const named = entries.flatMap((entry) =>
    USER_DATA[path.basename(entry)] ? `  ${entry}: ${USER_DATA[path.basename(entry)]}` : [],
  );
  return entries.length > 0
    ? [`Your own data is still in ${homePath()}; delete it if you are done with it.`, ...named]
    : [];
}

function remove(file: string): string[] {
  if (!fs.existsSync(file)) return [];
  writingTo(file, () => fs.rmSync(file, { recursive: true }));
  return [`removed ${file}`];
}

function removeIfEmpty(folder: string): void {
  if (fs.existsSync(folder) && !isUnreadable(folder) && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
}

function startsThisInstallation(entry: unknown): boolean {
  const { command, args }: { command?: unknown; args?: unknown } = Object(entry);
  return [command, args].flat().some((word) => typeof word === 'string' && isInstalledFile(word));
}

/** Says what became of the entry. */
function uninstallEntry(client: ClientName, file: string, edit: ClientEdit | undefined): string[] {
  const read = () => readEntry(client, file);
  if (read() === undefined) return [];
  if (edit) removeEntry(edit);
  // What an edit replaced may be the entry of an earlier setup.
  if (startsThisInstallation(read())) removeEntry({ client, file });
  if (read() === undefined) return [`removed the entry from ${file}`];
  return [edit ? `put your earlier entry back in ${file}` : `left the entry in ${file}, which setup did not write`];
}

function uninstallEntries(edits: ClientEdit[]): { done: string[]; failures: Map<string, string> } {
  const failures = new Map<string, string>();
  const done = [...clientsByFile(edits)].flatMap(([file, client]) => {
    const edit = edits.find((each) => each.file === file);
    try {
      return uninstallEntry(client, file, edit);
    } catch (error) {
      if (!edit) return messageOf(error);
      failures.set(file, messageOf(error));
      return [];
    }
  });
  return { done, failures };
}

/** Another installation may have registered itself in the same place since. */
async function unregister(record: InstallRecord | undefined): Promise<string[]> {
  const recorded = record?.manifests ?? [];
  const others = [...usualBrowserFolders(), ...(await browserFoldersInUse())].map(({ folder }) => manifestIn(folder));
  const done = [...new Set([...recorded, ...others])].flatMap((file) => {
    const manifest = readManifest(file);
    return (manifest ? isInstalledFile(manifest.path) : recorded.includes(file)) ? remove(file) : [];
  });
  for (const key of process.platform === 'win32' ? registryKeys(BROWSER_NAMES) : []) {
    if (!isInstalledFile((await readRegistryKey(key)) ?? '')) continue;
    await deleteRegistryKey(key);
    done.push(`removed ${key}`);
  }
  return done;
}

export async function uninstall(): Promise<void> {
  const record = readRecord();
  const print = (lines: string[]) => lines.length > 0 && console.log(lines.join('\n'));
  const { done, failures } = uninstallEntries(record?.clients ?? []);
  print(done);
  const unregistered = await unregister(record);
  print(unregistered);
  if (record && failures.size > 0) {
    const clients = record.clients.filter(({ file }) => failures.has(file));
    writeRecord({ ...record, manifests: [], registryKeys: [], clients });
    throw new TabwireError([...failures.values()].join('\n'));
  }
  const own = [homePath('app'), homePath('bin'), recordFile()].flatMap(remove);
  print(own);
  const folders = record?.folders.toSorted((a, b) => b.length - a.length) ?? [];
  for (const folder of [...folders, homePath()]) removeIfEmpty(folder);

  const foundAny = [...done, ...unregistered, ...own].some((line) => line.startsWith('removed'));
  console.log(foundAny ? '\nNow remove the extension on chrome://extensions.' : `Nothing is set up in ${homePath()}.`);
  const pids = await hostPids();
  if (pids.length > 0)
    console.log(
      `Tabwire is still running (process ${pids.join(', ')}), and agents can use the browser until you switch it off, remove the extension or quit the browser.`,
    );
  if (foundAny && !record)
    console.log(
      "The record of setup was gone. If you gave it --profile, look in that folder's NativeMessagingHosts too.",
    );
  print(whatRemains());
}
