// Waits until the work that an action caused is done. The trackers follow it inside each frame;
// here it is followed across documents, frames and the files that they load.
import { type Decision, decide, lateOutcomeMs } from '../../shared/waiting/decide.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import type { TabView } from '../access/tab-view.ts';
import type { Frame } from '../cdp/frames.ts';
import type { Unfinished } from '../model/step.ts';
import type { Pages } from '../page/pages.ts';
import { settleFrame } from '../page/tracker.ts';
import { awaitDocument } from './documents.ts';
import { networkWork, openChannels, quietFacts } from './network-work.ts';

export interface WaitResult {
  /** Empty if the action has settled. */
  unfinished: Unfinished[];
  /** A document has certainly changed. */
  changed?: boolean;
  /** The pages have just been searched for changes that raise no mutation. */
  swept?: boolean;
  longestTaskMs?: number;
}

export interface Start {
  /** Where the journals stood. */
  mark: number;
  /** The work began before the trackers were told, so requests that they saw are waited for here too. */
  beganUntracked?: boolean;
  /** By frame, its tracker's count of activity. */
  activity: Map<Frame, number>;
}

export interface Limits {
  maxMs?: number;
  /** Waits also for what an earlier reply called unfinished. */
  resumed?: boolean;
}

function decideOnNetwork(
  view: TabView,
  start: Start,
  changed: boolean,
  resumedAt: number | undefined,
  outOfTime: boolean,
): Decision {
  const all = view.journal.traffic(start.mark);
  // Requests of the document before never end.
  const arrival = all.findLastIndex(({ type, frameId }) => type === 'document' && frameId === view.top.id);
  const isLoad = arrival >= 0 && view.loading.documents > 0;
  const now = Date.now();
  const work = networkWork(all.slice(Math.max(0, arrival)), !start.beganUntracked);
  const shown = () => (changed || isLoad ? 'content' : 'nothing');
  const facts = { now, since: now, progressAt: now, resumedAt, work, shown, busy: () => undefined } as const;
  return decide({ ...facts, input: isLoad ? 'load' : 'other' }, outOfTime);
}

export async function settle(
  pages: Pages,
  start: Start,
  { maxMs = WAIT.action, resumed = false }: Limits = {},
): Promise<WaitResult> {
  const { view } = pages;
  const { loading } = view;
  const began = performance.now();
  const resumedAt = resumed ? Date.now() : undefined;
  let deadline = began + maxMs;
  const left = () => Math.max(0, deadline - performance.now());

  for (let round = 0; ; round++) {
    if (!view.hasPage) await view.ready();
    const from = performance.now();
    const document = await awaitDocument(pages, began, resumed ? maxMs : WAIT.document);
    if (document === 'coming') return { unfinished: [{ kind: 'document' }] };
    // Only the wait for a server or a parser is given back: a page that keeps reloading must not keep the call for 30 s.
    if (!resumed) deadline += Math.max(0, Math.min(performance.now(), loading.stageAt) - from);
    const { documents } = loading;
    const moved = () => !!loading.fetching || loading.documents !== documents || !view.hasPage;
    const { frames } = view;
    const answers = await Promise.all(
      frames.map((frame) => {
        const ms = frame.parent && !start.activity.has(frame) ? Math.min(left(), WAIT.newFrame) : left();
        const answerMs = frame.parent ? ms : Math.max(ms, WAIT.computing);
        return view.askUnless(settleFrame(frame, ms, resumed && round === 0), moved, answerMs + WAIT.slack);
      }),
    );
    if (moved() || loading.expectedMs > 0 || frames.length === 0) {
      if (left() > 0) continue;
      return { unfinished: [{ kind: 'document' }] };
    }
    if (!answers[0]) return { unfinished: [{ kind: 'script' }] };
    // One frame's work may have sent a message to another that had already gone quiet.
    let stirred = frames.length !== view.frames.length;
    const unfinished: Unfinished[] = [];
    for (const [index, frame] of frames.entries()) {
      const answer = answers[index];
      // An advert that a load has brought is never finished.
      if (!answer || (frame.parent && answer.unfinished.length > 0 && !start.activity.has(frame))) continue;
      unfinished.push(...answer.unfinished);
      stirred ||= frames.length > 1 && answer.unfinished.length === 0 && answer.activity !== start.activity.get(frame);
      start.activity.set(frame, answer.activity);
    }
    const changed = answers.some((answer) => answer?.changed);
    const longestTaskMs = Math.max(...answers.map((answer) => answer?.longestTaskMs ?? 0));
    const onNetwork = () => decideOnNetwork(view, start, changed, resumedAt, left() === 0);
    const { until, unfinished: requests } = onNetwork();
    if (until !== undefined)
      await view.until(() => moved() || onNetwork().until === undefined, Math.min(until - Date.now(), left()));
    else if (!stirred || left() === 0) return { unfinished: [...unfinished, ...requests], changed, longestTaskMs };
  }
}

/** Once the trackers are quiet: gives an outcome that no known work leads to a moment, and settles again if it comes. */
export async function awaitLateOutcome(
  pages: Pages,
  start: Start,
  quiet: WaitResult,
  limits: Limits,
): Promise<WaitResult> {
  const { view } = pages;
  const moved = () => !!view.loading.fetching || view.loading.expectedMs > 0;
  const waitMs = (changed: boolean) => lateOutcomeMs(quietFacts(view, start.mark, changed));
  let { changed = false, swept } = quiet;
  if (!moved() && !changed && waitMs(false) > 0) {
    const asking = pages.inEvery((page) => page.call('hasChanged', view.agent.id)).catch(pages.carryOn);
    changed = swept = !!(await view.askUnless(asking, moved))?.includes(true);
  }
  if (moved()) return settle(pages, start, limits);
  if (waitMs(changed) === 0) return { ...quiet, swept };
  if (!changed) await pages.nextChange(waitMs(false), moved);
  else {
    const [sentAt = 0] = view.journal.traffic(start.mark).map(({ startedAt }) => startedAt);
    const wasPushed = () => openChannels(view).some(({ lastMessageAt = 0 }) => lastMessageAt > sentAt);
    if (wasPushed() || !(await view.until(() => wasPushed() || moved(), waitMs(true)))) return { ...quiet, swept };
  }
  return settle(pages, start, limits);
}
