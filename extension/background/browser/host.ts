// The host as the rest of the worker sees it.
import { TabwireError } from '../../../protocol/errors.ts';
import type { Peer } from '../../../protocol/rpc.ts';
import type { Endpoint, extensionMethods, hostMethods } from '../../../protocol/wire.ts';
import type { Problem } from '../../shared/ui-messages.ts';
import { faultOf, isFault } from '../model/errors.ts';

export type HostPeer = Peer<typeof extensionMethods, typeof hostMethods>;

/** With neither an endpoint nor a problem, the bridge is off or connecting. */
export class Host {
  peer: HostPeer | undefined;
  endpoint: Endpoint | undefined;
  problem: Problem | undefined;
  /** For each script that the host is running, by id, the function that receives its messages. */
  readonly scripts = new Map<string, (message: string) => void>();

  get connected(): HostPeer {
    if (!this.peer) throw new TabwireError("Tabwire's host is not running. Its options page says why.");
    return this.peer;
  }

  /** Has the host log the error if it is a mistake of ours. */
  logIfFault(error: unknown, during: string): void {
    if (!isFault(error)) return;
    console.error(error);
    this.peer?.notify('logFault', { fault: faultOf(error, during) });
  }
}
