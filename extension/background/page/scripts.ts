// Tabwire's two scripts in a frame: the page script in the isolated world, and the tracker in the page's own.
import { ignore } from '../../../protocol/async.ts';
import type { Tracker } from '../../content/tracker/main.ts';
import type { Settled } from '../../content/tracker/settle.ts';
import type { Frame } from '../tab/frames.ts';
import type { Tab } from '../tab/tab.ts';

async function callTracker<M extends keyof Tracker>(
  { main }: Frame,
  method: M,
  ...args: Parameters<Tracker[M]>
): Promise<unknown> {
  if (!main) return undefined;
  const expression = `window[Symbol.for('tabwire.tracker')]?.${method}(${args.join()})`;
  const params = { expression, uniqueContextId: main.uniqueId, awaitPromise: true, returnByValue: true, silent: true };
  return (await main.session.send('Runtime.evaluate', params).catch(ignore))?.result.value;
}

/** Gives the frame's count of activity. */
export async function beginTracking(frame: Frame): Promise<number> {
  return Number(await callTracker(frame, 'begin'));
}

export function endTracking(frame: Frame): void {
  void callTracker(frame, 'end');
}

/** The page may have tampered with the tracker, so its answer is taken apart with care. */
export async function settleFrame(frame: Frame, maxMs: number): Promise<Settled> {
  const answer: Partial<Settled> = Object(await callTracker(frame, 'settle', Math.round(maxMs), !frame.parent));
  const labels = Array.isArray(answer.running) ? answer.running.slice(0, 5) : [];
  return {
    quiet: answer.quiet !== false,
    activity: Number(answer.activity) || 0,
    changed: answer.changed === true,
    running: labels.filter((label) => typeof label === 'string' && /^an? [\w ]{1,40}$/.test(label)),
  };
}

export function removeScripts(tab: Tab): Promise<unknown> {
  return Promise.allSettled(
    tab.frames.all.flatMap((frame) => [
      callTracker(frame, 'remove'),
      frame.isolated?.session.send('Runtime.evaluate', {
        expression: "globalThis.tabwirePage?.call('stopWatching', [])",
        uniqueContextId: frame.isolated.uniqueId,
      }),
    ]),
  );
}
