// Tells Tabwire's pauses, which it ends at once, from those of the user's DevTools, which it never ends.
// Chrome reports every pause to every debugger, and they share one setting for exceptions.
// "Alone" here means that no other debugger is on the page.
import { ignore, within } from '../../../protocol/async.ts';
import type { Connection } from './connection.ts';
import type { Debugging } from './debugging.ts';
import { callOn, evaluate, expression, handleOn, pingPage } from './page-functions.ts';
import type { EventOf, Protocol, Session } from './session.ts';

export type Pause = EventOf<'Debugger.paused'>;

/** For this long after a check, the user is taken not to have opened DevTools. */
const ALONE_MS = 5000;
/** A page that answers, but runs no task for this long, may be paused. */
const TASK_MS = 300;
export const PROBE_SCRIPT = 'tabwire-probe.js';

/** Runs in the page. */
const runTask = () => scheduler.postTask(() => true, { priority: 'user-blocking' });

/**
 * Runs in the page. The first throw is caught, and the second looks uncaught at the time. Neither reaches the console.
 */
function throwTwice(): void {
  try {
    throw 0;
  } catch {}
  const failed = (async () => {
    throw 0;
  })();
  void (async () => {
    try {
      await failed;
    } catch {}
  })();
}

const PROBE = `${expression(throwTwice)}\n//# sourceURL=${PROBE_SCRIPT}`;

const isThrow = ({ reason }: Pause): boolean => reason === 'exception' || reason === 'promiseRejection';

export class Pauses {
  /**
   * Set by whoever pauses on throws. For a pause that it asked for, it returns its reading, after which the page
   * resumes.
   */
  readThrow: ((pause: Pause, session: Session) => Promise<unknown> | undefined) | undefined;
  /** How long our pauses have taken in all. */
  totalMs = 0;
  /** How many pauses of ours there have been. */
  count = 0;
  readonly #connection: Connection;
  readonly #debugging: Debugging;
  readonly #changed: () => void;
  readonly #ours = new Map<Session, PromiseWithResolvers<void>>();
  readonly #pausedByUser = new Set<Session>();
  readonly #restarting = new Set<Session>();
  readonly #withBreakpoints = new WeakSet<Session>();
  readonly #checks = new Map<Session, Promise<boolean>>();
  #probe: { paused: boolean } | undefined;
  #aloneUntil = 0;
  #isLooking = false;

