import { parseUrl } from './address.ts';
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

export function matchesSiteRule(rule: string, url: URL): boolean {
  const [, host, port] = /^(.*?)(?::(\d+))?$/.exec(rule) ?? [];
  const name = url.hostname.replace(/\.$/, '');
  return (name === host || name.endsWith(`.${host}`)) && (!port || Number(port) === portOf(url));
}
