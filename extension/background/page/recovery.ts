// Recovers a tab that cannot be driven: one that is discarded, stuck in a script, or reloading without end.
import browser from 'webextension-polyfill';
import { ignore, within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { DOCUMENT_MS } from '../../../protocol/limits.ts';
import type { TabView } from '../access/tab-view.ts';
import { expression } from '../cdp/page-functions.ts';
import { isUnloaded } from '../model/tab-info.ts';
import type { Pages } from './pages.ts';

const BLANK_MS = 10_000;
const RELOADING_MS = 3000;
const HOLD_ATTEMPTS = 10;

/** Runs in the page. */
function holdReloads(ms: number): void {
  const hold = (event: NavigateEvent) => event.navigationType === 'reload' && event.preventDefault();
  navigation.addEventListener('navigate', hold, { signal: AbortSignal.timeout(ms) });
}

/** Starts a navigation from outside the page, and waits until the tab has its new document. */
async function committed(tabId: number, start: () => Promise<unknown>, ms: number): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const listener = (details: { tabId: number; frameId: number; error?: string }) => {
    if (details.tabId === tabId && details.frameId === 0 && details.error !== 'net::ERR_ABORTED') resolve(true);
  };
  const events = [browser.webNavigation.onCommitted, browser.webNavigation.onErrorOccurred];
  for (const event of events) event.addListener(listener);
  try {
    await start();
    return !!(await within(ms, promise));
  } finally {
    for (const event of events) event.removeListener(listener);
  }
}

export async function loadIfUnloaded(pages: Pages): Promise<void> {
  const { view } = pages;
  if (!isUnloaded(view.info)) return;
  await view.detach();
  const loaded = committed(view.id, () => browser.tabs.reload(view.id), DOCUMENT_MS);
  await view.ask(loaded, DOCUMENT_MS);
  view.info = { ...view.info, discarded: false, status: 'loading' };
  await pages.ready();
  await view.until(() => view.loading.stage !== 'parsing', DOCUMENT_MS / 6);
}

/** A blank page gets a new process. A reload would keep the old one, and wait for its stuck script for ever. */
export async function goBlank(view: TabView): Promise<void> {
  await view.detach();
  if (!(await committed(view.id, () => browser.tabs.update(view.id, { url: 'about:blank' }), BLANK_MS)))
    throw new TabwireError('The tab does not let go of its page. Close it with close_tab, and open another.');
}

/** Stops a page from reloading itself for a while, since that would cancel the navigation that is meant to leave it. */
export async function holdIfReloading(view: TabView): Promise<void> {
  const { loading } = view;
  if (performance.now() - loading.selfReloadAt > RELOADING_MS) return;
  for (let attempt = 0; attempt < HOLD_ATTEMPTS; attempt++) {
    const { documents, selfReloadAt } = loading;
    if (loading.fetching) await view.sendToBrowser('Page.stopLoading').catch(ignore);
    const params = { expression: expression(holdReloads, RELOADING_MS), silent: true };
    const holding = view.sendToBrowser('Runtime.evaluate', params).catch(ignore);
    const held = await within(RELOADING_MS / HOLD_ATTEMPTS, holding);
    const stayed = loading.documents === documents && loading.selfReloadAt === selfReloadAt;
    if (held && stayed && !loading.fetching && loading.expectedMs === 0) return;
  }
}
