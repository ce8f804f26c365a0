// Finds elements that react to the pointer only through a listener, which a content script cannot see.
import type { Page } from './page.ts';

const POINTER_EVENTS = /^(?:click|dblclick|contextmenu|(?:mouse|pointer)(?:down|up|enter|over)|dragover|drop)$/;
/** Each costs a round trip. The rest are found by later calls. */
const MAX_NEW = 1500;

export async function discoverListeners(page: Page, where: 'document' | 'new elements'): Promise<void> {
  const { view, session, document } = page;
  const known = document.listeners;
  // Asked about an object of an isolated world, Chrome 156 crashes the tab at its next garbage collection.
  const inMainWorld = { expression: 'document', uniqueContextId: document.main.uniqueId };
  known.root ??= (await view.send('Runtime.evaluate', inMainWorld, session)).result.objectId;
  const { seen } = known;
  const objectId = where === 'document' ? known.root : await page.mainHandle(await page.call('takeNewElements'));
  if (!objectId) return;
  const { listeners } = await view.send(
    'DOMDebugger.getEventListeners',
    { objectId, depth: -1, pierce: true },
    session,
  );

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
