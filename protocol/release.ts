// What identifies this release to Chrome and to Tabwire's other half: its version, build, names and storage format.
import { version } from '../package.json';

export const VERSION: string = version;
/** Tells two builds of one version apart. scripts/stamp-build.ts puts a hash of the built files after the plus. */
export const BUILD = `${VERSION}+unstamped`;
export const HOST_NAME = 'dev.tabwire.host';
/** Follows from the `key` in the extension's manifest. */
export const EXTENSION_ID = 'igobocmhlnaknlbbpojlaakfheeackkc';

/** Negative when `a` is the older version. Two builds of one version have no order. */
export function compareVersions(a: string, b: string): number {
  return a.replace(/\+.*/, '').localeCompare(b.replace(/\+.*/, ''), 'en', { numeric: true });
}

/** What to do when host and extension are of different builds. */
export function versionFix(hostVersion: string, extensionVersion: string): string {
  const order = compareVersions(hostVersion, extensionVersion);
  const reload = 'open chrome://extensions and press its reload button.';
  if (order < 0) return 'Update the host: get the newer Tabwire and run "tabwire setup".';
  return order > 0 ? `Update the extension: ${reload}` : `Run "tabwire setup", then update the extension: ${reload}`;
}

/** The format of all that the extension stores. Raising it needs a tested migration from every earlier format. */
export const STORAGE_FORMAT = 1;
