// Chrome guesses how long a file stays fresh if its server sends only a date, as Django's and Python's do. A load from
// such a local server would miss the edit that was just saved, so it goes past the cache.
import { isLocalHost, parseUrl } from '../../../protocol/address.ts';
import type { TabView } from '../access/tab-view.ts';
import type { SeenRequest } from '../model/request.ts';
import { originOf } from '../model/tab-info.ts';

const isLocalUrl = (url: string): boolean => isLocalHost(parseUrl(url)?.hostname ?? '');

function hasGuessedLifetime({ type, url, responseHeaders = {} }: SeenRequest): boolean {
  if (!/^(?:document|stylesheet|script|image)$/.test(type) || !isLocalUrl(url)) return false;
  const names = Object.keys(responseHeaders).join().toLowerCase();
  return names.includes('last-modified') && !/cache-control|expires/.test(names);
}

function mayGetOldFiles(view: TabView, url: string): boolean {
  if (!isLocalUrl(url)) return false;
  const requests = view.journal.requests();
  const origin = originOf(url);
  const load = requests.findLastIndex(
    (each) => each.type === 'document' && each.frameId === view.top.id && originOf(each.url) === origin,
  );
  // If the page was loaded before the agent came, its headers are unknown, so it may have such files.
  return load < 0 ? originOf(view.top.url) === origin : requests.slice(load).some(hasGuessedLifetime);
}

/** Call before the tab loads `url`. As with a hard reload, the cache is back once the page has loaded. */
export async function avoidOldFiles(view: TabView, url: string): Promise<void> {
  if (!mayGetOldFiles(view, url)) return;
  const { id } = view.top;
  await view.sendToBrowser('Network.setCacheDisabled', { cacheDisabled: true });
  const stop = view.on('Page.frameStoppedLoading', ({ frameId }) => {
    if (frameId !== id) return;
    stop();
    view.post('Network.setCacheDisabled', { cacheDisabled: false });
  });
}
