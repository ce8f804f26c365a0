// Tells when Chrome's Local Network Access keeps a public page's request from this machine or its network.
// Chrome announces no prompt, and the request that waits for it looks like one to a slow server.
import { isLocalHost, isLoopbackHost, isUnderHost, parseUrl } from '../../../protocol/address.ts';
import type { TabView } from '../access/tab-view.ts';
import { permissionState } from '../cdp/prompts.ts';
import { isOpen, type LocalNetworkHold, type SeenRequest } from '../model/request.ts';

function asksToBePublic({ responseHeaders = {} }: SeenRequest): boolean {
  return Object.entries(responseHeaders).some(
    ([name, value]) => /^content-security-policy$/i.test(name) && value.includes('treat-as-public-address'),
  );
}

async function holdOn(view: TabView, request: SeenRequest): Promise<LocalNetworkHold | undefined> {
  const frame = view.frameById(request.frameId);
  const [from, to] = [parseUrl(frame?.url ?? ''), parseUrl(request.url)];
  if (!frame?.main || !from || !to || !view.reachesFrame(frame)) return undefined;
  const document = view.journal.requests().findLast(({ type, frameId }) => type === 'document' && frameId === frame.id);
  // A mocked document came from no address, so Chrome does not take it for a local one.
  const hold = { requestId: request.id, isPageMocked: document?.servedBy === 'mock' };
  if (request.failure) return { ...hold, denied: true };
  const isPublic = !isLocalHost(from.hostname) || hold.isPageMocked || (document && asksToBePublic(document));
  if (!isPublic || !isLocalHost(to.hostname) || from.origin === to.origin || view.dialog) return undefined;
  const isLoopback = isLoopbackHost(to.hostname) || isUnderHost(to.hostname, 'localhost');
  const state = await permissionState(
    frame.main.session,
    frame.main.id,
    isLoopback ? 'loopback-network' : 'local-network',
  );
  return state === 'prompt' ? { ...hold, denied: false } : undefined;
}

export async function findLocalNetworkHold(
  view: TabView,
  requests: SeenRequest[],
): Promise<LocalNetworkHold | undefined> {
  const request = requests.findLast(
    (each) =>
      each.failure?.includes('LocalNetworkAccessPermissionDenied') ||
      (isOpen(each) && !each.leftBehind && each.type !== 'document' && view.journal.isUnsent(each.id)),
  );
  return request && holdOn(view, request);
}
