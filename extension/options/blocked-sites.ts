// What a typed entry of the blocked list means. The list of public suffixes is large, so only this page imports it.
import { getDomain } from 'tldts';
import { isLocalHost, parseUrl } from '../../protocol/address.ts';
import { TabwireError } from '../../protocol/errors.ts';
import { namesThisMachine, parseSiteRule, splitSiteRule } from '../../protocol/site-rules.ts';

/** With private suffixes, so that one tenant of a hosting service does not stand for all the others. */
const siteOf = (host: string): string => getDomain(host, { allowPrivateDomains: true }) ?? host;
const withPort = (host: string, port: number | undefined): string => (port === undefined ? host : `${host}:${port}`);
const isIpAddress = (host: string): boolean => /^(?:[\d.]+|\[.*\])$/.test(host);

/** The rule for the whole site, if this one starts with `www.`. Otherwise the rule itself. */
export function withoutWww(rule: string): string {
  const { host, port } = splitSiteRule(rule);
  return host.startsWith('www.') ? withPort(siteOf(host), port) : rule;
}

/** The host and port, if the text is a page's address rather than a name or a pattern. */
function pageAuthority(text: string): string | undefined {
  const [, scheme, authority = '', rest] =
    /^(https?:\/\/)?(?:[^/?#\s]*@(?=.*\/))?([^/?#\s]+)([/?#]\S*)?$/i.exec(text) ?? [];
  const isPattern = /^[*.]/.test(authority) || (!scheme && rest?.startsWith('//'));
  return (scheme || rest) && !isPattern && parseUrl(`http://${authority}`) ? authority : undefined;
}

/** Whoever pastes a sign-in page means the site behind it, which usually lives on other subdomains. */
export function parseBlockedSite(typed: string): string {
  const text = typed.trim();
  const authority = pageAuthority(text);
  const rule = parseSiteRule(authority ?? text);
  const { host, port } = splitSiteRule(rule);
  // On a local host or an IP address, the port tells one app from another, so it is kept.
  if (authority && (isLocalHost(host) || isIpAddress(host) || !host.includes('.'))) return withPort(siteOf(host), port);
  if (authority) return siteOf(host);
  if (/^[^.:[]+$/.test(text) && !/[.[]/.test(host) && host !== 'localhost') {
    throw new TabwireError(
      `"${text}" is only a word, and would not block a site that has it in its name. Paste the site's address, or write it like ${host}.com. For a machine of that name, write http://${host}/.`,
    );
  }
  return withoutWww(rule);
}

export function coverageOf(rule: string): string {
  const { host, port } = splitSiteRule(rule);
  if (port !== undefined && namesThisMachine(host))
    return `port ${port} on this machine, under every name: localhost, 127.0.0.1, [::1] and the like`;
  const hosts = isIpAddress(host) ? host : `${host} and all its subdomains`;
  if (port !== undefined) return `${hosts}, on port ${port} only`;
  return namesThisMachine(host) ? `${hosts}, but not this machine's other names; add a port to cover those` : hosts;
}
