// An action's requests as work to wait for. This is the one place where they are: a page's tracker only says,
// as it sends one, whether the action caused it.
import type { Facts, Work } from '../../shared/waiting/facts.ts';
import type { TabView } from '../access/tab-view.ts';
import { hasFailed, isApiCall, isOpen, isPolling, isStream, isWrite, type RequestStatus } from '../model/request.ts';

export interface NetworkScene {
  /** The moment from which times count, in ms since 1970. */
  origin: number;
  isLoad: boolean;
  /** The page is reading some answer's body. One that nobody reads may never be said to have ended. */
  isReading: boolean;
  /** The trackers knew of the action from its start, so a request that they call the page's own is. */
  trackersKnow: boolean;
  /** By id, the frames whose documents came during the action, other than the top one. */
  newFrames: Map<string | undefined, Work['newFrame']>;
}

const FILES = new Set(['document', 'script', 'stylesheet']);

/** Those since `mark` that may be the action's. */
export function trafficSince({ journal }: TabView, mark: number): RequestStatus[] {
  return journal
    .traffic(mark)
    .filter((request) => !isPolling(request) && !request.leftBehind)
    .filter(({ fromDevServer, type }) => !fromDevServer || type === 'websocket');
}

const answeredAt = ({ startedAt, headMs, ms }: RequestStatus): number => startedAt + (headMs ?? ms ?? Infinity);

function kindOf(request: RequestStatus, { isReading }: NetworkScene): Work['kind'] | undefined {
  const { type, headMs, mimeType } = request;
  if (type === 'eventsource') return 'stream';
  if (type === 'image') return 'picture';
  // The tab never hears the end of a shared worker's script.
  if (request.startsWorker) return undefined;
  if (FILES.has(type)) return 'file';
  if (!isApiCall(request) && type !== 'ping' && type !== 'websocket') return undefined;
  if (headMs === undefined) return isWrite(request) ? 'write' : 'read';
  if (type !== 'xhr' && !(type === 'fetch' && isReading)) return undefined;
  return mimeType === 'text/event-stream' ? 'stream' : 'read';
}

/** A socket or an event stream on which a server could push. Those from before the agent came are unknown. */
function mayPush({ journal, loading }: TabView): boolean {
  const isChannel = (each: RequestStatus) => isStream(each) && isOpen(each) && !each.fromDevServer && !each.leftBehind;
  return loading.documents === 0 || journal.traffic().some(isChannel);
}

export function networkFacts(
  view: TabView,
  traffic: RequestStatus[],
  scene: NetworkScene,
): Pick<Facts, 'work' | 'scriptAt' | 'writtenAt'> {
  const { origin, isLoad, trackersKnow, newFrames } = scene;
  const calls = traffic.filter(isApiCall);
  const firstAnswerAt = Math.min(...calls.map(answeredAt));
  const work = traffic.filter(isOpen).flatMap((request): Work[] => {
    const { sequence, startedAt, lastMessageAt, background, type, frameId, headMs } = request;
    const kind = kindOf(request, scene);
    if (!kind) return [];
    const isArriving = headMs !== undefined;
    const facts = {
      followsAnswer: isArriving ? isLoad : startedAt >= firstAnswerAt || type === 'websocket',
      isDoubtful: background === 'beacon' || (background === 'unrelated' && trackersKnow),
      newFrame: kind === 'file' ? undefined : newFrames.get(frameId),
      heardAt: lastMessageAt && lastMessageAt - origin,
    };
    return [{ kind, sequence, startedAt: startedAt - origin, isArriving, ...facts }];
  });
  // The load event comes after the scripts that the HTML names.
  const hasRun = ({ fromMarkup, frameId }: RequestStatus) =>
    fromMarkup && view.loading.stage === 'loaded' && frameId === view.top.id;
  const scripts = traffic.filter(
    (each) => each.type === 'script' && (!isOpen(each) || each.startsWorker) && !hasRun(each),
  );
  const writes = calls.filter((call) => isWrite(call) && !hasFailed(call) && call.headMs !== undefined);
  return {
    work,
    scriptAt:
      scripts.length > 0 ? Math.max(...scripts.map(({ startedAt, ms = 0 }) => startedAt + ms)) - origin : undefined,
    writtenAt: writes.length > 0 && mayPush(view) ? Math.max(...writes.map(answeredAt)) - origin : undefined,
  };
}
