// Before saying that nothing happened, work that no tracker can see gets a moment to show itself.
import type { TabView } from '../access/tab-view.ts';
import { hasFailed, isApiCall, isOpen, isStream, type Traffic } from '../model/request.ts';

export const GRACE_MS = 100;
/** The outcome of a request may be pushed on a stream. In a document from before the agent came, open ones are unknown. */
const PUSH_MS = { withStream: 1000, unknown: 500 };

const isWrite = (request: Traffic): boolean => isApiCall(request) && request.method !== 'GET' && !hasFailed(request);

/** How long to wait for a change after an action that has shown none, given the requests that it has sent. */
export function graceMs({ journal, loading }: TabView, mark: number): number {
  const sent = journal.traffic(mark).filter(({ polling }) => !polling);
  if (sent.length === 0) return GRACE_MS;
  if (!sent.some(isWrite)) return 0;
  if (journal.traffic().filter(isStream).some(isOpen)) return PUSH_MS.withStream;
  return loading.documents === 0 ? PUSH_MS.unknown : 0;
}
