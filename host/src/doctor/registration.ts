// Checks that the browser which the user really uses can find the host. `setup` may have registered it with another.
import fs from 'node:fs';
import {
  type BrowserFolder,
  browserFolderAt,
  browserFoldersInUse,
  hasExtension,
  setupCommandFor,
} from '../install/browser-folders.ts';
import type { InstallRecord } from '../install/install-record.ts';
import { hasRegistryKey, manifestIn, readManifest, registryKeys, userDataFolderOf } from '../install/registration.ts';
import { knownProfiles } from '../state/browser-profile.ts';
import { homePath } from '../state/home.ts';
import { isUnreadable } from '../system-errors.ts';
import { broken, type Diagnosis, unknown, warning } from './diagnosis.ts';

async function isRegistered({ folder, browser = 'chrome' }: BrowserFolder): Promise<boolean> {
  if (process.platform === 'win32')
    return (await Promise.all(registryKeys([browser, 'chrome']).map(hasRegistryKey))).includes(true);
  return fs.existsSync(readManifest(manifestIn(folder))?.path ?? '');
}

function unregistered(place: BrowserFolder, severity: typeof broken, why: string): Diagnosis {
  const name = place.browser ?? 'The browser with --user-data-dir';
  return severity('manifest', `${name} (${place.folder}) ${why}.`, `Run "${setupCommandFor(place)}".`);
}

function noHost(isLoaded: boolean): Diagnosis {
  const elsewhere = 'If that page says that the host is not registered, do as it says.';
  if (isLoaded || knownProfiles().length > 0) {
    const fix = `Open the browser, and see that Tabwire is switched on in its options page. ${elsewhere}`;
    return broken('host', 'No host is running.', fix);
  }
  const fix = `On chrome://extensions, choose "Load unpacked" with ${homePath('app', 'extension')}, then switch Tabwire on in its options page. ${elsewhere}`;
  return broken('extension', 'No extension has ever connected.', fix);
}

/** While a host runs, some browser works, and another that does not is only worth a warning. */
export async function checkRegistrations(record: InstallRecord | undefined, hostRuns: boolean): Promise<Diagnosis[]> {
  const recorded = record?.manifests.map((file) => browserFolderAt(userDataFolderOf(file))) ?? [];
  const isRecorded = ({ folder }: BrowserFolder) => recorded.some((place) => place.folder === folder);
  const inUse = await browserFoldersInUse();
  const registered = await Promise.all(inUse.map(isRegistered));
  const isLoaded = (place: BrowserFolder) => hasExtension(place, record?.storeIds ?? []);
  // A manifest that setup wrote and that has gone is reported by `checkInstallation`.
  const lacking = inUse.filter(
    (place, index) => !registered[index] && !isRecorded(place) && !isUnreadable(manifestIn(place.folder)),
  );
  const loadedButUnregistered = lacking.filter(isLoaded);
  const found = loadedButUnregistered.map((place) =>
    unregistered(place, hostRuns ? warning : broken, 'has the extension, but the host is not registered with it'),
  );
  if (hostRuns) return found;
  const ready = [...recorded, ...inUse.filter((place, index) => place.browser && registered[index])];
  if (ready.some(isLoaded)) return [...found, noHost(true)];
  if (found.length > 0) return found;
  const canWork = ready.some(({ folder, browser }) => !browser || inUse.some((place) => place.folder === folder));
  const why = canWork ? 'cannot start the host, which matters if it is the one you use' : 'cannot start the host';
  const unreadable = [...new Set([...recorded, ...inUse].map(({ folder }) => folder))].filter(isUnreadable);
  return [
    ...unreadable.map((folder) => unknown('extension', folder, 'the extension is loaded there')),
    ...lacking.map((place) => unregistered(place, canWork ? warning : broken, why)),
    noHost(false),
  ];
}
