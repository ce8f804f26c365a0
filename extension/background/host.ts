// The link to the host as the rest of the worker sees it.
import { TabwireError } from '../../protocol/errors.ts';
import type { Peer } from '../../protocol/rpc.ts';
import type { extensionMethods, hostMethods } from '../../protocol/wire.ts';
import type { UiState } from '../shared/ui.ts';

export type HostPeer = Peer<typeof extensionMethods, typeof hostMethods>;

export const link: UiState['link'] & { peer?: HostPeer } = {};

export function host(): HostPeer {
  if (!link.peer) throw new TabwireError("Tabwire's host is not running. Its options page says why.");
  return link.peer;
}
