// The part of a tab's journal that is about the page that it shows now. The badge, the popup and reports all go by it.
import { hasFailed, isApiCall, isFavicon } from '../model/request.ts';
import type { ConsoleEntry } from './console-journal.ts';
import type { Journal } from './journal.ts';
import type { JournalRequest } from './network-journal.ts';

const withoutHash = (url = ''): string => url.replace(/#.*/, '');

export function failedRequests({ console, network }: Journal): JournalRequest[] {
  const { since, url, earlierSince } = console.page;
  const all = network.requests.entries;
  const document = all.findLast(
    ({ type, startedAt, url: asked }) =>
      type === 'document' && startedAt >= earlierSince && startedAt <= since && withoutHash(asked) === withoutHash(url),
  );
  // A page's files are requested before its navigation is announced. API calls are the previous page's until the answer
  // came.
  const filesFrom = document?.startedAt ?? since;
  const callsFrom = Math.min(since, filesFrom + (document?.headMs ?? document?.ms ?? 0));
  return all.filter(
    (request) =>
      hasFailed(request) &&
      request.type !== 'preflight' &&
      !isFavicon(request.url) &&
      request.startedAt >= Math.max(console.clearedAt, isApiCall(request) ? callsFrom : filesFrom),
  );
}

/** Chrome has a line of its own for each failed request, which is left out where `failed` has that request. */
export function pageMessages({ console }: Journal, failed: JournalRequest[]): ConsoleEntry[] {
  const failedByUrl = Map.groupBy(failed, ({ url }) => withoutHash(url));
  // Messages of one millisecond keep the order in which they were logged.
  const logged = new Set(console.ring.entries);
  const all = [...console.problems.entries.filter((entry) => !logged.has(entry)), ...logged];
  return all
    .filter(({ sequence }) => sequence > console.page.mark)
    .sort((a, b) => a.time - b.time)
    .flatMap((entry) => {
      if (entry.kind !== 'request' || entry.level !== 'error') return entry;
      const count = entry.count - (failedByUrl.get(withoutHash(entry.about))?.splice(0, entry.count).length ?? 0);
      return count > 0 && !isFavicon(entry.about) ? { ...entry, count } : [];
    });
}

/**
 * Counts logged and uncaught errors and failed requests, so that the number is the same with or without the debugger.
 */
export function errorCount(journal: Journal): number {
  const failed = failedRequests(journal);
  const lines = pageMessages(journal, failed).filter(({ kind, level }) => kind === 'request' && level === 'error');
  return lines.reduce((sum, { count }) => sum + count, journal.console.counts.error + failed.length);
}
