// What one call holds in one tab: its view, its turn and its action.

import { ignore } from '../../../protocol/async.ts';
import type { Phrase } from '../../shared/phrase.ts';
import type { TabView } from '../access/tab-view.ts';
import { Action, type Perform } from '../actions/action.ts';
import type { JournalSections, Show } from '../actions/report.ts';
import type { PageReport } from '../model/elements.ts';
import { unknownTab } from '../model/errors.ts';
import type { News, Result } from '../model/result.ts';
import type { Report } from '../model/step.ts';
import type { TabInfo } from '../model/tab-info.ts';
import { pageChanges } from '../page/changes.ts';
import { problemsSince } from '../page/console-report.ts';
import { Pages } from '../page/pages.ts';
import { loadIfUnloaded } from '../page/recovery.ts';
import { requestsAsNews } from '../page/request-report.ts';
import { Tracker } from '../page/tracker.ts';
import { saysNothingChanged } from '../render/page.ts';
import { newsSections } from '../render/report.ts';
import type { FeatureNote } from '../tools/hooks.ts';
import { AllHooks } from '../tools/hooks.ts';
import type { Call, TabCall } from '../tools/tool.ts';
import type { Agent } from './agents.ts';
import type { TabChoice, TabSelection } from './choose-tab.ts';
import type { Turn } from './turns.ts';
import type { WorkerParts } from './worker-parts.ts';

const REPLAY_MS = 1500;
const LISTED_ERRORS = 3;
const NEWS_PAGE_CHARS = 6000;

/** What a `CallInTab` needs of the call that it is part of. */
interface WholeCall extends Call {
  readonly agent: Agent;
  readonly services: WorkerParts;
  readonly news: News[];
  readonly selection: TabSelection;
  readonly choiceBefore: TabChoice;
  readonly inBatch: boolean;
  readonly inScript: boolean;
  spend(sections: Phrase[]): void;
  logIfFault(error: unknown): void;
  enter(info: TabInfo): CallInTab;
}

async function userMovedTo(agent: Agent, tabId: number): Promise<News['userMovedTo']> {
  const { screen } = agent.browser;
  if (agent.sawMoves === screen.moves) return undefined;
  agent.sawMoves = screen.moves;
  const before = agent.sawActive;
  const active = await screen.activeTab();
  agent.sawActive = active?.id;
  // An agent in a workspace is told only when the user leaves the tab that it works in.
  const concerns = agent.scope.kind === 'all' || before === tabId;
  if (!active || before === undefined || before === active.id || active.id === tabId || !concerns) return undefined;
  return (await agent.browser.tab(active.id))?.id ?? 'another tab';
}

/** Whether the page has changed since the agent's last reply, which said that some work was still open. */
async function hasLateChanges(pages: Pages): Promise<boolean> {
  const { view } = pages;
  const canAnswer = !view.dialog && !view.loading.fetching && !view.wasSilent;
  if (!canAnswer || view.find(Tracker)?.leftOpen?.agentId !== view.agent.id) return false;
  const answers = await pages.inEvery((page) => page.call('shownSoFar')).catch(pages.logAndIgnore);
  return !!answers?.some(({ hasProgressed }) => hasProgressed);
}

/** What has happened in a tab since the agent's last call there. */
async function newsFor(agent: Agent, view: TabView, sectionsFor: JournalSections): Promise<News> {
  const since = view.journal.told ?? Number.POSITIVE_INFINITY;
  // What comes from here on is in an action's report, or else is news for the next call.
  const until = view.journal.markTold();
  const news = {
    updates: view.journal.updates(since),
    isBuilding: view.journal.isBuildOverdue,
    requests: await requestsAsNews(view, since),
    problems: await problemsSince(view, since, 'as news', LISTED_ERRORS),
    userMovedTo: await userMovedTo(agent, view.id),
  };
  return { ...news, journalSections: sectionsFor({ since, until, isNews: true, problems: news.problems }) };
}

