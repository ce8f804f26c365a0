// Asks the debugger which elements have pointer listeners, for those that were added before the tracker was there.
import { POINTER_EVENTS, ROOT_EVENT } from '../../shared/page-protocol.ts';
import { PageGone } from '../model/errors.ts';
import type { Page } from './page.ts';

/** Each node costs a round trip, so the rest are left to later calls. */
const MAX_NEW = 1500;

async function listeningNodesIn(page: Page, id: number): Promise<number[]> {
  // Asked about an object of an isolated world, Chrome 156 crashes the tab at its next garbage collection.
  const params = { objectId: await page.mainHandle(id, 'kept'), depth: -1, pierce: true };
  const { listeners } = await page.view.send('DOMDebugger.getEventListeners', params, page.session);
  page.session.post('Runtime.releaseObject', { objectId: params.objectId });
  const nodesWith = (types: string[]) =>
    new Set(listeners.flatMap(({ type, backendNodeId }) => (types.includes(type) && backendNodeId) || []));
  return [...nodesWith(POINTER_EVENTS).difference(nodesWith([ROOT_EVENT]))];
}

export async function discoverListeners(page: Page, where: 'document' | 'new elements'): Promise<void> {
  const parts = await page.call('takeUnsearched', where === 'document');
  if (parts.length === 0) return;
  // A part may have left the page meanwhile.
  const searches = parts.map((id) =>
    listeningNodesIn(page, id).catch((error: unknown) => {
      if (error instanceof PageGone) return [];
      throw error;
    }),
  );
  const seen = page.document.listeningNodes;
  const unknown = [...new Set((await Promise.all(searches)).flat()).difference(seen)];
  const fresh = unknown.slice(0, MAX_NEW);
  if (fresh.length > 0) await page.callOnNodes('markListeners', fresh);
  for (const node of fresh) seen.add(node);
  if (where === 'document' && unknown.length <= MAX_NEW) await page.call('noteSearched');
}
