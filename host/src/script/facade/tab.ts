// What the facade knows of one tab, behind its page, frames and locators: its state, its steps and its events.
import type { PageState } from '../../../../protocol/script.ts';
import type { ScriptStepName, StepArgs } from '../../../../protocol/script-steps.ts';
import { ask, CallSite, clearTimer, type Options, runApart, setTimer } from './link.ts';
import { allowOnly } from './refusals.ts';

const DEFAULT_TIMEOUT = { element: 5000, event: 10_000, navigation: 30_000 };
const SLOW_STEPS: ScriptStepName[] = ['waitForFunction', 'waitForLoadState', 'fetch', 'download'];
const ACTIONS =
  /^(?:click|hover|set(?:Checked|InputFiles)|fill|type|press|selectOption|dragTo|dispatchEvent|key|mouse|navigate|tool|evaluate)/;
const REMEMBERED_EVENTS = 2000;

export type Listener = (payload: never) => unknown;
export type Predicate = (payload: never) => unknown;

/** The script's listeners by event name, and recent events for waits that begin after the event. */
export class Events {
  readonly #listeners = new Map<string, { listener: Listener; once: boolean }[]>();
  /**
   * Events since the last action began. An action resolves after the events that it causes, so a wait after it looks
   * here.
   */
  #recent: { name: string; payload: unknown }[] = [];

  on(name: string, listener: Listener, once = false): void {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), { listener, once }]);
  }

  off(name?: string, listener?: Listener): void {
    if (name === undefined) return this.#listeners.clear();
    const kept = this.#listeners.get(name)?.filter((each) => listener && each.listener !== listener);
    this.#listeners.set(name, kept ?? []);
  }

  has(name: string): boolean {
    return !!this.#listeners.get(name)?.length;
  }

  emit(name: string, payload: unknown): void {
    if (this.#recent.length < REMEMBERED_EVENTS) this.#recent.push({ name, payload });
    for (const { listener, once } of this.#listeners.get(name) ?? []) {
      if (once) this.off(name, listener);
      runApart(() => listener(payload as never));
    }
  }

  forgetRecent(): void {
    this.#recent = [];
  }

  /** `what` completes "waiting for …". */
  wait<Payload>(name: string, matches: Predicate, timeout: number, site: CallSite, what: string): Promise<Payload> {
    site.announce();
    return new Promise((resolve, reject) => {
      let isOver = false;
      const finish = (settle: () => void) => {
        isOver = true;
        clearTimer(limit);
        this.off(name, consider);
        this.off('close', closed);
        settle();
      };
      const consider = async (payload: unknown) => {
        try {
          if (isOver || !(await matches(payload as never)) || isOver) return;
          this.#recent = this.#recent.filter((event) => event.name !== name || event.payload !== payload);
          finish(() => resolve(payload as Payload));
        } catch (error) {
          finish(() => reject(error));
        }
      };
      const closed = () => finish(() => reject(site.error(`The page was closed while waiting for ${what}.`)));
      const timedOut = () => {
        const seen = this.#recent.filter((event) => event.name === name).map(({ payload }) => JSON.stringify(payload));
        const others = seen.length > 0 ? ` Since the last action there came:\n${seen.slice(-5).join('\n')}` : '';
        finish(() =>
          reject(site.error(`Timeout ${timeout}ms exceeded while waiting for ${what}.${others}`, 'TimeoutError')),
        );
      };
      const limit = timeout > 0 ? setTimer(timeout, { callback: timedOut, isLimit: true }) : undefined;
      this.on(name, consider);
      if (name !== 'close') this.on('close', closed);
      if (site.looksBack) for (const event of this.#recent) if (event.name === name) void consider(event.payload);
    });
  }
}

export function known(owner: string, names: string[], name: string): string {
  if (names.includes(name)) return name;
  throw new Error(`The event "${name}" is not available in scripts. ${owner} has ${names.join(', ')}.`);
}

/** Adds `on`, `once` and `off`, which return the object, as in Node. */
export function addListening(target: object, owner: string, names: string[], events: Events): void {
  const chained = (change: (name: string, listener: Listener) => void) => (name: string, listener: Listener) => {
    change(name && known(owner, names, name), listener);
    return target;
  };
  const on = chained((name, listener) => events.on(name, listener));
  const off = chained((name, listener) => events.off(name, listener));
  const once = chained((name, listener) => events.on(name, listener, true));
  const removeAllListeners = chained((name) => events.off(name));
  Object.assign(target, { on, addListener: on, once, off, removeListener: off, removeAllListeners });
}

/** All tabs of a script have one context. */
export const shared: { events: Events; defaultTimeout?: number; navigationTimeout?: number } = { events: new Events() };

export class SandboxTab {
  state: PageState;
  readonly events = new Events();
  defaultTimeout: number | undefined;

  constructor(state: PageState) {
    this.state = state;
  }

  timeoutFor(kind: keyof typeof DEFAULT_TIMEOUT, given?: number): number {
    if (kind === 'navigation' && shared.navigationTimeout !== undefined) return given ?? shared.navigationTimeout;
    return given ?? this.defaultTimeout ?? shared.defaultTimeout ?? DEFAULT_TIMEOUT[kind];
  }

  /** `method` is what the script called. */
  ask<Value = undefined, Name extends ScriptStepName = ScriptStepName>(
    method: string,
    step: Name,
    args: StepArgs<Name>,
    options?: Options,
    site = new CallSite(),
  ): Promise<Value> {
    if (ACTIONS.test(step)) for (const { events } of [this, shared]) events.forgetRecent();
    const defaultTimeout = this.timeoutFor(
      step === 'navigate' ? 'navigation' : SLOW_STEPS.includes(step) ? 'event' : 'element',
    );
    return ask({ step, method, tabId: this.state.tabId, args, options, defaultTimeout, site });
  }

  /** A wait may end before the page has drawn its outcome, so it goes on until the last action is done. */
  async settledAfter<Value>(waiting: Promise<Value>, site: CallSite): Promise<Value> {
    const value = await waiting;
    if (!site.isHurried && !this.state.isClosed) await this.ask('page.waitForEvent', 'settle', {}, undefined, site);
    return value;
  }

  waitForEvent<Payload>(
    method: string,
    name: string,
    given: Predicate | { predicate?: Predicate; timeout?: number } = {},
    { what = `the event "${name}"`, events = this.events } = {},
  ): Promise<Payload> {
    const options = typeof given === 'function' ? { predicate: given } : given;
    allowOnly(method, options, ['predicate', 'timeout']);
    const site = new CallSite();
    const timeout = this.timeoutFor('event', options.timeout);
    const waiting = events.wait<Payload>(name, options.predicate ?? (() => true), timeout, site, what);
    return name === 'dialog' ? waiting : this.settledAfter(waiting, site);
  }
}
