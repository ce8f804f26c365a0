// A tab as one script works in it. Actions take turns, while reads, routes and dialogs go on beside them.
import { abortable, ignore, within } from '../../../../protocol/async.ts';
import type { PageEvent, PageState } from '../../../../protocol/script.ts';
import type { ScriptStepName } from '../../../../protocol/script-steps.ts';
import type { StepName, ToolArgs } from '../../../../protocol/tools.ts';
import { type Phrase, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { Perform } from '../../actions/action.ts';
import { DialogOpen } from '../../cdp/dialogs.ts';
import type { Frame } from '../../cdp/frames.ts';
import { PageGone, unknownTab } from '../../model/errors.ts';
import { type Result, stepsOf } from '../../model/result.ts';
import type { Step } from '../../model/step.ts';
import { addressOf, type TabInfo } from '../../model/tab-info.ts';
import type { Pages } from '../../page/pages.ts';
import { Emulation } from '../../tools/emulate.ts';
import type { CallInTab } from '../call-in-tab.ts';
import { runAction, runTool } from '../run-tool.ts';
import type { RunningCall } from '../running-call.ts';
import { msLeft, NotYet, type ScriptStep, type StepTiming, TimeoutError } from './step.ts';

/** How often a step tries again when no mutation comes, since styles, values and frames can change without one. */
const LOOK_MS = 50;
const LONGEST_REST_MS = 200;

/** What a tab needs of the script that it belongs to. */
export interface ScriptRun {
  readonly call: RunningCall;
  /** Aborted once the script has ended, however it did. */
  readonly ended: AbortSignal;
  readonly overwrite: boolean | undefined;
  readonly images: string[];
  /** The tab in which `tabwire.TOOL()` runs. It is the agent's current tab after the script. */
  currentTabId: number | undefined;
  /** Whether the script's source matches, which spares it events that it never listens for. */
  mentions(pattern: RegExp): boolean;
  tell(tabId: number, event: PageEvent): void;
  beforeAction(): Promise<void>;
  noteStep(step: Step, line: number | undefined): void;
  /** The script now holds text from there. A mask in its reply is restored only if all of it came from one origin. */
  noteSite(url: string): void;
  /** Adds a line to the script's reply. */
  note(phrase: Phrase): void;
  adopt(info: TabInfo, openerId?: number): Promise<ScriptTab>;
}

export type StepHandler<Name extends ScriptStepName> = (tab: ScriptTab, step: ScriptStep<Name>) => Promise<unknown>;
export type StepHandlers<Names extends ScriptStepName> = { [Name in Names]: StepHandler<Name> };

export class ScriptTab {
  readonly script: ScriptRun;
  readonly inCall: CallInTab;
  readonly view: TabView;
  readonly pages: Pages;
  /** What must reach the script before the action that caused it resolves, such as a popup. */
  readonly owed = new Set<Promise<unknown>>();
  /** Run when the script ends. */
  readonly undoings: (() => unknown)[] = [];
  /** The action that is running, or was last. */
  lastAction: StepTiming | undefined;
  /** How many of its steps have sent input. */
  stepsSent = 0;
  lastEnding: Step['ending'] | undefined;
  readonly #openerId: number | undefined;
  readonly #parts = new Map<unknown, unknown>();
  #queue: Promise<unknown> = Promise.resolve();
  #queued = 0;
  #running: StepTiming | undefined;
  #isStalled = false;
  #dialog: PromiseWithResolvers<void> | undefined;
  #toldState = '';

  constructor(script: ScriptRun, inCall: CallInTab, openerId?: number) {
    this.script = script;
    this.inCall = inCall;
    this.view = inCall.view;
    this.pages = inCall.pages;
    this.#openerId = openerId;
  }

  /** The script's one instance of a class in this tab, such as its mouse. It is made on first use. */
  part<Part>(Kind: new (tab: ScriptTab) => Part): Part {
    if (!this.#parts.has(Kind)) this.#parts.set(Kind, new Kind(this));
    return this.#parts.get(Kind) as Part;
  }

  get state(): PageState {
    const { view, script } = this;
    const { browser } = script.call;
    const isSeen = view.hasPage && view.reachesFrame(view.top);
    // The top frame counts also between two documents.
    const frames = (isSeen ? [...new Set([view.top, ...view.frames])] : []).map(({ id, parent, url, name = '' }) => ({
      id,
      parentId: parent?.id,
      url,
      name,
    }));
    const { width = view.info.width ?? 0, height = view.info.height ?? 0 } = view.find(Emulation)?.conditions ?? {};
    const url = isSeen ? view.top.url : browser.reaches(addressOf(view.info)) ? addressOf(view.info) : '';
    const [isClosed, identity] = [view.state === 'closed', browser.identityOf(view.info)?.identity];
    return { tabId: view.id, url, frames, viewport: { width, height }, isClosed, openerId: this.#openerId, identity };
  }

  tellState(): void {
    const { state } = this;
    const written = JSON.stringify(state);
    if (written !== this.#toldState) this.script.tell(state.tabId, { name: 'state', state });
    this.#toldState = written;
  }

  tell(event: PageEvent): void {
    this.script.tell(this.view.id, event);
  }

  get isActing(): boolean {
    return this.#queued > 0;
  }

  /** Whether the running action should stop waiting: the script cannot go on until it does, or has another to send. */
  get isWanted(): boolean {
    return this.#isStalled || this.#queued > 1 || this.script.ended.aborted;
  }

  noteStall(): void {
    this.#isStalled = true;
    this.view.wake();
  }

  /** The script has been told of a dialog. Until it has answered, and the page has settled, other steps wait. */
  awaitAnswer(): void {
    this.#dialog ??= Promise.withResolvers();
  }

  noteAnswered(): void {
    if (this.view.dialog) return;
    this.#dialog?.resolve();
    this.#dialog = undefined;
  }

  async untilAnswered(timing: StepTiming): Promise<void> {
    while (this.#dialog) {
      const answered = abortable(this.#dialog.promise, this.script.ended).then(() => true);
      // Once it is answered, the wait for what follows has a limit of its own.
      if (!(await within(Math.min(timing.timeoutMs, 2 ** 30), answered)) && this.view.dialog)
        throw new TimeoutError(
          say`A dialog is open, and the script's handler has neither accepted nor dismissed it. Answer it in the handler: page.once('dialog', (dialog) => dialog.accept()).`,
        );
    }
  }

  /** Tries until `attempt` gives something else than `NotYet`, also across dialogs and new documents. */
  async retry<T>(timing: StepTiming, attempt: () => Promise<T | NotYet>): Promise<T> {
    const { view, pages, script } = this;
    const isLeaving = () => !!view.loading.fetching;
    // The answer to a dialog needs the turn, so a step that has it must give it up first.
    const hasTurn = this.#running === timing;
    for (let round = 0; ; round++) {
      script.ended.throwIfAborted();
      if (!hasTurn) await this.untilAnswered(timing);
      const began = performance.now();
      const outcome = await this.#ready(timing)
        .then(attempt)
        .catch((error: unknown) => {
          if (error instanceof PageGone) return new NotYet(() => say`the page kept loading other documents`);
          if (!hasTurn && this.#awaitsAnswer(error)) return new NotYet(() => say`the page kept opening dialogs`);
          throw error;
        });
      if (!(outcome instanceof NotYet)) return outcome;
      if (msLeft(timing) === 0 && round > 0)
        throw new TimeoutError(say`Timeout ${timing.timeoutMs}ms exceeded: ${await outcome.why()}`);
      // On a large page one look may take long, and the page needs its share of the time.
      const restMs = Math.min(performance.now() - began, msLeft(timing), LONGEST_REST_MS);
      await view.until(() => false, restMs).catch(ignore);
      await pages.nextChange(Math.min(LOOK_MS, msLeft(timing)), isLeaving).catch(ignore);
    }
  }

  /** Runs `work` once the actions before it have ended, and resolves when all that it caused has reached the script. */
  async inTurn<T>(timing: StepTiming, work: () => Promise<T>): Promise<T> {
    await this.untilAnswered(timing);
    const value = await this.takeTurn(timing, work).catch((error: unknown) => {
      // A step throws this only if it has sent nothing.
      if (this.#awaitsAnswer(error)) return this.inTurn(timing, work);
      throw error;
    });
    await this.untilAnswered(timing);
    while (this.owed.size > 0) await abortable(Promise.allSettled(this.owed), this.script.ended);
    return value;
  }

  /** Whether or not a dialog is open. */
  takeTurn<T>(timing: StepTiming, work: () => Promise<T>): Promise<T> {
    this.#queued++;
    this.view.wake();
    const turn = this.#queue.then(() => {
      this.script.ended.throwIfAborted();
      this.#isStalled = false;
      this.lastAction = timing;
      this.#running = timing;
      this.inCall.stopWaiting = () => timing.noWait || this.isWanted;
      return work();
    });
    this.#queue = turn.catch(ignore).finally(() => {
      this.#running = undefined;
      this.#queued--;
    });
    return this.#queue.then(() => turn);
  }

  /** Runs a tool here, in a turn that the caller has taken. */
  runTool<Name extends StepName>(timing: StepTiming, name: Name, args: ToolArgs<Name>): Promise<Result> {
    return this.recorded(timing, () => runTool(this.script.call, name, { ...args, tabId: this.view.id }));
  }

  /** The same for an action that no tool has. */
  perform(timing: StepTiming, perform: Perform): Promise<Result> {
    return this.recorded(timing, () => runAction(this.script.call, this.view.id, perform));
  }

  /** Keeps the step for the reply, and throws if it failed. */
  async recorded(timing: StepTiming, run: () => Promise<Result>): Promise<Result> {
    await this.script.beforeAction();
    const result = await run();
    for (const step of stepsOf(result)) {
      if (step.act) {
        this.stepsSent++;
        this.lastEnding = step.ending;
        this.script.noteStep(step, timing.line);
      }
      if (step.failure) throw new Refusal(step.failure);
    }
    return result;
  }

  /** After a wait: lets the action before it, which did not wait, come to its end. */
  async settle(timing: StepTiming): Promise<void> {
    // An action that is still running waits by itself.
    if (timing.noWait || this.isActing || this.view.state !== 'alive') return;
    await this.inTurn({ ...timing, line: this.lastAction?.line }, () => this.inCall.finishWaiting());
    if (this.lastEnding === 'sent') this.lastEnding = 'shown';
  }

  /** Unless the script does its own timing. */
  async untilTransitionsEnd(frame?: Frame): Promise<void> {
    if (this.lastEnding !== 'sent') await (await this.pages.of(frame)).call('untilTransitionsEnd');
  }

  #awaitsAnswer(error: unknown): boolean {
    return error instanceof DialogOpen && !!this.#dialog;
  }

  async #ready(timing: StepTiming): Promise<void> {
    const { view } = this;
    if (view.loading.fetching && !(await view.until(() => !view.loading.fetching, Math.max(msLeft(timing), LOOK_MS))))
      throw new TimeoutError(say`Timeout ${timing.timeoutMs}ms exceeded: the tab is waiting for a server's answer.`);
    // The user may have taken the tab back, or blocked its site.
    const info = await this.script.call.browser.tab(view.id);
    if (!info) throw unknownTab(view.id);
    view.info = info;
    await this.inCall.preparePage();
  }
}
