// Waits until the work that an action caused is done. The trackers follow it inside each frame;
// here it is followed across documents, frames and the files that they load.
import { DOCUMENT_MS, SETTLE_MS } from '../../../protocol/limits.ts';
import { isOpen, type Request } from '../journal/network.ts';
import { reachableFrames } from '../page/page.ts';
import { settleFrame } from '../page/scripts.ts';
import type { Frame } from '../tab/frames.ts';
import type { Tab } from '../tab/tab.ts';

/** After a document is parsed, its pictures and its load event get this long. */
const LOAD_MS = 1000;
const PICTURE_MS = 300;
/** Frames other than the top one are often adverts, which are never quiet. */
const NEW_FRAME_MS = 2500;
const QUIET_STREAM_MS = 1200;

export interface Outcome {
  /** False if time ran out. */
  quiet: boolean;
  /** True if a document has certainly changed. */
  changed?: boolean;
  /** Caused work that goes on. */
  running: string[];
}

export interface Start {
  /** Where the journals stood. */
  sequence: number;
  /** By frame, its tracker's count of activity. */
  activity: Map<Frame, number>;
}

/** Until when a request is waited for. The page's tracker decides for the calls that it saw being made. */
function awaitedUntil(request: Request, inNewDocument: boolean): number {
  const { type, startedAt, status, lastMessageAt = startedAt } = request;
  if (!isOpen(request) || request.routine || request.tracked) return 0;
  if (type === 'image') return startedAt + PICTURE_MS;
  // A stream that a document opens as it loads is there for later.
  if (type === 'eventsource') return inNewDocument ? 0 : lastMessageAt + QUIET_STREAM_MS;
  if (/^(?:fetch|xhr|websocket)$/.test(type))
    return status ? 0 : startedAt + (type === 'websocket' ? QUIET_STREAM_MS : SETTLE_MS);
  return /^(?:document|script|stylesheet)$/.test(type) ? startedAt + SETTLE_MS : 0;
}

export async function settle(tab: Tab, start: Start, maxMs = SETTLE_MS): Promise<Outcome> {
  const { loading, journal } = tab;
  const began = performance.now();
  let deadline = began + maxMs;
  let documentsFrom = start.sequence;
  const left = () => deadline - performance.now();
  const untilDocumentLimit = () => began + DOCUMENT_MS - performance.now();
  const awaitedMs = () =>
    Math.max(
      0,
      ...journal.network
        .since(documentsFrom)
        .map((request) => awaitedUntil(request, loading.stageAt > began) - Date.now()),
    );
  let running: string[] = [];

  while (left() > 0) {
    if (!tab.connection.attached || !tab.frames.top) await tab.ready();
    if (loading.expectedMs > 0 && !loading.fetching)
      await tab.until(() => !!loading.fetching || loading.expectedMs === 0, loading.expectedMs);
    if (loading.fetching) {
      const fetchStart = performance.now();
      if (!(await tab.until(() => !loading.fetching, untilDocumentLimit()))) return { quiet: false, running: [] };
      // A page that reloads itself without end must not keep the call for the whole 30 s.
      deadline += performance.now() - fetchStart;
      continue;
    }
    const { documents } = loading;
    const moved = () => !!loading.fetching || loading.documents !== documents || !tab.connection.attached;
    if (loading.stageAt >= began - SETTLE_MS && loading.stage !== 'loaded') {
      // Requests of the document before never end.
      const arrival = journal.network
        .since(start.sequence)
        .findLast(({ type, frameId }) => type === 'document' && frameId === tab.frames.top?.id);
      documentsFrom = arrival?.sequence ?? documentsFrom;
      // A dev server's first load may take long. It is waited for as long as its files keep coming.
      const patience = () => Math.min(loading.progressAt + SETTLE_MS - performance.now(), untilDocumentLimit());
      const parsingFrom = performance.now();
      while (loading.stage === 'parsing' && !moved() && patience() > 0)
        await tab.until(() => loading.stage !== 'parsing' || moved(), patience());
      if (loading.stage === 'parsing' && !moved())
        return { quiet: false, running: ['the document, which is still arriving'] };
      if (!moved()) deadline += performance.now() - parsingFrom;
      await tab.until(
        () => loading.stage === 'loaded' || moved(),
        Math.max(0, loading.stageAt + LOAD_MS - performance.now()),
      );
      if (moved()) continue;
    }

    const frames = reachableFrames(tab);
    const patienceIn = (frame: Frame) =>
      frame.parent && !start.activity.has(frame) ? Math.min(left(), NEW_FRAME_MS) : left();
    const answers = await Promise.all(
      frames.map((frame) => tab.askUnless(settleFrame(frame, patienceIn(frame)), moved, patienceIn(frame) + 250)),
    );
    if (moved() || loading.expectedMs > 0) continue;
    if (!answers[0]) return { quiet: false, running: ["the page's script, which is busy or stuck"] };
    running = [...new Set(answers.flatMap((answer) => answer?.running ?? []))];
    // One frame's work may have sent a message to another that had already gone quiet.
    let stirred = frames.length !== reachableFrames(tab).length;
    for (const [index, frame] of frames.entries()) {
      const answer = answers[index];
      if (!answer?.quiet) continue;
      stirred ||= frames.length > 1 && answer.activity !== start.activity.get(frame);
      start.activity.set(frame, answer.activity);
    }
    if (awaitedMs() > 0) await tab.until(() => awaitedMs() === 0 || moved(), Math.min(awaitedMs(), left()));
    else if (!stirred || answers.some((answer) => !answer?.quiet))
      return { quiet: answers[0].quiet && left() > 0, changed: answers.some((answer) => answer?.changed), running };
  }
  return { quiet: false, running };
}
