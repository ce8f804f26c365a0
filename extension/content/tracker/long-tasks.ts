// How long the page kept its thread busy at a stretch, from an action's first input on. Before that, Tabwire reads the page.
import { builtIn, isNative } from '../../shared/inert.ts';
import { listen } from './built-ins.ts';
import { now, tracking } from './work.ts';

const FIRST_EVENTS = ['pointermove', 'pointerdown', 'keydown', 'beforeinput', 'input', 'drop'];

const entries = PerformanceEntry.prototype;
const [startOf, durationOf] = [builtIn(entries, 'startTime'), builtIn(entries, 'duration')];
const entriesOf = builtIn(PerformanceObserverEntryList.prototype, 'getEntries');
const takeRecords = builtIn(PerformanceObserver.prototype, 'takeRecords');
const observe = builtIn(PerformanceObserver.prototype, 'observe');
const disconnect = builtIn(PerformanceObserver.prototype, 'disconnect');

let observer: PerformanceObserver | undefined;
let inputAt: number | undefined;
let longestMs = 0;

function note(tasks: PerformanceEntry[] = []): void {
  const since = tracking.loading ? 0 : inputAt;
  for (let index = 0; since !== undefined && index < tasks.length; index++) {
    const ms = durationOf(tasks[index]) ?? 0;
    if (ms > longestMs && (startOf(tasks[index]) ?? 0) + ms >= since) longestMs = ms;
  }
}

export function trackLongTasks(): void {
  if (!isNative(PerformanceObserver)) return;
  observer = new PerformanceObserver((list) => note(entriesOf(list)));
  observe(observer, { type: 'longtask' });
  const noteInput = () => {
    inputAt ??= now();
  };
  for (const type of FIRST_EVENTS) listen(window, type, noteInput, { capture: true });
}

export function forgetLongTasks(): void {
  [inputAt, longestMs] = [undefined, 0];
}

export function longestTaskMs(): number {
  note(takeRecords(observer));
  return longestMs;
}

export function stopTrackingLongTasks(): void {
  disconnect(observer);
}
