// The facts that only the network journal has: files, and calls that no tracker saw being made.
import type { QuietFacts } from '../../shared/waiting/decide.ts';
import type { WorkFacts, WorkKind } from '../../shared/waiting/facts.ts';
import type { TabView } from '../access/tab-view.ts';
import { hasFailed, isApiCall, isOpen, isStream, type Traffic } from '../model/request.ts';

function kindOf(request: Traffic, trackersKnow: boolean): WorkKind | undefined {
  const { type, status } = request;
  if (!isOpen(request) || request.polling || (request.tracked && trackersKnow)) return undefined;
  if (isApiCall(request)) return status ? undefined : 'request';
  if (request.startsWorker) return 'beacon';
  if (type === 'websocket') return status ? undefined : 'connection';
  if (type === 'eventsource') return 'stream';
  return type === 'image' ? 'picture' : /^(?:document|script|stylesheet)$/.test(type) ? 'file' : undefined;
}

/** On the clock of `Date.now`. */
export function networkWork(traffic: readonly Traffic[], trackersKnow: boolean): WorkFacts[] {
  return traffic.flatMap((request) => {
    const { startedAt, lastMessageAt: at } = request;
    const kind = kindOf(request, trackersKnow);
    return kind ? { kind, startedAt, heard: at ? { firstAt: at, lastAt: at, longestGap: 0 } : undefined } : [];
  });
}

export function openChannels({ journal }: TabView): Traffic[] {
  return journal.traffic().filter((request) => isStream(request) && isOpen(request) && !request.fromDevServer);
}

export function quietFacts(view: TabView, mark: number, changed: boolean): QuietFacts {
  const requests = view.journal.traffic(mark).filter(({ polling }) => !polling);
  const wrote = requests.some((request) => isApiCall(request) && request.method !== 'GET' && !hasFailed(request));
  return {
    changed,
    sent: wrote ? 'write' : requests.length > 0 ? 'read' : 'nothing',
    channel: wrote && openChannels(view).length > 0 ? 'open' : view.loading.documents === 0 ? 'unknown' : 'none',
  };
}
