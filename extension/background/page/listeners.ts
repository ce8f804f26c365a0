// Finds elements that react to the pointer only through a listener, which a content script cannot see.
import type { Page } from './page.ts';

const POINTER_EVENTS = /^(?:click|dblclick|contextmenu|(?:mouse|pointer)(?:down|up|enter|over)|dragover|drop)$/;
/** Each costs a round trip. The rest are found by later calls. */
const MAX_NEW = 1500;

const known = new WeakMap<Page, Set<number>>();

export async function discoverListeners(page: Page, where: 'document' | 'newcomers'): Promise<void> {
  const rootId = await page.call(where === 'document' ? 'rootId' : 'takeNewcomers');
  // Asked about an object of an isolated world, Chrome 156 corrupts the page's heap and crashes it later.
  const objectId = await page.mainHandle(rootId);
  const params = { objectId, depth: -1, pierce: true };
  const { listeners } = await page.tab.send('DOMDebugger.getEventListeners', params, page.session);
  page.releaseObjects();
  const seen = known.get(page) ?? new Set();
  known.set(page, seen);
  const nodes = new Set(
    listeners.flatMap(({ type, backendNodeId }) => (POINTER_EVENTS.test(type) && backendNodeId) || []),
  );
  const fresh = [...nodes.difference(seen)].slice(0, MAX_NEW);
  if (fresh.length === 0) return;
  await page.callOnNodes('markListeners', fresh);
  for (const node of fresh) seen.add(node);
}
