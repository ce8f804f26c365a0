// How long the page kept its thread busy at a stretch, from an action's first input on. Tabwire's own reading is left out.
import { builtIn, isNative } from '../../shared/inert.ts';
import { READING_EVENT } from '../../shared/waiting/facts.ts';
import { listen } from './built-ins.ts';
import { now, tracking } from './work.ts';

const FIRST_EVENTS = ['pointermove', 'pointerdown', 'keydown', 'beforeinput', 'input', 'drop'];

const entries = PerformanceEntry.prototype;
const [startOf, durationOf] = [builtIn(entries, 'startTime'), builtIn(entries, 'duration')];
const entriesOf = builtIn(PerformanceObserverEntryList.prototype, 'getEntries');
const takeRecords = builtIn(PerformanceObserver.prototype, 'takeRecords');
const observe = builtIn(PerformanceObserver.prototype, 'observe');
const disconnect = builtIn(PerformanceObserver.prototype, 'disconnect');
const detailOf = builtIn(CustomEvent.prototype, 'detail');

let readings: number[][] = [];
let observer: PerformanceObserver | undefined;
let inputAt: number | undefined;
let longestMs = 0;

function note(tasks: PerformanceEntry[] = []): void {
  const since = inputAt ?? (tracking.loading ? 0 : undefined);
  for (let index = 0; since !== undefined && index < tasks.length; index++) {
    const start = startOf(tasks[index]) ?? 0;
    const end = start + (durationOf(tasks[index]) ?? 0);
    let ms = end - start;
    for (const [from = 0, to = 0] of readings) if (from < end && to > start) ms -= to - from;
    if (ms > longestMs && end >= since) longestMs = ms;
  }
}

export function trackLongTasks(): void {
  if (!isNative(PerformanceObserver)) return;
  observer = new PerformanceObserver((list) => note(entriesOf(list)));
  observe(observer, { type: 'longtask' });
  const noteInput = () => {
    inputAt ??= now();
  };
  const noteReading = (event: Event) => {
    const detail: unknown = detailOf(event);
    if (tracking.action && typeof detail === 'string') readings.push(detail.split(' ').map(Number));
  };
  listen(window, READING_EVENT, noteReading, {});
  for (const type of FIRST_EVENTS) listen(window, type, noteInput, { capture: true });
}

/** They count again from `since`, or else from the next input. */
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