  constructor(connection: Connection, debugging: Debugging, changed: () => void) {
    this.#connection = connection;
    this.#debugging = debugging;
    this.#changed = changed;
    const ended = (session: Session) => {
      this.#pausedByUser.delete(session);
      this.#endOurs(session);
    };
    connection.on('Debugger.paused', (pause, session) => void this.#paused(pause, session));
    connection.on('Debugger.resumed', (_, session) => ended(session));
    connection.on('Runtime.executionContextsCleared', (_, session) => ended(session));
    debugging.stopped.listen(ended);
    // A `debugger` statement would stop the page, with nothing on the screen to say so.
    const skipStatements = (session: Session) => {
      if (!debugging.scriptsOf(session) || this.#withBreakpoints.has(session)) return;
      // A new process has breakpoints on, and V8 acts only on a change of the session's setting.
      for (const active of [true, false]) session.post('Debugger.setBreakpointsActive', { active });
    };
    debugging.ready.listen(skipStatements);
    connection.on('Page.frameNavigated', (_, session) => skipStatements(session));
  }

  get isPausedByUser(): boolean {
    return this.#pausedByUser.values().some(({ kind }) => kind !== 'worker');
  }

  /** Resolves when our pauses have ended. Undefined if none is blocking a page. */
  get end(): Promise<unknown> | undefined {
    const ends = [...this.#ours].flatMap(([{ kind }, { promise }]) => (kind === 'worker' ? [] : promise));
    return ends.length > 0 ? Promise.all(ends) : undefined;
  }

  /**
   * Call when the page is slow. Only the Debugger domain reports a pause, and it is usually off. A paused page
   * evaluates code but runs no task, so if this one does that, the domain is switched on.
   */
  async checkForUserPause(): Promise<void> {
    const { root, attached } = this.#connection;
    if (this.#isLooking || !attached || this.#debugging.scriptsOf(root)) return;
    this.#isLooking = true;
    const ran = evaluate({ session: root }, expression(runTask), { silent: true }).catch(() => true);
    const answered = await pingPage(root).catch(ignore);
    if (answered && !(await within(TASK_MS, ran))) {
      const release = this.#debugging.hold((session) => session === root);
      await ran;
      release();
    }
    this.#isLooking = false;
  }

  /** Whether another debugger has asked to pause on exceptions. Asking for that ourselves would undo its choice. */
  async othersPauseOnThrows(session: Session): Promise<boolean> {
    const probe = { paused: false };
    this.#probe = probe;
    await session.send('Runtime.evaluate', { expression: PROBE, returnByValue: true }).catch(ignore);
    if (this.#probe === probe) this.#probe = undefined;
    // A DevTools that has been closed leaves its setting behind for as long as we stay attached.
    return probe.paused && !(await this.#isAlone(session));
  }

  /** Switching breakpoints on makes `debugger` statements pause too. If we are alone, those are simply resumed. */
  async setBreakpointsActive(session: Session, active: boolean): Promise<void> {
    if (active) this.#withBreakpoints.add(session);
    else this.#withBreakpoints.delete(session);
    await (active ? this.#isAlone(session) : session.send('Debugger.setBreakpointsActive', { active }).catch(ignore));
  }

  #isAlone(session: Session): Promise<boolean> {
    const check = async () => {
      const isAlone = !(await othersHaveBreakpointsOn(session).catch(() => true));
      this.#aloneUntil = isAlone ? performance.now() + ALONE_MS : 0;
      this.#checks.delete(session);
      await session.send('Debugger.setBreakpointsActive', { active: this.#withBreakpoints.has(session) }).catch(ignore);
      return isAlone;
    };
    const checking = this.#checks.get(session) ?? check();
    this.#checks.set(session, checking);
    return checking;
  }

  async #paused(pause: Pause, session: Session): Promise<void> {
    if (this.#restarting.has(session)) return this.#leaveToUser(session);
    const location = pause.callFrames[0]?.location;
    const isOurScript = !this.#debugging.scriptsOf(session)?.byId(location?.scriptId ?? '');
    if (isThrow(pause) && this.#probe && isOurScript && pause.data?.value === 0) {
      this.#probe.paused = true;
      return this.#resume(session);
    }
    const reading = isThrow(pause) && this.readThrow?.(pause, session);
    if (reading) return this.#resume(session, reading);
    // It counts as ours until that is ruled out, since Chrome drops input either way.
    this.#begin(session);
    const isStatement = !isThrow(pause) && pause.reason === 'other' && (await isDebuggerStatement(session, location));
    if (!isThrow(pause) && !isStatement) return this.#leaveToUser(session);
    const isAlone = this.#withBreakpoints.has(session) && performance.now() < this.#aloneUntil;
    if (isStatement && location && isAlone) return skipStatement(session, location);
    // Nothing says whose it is. Restarting the domain ends it if it is ours, and reports it again if it is the user's.
    this.#restarting.add(session);
    await this.#debugging.restart(session);
    this.#restarting.delete(session);
    if (!this.#pausedByUser.has(session)) this.#aloneUntil = performance.now() + ALONE_MS;
  }

  #begin(session: Session): void {
    this.count++;
    const began = performance.now();
    const pause = this.#ours.get(session) ?? Promise.withResolvers();
    this.#ours.set(session, pause);
    void pause.promise.then(() => {
      if (session.kind !== 'worker') this.totalMs += performance.now() - began;
    });
  }

  async #resume(session: Session, reading?: Promise<unknown>): Promise<void> {
    this.#begin(session);
    // `resume` would overtake the commands that read the paused frames.
    await reading?.catch(ignore);
    session.post('Debugger.resume');
  }

  #leaveToUser(session: Session): void {
    if (!this.#ours.has(session) && !this.#restarting.has(session)) return;
    this.#pausedByUser.add(session);
    this.#changed();
    this.#endOurs(session);
  }

  #endOurs(session: Session): void {
    this.#ours.get(session)?.resolve();
    this.#ours.delete(session);
  }
}

/** Runs in the page. It is no arrow function, since the breakpoint's condition needs its `this`. */
const makeFunction = () =>
  function (this: unknown) {
    return this;
  };

/** Runs in the page, on a function with a breakpoint whose condition sets `this.hit`. */
function runsCondition(this: () => void): boolean {
  const flag: { hit?: true } = {};
  this.call(flag);
  return !!flag.hit;
}

/** With our breakpoints off, a breakpoint's condition runs only if another debugger has them on. Nothing pauses. */
async function othersHaveBreakpointsOn(session: Session): Promise<boolean> {
  const { result } = await handleOn(session, expression(makeFunction));
  const objectId = result.objectId ?? '';
  const [{ breakpointId }] = await Promise.all([
    session.send('Debugger.setBreakpointOnFunctionCall', { objectId, condition: 'this.hit = true, false' }),
    session.send('Debugger.setBreakpointsActive', { active: false }),
  ]);
  const called = await callOn({ session, objectId }, runsCondition, []);
  session.post('Debugger.removeBreakpoint', { breakpointId });
  session.post('Runtime.releaseObject', { objectId });
  return called.result.value === true;
}

async function isDebuggerStatement(session: Session, start: Protocol.Debugger.Location | undefined): Promise<boolean> {
  if (!start) return false;
  const end = { ...start, columnNumber: (start.columnNumber ?? 0) + 1 };
  const found = await session.send('Debugger.getPossibleBreakpoints', { start, end }).catch(ignore);
  return found?.locations[0]?.type === 'debuggerStatement';
}

/** A breakpoint whose condition fails mutes the statement, which may be in a loop. */
async function skipStatement(session: Session, location: Protocol.Debugger.Location): Promise<void> {
  const muting = await session.send('Debugger.setBreakpoint', { location, condition: 'false' }).catch(ignore);
  session.post('Debugger.resume');
  if (muting)
    setTimeout(() => session.post('Debugger.removeBreakpoint', { breakpointId: muting.breakpointId }), ALONE_MS);
}
