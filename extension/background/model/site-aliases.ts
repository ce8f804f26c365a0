// Names under `localhost` that have cookies and storage of their own: a forward's, and an identity's.
import { isWebUrl, LOOPBACK_NAMES, parseUrl } from '../../../protocol/address.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { isForwardHostname } from '../../../protocol/forwards.ts';
import { quote } from '../../shared/text.ts';

export interface SiteAlias {
  hostname: string;
  /** The name under which the app is otherwise opened, and which its lists of origins have. */
  usualName: string;
}

const HOST_LABEL = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;
/** Forwards' names, and those that a browser reads as Punycode. */
const RESERVED = /^(?:fwd-|xn--)/;

export function parseIdentity(given: string): string {
  const name = given.trim().toLowerCase();
  if (HOST_LABEL.test(name) && !RESERVED.test(name)) return name;
  throw new TabwireError(
    `${quote(given.slice(0, 80))} cannot be an identity, whose name becomes part of a host name. Use up to 63 of a-z, 0-9 and inner hyphens, such as "alice", with no "fwd-" or "xn--" in front.`,
  );
}

export function withHostname(address: URL | string, hostname: string): URL {
  return Object.assign(new URL(address), { hostname });
}

/** `parent` is a forward's name, where the app is behind one. */
export function identityHostname(name: string, parent = 'localhost'): string {
  return `${name}.${parent}`;
}

/** An address on a loopback name or a forward's, as the identity has it. Undefined for any other host. */
export function inIdentity(name: string, url: URL): URL | undefined {
  const [first, ...rest] = url.hostname.split('.');
  const isBase = (labels: string[]) => labels.length === 2 && isForwardHostname(labels.join('.'));
  if (!isWebUrl(url)) return undefined;
  if (LOOPBACK_NAMES.includes(url.hostname)) return withHostname(url, identityHostname(name));
  if (isBase(url.hostname.split('.'))) return withHostname(url, identityHostname(name, url.hostname));
  return first === name && (rest.join('.') === 'localhost' || isBase(rest)) ? url : undefined;
}

export function hostnameOf(address: string): string {
  return parseUrl(address)?.hostname ?? '';
}

export function isReroutedAs(address: string, sentTo: string): boolean {
  return LOOPBACK_NAMES.includes(hostnameOf(address)) && withHostname(address, hostnameOf(sentTo)).href === sentTo;
}
