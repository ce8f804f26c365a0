import { version } from '../package.json';

export const VERSION: string = version;
export const HOST_NAME = 'dev.tabwire.host';
/** Follows from the `key` in the extension's manifest. */
export const EXTENSION_ID = 'igobocmhlnaknlbbpojlaakfheeackkc';

/** Negative when `a` is the older version. */
export function compareVersions(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}
