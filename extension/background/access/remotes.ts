// The remote agents and forwards that the host has reported.
import browser from 'webextension-polyfill';
import * as z from 'zod';
import { urlHost } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import type { ForwardInfo, RemoteInfo } from '../../../protocol/wire.ts';
import type { Signal } from '../model/signal.ts';

const WANTED_SITES = 5;

/**
 * A service worker would outlive its forward and answer for whatever the user next serves on that port.
 * The ports are stored, so that those of a browser that was killed are swept when it next starts.
 */
async function sweepServiceWorkers(live: number[]): Promise<void> {
  const { forwardedPorts } = await browser.storage.local.get('forwardedPorts');
  const stored = z.array(z.int()).safeParse(forwardedPorts).data ?? [];
  const ended = stored.filter((port) => !live.includes(port));
  const [first, ...others] = ended.flatMap((port) =>
    ['http', 'https'].flatMap((scheme) =>
      ['localhost', '127.0.0.1', '[::1]', '0.0.0.0'].map((host) => `${scheme}://${host}:${port}`),
    ),
  );
  if (first)
    await browser.browsingData.remove(
      { origins: [first, ...others] },
      { serviceWorkers: true, cacheStorage: true, cache: true },
    );
  if (stored.join() !== live.join()) await browser.storage.local.set({ forwardedPorts: live });
}

export class Remotes {
  paired: RemoteInfo[] = [];
  forwards: ForwardInfo[] = [];
  readonly #wantedSites = new Map<string, string[]>();
  readonly #uiChanged: Signal;
  #sweeping: Promise<unknown> = Promise.resolve();

  constructor(uiChanged: Signal) {
    this.#uiChanged = uiChanged;
  }

  set(paired: RemoteInfo[], forwards: ForwardInfo[]): void {
    this.paired = paired;
    this.forwards = forwards;
    const ports = forwards.map(({ browserPort }) => browserPort);
    this.#sweeping = this.#sweeping.then(() => sweepServiceWorkers(ports)).catch(ignore);
    this.#uiChanged.emit();
  }

  forwardedPorts(scopeId: string, hostname: string): number[] {
    return this.forwards
      .filter(
        ({ scope, browserHost }) => scope.id === scopeId && ['localhost', urlHost(browserHost)].includes(hostname),
      )
      .map(({ browserPort }) => browserPort);
  }

  noteWantedSite(scopeId: string, site: string): void {
    this.#wantedSites.set(scopeId, [...new Set([...this.wantedBy(scopeId), site])].slice(-WANTED_SITES));
    this.#uiChanged.emit();
  }

  wantedBy(scopeId: string): string[] {
    return this.#wantedSites.get(scopeId) ?? [];
  }
}