export class CallInTab implements TabCall {
  readonly call: WholeCall;
  readonly view: TabView;
  readonly pages: Pages;
  readonly hooks: AllHooks;
  /** Set by a script for its next step. */
  stopWaiting: (() => boolean) | undefined;
  #action: Action | undefined;
  #release: (() => void) | undefined;
  /** The page has changed since the agent last saw it. */
  #wasUpdated = false;
  /** A feature has told of a change, and no input has been sent since. */
  #changeWasTold = false;

  constructor(call: WholeCall, info: TabInfo) {
    const { refs, secrets, features } = call.services;
    this.call = call;
    this.view = call.browser.view(info, call.signal);
    this.pages = new Pages(this.view, { refs, secrets, logIfFault: (error) => call.logIfFault(error) });
    const hooks = features.flatMap((feature) => feature.hooksFor?.(this) ?? []);
    this.hooks = new AllHooks(hooks, this.pages.logAndIgnore);
  }

  async takeTurn(): Promise<void> {
    const { view, call } = this;
    if (this.#release) return;
    const { turns } = call.services;
    const turn: Turn = { owner: call, signal: view.signal, interrupt: (reason) => view.interrupt(reason) };
    const waited = await turns.take(view.id, turn);
    const stop = view.dialogs.onOpen((dialog) => {
      // Chrome brings a tab to the front to ask its leave-page question.
      dialog.tookScreen = dialog.type === 'beforeunload' && !view.info.active;
    });
    this.#release = () => {
      stop();
      view.endTurn();
      turns.end(view.id, turn);
    };
    view.beginTurn();
    this.hooks.afterTakingTurn();
    // After waiting in the queue, the tab may no longer be the agent's.
    const info = waited ? await call.browser.tab(view.id) : view.info;
    if (!info) throw unknownTab(view.id);
    view.info = info;
  }

  endTurn(): void {
    if (!this.call.inBatch) this.release();
  }

  release(): void {
    this.#action?.end();
    this.#release?.();
    this.#action = undefined;
    this.#release = undefined;
    this.hooks.afterRelease(!this.call.services.turns.holder(this.view.id));
  }

  async interruptIfStuck(reason: Error): Promise<void> {
    const { view } = this;
    const holder = this.#release ? undefined : this.call.services.turns.holder(view.id);
    if (holder && view.attached && !view.loading.fetching && !(await view.answers())) holder.interrupt(reason);
  }

  /** Afterwards the page is attached, answering and in reach, and any hot update has been applied. */
  async preparePage(): Promise<void> {
    const { view, pages } = this;
    view.mustBeOpen();
    await loadIfUnloaded(pages);
    await pages.ready();
    await view.code.awaitHotUpdate();
    view.mainWorld();
  }

  /**
   * For a tool that reads the journal: waits for the messages that the page has sent or is replaying, then gathers
   * news.
   */
  async prepareJournal(): Promise<void> {
    const { view } = this;
    view.mustBeOpen();
    if (!view.info.discarded && !view.dialog) {
      const { recorder } = this.call.services;
      if (!view.attached && recorder.isRecorded(view.info.url ?? '')) await recorder.collect(view.id);
      await view.attach().catch(ignore);
      if (view.attached && !view.loading.fetching) await view.answers(REPLAY_MS);
      if (view.attached) await view.code.awaitHotUpdate().catch(this.pages.logAndIgnore);
    }
    await this.gatherNews({ dialog: true });
  }

