// Waits until the work that an action caused is done. The trackers follow it inside each frame;
// here it is followed across documents, frames and the files that they load.
import { DOCUMENT_MS, SETTLE_MS } from '../../../protocol/limits.ts';
import { QUIET_STREAM_MS } from '../../shared/work.ts';
import type { TabView } from '../access/tab-view.ts';
import type { Frame } from '../cdp/frames.ts';
import { isApiCall, isOpen, type Traffic } from '../model/request.ts';
import type { Unfinished } from '../model/step.ts';
import { settleFrame } from '../page/tracker.ts';

/** After a document is parsed, its pictures and its load event get this long. */
const LOAD_MS = 1000;
const PICTURE_MS = 300;
/** Frames other than the top one are often adverts, which are never quiet. */
const NEW_FRAME_MS = 2500;

export interface WaitResult {
  /** False if time ran out. */
  quiet: boolean;
  /** True if a document has certainly changed. */
  changed?: boolean;
  /** Caused work that goes on. */
  unfinished: Unfinished[];
}

export interface Start {
  /** Where the journals stood. */
  mark: number;
  /** The work began before the trackers were told, so requests that they saw are waited for here too. */
  beganUntracked?: boolean;
  /** By frame, its tracker's count of activity. */
  activity: Map<Frame, number>;
}

/** Until when a request is waited for. The page's tracker decides for the calls that it saw being made. */
function awaitedUntil(request: Traffic, inNewDocument: boolean, trackersKnow: boolean): number {
  const { type, startedAt, status, lastMessageAt = startedAt } = request;
  if (!isOpen(request) || request.polling || (request.tracked && trackersKnow)) return 0;
  if (type === 'image') return startedAt + PICTURE_MS;
  // A stream that a document opens as it loads is there for later.
  if (type === 'eventsource') return inNewDocument ? 0 : lastMessageAt + QUIET_STREAM_MS;
  if (isApiCall(request) || type === 'websocket')
    return status ? 0 : startedAt + (type === 'websocket' ? QUIET_STREAM_MS : SETTLE_MS);
  return /^(?:document|script|stylesheet)$/.test(type) ? startedAt + SETTLE_MS : 0;
}

export async function settle(view: TabView, start: Start, maxMs = SETTLE_MS): Promise<WaitResult> {
  const { loading, journal } = view;
  const began = performance.now();
  let deadline = began + maxMs;
  let documentsFrom = start.mark;
  const left = () => deadline - performance.now();
  const untilDocumentLimit = () => began + DOCUMENT_MS - performance.now();
  const awaitedMs = () =>
    Math.max(
      0,
      ...journal
        .traffic(documentsFrom)
        .map((request) => awaitedUntil(request, loading.stageAt > began, !start.beganUntracked) - Date.now()),
    );
  let unfinished: Unfinished[] = [];

  while (left() > 0) {
    if (!view.hasPage) await view.ready();
    if (loading.expectedMs > 0 && !loading.fetching)
      await view.until(() => !!loading.fetching || loading.expectedMs === 0, loading.expectedMs);
    if (loading.fetching) {
      const fetchStart = performance.now();
      if (!(await view.until(() => !loading.fetching, untilDocumentLimit()))) return { quiet: false, unfinished: [] };
      // A page that reloads itself without end must not keep the call for the whole 30 s.
      deadline += performance.now() - fetchStart;
      continue;
    }
    const { documents } = loading;
    const moved = () => !!loading.fetching || loading.documents !== documents || !view.attached;
    if (loading.stageAt >= began - SETTLE_MS && loading.stage !== 'loaded') {
      // Requests of the document before never end.
      const arrival = journal
        .traffic(start.mark)
        .findLast(({ type, frameId }) => type === 'document' && frameId === view.top.id);
      documentsFrom = arrival?.sequence ?? documentsFrom;
      // A dev server's first load may take long. It is waited for as long as its files keep coming.
      const parsingLeft = () => Math.min(loading.progressAt + SETTLE_MS - performance.now(), untilDocumentLimit());
      const parsingFrom = performance.now();
      while (loading.stage === 'parsing' && !moved() && parsingLeft() > 0)
        await view.until(() => loading.stage !== 'parsing' || moved(), parsingLeft());
      if (loading.stage === 'parsing' && !moved()) return { quiet: false, unfinished: [{ kind: 'document' }] };
      if (!moved()) deadline += performance.now() - parsingFrom;
      await view.until(
        () => loading.stage === 'loaded' || moved(),
        Math.max(0, loading.stageAt + LOAD_MS - performance.now()),
      );
      if (moved()) continue;
    }

    const frames = view.frames;
    const limitIn = (frame: Frame) =>
      frame.parent && !start.activity.has(frame) ? Math.min(left(), NEW_FRAME_MS) : left();
    const answers = await Promise.all(
      frames.map((frame) => view.askUnless(settleFrame(frame, limitIn(frame)), moved, limitIn(frame) + 250)),
    );
    if (moved() || loading.expectedMs > 0) continue;
    if (!answers[0]) return { quiet: false, unfinished: [{ kind: 'script' }] };
    const running = answers.flatMap((answer) => answer?.running ?? []);
    unfinished = [...new Map(running.map((work) => [`${work.kind} ${work.ms}`, work])).values()];
    // One frame's work may have sent a message to another that had already gone quiet.
    let stirred = frames.length !== view.frames.length;
    for (const [index, frame] of frames.entries()) {
      const answer = answers[index];
      if (!answer?.quiet) continue;
      stirred ||= frames.length > 1 && answer.activity !== start.activity.get(frame);
      start.activity.set(frame, answer.activity);
    }
    if (awaitedMs() > 0) await view.until(() => awaitedMs() === 0 || moved(), Math.min(awaitedMs(), left()));
    else if (!stirred || answers.some((answer) => !answer?.quiet))
      return { quiet: answers[0].quiet && left() > 0, changed: answers.some((answer) => answer?.changed), unfinished };
  }
  return { quiet: false, unfinished };
}
