// A forward's host name, URL and line in a reply. The worker and a remote agent's own process both write these.
import { urlHost } from './address.ts';
import type { ForwardInfo } from './wire.ts';

/**
 * Directly under `localhost`. A browser lets no subdomain set a cookie for that name, so two forwards share no cookies.
 */
export function forwardHostname(scopeDigest: string): string {
  return `fwd-${scopeDigest.slice(0, 12)}.localhost`;
}

export function isForwardHostname(hostname: string): boolean {
  return /(?:^|\.)fwd-[\da-f]{12}\.localhost$/.test(hostname);
}

export function forwardUrl({ hostname, browserPort }: ForwardInfo): string {
  return `http://${hostname}:${browserPort}/`;
}

export function forwardLine(forward: ForwardInfo): string {
  const { id, browserHost, browserPort, targetHost, targetPort, state, bytes, connections, problem } = forward;
  const address = state === 'ended' ? '' : ` as ${forwardUrl(forward)}`;
  const route = `${id} browser ${urlHost(browserHost)}:${browserPort} -> target ${urlHost(targetHost)}:${targetPort}${address}`;
  const seconds = Math.max(0, Math.ceil((forward.expiresAt - Date.now()) / 1000));
  const life =
    state === 'ended' ? [] : [`${seconds} s left`, `${connections} connection${connections === 1 ? '' : 's'}`];
  return `${route} ${[state, ...life, `${bytes} bytes`].join(', ')}${problem ? `; ${problem}` : ''}`;
}
