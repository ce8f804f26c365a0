// Turns an action's requests into work to wait for. Requests are waited for only here. The tracker in the page just
// marks those that the action did not cause.
import type { Facts, Work } from '../../shared/waiting/facts.ts';
import type { TabView } from '../access/tab-view.ts';
import { hasFailed, isApiCall, isOpen, isPolling, isStream, isWrite, type RequestStatus } from '../model/request.ts';

export interface NetworkScene {
  /** The moment from which times count, in ms since 1970. */
  origin: number;
  isLoad: boolean;
  /** The page is reading the body of some response. Chrome may never report the end of a body that nobody reads. */
  isReading: boolean;
  /** The trackers knew of the action from its start, so they can be believed when they mark a request as unrelated. */
  trackersKnow: boolean;
  /** By id, the frames whose documents came during the action, other than the top one. */
  newFrames: Map<string | undefined, Work['newFrame']>;
}

const FILES = new Set(['document', 'script', 'stylesheet']);

/** The requests since `mark` that may be the action's. */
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

/**
 * Whether a server could push on a socket or an event stream. A page from before the agent came may have one unseen.
 */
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
