// Finds elements that react to the pointer only through a listener, which a content script cannot see.
import listeningSource from '../../content/listening.ts?source';
import { type ListenerScope, reactsToPointer } from '../../shared/listeners.ts';
import type { Page } from './page.ts';

/** Each costs a round trip. The rest are found by later calls. */
const MAX_NEW = 1500;

/** Reaches into closed shadow roots, but describes every listener at length: thousands take seconds. */
async function askDebugger(page: Page, where: ListenerScope): Promise<void> {
  const seen = page.document.listeningNodes;
  // Asked about an object of an isolated world, Chrome 156 crashes the tab at its next garbage collection.
  const objectId = await page.mainHandle(await page.call('takeUnsearched', where === 'document'));
  const params = { objectId, depth: -1, pierce: true };
  const { listeners } = await page.view.send('DOMDebugger.getEventListeners', params, page.session);
  const fresh = [...Map.groupBy(listeners, ({ backendNodeId }) => backendNodeId)]
    .flatMap(([node, own]) => (node && !seen.has(node) && reactsToPointer(own.map(({ type }) => type)) ? node : []))
    .slice(0, MAX_NEW);
  if (fresh.length === 0) return;
  await page.callOnNodes('markListeners', fresh);
  for (const node of fresh) seen.add(node);
}

export async function discoverListeners(page: Page, where: ListenerScope): Promise<void> {
  const { key, main } = page.document;
  const params = {
    expression: `(\n${listeningSource}\n)(getEventListeners, ${JSON.stringify(key)}, '${where}')`,
    uniqueContextId: main.uniqueId,
    includeCommandLineAPI: true,
    silent: true,
  };
  const { result } = await page.view.send('Runtime.evaluate', params, page.session);
  if (result.value === true) return;
  const hadStopped = await page.call('answerListenerSearches', key);
  await (hadStopped ? discoverListeners(page, where) : askDebugger(page, where));
}
