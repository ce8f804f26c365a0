// Finds elements that react to the pointer only through a listener, which a content script cannot see.
import { mainWorldOf, type Page } from './page.ts';

const POINTER_EVENTS = /^(?:click|dblclick|contextmenu|(?:mouse|pointer)(?:down|up|enter|over)|dragover|drop)$/;
/** Each costs a round trip. The rest are found by later calls. */
const MAX_NEW = 1500;

const known = new WeakMap<Page, { seen: Set<number>; document: string | undefined }>();

export async function discoverListeners(page: Page, where: 'document' | 'newcomers'): Promise<void> {
  const { tab, session, frame } = page;
  // Asked about an object of an isolated world, Chrome 156 crashes the tab at its next garbage collection.
  const inMainWorld = { expression: 'document', uniqueContextId: mainWorldOf(tab, frame).uniqueId };
  const state = known.get(page) ?? {
    seen: new Set(),
    document: (await tab.send('Runtime.evaluate', inMainWorld, session)).result.objectId,
  };
  known.set(page, state);
  const { seen } = state;
  const objectId = where === 'document' ? state.document : await page.mainHandle(await page.call('takeNewcomers'));
  if (!objectId) return;
  const { listeners } = await tab.send('DOMDebugger.getEventListeners', { objectId, depth: -1, pierce: true }, session);

  // A framework listens for everything on its root, on behalf of the elements inside.
  const roots = new Set(
    listeners.flatMap(({ type, backendNodeId }) => (type === 'compositionupdate' && backendNodeId) || []),
  );
  const nodes = new Set(
    listeners.flatMap(({ type, backendNodeId }) => (POINTER_EVENTS.test(type) && backendNodeId) || []),
  );
  const fresh = [...nodes.difference(seen).difference(roots)].slice(0, MAX_NEW);
  if (fresh.length === 0) return;
  await page.callOnNodes('markListeners', fresh);
  for (const node of fresh) seen.add(node);
}
