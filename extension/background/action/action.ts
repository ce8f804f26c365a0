// One action from start to report: it marks the moment, waits for what was caused and says what that was.
import { ignore } from '../../../protocol/async.ts';
import { SETTLE_MS } from '../../../protocol/limits.ts';
import type { ToolArgs, ToolName } from '../../../protocol/tools.ts';
import type { Handler, TabCall } from '../call.ts';
import { isOpen } from '../journal/network.ts';
import { nextSequence } from '../journal/ring.ts';
import { inEveryFrame, type Page, pageOf } from '../page/page.ts';
import { beginTracking, endTracking } from '../page/scripts.ts';
import type { Target } from '../page/target.ts';
import { problemLines } from '../reply/console.ts';
import { updateLines, updatesSince } from '../reply/news.ts';
import { type Answer, block, type Section } from '../reply/render.ts';
import { reportedRequests } from '../reply/requests.ts';
import { PageGone } from '../tab/cdp.ts';
import { DialogOpen, describeDialog } from '../tab/dialogs.ts';
import { type Tab, Unresponsive } from '../tab/tab.ts';
import { changeSections, snapshotSection } from './changes.ts';
import { GRACE_MS, graceMs } from './grace.ts';
import { type Outcome, type Start, settle } from './settle.ts';
import { SideEffects } from './side-effects.ts';

export type Show = 'changes' | 'page' | 'nothing';

const JUST_NOW_MS = 40;
const LISTED_PROBLEMS = 6;
const REPORT_ATTEMPTS = 3;

export class Action {
  readonly tab: Tab;
  call: TabCall;
  /** What was done, such as `clicked e14 button "Checkout"`. Set it before the input, which a dialog may interrupt. */
  summary = '';
  target: Target | undefined;
  /** Runs once the page is quiet, and may add to the summary. */
  readBack: (() => Promise<string | undefined>) | undefined;
  failure: string | undefined;
  /** The reply shows a snapshot, as after a new document. */
  wantsSnapshot = false;
  /** False where the page is only the browser's own error page. */
  showsPage = true;
  #effects: SideEffects | undefined;
  #start: Start = { sequence: nextSequence(), activity: new Map() };
  #beganAt = 0;
  #outcome: Outcome = { quiet: true, running: [] };
  #swept = false;
  readonly #recording = new Set<Page>();

  constructor(call: TabCall) {
    this.call = call;
    this.tab = call.tab;
  }

  get effects(): SideEffects {
    this.#effects ??= new SideEffects(this.tab);
    return this.#effects;
  }

