// A site alias is a host name under `localhost` that shows a local app with separate cookies and storage.
// Each forward has one, and so has each identity.
import { LOOPBACK_NAMES, parseUrl } from '../../../protocol/address.ts';

export interface SiteAlias {
  hostname: string;
  /** The name under which the app is otherwise opened, and which its lists of origins have. */
  usualName: string;
}

export function withHostname(address: URL | string, hostname: string): URL {
  return Object.assign(new URL(address), { hostname });
}

export function hostnameOf(address: string): string {
  return parseUrl(address)?.hostname ?? '';
}

export function isReroutedAs(address: string, sentTo: string): boolean {
  return LOOPBACK_NAMES.includes(hostnameOf(address)) && withHostname(address, hostnameOf(sentTo)).href === sentTo;
}
