// The remote agents and forwards that the host has reported.
import { isUnderHost } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { FORWARD_ALIASES } from '../../../protocol/forward-line.ts';
import { portOf } from '../../../protocol/site-rules.ts';
import type { ForwardInfo, RemoteInfo } from '../../../protocol/wire.ts';
import { redirectTls, sweepEndedSites } from '../browser/forward-sites.ts';
import type { Signal } from '../model/signal.ts';

const WANTED_SITES = 5;

export class Remotes {
  paired: RemoteInfo[] = [];
  forwards: ForwardInfo[] = [];
  readonly #wantedSites = new Map<string, string[]>();
  readonly #uiChanged: Signal;
  #redirecting: Promise<unknown> = Promise.resolve();
  #sweeping: Promise<unknown> = Promise.resolve();

  constructor(uiChanged: Signal) {
    this.#uiChanged = uiChanged;
  }

  set(paired: RemoteInfo[], forwards: ForwardInfo[]): void {
    this.paired = paired;
    this.forwards = forwards;
    this.#redirecting = this.#redirecting.then(() => redirectTls(forwards)).catch(ignore);
    this.#sweeping = this.#sweeping.then(() => sweepEndedSites(forwards)).catch(ignore);
    this.#uiChanged.emit();
  }

  /** The forward that an address leads to, by its own name or a loopback one. */
  forwardAt(url: URL): ForwardInfo | undefined {
    return this.forwards.find(
      ({ hostname, browserPort }) =>
        browserPort === portOf(url) && (FORWARD_ALIASES.includes(url.hostname) || isUnderHost(url.hostname, hostname)),
    );
  }

  noteWantedSite(scopeId: string, site: string): void {
    this.#wantedSites.set(scopeId, [...new Set([...this.wantedBy(scopeId), site])].slice(-WANTED_SITES));
    this.#uiChanged.emit();
  }

  wantedBy(scopeId: string): string[] {
    return this.#wantedSites.get(scopeId) ?? [];
  }
}
