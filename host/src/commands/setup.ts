// `tabwire setup`: installs the host and the extension, and registers them with browsers and clients.
import fs from 'node:fs';
import path from 'node:path';
import type { ClientName } from '../../../protocol/clients.ts';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { HOST_NAME, VERSION } from '../../../protocol/release.ts';
import { absentBrowser, approvalNote } from '../clients/advice.ts';
import { addEntry, readEntry } from '../clients/entries.ts';
import { configFiles } from '../clients/locations.ts';
import { mcpOptionsFor, reachForNewEntry, type TabReach } from '../clients/reach.ts';
import { copyApp } from '../install/app.ts';
import {
  type BrowserName,
  installBrowserCommand,
  installedBrowsers,
  sandboxedBrowsers,
  thisSystem,
} from '../install/browsers.ts';
import { type InstallRecord, readRecord, writeRecord } from '../install/install-record.ts';
import { selfCommand, writeCliLauncher, writeHostLauncher } from '../install/launcher.ts';
import { forbiddingPolicies, POLICY_FIX } from '../install/policies.ts';
import {
  manifestFiles,
  manifestIn,
  registryKeys,
  setRegistryKey,
  userDataFolderOf,
  writeManifest,
} from '../install/registration.ts';
import { homePath } from '../state/home.ts';

export interface SetupOptions {
  browser?: BrowserName[];
  profile?: string;
  extensionId?: string[];
  agent?: ClientName[];
  workspaces?: boolean;
  allTabs?: boolean;
}

interface ClientFile {
  client: ClientName;
  file: string;
}

const REACH_NOTES: Record<TabReach, string> = {
  'all-tabs': 'Its agents reach all tabs; --workspaces would confine them.',
  workspace: 'Its agents reach only the tabs of their own workspace; --all-tabs would widen that.',
};

/** The state folder's name starts with a dot, so file dialogs do not list it. */
const FOLDER_DIALOG_HINTS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '\n     The dialog hides that folder: press Cmd+Shift+G and paste the path.',
  linux: '\n     If the dialog hides that folder, press Ctrl+L and paste the path.',
};

const union = (...lists: (string[] | undefined)[]): string[] => [...new Set(lists.flatMap((list) => list ?? []))];

function missingFolders(file: string): string[] {
  const folder = path.dirname(file);
  return fs.existsSync(folder) ? [] : [folder, ...missingFolders(folder)];
}

function registrationsFor(
  { browser, profile }: SetupOptions,
  isFirst: boolean,
): { manifests: string[]; keys: string[] } {
  const system = thisSystem();
  const windows = system.platform === 'win32';
  // Brave reads no manifest in a profile, and the profile may be Brave's.
  const names = browser ?? installedBrowsers(system).filter((name) => !profile || windows || name === 'brave');
  if (names.length === 0 && !profile && isFirst) {
    throw new TabwireError(
      `Found no Chromium-family browser that can start Tabwire's host (Snap and Flatpak builds cannot). Name yours with --browser or --profile, or install one:\n  ${installBrowserCommand(system)}`,
    );
  }
  if (windows) return { manifests: [homePath('app', `${HOST_NAME}.json`)], keys: registryKeys(names) };
  return {
    manifests: union(manifestFiles(names, system), profile ? [manifestIn(path.resolve(profile))] : []),
    keys: [],
  };
}

/** A file that cannot be read is skipped here, and reported when its entry is written. */
function readableEntries(client: ClientName, files: ClientFile[]): unknown[] {
  return files
    .filter((other) => other.client === client)
    .flatMap(({ file }) => {
      try {
        return [readEntry(client, file)];
      } catch {
        return [];
      }
    });
}

