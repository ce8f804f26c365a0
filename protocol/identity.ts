import { version } from '../package.json';

export const VERSION: string = version;
export const HOST_NAME = 'dev.tabwire.host';
/** Follows from the `key` in the extension's manifest. */
export const EXTENSION_ID = 'igobocmhlnaknlbbpojlaakfheeackkc';

/** Negative when `a` is the older version. */
export function compareVersions(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}

/** What to do when host and extension are of different versions. */
export function versionFix(hostVersion: string, extensionVersion: string): string {
  return compareVersions(hostVersion, extensionVersion) < 0
    ? 'Update the host: get the newer Tabwire and run "tabwire setup".'
    : 'Update the extension: open chrome://extensions and press its reload button.';
}

/** Of all that the extension stores. Raising it needs a tested migration from every earlier format. */
export const STORAGE_FORMAT = 1;
