// The driver of one tab. It runs one call at a time, and bounds every wait on the page.
import { abortable, ignore, within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { SETTLE_MS } from '../../../protocol/limits.ts';
import type { Scope } from '../../../protocol/wire.ts';
import trackerSource from '../../content/tracker/main.ts?source';
import { followConsole } from '../journal/console-events.ts';
import { followHotUpdates } from '../journal/hot-updates.ts';
import { type Journal, journalOf } from '../journal/journal.ts';
import { followNetwork } from '../journal/network-events.ts';
import { Signal } from '../signal.ts';
import { type Command, Detached, PageGone, type ParamsOf, type ResultOf, type Session } from './cdp.ts';
import { Connection } from './connection.ts';
import { type Dialog, DialogOpen, followDialogs } from './dialogs.ts';
import { Emulation } from './emulation.ts';
import { type Frame, Frames } from './frames.ts';
import { Interception } from './interception.ts';
import { Loading } from './loading.ts';

/** Reading a very large page takes seconds; silence for longer than this is a stuck page. */
const ANSWER_MS = 10_000;
const FIRST_ANSWER_MS = 4000;
const PROBE_MS = 1000;
const TIDY_MS = 10;
const RESUME_ATTEMPTS = 3;
const OBJECT_GROUP = 'tabwire';

export class Unresponsive extends TabwireError {}

interface Turn {
  scope: Scope;
  controller: AbortController;
}

export class Tab {
  readonly id: number;
  readonly connection: Connection;
  readonly frames: Frames;
  readonly loading: Loading;
  readonly journal: Journal;
  readonly emulation: Emulation;
  readonly interception: Interception;
  /** Fires after every event, so that waits can look at the state again. */
  readonly pulse = new Signal();
  dialog: Dialog | undefined;
  fate: 'alive' | 'crashed' | 'closed' = 'alive';
  lastUsedAt = 0;
  /** From an action's input until its report. */
  acting = false;
  /** Whether it was its window's active tab when the last call began. */
  wasActive = false;
  #turn: Turn | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #tidy: (() => void) | undefined;
  #resuming: Promise<void> | undefined;
  readonly #holdingObjects = new Set<Session>();
  #waiting = 0;
  #suspect = false;

  constructor(id: number) {
    this.id = id;
    this.connection = new Connection(id);
    this.journal = journalOf(id);
    this.frames = new Frames(this.connection, () => this.pulse.emit());
    this.loading = new Loading(this.connection, this.frames);
    followConsole(this);
    followNetwork(this);
    followHotUpdates(this);
    followDialogs(this);
    this.emulation = new Emulation(this.connection);
    this.interception = new Interception(this);
    this.connection.sessionStarted.listen((session) => this.#prepare(session));
    this.connection.sessionEnded.listen(() => this.pulse.emit());
    this.connection.on('Inspector.targetCrashed', (_, { kind }) => {
      if (kind === 'page') this.fate = 'crashed';
    });
    this.connection.on('Inspector.targetReloadedAfterCrash', () => {
      this.fate = 'alive';
    });
  }

  /** The scope of the call that has the tab now. */
  get user(): Scope | undefined {
    return this.#turn?.scope;
  }

  get scope(): Scope {
    if (!this.#turn) throw new TabwireError('The call has ended.');
    return this.#turn.scope;
  }

  get busy(): boolean {
    return this.#waiting > 0;
  }

  get top(): Frame {
    if (!this.frames.top) throw new PageGone();
    return this.frames.top;
  }

  /** Runs `work` when the calls before it have finished. */
  take<T>(scope: Scope, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(async () => {
      signal.throwIfAborted();
      this.#tidy?.();
      const controller = new AbortController();
      const abort = () => controller.abort(signal.reason);
      signal.addEventListener('abort', abort);
      this.#turn = { scope, controller };
      try {
        return await work();
      } finally {
        signal.removeEventListener('abort', abort);
        for (const session of this.#holdingObjects)
          session.post('Runtime.releaseObjectGroup', { objectGroup: OBJECT_GROUP });
        this.#holdingObjects.clear();
        this.#turn = undefined;
        this.lastUsedAt = Date.now();
      }
    });
    this.#waiting++;
    this.#queue = done.catch(ignore).then(() => this.#waiting--);
    return abortable(done, signal);
  }

  /** For handles on a page's objects. Frames share a session and work at once, so none goes before the call ends. */
  objectGroupIn(session: Session): string {
    this.#holdingObjects.add(session);
    return OBJECT_GROUP;
  }

  afterwards(tidy: () => void): void {
    this.#tidy?.();
    const timer = setTimeout(() => this.#tidy?.(), TIDY_MS);
    this.#tidy = () => {
      clearTimeout(timer);
      this.#tidy = undefined;
      tidy();
    };
  }

  interrupt(reason: Error): void {
    this.#turn?.controller.abort(reason);
  }

  /** Attaches if need be, and waits for the page to answer. */
  async ready(): Promise<void> {
    await this.connection.attach();
    if (this.#suspect && !this.dialog && !this.loading.fetching && !(await this.answers())) throw this.#silence();
    this.#suspect = false;
    const known = () => !!this.frames.top?.main || !this.connection.attached;
    if (!(await this.until(known, FIRST_ANSWER_MS))) throw this.#silence();
    if (!this.connection.attached) throw new Detached(false);
  }

  async answers(): Promise<boolean> {
    const probe = this.connection.root.send('Runtime.getIsolateId').then(() => true, ignore);
    return this.fate === 'alive' && !!(await within(PROBE_MS, probe));
  }

  /** A command that a detach kept from leaving is sent again, if the tab still shows the same document. */
  async send<C extends Command>(
    command: C,
    params?: ParamsOf<C>,
    session = this.connection.root,
    ms = ANSWER_MS,
  ): Promise<ResultOf<C>> {
    for (let attempt = 1; ; attempt++) {
      const obstacle = this.#obstacle();
      if (obstacle) throw obstacle;
      if (!this.connection.attached || this.#resuming) await this.resume();
      try {
        return await this.ask(session.send(command, params), ms);
      } catch (error) {
        if (!(error instanceof Detached) || error.wasSent || attempt === RESUME_ATTEMPTS) throw error;
        if (!this.#resuming) this.connection.detached();
      }
    }
  }

  /** Input that was on its way when Chrome detached has reached the page. Only its receipt is lost. */
  async sendInput<C extends Command>(command: C, params: ParamsOf<C>): Promise<void> {
    await this.send(command, params, undefined, SETTLE_MS).catch((error: unknown) => {
      if (!(error instanceof Detached && error.wasSent)) throw error;
    });
  }

  /** Attaches again in the middle of a call. */
  resume(): Promise<void> {
    const { lastDocument } = this.frames;
    this.#resuming ??= this.ready()
      .then(() => {
        if (this.top.main?.uniqueId !== lastDocument) throw new PageGone();
      })
      .finally(() => {
        this.#resuming = undefined;
      });
    return this.#resuming;
  }

  /** The outcome of `work`, unless the call is cancelled, a dialog opens, the tab dies or the page stays silent. */
  async ask<T>(work: Promise<T>, ms = ANSWER_MS): Promise<T> {
    const outcome = await this.#wait(
      work.then((value) => ({ value })),
      () => false,
      ms,
    );
    if (typeof outcome !== 'object') throw this.#silence();
    return outcome.value;
  }

  /** Like `ask`, but gives up with undefined once `stop` holds or the time has passed. */
  async askUnless<T>(work: Promise<T>, stop: () => boolean, ms = ANSWER_MS): Promise<T | undefined> {
    const outcome = await this.#wait(
      work.then((value) => ({ value })),
      stop,
      ms,
    );
    return typeof outcome === 'object' ? outcome.value : undefined;
  }

  /** Whether `holds` came true in time. It is tested after every event. */
  async until(holds: () => boolean, ms: number): Promise<boolean> {
    return (await this.#wait(undefined, holds, ms)) === true;
  }

  #wait<T extends object>(work: Promise<T> | undefined, holds: () => boolean, ms: number): Promise<T | boolean> {
    const { promise, resolve, reject } = Promise.withResolvers<T | boolean>();
    const signal = this.#turn?.controller.signal;
    const look = () => {
      const obstacle = this.#obstacle();
      if (obstacle) reject(obstacle);
      else if (holds()) resolve(true);
    };
    const timer = setTimeout(() => resolve(false), ms);
    const stopLooking = this.pulse.listen(look);
    signal?.addEventListener('abort', look);
    work?.then(resolve, (error: unknown) => reject(this.#obstacle() ?? error));
    look();
    return promise.finally(() => {
      clearTimeout(timer);
      stopLooking();
      signal?.removeEventListener('abort', look);
    });
  }

  #obstacle(): Error | undefined {
    const signal = this.#turn?.controller.signal;
    if (signal?.aborted) return signal.reason;
    if (this.fate === 'closed')
      return new TabwireError(`Tab ${this.id} was closed or unloaded during this call. See list_tabs.`);
    if (this.fate === 'crashed')
      return new TabwireError('The tab has crashed. Get it back with navigate (action: "reload").');
    return this.dialog && new DialogOpen(this.dialog, this.user);
  }

  #silence(): Unresponsive {
    const { fetching } = this.loading;
    if (fetching)
      return new Unresponsive(
        'The tab is waiting for a server that has not answered yet. Use wait_for, or navigate elsewhere.',
      );
    this.#suspect = true;
    return new Unresponsive(
      'The page does not answer: its script is busy or stuck, or it shows a dialog from before you came. Try again, or get it back with navigate (action: "reload").',
    );
  }

  #prepare(session: Session): void {
    if (session.kind === 'worker') return;
    session.post('Page.addScriptToEvaluateOnNewDocument', { source: trackerSource, runImmediately: true });
    if (session.kind !== 'page') return;
    this.#suspect = false;
    if (this.fate === 'crashed') this.fate = 'alive';
    session.post('Inspector.enable');
    // Together these make a hidden tab run and paint as if it were in front. The frames themselves are not wanted.
    session.post('Emulation.setFocusEmulationEnabled', { enabled: true });
    session.post('Page.startScreencast', {
      format: 'jpeg',
      quality: 1,
      maxWidth: 16,
      maxHeight: 16,
      everyNthFrame: 1000,
    });
  }
}
