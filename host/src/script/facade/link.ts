// The facade's one way out of the sandbox: steps for the worker, and timers.
import type { PageEvent, ScriptEnd, WorkerMessage } from '../../../../protocol/script.ts';
import type { ScriptMessage, ScriptStepName, StepArgs } from '../../../../protocol/script-steps.ts';
import type { Natives } from '../natives.ts';
import type { Timing } from '../source.ts';
import { liesIn, lineOf, placeIn } from '../stack.ts';

/** See `#hostFunctions` in thread.ts. */
export interface HostFunctions {
  send(message: string): void;
  end(end: string): void;
  exceeded(message: string, stack: string): void;
  unhandled(): unknown;
  wakeIn(ms: number): void;
  native(name: string, args: string): string;
}

const MAX_OPEN_STEPS = 5000;

let host: HostFunctions;
let timing: Timing;

export function connect(given: HostFunctions, read: Timing): void {
  [host, timing] = [given, read];
}

export function native<Name extends keyof Natives>(
  name: Name,
  ...args: Parameters<Natives[Name]>
): ReturnType<Natives[Name]> {
  return JSON.parse(host.native(name, JSON.stringify(args)));
}

/** Steps are sent only when the script yields, so that an endless loop without `await` sends none. */
const outbox: string[] = [];

export function send(message: ScriptMessage): void {
  if (message.kind === 'log') host.send(JSON.stringify(message));
  else outbox.push(JSON.stringify(message));
}

export function flush(): void {
  for (const message of outbox.splice(0)) host.send(message);
}

export function end(outcome: ScriptEnd): void {
  host.end(JSON.stringify(outcome));
}

/** For an error that came from the worker, the step that failed. The worker then uses its own masked message. */
const stepOfError = new WeakMap<object, number>();

export function fail(error: unknown): void {
  const stepId = stepOfError.get(error as object);
  if (!(error instanceof Error)) return end({ failure: { kind: 'thrown', message: JSON.stringify(error) } });
  // QuickJS turns running out of memory or time into a rejection if it happens in a promise's executor.
  if (error.name === 'InternalError' && /^(?:out of memory|interrupted)$/.test(error.message))
    return host.exceeded(error.message, `${error.stack}`);
  const message = error.name === 'Error' ? error.message : `${error.name}: ${error.message}`;
  end({ failure: { kind: 'thrown', message, line: lineOf(placeIn(error.stack)), stepId } });
}

/** Where the script has called the facade. It must be taken before any `await`, which loses the caller. */
export class CallSite {
  readonly #stack = new Error().stack;
  readonly #place = placeIn(this.#stack);
  readonly line = lineOf(this.#place);
  readonly isHurried = liesIn(this.#place, timing.hurried);
  readonly looksBack = liesIn(this.#place, timing.lookingBack);

  error(message: string, name = 'Error'): Error {
    return Object.assign(new Error(message), { name, stack: this.#stack });
  }

  /** Tells the worker of this line, so that a script which runs out of time can be told where it was waiting. */
  announce(): void {
    send({ kind: 'waiting', line: this.line });
  }
}

/** Playwright's options, as the script gave them. */
export interface Options {
  timeout?: number;
  noWaitAfter?: boolean;
  [name: string]: unknown;
}

export interface StepCall<Name extends ScriptStepName> {
  step: Name;
  method: string;
  tabId: number;
  args: StepArgs<Name>;
  options?: Options;
  defaultTimeout: number;
  site: CallSite;
}

interface OpenStep {
  step: ScriptStepName;
  site: CallSite;
  answered: Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

export const openSteps = new Map<number, OpenStep>();
let lastStepId = 0;

export function ask<Value, Name extends ScriptStepName = ScriptStepName>(call: StepCall<Name>): Promise<Value> {
  const { step, method, tabId, args, site } = call;
  const { timeout: timeoutMs = call.defaultTimeout, noWaitAfter, ...given } = call.options ?? {};
  // JSON would write a pattern as an empty object, and leave a function out.
  const options = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, asSent(value)]));
  if (typeof timeoutMs !== 'number' || !(timeoutMs >= 0))
    fail(site.error(`${method}: timeout must be a number of milliseconds.`));
  const id = ++lastStepId;
  if (openSteps.size >= MAX_OPEN_STEPS) end({ failure: { kind: 'flood', line: site.line } });
  const noWait = !!noWaitAfter || site.isHurried;
  send({
    kind: 'step',
    id,
    step,
    method,
    tabId,
    args,
    options,
    line: site.line,
    timeoutMs: Math.min(timeoutMs, 2 ** 30),
    noWait,
  });
  const open = { step, site } as OpenStep;
  open.answered = new Promise((resolve, reject) => Object.assign(open, { resolve, reject }));
  openSteps.set(id, open);
  // The script gets a promise of its own, so that a rejection which it ignores counts as unhandled.
  return open.answered.then((value) => value as Value);
}

function asSent(value: unknown): unknown {
  return typeof value === 'function' || value instanceof RegExp ? [`${value}`] : value;
}

export function receive(message: WorkerMessage, onEvent: (tabId: number, event: PageEvent) => void): void {
  if (message.kind === 'event') return onEvent(message.tabId, message.event);
  const { id, value, error } = message;
  const open = openSteps.get(id);
  openSteps.delete(id);
  if (!open || !error) return open?.resolve(value);
  const thrown = open.site.error(error.message, error.name);
  stepOfError.set(thrown, id);
  open.reject(thrown);
}

/** Runs one of the script's listeners or timers. Nothing could catch what that throws, so it ends the script. */
export function runApart(callback: () => unknown): void {
  new Promise((resolve) => resolve(callback())).catch(fail);
}

interface Timer {
  dueAt: number;
  callback(): unknown;
  everyMs?: number;
  /** A time-out for some other wait. It does not count as the script sleeping. */
  isLimit?: boolean;
}

const timers = new Map<number, Timer>();
let lastTimerId = 0;

export function setTimer(ms: number, timer: Omit<Timer, 'dueAt'>): number {
  timers.set(++lastTimerId, { ...timer, dueAt: performance.now() + (Number(ms) || 0) });
  return lastTimerId;
}

export function clearTimer(id: unknown): void {
  timers.delete(Number(id));
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimer(ms, { callback: resolve }));
}

export function isSleeping(): boolean {
  return [...timers.values()].some(({ isLimit }) => !isLimit);
}

function nextTimer(): [number, Timer] | undefined {
  let next: [number, Timer] | undefined;
  for (const entry of timers) if (!next || entry[1].dueAt < next[1].dueAt) next = entry;
  return next;
}

export function setAlarm(): void {
  const next = nextTimer();
  if (next) host.wakeIn(Math.ceil(next[1].dueAt - performance.now()));
}

/** Runs only the next timer, so that its promise jobs run before the one after it. */
export function runDueTimer(): void {
  const [id = 0, timer] = nextTimer() ?? [];
  if (!timer || timer.dueAt > performance.now()) return;
  if (timer.everyMs === undefined) timers.delete(id);
  else timer.dueAt = performance.now() + timer.everyMs;
  runApart(timer.callback);
}

export function unhandledRejection(): unknown {
  return host.unhandled();
}
