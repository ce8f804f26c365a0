// Reports the scripts, style sheets and images that failed to load. The worker could learn that from `webRequest`, but
// hearing of every file there slows a dev server's page load by a tenth.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import type { FailedFile } from '../../shared/recorder-notes.ts';

const TYPES: Record<string, FailedFile['type']> = { script: 'script', link: 'stylesheet', img: 'image' };
/** The worker does hear of these from `webRequest`. */
const CALLS = /^(?:fetch|xmlhttprequest|i?frame)$/;

function report(entries: PerformanceEntryList): void {
  for (const entry of entries as PerformanceResourceTiming[]) {
    if (entry.responseStatus < 400 || CALLS.test(entry.initiatorType) || !browser.runtime?.id) continue;
    const file: FailedFile = {
      url: entry.name,
      type: TYPES[entry.initiatorType] ?? 'other',
      status: entry.responseStatus,
      startedAt: Date.now() - performance.now() + entry.startTime,
      ms: entry.duration,
    };
    browser.runtime.sendMessage(file).catch(ignore);
  }
}

/** Of a file that was fetched from another origin without CORS, the page learns only that it failed. */
function reportForeign({ target, isTrusted }: Event): void {
  const isFile =
    target instanceof HTMLScriptElement || target instanceof HTMLImageElement || target instanceof HTMLLinkElement;
  if (!isTrusted || !isFile || target.crossOrigin !== null || target.matches('[type=module],[rel=modulepreload]'))
    return;
  const url = 'href' in target ? target.href : ('currentSrc' in target && target.currentSrc) || target.src;
  if (!url.startsWith('http') || url.startsWith(`${origin}/`) || !browser.runtime?.id) return;
  const file: FailedFile = { url, type: TYPES[target.localName] ?? 'other', startedAt: Date.now(), ms: 0 };
  browser.runtime.sendMessage(file).catch(ignore);
}

/** An observer is called late. The function that this returns reports at once what is waiting for it. */
export function watchFailedFiles(): () => void {
  addEventListener('error', reportForeign, { capture: true });
  const observer = new PerformanceObserver((list) => report(list.getEntries()));
  observer.observe({ type: 'resource', buffered: true });
  return () => report(observer.takeRecords());
}