/** One client's broken file does not keep the others from being set up. Gives the failures' messages. */
function addClientEntries(record: InstallRecord, files: ClientFile[], asked: TabReach | undefined): string[] {
  return files.flatMap(({ client, file }) => {
    try {
      const edits = record.clients.filter((edit) => edit.client === client);
      const ifNew = reachForNewEntry(readableEntries(client, files), edits);
      const { options, reach } = mcpOptionsFor(readEntry(client, file), asked, ifNew);
      const command = [...selfCommand(), 'mcp', ...options];
      const edit = addEntry(
        client,
        file,
        { command },
        // By file, since two clients may share one.
        record.clients.find((earlier) => earlier.file === file),
      );
      record.clients = [...record.clients.filter((other) => other.file !== file), edit];
      writeRecord(record);
      const entry = readEntry(client, file);
      const absent = absentBrowser(entry, file);
      const notes = [REACH_NOTES[reach], approvalNote(client, entry), absent && `${absent.detail} ${absent.fix}`];
      console.log([`wrote ${file}`, ...notes.filter(Boolean)].join('\n  '));
      return [];
    } catch (error) {
      return messageOf(error);
    }
  });
}

/**
 * A profile may be set up before its browser first starts, so a missing folder is refused only if its parent is missing
 * too.
 */
function newProfileNote(profile: string): string | undefined {
  if (fs.statSync(profile, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const check = "Compare it with the browser's --user-data-dir, which chrome://version shows.";
  if (fs.existsSync(profile) || !fs.existsSync(path.dirname(profile)))
    throw new TabwireError(`There is no folder ${profile}, so nothing was set up. ${check}`);
  return `There was no folder ${profile}, so it was made, and no browser has used it yet. ${check}`;
}

export async function setup(options: SetupOptions): Promise<void> {
  const profileNote = options.profile && newProfileNote(path.resolve(options.profile));
  const before = readRecord();
  // A manifest that was lost is written again, unless its profile has gone too.
  const earlier = before?.manifests.filter((file) => fs.existsSync(userDataFolderOf(file))) ?? [];
  const { manifests, keys } = registrationsFor(options, !before?.manifests.length);
  const clientFiles = [...new Set(options.agent)].flatMap((client) =>
    configFiles(client, thisSystem()).map((file) => ({ client, file })),
  );
  const record: InstallRecord = {
    version: VERSION,
    node: process.execPath,
    manifests: union(earlier, manifests),
    registryKeys: union(before?.registryKeys, keys),
    storeIds: union(before?.storeIds, options.extensionId),
    folders: union(
      before?.folders,
      [...earlier, ...manifests, ...clientFiles.map(({ file }) => file)].flatMap(missingFolders),
    ),
    clients: before?.clients ?? [],
  };
  // First, so that even a setup that fails half way can be taken back.
  writeRecord(record);

  const { script, extension } = copyApp(homePath('app'));
  const launcher = writeHostLauncher(homePath('bin'), script);
  const written = [script, extension, launcher, writeCliLauncher(homePath('bin'), script)];
  for (const file of record.manifests) writeManifest(file, launcher, record.storeIds);
  for (const key of record.registryKeys) await setRegistryKey(key, manifests[0] ?? '');
  for (const place of [...written, ...record.manifests, ...record.registryKeys]) console.log(`wrote ${place}`);
  const failures = addClientEntries(
    record,
    clientFiles,
    options.workspaces ? 'workspace' : options.allTabs ? 'all-tabs' : undefined,
  );

  const lastStep = options.agent
    ? 'Restart your agent.'
    : 'On that page, add Tabwire to your client under "Connect an agent".';
  console.log(`
Next, in your browser:
  1. Open chrome://extensions and switch on "Developer mode".
  2. Choose "Load unpacked" and pick this folder (if Tabwire is already listed, it reloads itself; 0.1.0 needs a press of its reload button):
       ${extension}${FOLDER_DIALOG_HINTS[process.platform] ?? ''}
  3. On the Tabwire page that opens, switch on "Let agents use this browser".
  4. Pin Tabwire from the puzzle piece in the toolbar: its icon shows what agents do, and pauses them.
  5. ${lastStep}`);
  for (const browser of sandboxedBrowsers(thisSystem()))
    console.log(`\n${browser} cannot start Tabwire's host from its sandbox. Use a browser from a .deb or .rpm.`);
  for (const policy of await forbiddingPolicies()) console.log(`\n${policy} ${POLICY_FIX}`);
  if (profileNote) console.log(`\n${profileNote}`);
  if (failures.length > 0) throw new TabwireError(failures.join('\n'));
}
