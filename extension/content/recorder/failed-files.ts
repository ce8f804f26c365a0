// The page knows which of its files failed. Telling the worker of every file would slow a dev server's load by a tenth.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import type { FailedFile } from '../../shared/recording.ts';

const TYPES: Record<string, FailedFile['type']> = { script: 'script', link: 'stylesheet', img: 'image' };
/** The worker hears of these by itself. */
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

/** Observers are told late. The function that this gives reports what is still waiting. */
export function watchFailedFiles(): () => void {
  const observer = new PerformanceObserver((list) => report(list.getEntries()));
  observer.observe({ type: 'resource', buffered: true });
  return () => report(observer.takeRecords());
}