  /** With `page`, a page that changed by itself is shown, since the tool's own answer will not show it. */
  async gatherNews(also: { page?: boolean; dialog?: boolean; features?: boolean } = {}): Promise<void> {
    const { view, call } = this;
    // After a batch's first step, whatever happens goes into the batch's report instead.
    if (this.#action) return;
    const news = {
      ...(await newsFor(call.agent, view, this.hooks.journalSections)),
      dialog: also.dialog ? view.dialog : undefined,
    };
    if (also.page !== undefined && news.updates.length === 0) news.hasLateChanges = await hasLateChanges(this.pages);
    // A call that only reads the journal takes no turn, and so must not look while another one acts.
    const mayLook = also.dialog ? view.attached && !call.services.turns.holder(view.id) : also.page !== undefined;
    if (mayLook || also.features) news.findings = this.#sectionsOf(await this.hooks.news());
    call.news.push(news);
    this.#wasUpdated ||= news.updates.length > 0 || !!news.hasLateChanges;
    if (also.page && (news.hasLateChanges || news.updates.some(({ kind }) => kind !== 'load')))
      news.page = this.#unlessUntrue(await pageChanges(this.pages, { budget: NEWS_PAGE_CHARS }));
    call.spend(newsSections(news));
  }

  /** Performs one step. Outside a batch it also gathers the report. */
  async act(show: Show | undefined, perform: Perform): Promise<Result> {
    const { call, view } = this;
    this.#action ??= new Action(this.pages, call.browser);
    const action = this.#action;
    const { inBatch, inScript } = call;
    const options = { keepBaseline: this.#wasUpdated, inBatch, inScript, stopWaiting: this.stopWaiting };
    await this.hooks.beforeStep(action);
    const step = await action.step(perform, options);
    this.#changeWasTold &&= step.act?.kind === 'wait';
    const findings = this.#sectionsOf(await this.hooks.afterStep(step));
    step.warnings = [...(step.warnings ?? []), ...findings];
    call.spend(findings);
    const opener = view.state === 'closed' ? await this.#returnToOpener() : undefined;
    const wasStopped = step.ending === 'interrupted' || step.ending === 'cut short';
    return call.inBatch || wasStopped ? { step } : { step, report: await (opener ?? this).report(show) };
  }

  async finishWaiting(): Promise<void> {
    await this.#action?.finishWaiting(this.stopWaiting);
  }

  /** Undefined if the call has performed no step here. */
  async report(show: Show | undefined): Promise<Report | undefined> {
    const report = await this.#action?.report(show, this.call.budget, this.hooks.journalSections);
    if (report) this.hooks.afterReport(report);
    return report && { ...report, page: this.#unlessUntrue(report.page) };
  }

  async leave(): Promise<void> {
    const { selection, choiceBefore, browser, services } = this.call;
    const opener = await browser.tab(services.openedTabs.openerOf(this.view.id));
    if (selection.choice.current !== this.view.id) return;
    // Closing some other tab leaves the agent where it was.
    if (choiceBefore.current !== undefined && choiceBefore.current !== this.view.id) selection.set(choiceBefore);
    else selection.set(opener ? { current: opener.id } : { lost: true });
  }

  #sectionsOf(notes: FeatureNote[]): Phrase[] {
    this.#changeWasTold ||= notes.some(({ isChange }) => isChange);
    return notes.map(({ section }) => section);
  }

  /** Drops "nothing changed" if a feature has just said that the page looks different, as after an edit of its CSS. */
  #unlessUntrue(page: PageReport | undefined): PageReport | undefined {
    return this.#changeWasTold && page && saysNothingChanged(page) ? undefined : page;
  }

  /** A popup that closes has usually handed something to its opener, and the outcome shows there. */
  async #returnToOpener(): Promise<CallInTab | undefined> {
    const { call } = this;
    const info = await call.browser.tab(call.services.openedTabs.openerOf(this.view.id));
    if (!info) return undefined;
    const opener = call.enter(info);
    try {
      await opener.takeTurn();
      await opener.preparePage();
      opener.#action ??= new Action(opener.pages, call.browser);
      opener.hooks.afterPopupClosed();
      await opener.#action.waitForMissedWork();
      return opener;
    } catch (error) {
      return opener.pages.logAndIgnore(error);
    }
  }
}
