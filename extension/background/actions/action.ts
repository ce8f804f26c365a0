// One or more steps in a tab, from the first input to their report: it marks the moment, waits for what was
// caused and gathers what that was.

import { type Phrase, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import type { BrowserView } from '../access/browser-view.ts';
import type { TabView } from '../access/tab-view.ts';
import { DialogOpen } from '../cdp/dialogs.ts';
import { Unresponsive } from '../model/errors.ts';
import { isApiCall, isOpen } from '../model/request.ts';
import type { Act, Ending, Remark, Report, Step } from '../model/step.ts';
import type { Page } from '../page/page.ts';
import type { Pages } from '../page/pages.ts';
import type { Target } from '../page/target.ts';
import { beginTracking, endTracking, resumeTracking, Tracker } from '../page/tracker.ts';
import { errorPhrase } from '../render/reply.ts';
import { trafficSince } from './network-work.ts';
import type { JournalSections } from './report.ts';
import { gatherReport, LongTasks, type Show } from './report.ts';
import { settle, unfinished, type WaitLimits, type WaitResult } from './settle.ts';
import { SideEffects } from './side-effects.ts';
import type { Start } from './wait-facts.ts';

/** What a handler has to add once it has sent its input. */
export interface Performed {
  /** Looks at the target once the page is quiet, such as at the value that a field holds. */
  readBack?(): Promise<Remark | undefined>;
  failure?: Phrase;
  /** What the report shows of the page: the `whole` of a new document, or `none` of the browser's error page. */
  page?: 'whole' | 'none';
  wait?: Pick<WaitLimits, 'maxMs' | 'isResumed'>;
}

/**
 * - `input`: the page gets keys, the pointer or a script.
 * - `browser`: the browser acts, as in a navigation or an answer to a dialog, and the page may be unable to answer.
 * - `watch`: nothing is sent. Changes count from when the agent last saw the page, and new tabs stay the user's.
 * - `resume`: nothing is sent, and the work that the agent's last step left open is waited for.
 */
export type StepKind = 'input' | 'browser' | 'watch' | 'resume';

/** Sends one step's input: it calls `begin`, then `record`, then sends. */
export type Perform = (action: Action) => Promise<Performed | undefined>;

export interface StepSettings {
  /** The page has changed since the agent last saw it, and the report should show that too. */
  keepBaseline?: boolean;
  inBatch?: boolean;
  /** A script's reply does not show the page, so text that comes and goes is not searched for. */
  inScript?: boolean;
  /** Tested after each event. Once it holds the step ends as `sent`, and `finishWaiting` can go on with it. */
  stopWaiting?(): boolean;
}

const JUST_NOW_MS = 40;

export class Action {
  readonly pages: Pages;
  readonly view: TabView;
  readonly effects: SideEffects;
  /** Where things stood when the latest step began. */
  readonly #start: Start;
  readonly #longTasks: LongTasks;
  readonly #screen: BrowserView['screen'];
  readonly #watched = new Set<Page>();
  #options: StepSettings = {};
  #act: Act | undefined;
  #target: Target | undefined;
  #page: Performed['page'];
  #beganAt: number | undefined;
  /** Where the journals stood before the first step. */
  #mark: number;
  #wait: WaitResult = { ending: 'settled', open: [] };
  #wasStopped = false;
  #hasBegunStep = false;

  constructor(pages: Pages, browser: BrowserView) {
    this.pages = pages;
    this.view = pages.view;
    this.effects = new SideEffects(pages.view, browser);
    this.#screen = browser.screen;
    this.#longTasks = new LongTasks(pages.view);
    this.#mark = this.view.journal.mark();
    this.#start = { mark: this.#mark, documents: this.view.loading.documents, activity: new Map() };
  }

  /**
   * Marks the moment from which what happens counts as the step's doing. Call it just before the input. It may also
   * be called earlier, to share a round trip: a second call marks the moment anew only if time has passed.
   */
  async begin(kind: StepKind = 'input'): Promise<void> {
    if (this.#hasBegunStep && this.#elapsedMs <= JUST_NOW_MS) return;
    this.#hasBegunStep = true;
    if (kind === 'input') await this.#beginInput();
    else if (kind === 'browser') await this.#beginActing();
    else if (kind === 'watch') await this.#beginWatching();
    else this.#beginResuming();
  }

  /** Whether the page was updated, or changed by itself, between the agent's last call and this one. */
  get followsUpdate(): boolean {
    return !!this.#options.keepBaseline;
  }

  /** Whether the agent's last step in this tab left work open, which a step of the kind `resume` can wait for. */
  get canResume(): boolean {
    const leftOpen = this.#leftOpen;
    // After a hot update the agent is waiting for that, not for a long poll of an action whose outcome it has seen.
    return !!leftOpen && !(leftOpen.ending === 'shown' && this.view.journal.updates(leftOpen.endMark).length > 0);
  }

  /** Says what input the step sends. Call it before sending, since a dialog or a fault may keep that from returning. */
  record(act: Act, target?: Target): void {
    this.#act = act;
    this.#target = target ?? this.#target;
    this.view.input.animator?.announce(act);
  }

  get hasActed(): boolean {
    return !!this.#act;
  }

  /** Takes `record` back, because the input has had no effect at all. */
  retract(): void {
    this.#act = undefined;
  }

  /**
   * Records and sends input that the page script gives, such as a choice in a select. If it refuses, the record is
   * taken back.
   */
  async attempt<T>(act: Act, target: Target | undefined, input: () => Promise<T>): Promise<T> {
    this.record(act, target);
    return input().catch((error: unknown) => {
      if (error instanceof Refusal && !(error instanceof DialogOpen)) this.retract();
      throw error;
    });
  }

  /** Performs one step and waits for what it caused. It throws only if no input was sent. */
  async step(perform: Perform, options: StepSettings = {}): Promise<Step> {
    this.#options = options;
    this.#hasBegunStep = false;
    this.retract();
    this.#longTasks.beginStep();
    let performed: Performed | undefined;
    const ended = (ending: Ending, more?: Partial<Step>): Step => {
      return { tabId: this.view.id, act: this.#act, ending, ms: this.#elapsedMs, failure: performed?.failure, ...more };
    };
    try {
      if (!this.view.dialog) await Promise.all(this.view.plugins.map((plugin) => plugin.beforeStep?.()));
      performed = (await perform(this)) ?? {};
      this.#page = performed.page ?? (this.#page === 'whole' ? 'whole' : undefined);
      if (performed.failure && !this.#act) return ended('unfinished');
      await this.#settle({ ...performed.wait, stopWaiting: options.stopWaiting });
      const step = ended(this.#wasStopped ? 'sent' : this.#wait.ending);
      if (!this.#canLook) return step;
      const warnings = await Promise.all(this.view.plugins.flatMap((plugin) => plugin.afterStep?.() ?? []));
      return { ...step, warnings, remark: await performed.readBack?.().catch(this.pages.logAndIgnore) };
    } catch (error) {
      if (!this.#act) throw error;
      if (!this.view.signal.aborted) {
        this.#wait = { ending: 'settled', open: [] };
        if (error instanceof DialogOpen) return ended('dialog');
        if (this.view.state === 'closed') return ended('tab closed');
        if (error instanceof Unresponsive) {
          this.#wait = unfinished('script');
          const failure = say`The page stopped answering for ${WAIT.computing / 1000} s, so it is unknown how far this got. It was not repeated. If it is only slow, use wait_for; if it stays stuck, get it back with navigate.`;
          return ended('stuck', { failure });
        }
      }
      this.pages.logAndIgnore(error);
      return ended(performed ? 'interrupted' : 'cut short', { failure: errorPhrase(error) });
    }
  }

  /**
   * For the tab that opened a popup, once that has closed: waits for what has begun here since the agent's last news.
   */
  async waitForMissedWork(): Promise<void> {
    const mark = this.#beganAt === undefined ? this.view.journal.told : undefined;
    await this.#beginWatching();
    this.#mark = mark ?? this.#mark;
    Object.assign(this.#start, { mark: this.#mark, beganUntracked: true });
    await this.#settle();
  }

  /** Waits for what is left of a step that ended as `sent`. */
  async finishWaiting(stopWaiting?: () => boolean): Promise<void> {
    if (this.#wasStopped) await this.#settle({ stopWaiting }).catch(this.pages.logAndIgnore);
  }

  /** Everything that was caused since the first step. */
  async report(show: Show | undefined, budget: number, sectionsFor: JournalSections): Promise<Report> {
    await this.finishWaiting();
    const effects = await this.effects.gather();
    if (this.#options.inBatch) this.#keepEarlierRequestsOpen();
    const wait = this.#wait;
    const isUnseen = show === 'nothing' || this.#page === 'none' || this.#isComputing;
    const shown = this.#page === 'whole' ? 'page' : show;
    const look = { show: isUnseen ? 'nothing' : shown, budget, actedOn: this.#target, swept: wait.swept } as const;
    const since = { mark: this.#mark, waitMark: this.#start.mark };
    const report = await gatherReport(
      this.pages,
      since,
      { effects, wait, brief: show === 'nothing' },
      look,
      sectionsFor,
    );
    return { ...report, longTaskMs: this.#longTasks.longestMs };
  }

  end(): void {
    const { view } = this;
    const leftOpen = this.#beganAt === undefined ? undefined : this.#leftOpen;
    if (this.#beganAt !== undefined) view.use(Tracker).leftOpen = leftOpen;
    // Notes what a newly loaded document shows, so that the next call can tell whether the open work has changed it.
    if (leftOpen && !view.dialog)
      for (const page of this.pages.used)
        this.#watched.has(page) || page.call('shownSoFar').catch(this.pages.logAndIgnore);
    view.journal.setInAction(false);
    view.tidyLater(() => {
      this.effects.stop();
      if (!view.dialog) for (const plugin of view.plugins) plugin.afterAction?.();
      // After a dialog the same action goes on, and `handle_dialog` waits for the rest of it.
      if (view.dialog || this.#beganAt === undefined) return;
      for (const frame of view.frames) endTracking(frame, !!leftOpen);
      for (const page of this.#watched) page.post('endChanges');
    });
  }

  /** Only the last step was waited for. What earlier ones left unanswered is still open, and `wait_for` can take it up. */
  #keepEarlierRequestsOpen(): void {
    const { open } = this.#wait;
    const unanswered = trafficSince(this.view, this.#mark)
      .filter((request) => isApiCall(request) && isOpen(request) && request.headMs === undefined)
      .filter((request) => !open.some(({ sequence }) => sequence === request.sequence))
      .map(({ sequence }) => ({ kind: 'read', sequence }) as const);
    if (unanswered.length === 0) return;
    this.#wait = { ...this.#wait, open: [...open, ...unanswered] };
    this.#start.mark = Math.min(this.#start.mark, this.#mark);
  }

  get #isComputing(): boolean {
    return this.#wait.open.some(({ kind }) => kind === 'script');
  }

  get #canLook(): boolean {
    return !this.#isComputing && !this.view.loading.fetching;
  }

  /** The agent's last step in this tab, if some of its work is open or a dialog holds it up. */
  get #leftOpen(): Tracker['leftOpen'] {
    const { agent, journal, dialog } = this.view;
    const earlier = this.view.use(Tracker).leftOpen;
    if (this.#beganAt === undefined) return earlier?.agentId === agent.id ? earlier : undefined;
    const { ending, open } = this.#wait;
    const step = { agentId: agent.id, mark: this.#start.mark, endMark: journal.mark(), ending };
    return open.length > 0 || dialog ? step : undefined;
  }

  get #elapsedMs(): number {
    return Math.round(performance.now() - (this.#beganAt ?? 0));
  }

  async #beginInput(): Promise<void> {
    const { justOpenedPopup } = this.#screen;
    if (justOpenedPopup && this.view.info.active) await justOpenedPopup;
    // A document that an earlier step of the batch loaded has not been shown yet.
    const isLaterStep = !!this.#options.inBatch && this.#beganAt !== undefined;
    await this.#beginActing();
    await this.#watchPages(isLaterStep || !!this.#options.keepBaseline);
  }

  async #beginActing(): Promise<void> {
    // The answer to a dialog goes on with the action that raised it.
    const mark = this.view.dialog && this.#leftOpen?.mark;
    this.#markMoment();
    Object.assign(this.#start, { mark: mark ?? this.#start.mark, beganUntracked: !mark });
    this.effects.claim();
    await this.view.input.beginActing();
  }

  async #beginWatching(): Promise<void> {
    this.#markMoment();
    this.effects.leaveToUser();
    const leaving = () => !!this.view.loading.fetching;
    if (!leaving()) await this.view.askUnless(this.#watchPages(true).catch(this.pages.logAndIgnore), leaving);
  }

  #beginResuming(): void {
    const mark = this.#leftOpen?.mark;
    this.#markMoment();
    this.effects.leaveToUser();
    this.#start.mark = mark ?? this.#start.mark;
    for (const frame of this.view.frames) {
      this.#start.activity.set(frame, -1);
      resumeTracking(frame);
    }
  }

  #markMoment(): void {
    const [mark, { documents }] = [this.view.journal.mark(), this.view.loading];
    Object.assign(this.#start, { mark, documents, beganUntracked: false });
    if (this.#beganAt === undefined) this.#mark = mark;
    this.#beganAt = performance.now();
    this.pages.drive();
    this.view.journal.setInAction(true);
    this.effects.start();
  }

  async #watchPages(keepBaseline: boolean): Promise<void> {
    this.#start.beganUntracked = false;
    await this.pages.inEvery(async (page) => {
      const begun = this.#watched.has(page)
        ? page.call('beginShowing')
        : page.call('beginChanges', this.view.agent.id, keepBaseline, !this.#options.inScript);
      this.#watched.add(page);
      const [activity] = await Promise.all([this.view.ask(beginTracking(page.frame)), begun]);
      this.#start.activity.set(page.frame, activity);
    });
  }

  async #settle(limits: Pick<WaitLimits, 'maxMs' | 'isResumed' | 'stopWaiting'> = {}): Promise<void> {
    const act = this.#act;
    const isReading = act?.kind === 'wait' ? !act.resumed : act?.kind === 'call' && act.method === 'evaluate';
    const hasOutcome = () => isReading || this.effects.any;
    const hasProgressed = limits.isResumed && this.#options.keepBaseline;
    this.#wasStopped = false;
    this.#wait = await settle(this.pages, this.#start, { ...limits, hasOutcome, hasProgressed });
    this.#wasStopped = !!limits.stopWaiting?.();
    this.#longTasks.endStep(act, this.#wait.longestTaskMs);
  }
}
