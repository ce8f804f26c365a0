// The facts that only the network journal has: files, and calls that no tracker saw being made.
import type { QuietFacts } from '../../shared/waiting/decide.ts';
import type { WorkFacts, WorkKind } from '../../shared/waiting/facts.ts';
import type { TabView } from '../access/tab-view.ts';
import { hasFailed, isApiCall, isOpen, isStream, type Traffic } from '../model/request.ts';

function kindOf(request: Traffic, trackersKnow: boolean): WorkKind | undefined {
  const { type, status } = request;
  if (
    !isOpen(request) ||
    request.polling ||
    (request.fromDevServer && type !== 'websocket') ||
    (request.tracked && trackersKnow)
  )
    return undefined;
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
  const requests = view.journal.traffic(mark).filter(({ polling, fromDevServer }) => !polling && !fromDevServer);
  const wrote = requests.some((request) => isApiCall(request) && request.method !== 'GET' && !hasFailed(request));
  // Under a dev server an answer often leads to an `import()`, which no tracker sees.
  const isExplained = requests.length > 0 && !view.journal.hasDevServer;
  return {
    changed,
    sent: wrote ? 'write' : isExplained ? 'read' : 'nothing',
    channel: wrote && openChannels(view).length > 0 ? 'open' : view.loading.documents === 0 ? 'unknown' : 'none',
  };
}
