// The connection from the popup or the options page to the worker.
import browser from 'webextension-polyfill';
import { TabwireError } from '../../protocol/errors.ts';
import { BUILD } from '../../protocol/release.ts';
import { type MethodParams, type MethodResult, Peer } from '../../protocol/rpc.ts';
import { pageMethods, UI_PORT, type UiState, workerMethods } from '../shared/ui-messages.ts';

const RECONNECT_MS = 200;

let peer: Peer<typeof pageMethods, typeof workerMethods>;

/**
 * Calls `show` now and whenever the state changes. Connecting again wakes a worker that Chrome has stopped.
 * After an update a page is newer than the worker, whose first message then does not name this build.
 */
export function followWorker(show: (state: UiState) => void, outdated: () => void): void {
  const port = browser.runtime.connect({ name: UI_PORT });
  peer = new Peer({
    local: pageMethods,
    remote: workerMethods,
    handlers: { show: ({ state }) => show(state) },
    send: (message) => port.postMessage(message),
  });
  port.onMessage.addListener(function first(greeting: { build?: string }) {
    port.onMessage.removeListener(first);
    if (greeting.build === BUILD) port.onMessage.addListener((message) => peer.receive(message));
    else outdated();
  });
  port.onDisconnect.addListener(() => {
    void browser.runtime.lastError;
    peer.close(new TabwireError('Tabwire is restarting. Try again.'));
    setTimeout(() => followWorker(show, outdated), RECONNECT_MS);
  });
}

export function ask<Name extends keyof typeof workerMethods>(
  name: Name,
  params: MethodParams<typeof workerMethods, Name>,
): Promise<MethodResult<typeof workerMethods, Name>> {
  return peer.request(name, params);
}
