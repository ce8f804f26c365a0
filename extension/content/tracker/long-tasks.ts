// The longest task that the page has run since an action's first input. Time that the page script took is left out.
import { builtIn, isNative } from '../../shared/inert.ts';
import { hearWhileTracking } from './built-ins.ts';
import { now, tracking } from './work.ts';

const entries = PerformanceEntry.prototype;
const [startOf, durationOf] = [builtIn(entries, 'startTime'), builtIn(entries, 'duration')];
const entriesOf = builtIn(PerformanceObserverEntryList.prototype, 'getEntries');
const takeRecords = builtIn(PerformanceObserver.prototype, 'takeRecords');
const observe = builtIn(PerformanceObserver.prototype, 'observe');
const disconnect = builtIn(PerformanceObserver.prototype, 'disconnect');

/** When the page script was reading the page. */
let readings: { from: number; to: number }[] = [];
let observer: PerformanceObserver | undefined;
let inputAt: number | undefined;
let longestMs = 0;

function note(tasks: PerformanceEntry[] = []): void {
  const since = inputAt ?? (tracking.loading ? 0 : undefined);
  for (let index = 0; since !== undefined && index < tasks.length; index++) {
    const start = startOf(tasks[index]) ?? 0;
    const end = start + (durationOf(tasks[index]) ?? 0);
    let ms = end - start;
    for (const { from, to } of readings) if (from < end && to > start) ms -= to - from;
    if (ms > longestMs && end >= since) longestMs = ms;
  }
}

export function trackLongTasks(): void {
  if (!isNative(PerformanceObserver)) return;
  observer = new PerformanceObserver((list) => note(entriesOf(list)));
  observe(observer, { type: 'longtask' });
  hearWhileTracking('reading', (span) => void (tracking.action && span && readings.push(span)));
}

export function noteFirstInput(): void {
  inputAt ??= now();
}

/** Tasks count again from `since`, or else from the next input. */
export function forgetLongTasks(since?: number): void {
  [inputAt, longestMs, readings] = [since, 0, []];
}

export function longestTaskMs(): number {
  note(takeRecords(observer));
  return longestMs;
}

export function stopTrackingLongTasks(): void {
  disconnect(observer);
}
