// The worker's side of the tracker, which runs in each frame's own world while an agent drives the tab.
import * as z from 'zod';
import { ignore } from '../../../protocol/async.ts';
import type { TrackerApi } from '../../content/tracker/main.ts';
import trackerSource from '../../content/tracker/main.ts?source';
import type { Settled } from '../../content/tracker/settle.ts';
import { WORK_KINDS } from '../../shared/waiting/facts.ts';
import type { TabFeature } from '../cdp/features.ts';
import type { Frame } from '../cdp/frames.ts';
import type { Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import { type Position, parseStack } from '../model/stack.ts';

const INSTALL = { source: trackerSource, runImmediately: true };

/** The page may have tampered with the tracker, so only flags, numbers and known kinds are taken from this. */
const settledSchema = z.object({
  activity: z.number(),
  changed: z.boolean(),
  longestTaskMs: z.number().optional(),
  unfinished: z
    .array(z.object({ kind: z.enum([...WORK_KINDS, 'loop', 'busy sign']), ms: z.number().optional() }))
    .catch([]),
});

async function callTracker<M extends keyof TrackerApi>(
  { main }: Frame,
  method: M,
  ...args: Parameters<TrackerApi[M]>
): Promise<unknown> {
  if (!main) return undefined;
  const expression = `window[Symbol.for('tabwire.tracker')]?.${method}(${args.map((each) => JSON.stringify(each))})`;
  const params = { expression, uniqueContextId: main.uniqueId, awaitPromise: true, returnByValue: true, silent: true };
  return (await main.session.send('Runtime.evaluate', params).catch(ignore))?.result.value;
}

/** Gives the frame's count of activity. */
export async function beginTracking(frame: Frame): Promise<number> {
  const activity = await callTracker(frame, 'begin');
  if (activity !== undefined || !frame.main) return Number(activity);
  // The tracker may have taken itself out, on hearing late of an earlier release.
  const params = { expression: trackerSource, uniqueContextId: frame.main.uniqueId, silent: true };
  await frame.main.session.send('Runtime.evaluate', params).catch(ignore);
  return Number(await callTracker(frame, 'begin'));
}

export function endTracking(frame: Frame): void {
  void callTracker(frame, 'end');
}

export async function settleFrame(frame: Frame, maxMs: number, resumed = false): Promise<Settled> {
  const answer = await callTracker(frame, 'settle', Math.round(maxMs), !frame.parent, resumed);
  return settledSchema.safeParse(answer).data ?? { activity: 0, changed: false, unfinished: [] };
}

/** The page's own stack at the start of a request of the last action. */
export async function senderOf(frame: Frame, url: string): Promise<Position[]> {
  const stack = await callTracker(frame, 'senderOf', url);
  return typeof stack === 'string' ? parseStack(stack) : [];
}

/** In every frame of the session. */
async function installOnce(session: Session): Promise<void> {
  const { identifier } = await session.send('Page.addScriptToEvaluateOnNewDocument', INSTALL);
  await session.send('Page.removeScriptToEvaluateOnNewDocument', { identifier });
}

export class Tracker implements TabFeature {
  readonly name = 'tracker';
  /** The last action, if it was unfinished. The trackers go on following it. */
  leftOpen: { agentId: string; mark: number } | undefined;
  readonly #tab: Tab;

  constructor(tab: Tab) {
    this.#tab = tab;
    tab.connection.on('Page.frameNavigated', ({ type }, session) => {
      if (type === 'BackForwardCacheRestore' && tab.features.has(Tracker)) void installOnce(session).catch(ignore);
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
