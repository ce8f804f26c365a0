// Gets back a tab that cannot be driven as it is.
import { ignore, within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { DOCUMENT_MS } from '../../../protocol/limits.ts';
import type { Tab } from './tab.ts';

const BLANK_MS = 10_000;
const RESTLESS_MS = 3000;
const HOLD_ATTEMPTS = 10;
const HOLD_RELOADS = `navigation.addEventListener('navigate', (event) => event.navigationType === 'reload' && event.preventDefault(), { signal: AbortSignal.timeout(${RESTLESS_MS}) })`;

/** Starts a navigation from outside the page, and waits until the tab has its new document. */
async function committed(tabId: number, start: () => Promise<unknown>, ms: number): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const listener = (details: { tabId: number; frameId: number; error?: string }) => {
    if (details.tabId === tabId && details.frameId === 0 && details.error !== 'net::ERR_ABORTED') resolve(true);
  };
  const events = [chrome.webNavigation.onCommitted, chrome.webNavigation.onErrorOccurred];
  for (const event of events) event.addListener(listener);
  try {
    await start();
    return !!(await within(ms, promise));
  } finally {
    for (const event of events) event.removeListener(listener);
  }
}

export function isUnloaded({ discarded, status }: chrome.tabs.Tab): boolean {
  return discarded || status === 'unloaded';
}

export async function loadIfUnloaded(tab: Tab, info: chrome.tabs.Tab): Promise<void> {
  if (!isUnloaded(info)) return;
  await tab.connection.detach();
  await tab.ask(
    committed(tab.id, () => chrome.tabs.reload(tab.id), DOCUMENT_MS),
    DOCUMENT_MS,
  );
  Object.assign(info, { discarded: false, status: 'loading' });
  await tab.ready();
  await tab.until(() => tab.loading.stage !== 'parsing', DOCUMENT_MS / 6);
}

/** A blank page gets a process of its own, which a reload would not: that waits for the stuck script for ever. */
export async function goBlank(tab: Tab): Promise<void> {
  await tab.connection.detach();
  tab.fate = 'alive';
  if (!(await committed(tab.id, () => chrome.tabs.update(tab.id, { url: 'about:blank' }), BLANK_MS))) {
    throw new TabwireError('The tab does not let go of its page. Close it with close_tab, and open another.');
  }
}

/** A page that keeps reloading would overtake the navigation that is meant to leave it. */
export async function holdIfReloading({ loading, connection }: Tab): Promise<void> {
  if (performance.now() - loading.selfReloadAt > RESTLESS_MS) return;
  for (let attempt = 0; attempt < HOLD_ATTEMPTS; attempt++) {
    const { documents, selfReloadAt } = loading;
    if (loading.fetching) await connection.root.send('Page.stopLoading').catch(ignore);
    const held = await within(
      RESTLESS_MS / HOLD_ATTEMPTS,
      connection.root.send('Runtime.evaluate', { expression: HOLD_RELOADS, silent: true }).catch(ignore),
    );
    const stayed = loading.documents === documents && loading.selfReloadAt === selfReloadAt;
    if (held && stayed && !loading.fetching && loading.expectedMs === 0) return;
  }
}

/** Recovery must not queue behind the call that the stuck page is holding up. */
export async function interruptIfStuck(tab: Tab, reason: Error): Promise<void> {
  if (tab.busy && tab.connection.attached && !tab.loading.fetching && !(await tab.answers())) tab.interrupt(reason);
}