  /** Marks the moment without asking anything of the page, which may be unable to answer. */
  async beginOutside(): Promise<void> {
    if (!this.#effects) this.#start.sequence = nextSequence();
    void this.effects;
    this.tab.acting = true;
    this.#beganAt = performance.now();
    await this.tab.interception.guardDocuments(this.tab.scope);
  }

  /** Call just before the input. With `sinceLastSeen`, changes count from when the agent last saw the page. */
  async begin(sinceLastSeen = false): Promise<void> {
    const { tab, call } = this;
    const keepBaseline = sinceLastSeen || !!call.about?.updated;
    // A document that an earlier step of the batch loaded has not been shown yet.
    const laterStep = !!call.batch && !!this.#effects;
    await this.beginOutside();
    await inEveryFrame(tab, async (page) => {
      const recorded = this.#recording.has(page) || page.call('startRecording', keepBaseline || laterStep);
      this.#recording.add(page);
      const [activity] = await Promise.all([tab.ask(beginTracking(page.frame)), recorded]);
      this.#start.activity.set(page.frame, activity);
    });
  }

  /** After a wait for the element, what the page began meanwhile is not the action's doing. */
  async beginUnlessJustBegun(): Promise<void> {
    if (performance.now() - this.#beganAt > JUST_NOW_MS) await this.begin();
  }

  /** Performs one step and waits for what it caused. Gives the step's line. */
  async step(perform: () => Promise<void>): Promise<string> {
    Object.assign(this, { summary: '', readBack: undefined, failure: undefined, showsPage: true });
    try {
      await perform();
      if (this.failure && !this.summary) return '';
      await this.#settle();
      const ms = Math.round(performance.now() - this.#beganAt);
      const remark = this.#outcome.quiet ? await this.readBack?.().catch(ignore) : undefined;
      return `${this.summary}, ${this.#outcome.quiet ? 'settled in' : 'stopped waiting after'} ${ms} ms${remark ? `; ${remark}` : ''}`;
    } catch (error) {
      // The input has been sent by now, so what stopped the wait is part of the outcome.
      if (!this.summary || this.call.signal.aborted) throw error;
      if (error instanceof DialogOpen) return this.summary;
      if (this.tab.fate === 'closed') return `${this.summary}; then tab ${this.tab.id} closed`;
      if (!(error instanceof Unresponsive)) throw error;
      this.#outcome = { quiet: false, running: ["the page's script, which is busy or stuck"] };
      this.failure =
        'The page stopped answering, so it is unknown how far this got. It was not repeated. If the page stays stuck, get it back with navigate.';
      return `tried: ${this.summary}`;
    }
  }

  async #settle(): Promise<void> {
    const { tab } = this;
    this.#swept = false;
    const settleFrom = performance.now();
    this.#outcome = await settle(tab, this.#start);
    if (!this.#outcome.quiet || this.call.batch) return;
    const moved = () => !!tab.loading.fetching || tab.loading.expectedMs > 0;
    const grace = graceMs(
      tab,
      tab.journal.network.since(this.#start.sequence).filter(({ routine }) => !routine),
    );
    if (!moved() && (this.#outcome.changed || grace === 0 || this.effects.any || this.wantsSnapshot)) return;
    const progress = await tab.askUnless(inEveryFrame(tab, (page) => page.call('hasChanged')).catch(ignore), moved);
    this.#swept = !!progress?.includes(true);
    if (this.#swept) return;
    if (progress)
      await tab.askUnless(
        pageOf(tab)
          .then((page) => page.call('nextChange', grace))
          .catch(ignore),
        moved,
      );
    this.#outcome = await settle(tab, this.#start, Math.max(GRACE_MS, SETTLE_MS - (performance.now() - settleFrom)));
  }

  /** Everything that was caused since the first step. */
  async report(show: Show = 'changes'): Promise<Section[]> {
    const { tab, call } = this;
    const { scope } = call.agent;
    const effects = await this.effects.lines();
    const requests = tab.journal.network.since(this.#start.sequence);
    const edits = updatesSince(tab, this.#start.sequence).filter(({ kind }) => kind !== 'load' && kind !== 'reload');
    call.agent.markTold(tab.id);
    const viewer = { scope, pageUrl: tab.frames.top?.url ?? '' };
    const [requestLines, problems] = await Promise.all([
      reportedRequests(tab, requests, viewer),
      problemLines(tab, scope, this.#start.sequence, true, LISTED_PROBLEMS),
    ]);
    const waiting = requests.filter((request) => isOpen(request) && !request.routine && !request.status).slice(0, 5);
    const running = [
      ...(this.#outcome.quiet ? [] : waiting.map(({ id }) => `request ${id}`)),
      ...this.#outcome.running,
    ];
    const sections: Section[] = [
      ...effects,
      ...updateLines(edits),
      block('requests:', requestLines),
      block('console:', problems),
      running.length > 0 && `still running: ${running.join(', ')}`,
    ];
    call.room -= sections.join('').length * 1.2;
    const page = await this.#pageSections(show);
    return [
      ...sections,
      ...page,
      tab.dialog && `dialog open: ${describeDialog(tab.dialog, scope)}; answer it with handle_dialog`,
    ];
  }

  async #pageSections(show: Show): Promise<Section[]> {
    const { tab, call } = this;
    const stuck = this.#outcome.running.some((label) => label.includes('stuck'));
    for (let attempt = 1; ; attempt++) {
      if (show === 'nothing' || !this.showsPage || stuck || tab.dialog || tab.fate !== 'alive') return [];
      if (tab.loading.fetching) return ['the next document has not arrived yet; use wait_for'];
      try {
        await tab.ready();
        if (show === 'page' || this.wantsSnapshot) return [await snapshotSection(call)];
        return await changeSections(call, { actedOn: this.target, swept: this.#swept });
      } catch (error) {
        if (call.signal.aborted) throw error;
        if (error instanceof DialogOpen) return [];
        // The action itself has happened, whatever became of the look at the page.
        if (!(error instanceof PageGone) || attempt === REPORT_ATTEMPTS)
          return [`the page cannot be shown: ${(error as Error).message}`];
      }
    }
  }

  /** The tidying waits until the reply is on its way, or until the tab's next call. */
  end(): void {
    const { tab } = this;
    tab.acting = false;
    tab.afterwards(() => {
      this.#effects?.stop();
      // After a dialog the same action goes on, and `handle_dialog` waits for the rest of it.
      if (tab.dialog) return;
      for (const frame of tab.frames.all) endTracking(frame);
      for (const page of this.#recording) page.post('stopRecording');
    });
  }
}

/** Runs one action and answers with its report. In a batch, the report is left to the batch. */
export async function runAction(
  call: TabCall,
  show: Show | undefined,
  perform: (action: Action) => Promise<void>,
): Promise<Answer> {
  const action = call.batch?.get(call.tab) ?? new Action(call);
  action.call = call;
  call.batch?.set(call.tab, action);
  try {
    const line = await action.step(() => perform(action));
    const report = call.batch ? [] : await action.report(show);
    return { sections: [action.failure, action.summary && line, ...report], isError: !!action.failure || undefined };
  } finally {
    if (!call.batch) action.end();
  }
}

export function actionTool<Name extends ToolName>(
  perform: (action: Action, args: ToolArgs<Name>) => Promise<void>,
): Handler<Name> {
  return {
    on: 'page',
    run: (call, args) => runAction(call, (args as { show?: Show }).show, (action) => perform(action, args)),
  };
}
