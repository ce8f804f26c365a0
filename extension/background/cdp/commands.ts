// One call's commands to a tab. Every wait on the page is bounded, and ends when the call does.
import { abortable, ignore, within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { DOCUMENT_MS } from '../../../protocol/limits.ts';
import type { SeenDialog } from '../model/dialog.ts';
import { Detached, PageGone, Unresponsive } from '../model/errors.ts';
import { DialogOpen } from './dialogs.ts';
import type { Loading } from './loading.ts';
import type { PluginKind, TabPlugin } from './plugins.ts';
import type { Command, EventName, EventOf, ParamsOf, ResultOf, Session } from './session.ts';
import type { Tab } from './tab.ts';

/** Reading a very large page takes seconds; silence for longer than this is a stuck page. */
const ANSWER_MS = 10_000;
const FIRST_ANSWER_MS = 4000;
const PROBE_MS = 1000;
const RESUME_ATTEMPTS = 3;
const READY_ATTEMPTS = 5;
const OBJECT_GROUP = 'tabwire';

/** The commands that a handler may send as they are. The others touch what may be out of reach, so a view sends them. */
export type FreeCommand = Exclude<
  Command,
  | `Page.${'captureScreenshot' | 'printToPDF' | 'handleJavaScriptDialog' | 'getNavigationHistory'}`
  | 'Page.startScreenRecording'
  | `Network.get${string}`
  | `Network.${string}Cookie${string}`
  | `Storage.${string}`
  | `Debugger.${'enable' | 'disable' | 'resume'}`
>;

export type InputCommand = Command & `Input.${string}`;

export type SendAny = <C extends Command>(
  command: C,
  params?: ParamsOf<C>,
  session?: Session,
  ms?: number,
) => Promise<ResultOf<C>>;

export abstract class TabCommands {
  protected readonly tab: Tab;
  readonly signal: AbortSignal;
  readonly #interruption = new AbortController();
  readonly #holdingObjects = new Set<Session>();
  #reattaching: Promise<void> | undefined;

  constructor(tab: Tab, signal: AbortSignal) {
    this.tab = tab;
    this.signal = this.#interruption.signal;
    if (signal.aborted) this.interrupt(signal.reason);
    signal.addEventListener('abort', () => this.interrupt(signal.reason));
  }

  abstract get dialog(): SeenDialog | undefined;

  get id(): number {
    return this.tab.id;
  }

  get state(): Tab['state'] {
    return this.tab.state;
  }

  get loading(): Loading {
    return this.tab.loading;
  }

  get attached(): boolean {
    return this.tab.connection.attached;
  }

  /** False until the page has first answered. */
  get hasPage(): boolean {
    return this.attached && !!this.tab.frames.top;
  }

  /** Another extension's frame has been taken out of the page, so the debugger detaches soon to give it back. */
  get hasFramesAside(): boolean {
    return this.tab.connection.ports.hasFramesAside;
  }

  /** The page did not answer the last command in time. */
  get wasSilent(): boolean {
    return this.tab.wasSilent;
  }

  /** How long Tabwire's debugger has held the page up, in all. */
  get pausedMs(): number {
    return this.tab.pauses.totalMs;
  }

  get isMobile(): boolean {
    return this.tab.isMobile;
  }

  get frameSessions(): Session[] {
    return this.tab.connection.frameSessions;
  }

  /** Whether some frame runs in another process. */
  get spansProcesses(): boolean {
    return this.tab.connection.frameSessions.length > 1;
  }

  /** Ends the call's work in this tab: every wait throws `reason`. */
  interrupt(reason: Error): void {
    this.#interruption.abort(reason);
  }

  /** The tab's plugin of this kind, which is started if need be. */
  use<Plugin extends TabPlugin>(kind: PluginKind<Tab, Plugin>): Plugin {
    return this.tab.plugins.use(kind);
  }

  /** The plugins that are running, for their part in each action. */
  get plugins(): TabPlugin[] {
    return this.tab.plugins.running;
  }

  /** The tab's plugin of this kind, if it is running. */
  find<Plugin extends TabPlugin>(kind: PluginKind<Tab, Plugin>): Plugin | undefined {
    return this.tab.plugins.has(kind) ? this.tab.plugins.find(kind) : undefined;
  }

  on<E extends EventName>(name: E, listener: (event: EventOf<E>, session: Session) => void): () => void {
    return this.tab.connection.on(name, listener);
  }

  /** Makes every `until` and `ask` test its condition again. They do so by themselves only after a debugger's event. */
  wake(): void {
    this.tab.changed.emit();
  }

  /** Runs `tidy` once the reply is on its way, or before the tab's next call. */
  tidyLater(tidy: () => void): void {
    this.tab.tidyLater(tidy);
  }

  async attach(): Promise<void> {
    this.signal.throwIfAborted();
    return this.tab.connection.attach();
  }

  /** Also forgets that the tab has crashed. If it still has, the next attach finds that out. */
  async detach(): Promise<void> {
    await this.tab.connection.detach();
    if (this.tab.state === 'crashed') this.tab.state = 'alive';
  }

  /** Attaches if need be, and waits for the page to answer. */
  async ready(attempt = 1): Promise<void> {
    const { tab } = this;
    await this.attach();
    if (tab.wasSilent && !this.dialog && !this.loading.fetching && !(await this.answers())) throw this.#silence();
    tab.wasSilent = false;
    if (!(await this.until(() => !!tab.frames.top?.main || !this.attached, FIRST_ANSWER_MS))) {
      // A PDF's document has no script that could be stuck, so it is the attachment that went wrong.
      if (!tab.frames.topIsPdf || this.loading.fetching) throw this.#silence();
      await tab.connection.detach();
    }
    if (this.attached) return;
    // Chrome detaches again at once while its PDF viewer starts.
    if (attempt === READY_ATTEMPTS) throw new Detached(false);
    await this.ready(attempt + 1);
  }

  /** Whether the page answers a command in time. Every event that it has sent so far arrives before that answer. */
  async answers(ms = PROBE_MS): Promise<boolean> {
    const probe = this.tab.connection.root.send('Runtime.getIsolateId').then(() => true, ignore);
    return this.state === 'alive' && !!(await within(ms, probe));
  }

  send<C extends FreeCommand>(command: C, params?: ParamsOf<C>, session?: Session, ms?: number): Promise<ResultOf<C>> {
    return this.sendAny(command, params, session, ms);
  }

  /**
   * For a command that the browser answers without the page, so also while that is stuck. Undefined if it takes too
   * long.
   */
  async sendToBrowser<C extends FreeCommand>(command: C, params?: ParamsOf<C>): Promise<ResultOf<C> | undefined> {
    this.signal.throwIfAborted();
    return abortable(within(DOCUMENT_MS, this.tab.connection.root.send(command, params)), this.signal);
  }

  /** Sends a command without waiting for its answer, even after the call was cancelled. It is for tidying up. */
  post<C extends FreeCommand>(command: C, params?: ParamsOf<C>, to: 'top' | 'every frame' = 'top'): void {
    const { root, frameSessions } = this.tab.connection;
    for (const session of to === 'top' ? [root] : frameSessions) session.post(command, params);
  }

  /**
   * Attaches again after Chrome has detached in the middle of a call. Throws if the tab has another document by then.
   */
  reattach(): Promise<void> {
    const { frames } = this.tab;
    const { lastDocument } = frames;
    this.#reattaching ??= this.ready()
      .then(() => {
        if (frames.top?.main?.uniqueId !== lastDocument) throw new PageGone();
      })
      .finally(() => {
        this.#reattaching = undefined;
      });
    return this.#reattaching;
  }

  /** Waits for `work`. Throws if the call is cancelled, a dialog opens, the tab dies or the page stays silent. */
  async ask<T>(work: Promise<T>, ms = ANSWER_MS): Promise<T> {
    const boxed = work.then((value) => ({ value }));
    const outcome = await this.askPageUnless(boxed, () => false, ms);
    if (!outcome) throw this.#silence();
    return outcome.value;
  }

  /** Like `askUnless`, for a page that should answer at once. If it does not, the user's DevTools may have paused it. */
  askPageUnless<T>(work: Promise<T>, stop: () => boolean, ms: number): Promise<T | undefined> {
    const slow = setTimeout(() => void this.tab.pauses.checkForUserPause(), PROBE_MS);
    return this.askUnless(work, stop, ms).finally(() => clearTimeout(slow));
  }

  /** Like `ask`, but gives up with undefined once `stop` holds or the time has passed. */
  askUnless<T>(work: Promise<T> | undefined, stop: () => boolean, ms = ANSWER_MS): Promise<T | undefined> {
    const { promise, resolve, reject } = Promise.withResolvers<T | undefined>();
    const look = () => {
      const obstacle = this.#obstacle();
      if (obstacle) reject(obstacle);
      else if (stop()) resolve(undefined);
    };
    const timer = setTimeout(resolve, ms);
    const stopLooking = this.tab.changed.listen(look);
    this.signal.addEventListener('abort', look);
    work?.then(resolve, (error: unknown) => reject(this.#obstacle() ?? error));
    look();
    return promise.finally(() => {
      clearTimeout(timer);
      stopLooking();
      this.signal.removeEventListener('abort', look);
    });
  }

  /** Whether `holds` came true in time. It is tested after every event. */
  async until(holds: () => boolean, ms: number): Promise<boolean> {
    let held = false;
    await this.askUnless(undefined, () => (held ||= holds()), ms);
    return held;
  }

  /** Like `until`, for an event of an extension API: `look` runs after each, until it gives something or time is up. */
  async untilFound<T>(
    event: chrome.events.Event<() => void>,
    ms: number,
    look: () => Promise<T | undefined>,
  ): Promise<T | undefined> {
    let fired = false;
    const wake = () => {
      fired = true;
      this.wake();
    };
    event.addListener(wake);
    try {
      for (const deadline = performance.now() + ms; ; ) {
        fired = false;
        const found = await look();
        if (found !== undefined || !(await this.until(() => fired, deadline - performance.now()).catch(ignore)))
          return found;
      }
    } finally {
      event.removeListener(wake);
    }
  }

  /**
   * The group for handles on a page's objects. Frames share a session and work side by side, so the group is released
   * only when the turn ends.
   */
  objectGroupIn(session: Session): string {
    this.#holdingObjects.add(session);
    return OBJECT_GROUP;
  }

  beginTurn(): void {
    this.tab.tidyNow();
  }

  endTurn(): void {
    for (const session of this.#holdingObjects)
      session.post('Runtime.releaseObjectGroup', { objectGroup: OBJECT_GROUP });
    this.#holdingObjects.clear();
    this.#noteEnd();
  }

  /** Keeps the debugger attached during `work` that takes no turn, such as reading the console. */
  async whileReading<T>(work: () => Promise<T>): Promise<T> {
    this.tab.readers++;
    try {
      return await work();
    } finally {
      this.tab.readers--;
      this.#noteEnd();
    }
  }

  /**
   * A command that was never sent because Chrome had detached is sent again, if the tab still shows the same document.
   */
  protected async sendAny<C extends Command>(
    command: C,
    params?: ParamsOf<C>,
    session = this.tab.connection.root,
    ms = ANSWER_MS,
  ): Promise<ResultOf<C>> {
    for (let attempt = 1; ; attempt++) {
      const obstacle = this.#obstacle();
      if (obstacle) throw obstacle;
      if (!this.attached || this.#reattaching) await this.reattach();
      try {
        return await this.ask(session.send(command, params), ms);
      } catch (error) {
        if (!(error instanceof Detached) || error.wasSent || attempt === RESUME_ATTEMPTS) throw error;
        if (!this.#reattaching) this.tab.connection.detached();
      }
    }
  }

  #noteEnd(): void {
    this.tab.lastUsedAt = Date.now();
    this.tab.callEnded.emit();
  }

  #obstacle(): Error | undefined {
    if (this.signal.aborted) return this.signal.reason;
    if (this.state === 'closed')
      return new TabwireError(`Tab ${this.id} was closed or unloaded during this call. See list_tabs.`);
    if (this.state === 'crashed')
      return new TabwireError('The tab has crashed. Get it back with navigate (action: "reload").');
    if (this.tab.pauses.isPausedByUser)
      return new TabwireError("The page is paused in the user's DevTools, and only they may resume it. Ask them to.");
    const { dialog } = this;
    return dialog && new DialogOpen(dialog);
  }

  #silence(): Unresponsive {
    if (this.loading.fetching)
      return new Unresponsive(
        'The tab is waiting for a server that has not answered yet. Use wait_for, or navigate elsewhere.',
      );
    this.tab.wasSilent = true;
    if (this.tab.isPrinting)
      return new Unresponsive("Chrome's print dialog is open, and stops the page. Ask the user to print or cancel.");
    return new Unresponsive(
      'The page does not answer: its script is busy or stuck, or it shows a dialog from before you came. Try again, or get it back with navigate (action: "reload").',
    );
  }
}
