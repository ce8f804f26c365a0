// The remote agents and forwards that the host has reported.
import * as z from 'zod';
import { ignore } from '../../protocol/async.ts';
import type { ForwardInfo, RemoteInfo } from '../../protocol/wire.ts';
import { saveSettings, settings } from '../shared/settings.ts';
import { tabsOf, takeTabBack } from './agents/workspaces.ts';
import { stateChanged } from './signal.ts';

const WANTED_SITES = 5;

export const remoteState: { remotes: RemoteInfo[]; forwards: ForwardInfo[] } = { remotes: [], forwards: [] };
const wantedSites = new Map<string, string[]>();
let sweeping: Promise<unknown> = Promise.resolve();

export function forwardedPorts(scopeId: string, hostname: string): number[] {
  const serves = ({ browserHost }: ForwardInfo) => ['localhost', browserHost, `[${browserHost}]`].includes(hostname);
  return remoteState.forwards
    .filter((forward) => forward.scope.id === scopeId && serves(forward))
    .map(({ browserPort }) => browserPort);
}

export function noteWantedSite(scopeId: string, site: string): void {
  wantedSites.set(scopeId, [...new Set([...wantedBy(scopeId), site])].slice(-WANTED_SITES));
  stateChanged.emit();
}

export function wantedBy(scopeId: string): string[] {
  return wantedSites.get(scopeId) ?? [];
}

/**
 * A service worker would outlive its forward and answer for whatever the user next serves on that port.
 * The ports are stored, so that those of a browser that was killed are swept when it next starts.
 */
async function sweepServiceWorkers(live: number[]): Promise<void> {
  const stored =
    z.array(z.int()).safeParse((await chrome.storage.local.get('forwardedPorts')).forwardedPorts).data ?? [];
  const ended = stored.filter((port) => !live.includes(port));
  const [first, ...others] = ended.flatMap((port) =>
    ['http', 'https'].flatMap((scheme) =>
      ['localhost', '127.0.0.1', '[::1]', '0.0.0.0'].map((host) => `${scheme}://${host}:${port}`),
    ),
  );
  if (first)
    await chrome.browsingData.remove(
      { origins: [first, ...others] },
      { serviceWorkers: true, cacheStorage: true, cache: true },
    );
  if (stored.join() !== live.join()) await chrome.storage.local.set({ forwardedPorts: live });
}

/** After it has been revoked: its tabs become the user's, and its approvals go. */
export async function forgetRemote(id: string): Promise<void> {
  const { [id]: _, ...remoteSites } = settings.remoteSites;
  await Promise.all([saveSettings({ remoteSites }), ...tabsOf(id).map(takeTabBack)]);
}

export function setRemoteState(remotes: RemoteInfo[], forwards: ForwardInfo[]): void {
  Object.assign(remoteState, { remotes, forwards });
  sweeping = sweeping.then(() => sweepServiceWorkers(forwards.map(({ browserPort }) => browserPort))).catch(ignore);
  stateChanged.emit();
}
