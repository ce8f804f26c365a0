// The remote agents and forwards that the host has reported.
import { isUnderHost, LOOPBACK_NAMES } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { portOf } from '../../../protocol/site-rules.ts';
import type { ForwardInfo, RemoteInfo } from '../../../protocol/wire.ts';
import { sweepEndedSites } from '../browser/forward-sites.ts';
import { Signal } from '../model/signal.ts';

const WANTED_SITES = 5;

export class Remotes {
  paired: RemoteInfo[] = [];
  forwards: ForwardInfo[] = [];
  readonly changed = new Signal();
  readonly #wantedSites = new Map<string, string[]>();
  readonly #uiChanged: Signal;
  #sweeping: Promise<unknown> = Promise.resolve();

  constructor(uiChanged: Signal) {
    this.#uiChanged = uiChanged;
  }

  set(paired: RemoteInfo[], forwards: ForwardInfo[]): void {
    this.paired = paired;
    this.forwards = forwards;
    this.changed.emit();
    this.#sweeping = this.#sweeping.then(() => sweepEndedSites(forwards)).catch(ignore);
    this.#uiChanged.emit();
  }

  /** The forward that an address leads to, by the forward's host name or by a loopback name with its port. */
  forwardAt(url: URL): ForwardInfo | undefined {
    return this.forwards.find(
      ({ hostname, browserPort }) =>
        browserPort === portOf(url) && (LOOPBACK_NAMES.includes(url.hostname) || isUnderHost(url.hostname, hostname)),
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
