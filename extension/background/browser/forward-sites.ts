// Clears the service workers and caches of forwards that have ended.
import browser from 'webextension-polyfill';
import * as z from 'zod';
import { LOOPBACK_NAMES } from '../../../protocol/address.ts';
import type { ForwardInfo } from '../../../protocol/wire.ts';
import { isStoredStateNewer, writeStoredState } from '../../shared/stored-state.ts';

const storedSchema = z.object({
  forwardedSites: z.array(z.string()).catch([]),
  /** Stored by 0.1.0, which showed forwards under `localhost` itself and not under names of their own. */
  forwardedPorts: z.array(z.int()).catch([]),
});

/**
 * A service worker would outlive its forward and answer for whatever is next served there. Cookies and storage stay,
 * so that a sign-in outlasts a renewal. The sites are stored, so that this also happens at the next start of a browser that was killed.
 */
export async function sweepEndedSites(forwards: ForwardInfo[]): Promise<void> {
  if (await isStoredStateNewer()) return;
  const live = forwards.map(({ hostname, browserPort }) => `${hostname}:${browserPort}`);
  const { forwardedSites, forwardedPorts } = storedSchema.parse(
    await browser.storage.local.get(Object.keys(storedSchema.shape)),
  );
  const ended = [
    ...forwardedSites.filter((site) => !live.includes(site)),
    ...forwardedPorts.flatMap((port) => [...LOOPBACK_NAMES, '0.0.0.0'].map((host) => `${host}:${port}`)),
  ];
  const [first, ...others] = ended.flatMap((site) => [`http://${site}`, `https://${site}`]);
  if (first)
    await browser.browsingData.remove(
      { origins: [first, ...others] },
      { serviceWorkers: true, cacheStorage: true, cache: true },
    );
  if (first || forwardedSites.join() !== live.join())
    await writeStoredState({ forwardedSites: live, forwardedPorts: [] });
}
