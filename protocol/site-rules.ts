// The rules by which the user blocks or approves a site, and which URLs each covers.
import { isLoopbackHost, isUnderHost, parseUrl } from './address.ts';
import { TabwireError } from './errors.ts';

const HOST = /^(?:[a-z\d_](?:[a-z\d_-]*[a-z\d_])?(?:\.[a-z\d_](?:[a-z\d_-]*[a-z\d_])?)*|\[[\da-f:]+\])$/;

/**
 * Normalises a site as people type it to `host` or `host:port`.
 * A rule covers its subdomains, so `*.example.com` and `https://Example.com/` are both `example.com`.
 */
export function parseSiteRule(typed: string): string {
  const text = typed
    .trim()
    .replace(/^(?:https?|\*):\/\//i, '')
    .replace(/^\*?\./, '');
  const url = /[\s@]|:\/\//.test(text) ? undefined : parseUrl(`http://${text}`);
  const host = url?.hostname.replace(/\.$/, '') ?? '';
  if (!url || !HOST.test(host) || /^[\d.]+$/.test(text) !== (text === host && /^[\d.]+$/.test(host))) {
    throw new TabwireError(
      `${JSON.stringify(typed.trim())} is not a site. Write it like example.com or localhost:3000.`,
    );
  }
  if (!/^\/\*?$/.test(url.pathname) || url.search) {
    throw new TabwireError(`A rule covers a whole site, not one page of it. Write ${host} instead.`);
  }
  // URL drops port 80, so the port is read from the text.
  const port = /:(\d+)(?:[/#]|$)/.exec(text)?.[1];
  return port ? `${host}:${Number(port)}` : host;
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' || url.protocol === 'wss:' ? 443 : 80));
}

export function splitSiteRule(rule: string): { host: string; port: number | undefined } {
  const [, host = '', port] = /^(.*?)(?::(\d+))?$/.exec(rule) ?? [];
  return { host, port: port ? Number(port) : undefined };
}

const hostOf = (url: URL): string => url.hostname.replace(/\.$/, '');

/**
 * Covers the host and its subdomains. Unlike `isBlockedBy` it adds no other names, so it is safe for rules that grant.
 */
export function matchesSiteRule(rule: string, url: URL): boolean {
  const { host, port } = splitSiteRule(rule);
  return isUnderHost(hostOf(url), host) && (port === undefined || port === portOf(url));
}

/** The unspecified addresses, and IPv4's loopback written as IPv6. */
const OTHER_LOOPBACKS = /^(?:0\.0\.0\.0|\[::\]|\[::ffff:(?:7f[\da-f]{2}:[\da-f]{1,4}|0:0)\])$/;

/** Whether this is one of the names under which a server on the browser's own machine answers. */
export function namesThisMachine(hostname: string): boolean {
  return isLoopbackHost(hostname) || hostname.endsWith('.localhost') || OTHER_LOOPBACKS.test(hostname);
}

/** For the blocked list. A port on this machine is one server, so it is blocked under all of its names. */
export function isBlockedBy(rule: string, url: URL): boolean {
  const { host, port } = splitSiteRule(rule);
  return (
    matchesSiteRule(rule, url) || (port === portOf(url) && namesThisMachine(host) && namesThisMachine(hostOf(url)))
  );
}
