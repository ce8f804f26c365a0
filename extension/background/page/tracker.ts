// The worker's side of the tracker, which runs in each frame's own world while an agent drives the tab.
import * as z from 'zod';
import { ignore } from '../../../protocol/async.ts';
import type { FrameLook } from '../../content/tracker/look.ts';
import type { TrackerApi } from '../../content/tracker/main.ts';
import trackerSource from '../../content/tracker/main.ts?source';
import { BUSY_SIGNS, PAGE_WORK, SHOWN, type WaitEnding, type Work } from '../../shared/waiting/facts.ts';
import type { Frame } from '../cdp/frames.ts';
import { evaluate, expression } from '../cdp/page-functions.ts';
import type { TabPlugin } from '../cdp/plugins.ts';
import type { Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import { parseStack, type ScriptPosition } from '../model/stack.ts';

const INSTALL = { source: trackerSource, runImmediately: true };
const MAX_WORK = 1000;

const time = z.number().optional();
const loopSchema = z.object({ since: z.number(), wroteAt: time, movedAt: time, askedAt: time });
const workSchema = z.object({
  kind: z.enum(PAGE_WORK),
  startedAt: z.number(),
  ms: time,
  heardAt: time,
  loop: loopSchema.optional(),
  isDoubtful: z.boolean().optional(),
});
/** The page may have tampered with the tracker, so only flags, numbers and known kinds are taken from this. */
const lookSchema = z.object({
  now: z.number(),
  activity: z.number(),
  work: z.array(workSchema).max(MAX_WORK),
  loaded: z.enum(SHOWN).optional(),
  isTyping: z.boolean().optional(),
  busy: z.enum(BUSY_SIGNS).optional(),
  wroteAt: time,
  answeredAt: time,
  pageTimerAt: time,
  unseenTimerAt: time,
  longestTaskMs: time,
});

/** Runs in the page. It spreads no list, since the page may have broken the iterator of arrays. */
function callInPage(method: string, first?: unknown, second?: unknown): unknown {
  const trackers = window as unknown as Record<symbol, Record<string, (...args: unknown[]) => unknown> | undefined>;
  return trackers[Symbol.for('tabwire.tracker')]?.[method]?.(first, second);
}

/** Undefined if the frame has no tracker. */
async function callTracker<M extends keyof TrackerApi>(
  { main }: Frame,
  method: M,
  ...args: Parameters<TrackerApi[M]>
): Promise<unknown> {
  if (!main) return undefined;
  const [first, second]: unknown[] = args;
  return (await evaluate(main, expression(callInPage, method, first, second), { silent: true }).catch(ignore))?.result
    .value;
}

/** Gives the frame's count of activity. */
export async function beginTracking(frame: Frame): Promise<number> {
  const activity = await callTracker(frame, 'begin');
  if (activity !== undefined || !frame.main) return Number(activity);
  // The tracker may have removed itself, if the `let-go` from the last time that the tab was driven came late.
  const params = { expression: trackerSource, uniqueContextId: frame.main.uniqueId, silent: true };
  await frame.main.session.send('Runtime.evaluate', params).catch(ignore);
  return Number(await callTracker(frame, 'begin'));
}

/** With `leavesOpen`, the work that has not ended goes on being tracked. */
export function endTracking(frame: Frame, leavesOpen: boolean): void {
  void callTracker(frame, leavesOpen ? 'leaveOpen' : 'end');
}

export async function lookAtFrame(frame: Frame): Promise<FrameLook> {
  const answer = await callTracker(frame, 'look', !frame.parent);
  return lookSchema.safeParse(answer).data ?? { now: 0, activity: 0, work: [] };
}

export async function hasNewActivity(frame: Frame, { activity }: FrameLook): Promise<boolean> {
  return ((await callTracker(frame, 'activity')) ?? activity) !== activity;
}

/** A frame without a tracker has no activity, so this then never resolves. */
export async function nextActivity(frame: Frame, activity: number, ms: number): Promise<void> {
  if (!(await callTracker(frame, 'nextActivity', activity, Math.round(ms)))) await new Promise(ignore);
}

/** Waits, for `ms` at most, for the timers that the action has set so far and that are no longer than that. */
export async function awaitTimers(frame: Frame, ms: number): Promise<void> {
  const deadline = performance.now() + ms;
  const isNear = (work: Work) => work.kind === 'timer' && !work.loop && (work.ms ?? 0) <= ms;
  while (performance.now() < deadline) {
    const { work, activity } = await lookAtFrame(frame);
    if (!work.some(isNear)) return;
    await nextActivity(frame, activity, deadline - performance.now());
  }
}

export function resumeTracking(frame: Frame): void {
  void callTracker(frame, 'resume');
}

/** The stack, taken in the page, from which the last action sent this request. */
export async function requestStack(frame: Frame, url: string): Promise<ScriptPosition[]> {
  const stack = await callTracker(frame, 'requestStack', url);
  return typeof stack === 'string' ? parseStack(stack) : [];
}

/** Installs the tracker in the documents that the session has now, which is what `runImmediately` does. */
async function installOnce(session: Session): Promise<void> {
  const { identifier } = await session.send('Page.addScriptToEvaluateOnNewDocument', INSTALL);
  await session.send('Page.removeScriptToEvaluateOnNewDocument', { identifier });
}

export class Tracker implements TabPlugin {
  readonly name = 'tracker';
  /** The last action, if some of its work was still open at the reply. The journal's marks are of its start and end. */
  leftOpen: { agentId: string; mark: number; endMark: number; ending: WaitEnding } | undefined;
  readonly #tab: Tab;

  constructor(tab: Tab) {
    this.#tab = tab;
    tab.connection.on('Page.frameNavigated', ({ type }, session) => {
      if (type === 'BackForwardCacheRestore' && tab.plugins.has(Tracker)) void installOnce(session).catch(ignore);
    });
  }

  apply(session: Session): void {
    if (session.kind !== 'worker') session.post('Page.addScriptToEvaluateOnNewDocument', INSTALL);
  }

  end(agentId?: string): Promise<unknown> | undefined {
    if (!agentId || agentId === this.leftOpen?.agentId) this.leftOpen = undefined;
    return agentId ? undefined : Promise.all(this.#tab.frames.all.map((frame) => callTracker(frame, 'remove')));
  }
}
