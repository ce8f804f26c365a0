// Before saying that nothing happened, work that no tracker can see gets a moment to show itself.
import { hasFailed, isOpen, type Request } from '../journal/network.ts';
import type { Tab } from '../tab/tab.ts';

export const GRACE_MS = 100;
/** The outcome of a request may be pushed on a stream. In a document from before the agent came, open ones are unknown. */
const PUSH_MS = { withStream: 1000, unknown: 500 };

const isWrite = (request: Request): boolean =>
  /^(?:fetch|xhr)$/.test(request.type) && request.method !== 'GET' && !hasFailed(request);

/** How long to wait for a change after an action that has shown none, given the requests that it sent. */
export function graceMs({ journal, loading }: Tab, sent: Request[]): number {
  if (sent.length === 0) return GRACE_MS;
  if (!sent.some(isWrite)) return 0;
  const streams = journal.network.requests.entries.filter(({ type }) => type === 'websocket' || type === 'eventsource');
  if (streams.some(isOpen)) return PUSH_MS.withStream;
  return loading.documents === 0 ? PUSH_MS.unknown : 0;
}
