// Waits for the work that an action caused, across documents: gathers the facts, asks `decide`, and looks again
// whenever they may have changed.
import { decide, type WaitReason } from '../../shared/waiting/decide.ts';
import type { Facts, OpenWork, WaitEnding } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import type { Pages } from '../page/pages.ts';
import { awaitDocument } from './documents.ts';
import { type Circumstances, type Start, WaitFacts } from './wait-facts.ts';

export interface WaitResult {
  ending: WaitEnding;
  open: OpenWork[];
  /** The pages have just been searched for changes that raise no mutation. */
  swept?: boolean;
  longestTaskMs?: number;
}

export interface WaitLimits extends Circumstances {
  maxMs?: number;
  /** Tested after each event. Once it is true the wait ends, unless a new document is still being fetched. */
  stopWaiting?(): boolean;
}

/** Each decision of a wait. The last has no reason to go on. */
type WaitLog = { facts: Facts; reason?: WaitReason }[];

const LOGGED = { tabs: 30, decisions: 60 };
/** The network journal announces when these end, so the page need not be asked meanwhile. */
const REQUESTS: WaitReason[] = ['read', 'write', 'file'];

export const unfinished = (kind: 'document' | 'script'): WaitResult => ({ ending: 'unfinished', open: [{ kind }] });

/** Undefined once the tab is leaving the document. */
async function settleDocument(
  watch: WaitFacts,
  left: () => number,
  isAboutToLeave: () => boolean,
  log: WaitLog,
): Promise<WaitResult | undefined> {
  for (;;) {
    const hasAnswered = await watch.lookAtFrames(left());
    if (watch.hasLeft() || isAboutToLeave()) return undefined;
    if (!hasAnswered) return unfinished('script');
    // Reading the page costs it time. That is spared while the wait would go on even if the page showed content.
    const atBest = decide({ ...watch.facts, shown: 'content', busy: undefined }, left() === 0);
    const isCertain = 'until' in atBest;
    const facts = isCertain ? watch.facts : await watch.readFacts();
    if (!facts) return undefined;
    const decision = isCertain ? atBest : decide(facts, left() === 0);
    log.push({ facts, reason: 'reason' in decision ? decision.reason : undefined });
    if (watch.isStale && left() > 0) continue;
    if ('ending' in decision) return { ...decision, swept: watch.swept, longestTaskMs: watch.longestTaskMs };
    const isOnNetwork = isCertain && REQUESTS.includes(decision.reason);
    // No event tells of a loop's next turn or of a spinner going, so the page is looked at again soon.
    const ms = Math.min(decision.until - watch.now, left(), isOnNetwork ? WAIT.patience.content : WAIT.moment);
    await watch.nextEvent(ms, !isOnNetwork, () => left() === 0);
  }
}

async function settleTab(pages: Pages, start: Start, limits: WaitLimits, log: WaitLog): Promise<WaitResult> {
  const { view } = pages;
  const { loading } = view;
  const { maxMs = WAIT.action, isResumed, stopWaiting } = limits;
  const began = performance.now();
  let deadline = began + maxMs;
  const isStopped = () => !!stopWaiting?.();
  let watch: WaitFacts | undefined;
  const left = () => {
    // The limit is extended while answers keep coming, as when a large app loads. The agent would only have to call again.
    const renewed =
      limits.maxMs === undefined ? Math.min((watch?.answerSeenAt ?? 0) + WAIT.likely, deadline + maxMs) : 0;
    return isStopped() ? 0 : Math.max(0, Math.max(deadline, renewed) - performance.now());
  };

  for (let round = 0; round === 0 || left() > 0 || (isStopped() && loading.fetching); round++) {
    if (!view.hasPage) await view.ready();
    const from = performance.now();
    if (!(await awaitDocument(pages, began + (isResumed ? maxMs : WAIT.document), isStopped))) break;
    // Time spent on the server or the parser does not count. All else does, or a page that keeps reloading would hold the call.
    if (!isResumed) deadline += Math.max(0, Math.min(performance.now(), loading.stageAt) - from);
    watch = new WaitFacts(pages, start, {
      ...limits,
      isResumed: isResumed && loading.documents === start.documents,
    });
    const result = await settleDocument(watch, left, () => loading.expectedMs > 0, log);
    if (result) return result;
  }
  return unfinished('document');
}

/** A tab's last wait is on the worker's performance timeline, for a test or a bug report to read and replay. */
function keep(tabId: number, start: number, { ending, open }: WaitResult, log: WaitLog): void {
  const name = `wait in tab ${tabId}`;
  const waitedFor = [...new Set(log.flatMap(({ reason }) => reason ?? []))];
  performance.clearMeasures(name);
  performance.measure(name, { start, detail: { ending, open, waitedFor, log: log.slice(-LOGGED.decisions) } });
  for (const old of performance.getEntriesByType('measure').slice(0, -LOGGED.tabs)) performance.clearMeasures(old.name);
}

export async function settle(pages: Pages, start: Start, limits: WaitLimits): Promise<WaitResult> {
  const [began, log] = [performance.now(), [] as WaitLog];
  const result = await settleTab(pages, start, limits, log);
  keep(pages.view.id, began, result, log);
  return result;
}
