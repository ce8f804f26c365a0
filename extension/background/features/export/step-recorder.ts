// Writes one call's steps in a tab into its agent's log.

import { parseUrl } from '../../../../protocol/address.ts';
import { within } from '../../../../protocol/async.ts';
import type { ScriptStepName, StepArgs, StepOptions } from '../../../../protocol/script-steps.ts';
import type { ElementUse, NamedElement, Outcome, SpecLocator, SpecTarget } from '../../../shared/export/model.ts';
import type { BrowserView } from '../../access/browser-view.ts';
import type { Action } from '../../actions/action.ts';
import { PageScriptFault } from '../../model/errors.ts';
import { isApiCall, isPolling, isWrite, markOvertaken, type SeenRequest } from '../../model/request.ts';
import type { Act, Report, Step, WaitCondition } from '../../model/step.ts';
import { addressOf } from '../../model/tab-info.ts';
import type { Page } from '../../page/page.ts';
import type { Pages } from '../../page/pages.ts';
import { isPlainCss, isPortable } from '../../page/selectors.ts';
import type { CallHooks, OtherStep, ScriptCall } from '../../tools/hooks.ts';
import type { Answered, Entry, PlacedOutcome, ScriptExpect, Setting, StepLog, StepLogs } from './step-log.ts';

/** A longer text belongs in a file of its own, and would fill the worker's memory. */
const MAX_TYPED_CHARS = 20_000;
/** Outcomes are chosen this long after a reply, so that a snapshot which follows at once need not wait for that. */
const CHOOSE_AFTER_MS = 250;
/** A page that is stuck must hold up neither the next step nor the export. */
const PATIENCE_MS = { step: 1000, export: 4000 };
/** These steps of a script change what the app gets, by code or data that a spec cannot take over. */
const OWN_CODE: ScriptStepName[] = ['setRoutes', 'addInitScript', 'setExtraHTTPHeaders', 'fetch'];

function asExpectation({ state = 'visible' }: StepOptions<'waitFor'>) {
  const matcher = state === 'visible' || state === 'hidden' ? 'toBeVisible' : 'toBeAttached';
  const expression = matcher === 'toBeVisible' ? 'to.be.visible' : 'to.be.attached';
  return { matcher, expectation: { expression, isNot: state === 'hidden' || state === 'detached' } };
}

function enteredBy(act: Act): string[] {
  if (act.kind === 'type') return act.field?.isPassword ? [] : [act.text];
  if (act.kind === 'dialog') return act.dialog.type === 'prompt' && act.answer ? [act.answer] : [];
  return act.kind === 'select' ? act.labels : act.kind === 'upload' ? act.names : [];
}

function answered(request: SeenRequest | undefined): Answered | undefined {
  return request?.status ? { method: request.method, url: request.url, status: request.status } : undefined;
}

/** The locators of the frames around a page. Undefined if one of them is hidden or out of Playwright's reach. */
async function framesAround(page: Page, ask: 'call' | 'callAfterwards' = 'call'): Promise<SpecLocator[] | undefined> {
  const owner = await page.owner();
  if (!owner) return [];
  const [outer, own] = await Promise.all([framesAround(owner.page, ask), owner.page[ask]('frameLocator', owner.id)]);
  return outer && own && [...outer, own];
}

async function placed(page: Page, outcomes: Outcome[]): Promise<PlacedOutcome[]> {
  const frames = outcomes.length > 0 && (await framesAround(page, 'callAfterwards'));
  if (!frames) return [];
  return outcomes.map(({ locator, ...rest }) => ({ tabId: page.view.id, place: { frames, locator }, ...rest }));
}

export class StepRecorder implements CallHooks {
  readonly log: StepLog;
  readonly #pages: Pages;
  readonly #browser: BrowserView;
  readonly #logs: StepLogs;
  readonly #setting: () => Setting;
  /** The step that is under way, and the journal's mark before it. */
  #begun: { entry: Entry; mark: number } | undefined;
  /** The last step whose input was sent, and the journal's mark before it. */
  #latest: { entry: Entry; mark: number } | undefined;
  /** The step that the report's changes are put down to. */
  #reported: Entry | undefined;
  readonly #targets: { page: Page; id: number }[] = [];
  #stops: (() => void)[] = [];

  constructor(pages: Pages, browser: BrowserView, logs: StepLogs, setting: () => Setting) {
    this.#setting = setting;
    this.#pages = pages;
    this.#browser = browser;
    this.#logs = logs;
    this.log = logs.of(pages.view.agent);
  }

  /**
   * Outcomes can only be chosen while they hold, so that is done before anything changes the page, as a step in its
   * popup may.
   */
  async beforeChange(): Promise<void> {
    const due = [...this.#logs.due].filter(({ tabId, log }) => tabId === this.#pages.view.id || log === this.log);
    if (due.length > 0) await within(PATIENCE_MS.step, Promise.all(due.map(({ choose }) => choose())));
  }

  /** Before the page is left, or the agent's code changes it: the steps of a batch have had no report yet. */
  async beforeLeaving(): Promise<void> {
    const entry = this.#reported;
    this.#reported = undefined;
    await (entry ? within(PATIENCE_MS.step, this.#chooseOutcomes(entry, true)) : this.beforeChange());
  }

  async beforeStep(action: Action): Promise<void> {
    const pages = this.#pages;
    await this.beforeChange();
    this.#refresh();
    const [entry, mark] = [this.#newEntry(), pages.view.journal.mark()];
    pages.specTargetOf = (...given) => this.#specTargetOf(entry, ...given);
    this.#listen(() => (action.hasActed ? entry : this.#latest?.entry));
    this.#begun = { entry, mark };
  }

  async afterStep(step: Step): Promise<undefined> {
    const { act } = step;
    if (!act || !this.#begun) return;
    const { entry, mark } = this.#begun;
    entry.step =
      act.kind === 'type' && act.text.length > MAX_TYPED_CHARS ? { ...step, act: { ...act, text: '' } } : step;
    // A script's change of size or media is a step.
    if (act.kind === 'call') Object.assign(entry, this.#setting());
    [this.#latest, this.#reported] = [{ entry, mark }, entry];
    this.log.add(entry);
    this.log.noteEntered(enteredBy(act));
    this.#refresh();
    if (step.ending === 'settled') entry.read = answered(this.#calls(mark).findLast((each) => !isWrite(each)));
    if (!step.failure) entry.found = await this.#whatWasFound(act);
  }

  afterOtherStep(other: OtherStep | ScriptExpect): void {
    this.#refresh();
    this.log.add({ ...this.#newEntry(), other });
    // A script that checks for itself needs no outcomes chosen, and what code has changed would be missing in a test.
    this.#reported = undefined;
    if (other.kind !== 'expect') this.#latest = undefined;
  }

  /** After each step of a script that went well. Its input has come by way of `afterStep`. */
  async afterScriptStep(name: ScriptStepName, { method, args, options, value }: ScriptCall, ms: number): Promise<void> {
    const pages = this.#pages;
    if (OWN_CODE.includes(name)) this.afterOtherStep({ kind: 'code', method });
    if (name === 'newPage') this.log.newPages.set(value as number, pages.view.id);
    if (name === 'expectValue') this.log.add({ ...this.#newEntry(), other: { kind: 'value expect' } });
    if (name !== 'expect' && name !== 'waitFor') return;
    const { selector, frameId, ...check } = args as StepArgs<'expect'>;
    const { matcher, expectation } = name === 'expect' ? check : asExpectation(options as StepOptions<'waitFor'>);
    const frame = pages.view.frameById(frameId);
    const frames = frame ? await pages.of(frame).then(framesAround).catch(pages.logAndIgnore) : [];
    if (!frames || (selector && !isPortable(selector))) return this.afterOtherStep({ kind: 'code', method });
    const place = selector === undefined ? undefined : { frames, locator: selector };
    this.afterOtherStep({ kind: 'expect', place, matcher, expectation, ms });
  }

  /** What this tab's report shows is the doing of the agent's last step, which closed a popup. */
  afterPopupClosed(): void {
    this.#reported = this.log.entries.at(-1);
  }

  afterReport({ effects, page, dialog }: Report): void {
    const { view } = this.#pages;
    this.#refresh();
    const opened = this.log.entries.flatMap((entry) => entry.opened);
    for (const effect of effects) {
      const popup = effect.kind === 'tab opened' && opened.find(({ tabId }) => tabId === effect.tab.id);
      if (popup) popup.url = effect.tab.url;
    }
    const entry = this.#reported;
    if (dialog || page?.kind === 'not arrived') return;
    const choose = (): Promise<unknown> => {
      clearTimeout(timer);
      this.#logs.due.delete(due);
      return this.#chooseOutcomes(entry, !page);
    };
    const due = { tabId: view.id, log: this.log, choose };
    const timer = setTimeout(choose, CHOOSE_AFTER_MS);
    this.#logs.due.add(due);
  }

  /** Before an export. */
  async finish(): Promise<void> {
    this.#refresh();
    await this.beforeLeaving();
    await within(PATIENCE_MS.export, Promise.all(this.log.awaited));
  }

  afterRelease(): void {
    this.#stopListening();
  }

  #stopListening(): void {
    for (const stop of this.#stops) stop();
    this.#stops = [];
  }

  async #specTargetOf(
    entry: Entry,
    page: Page,
    element: NamedElement,
    use: ElementUse,
  ): Promise<SpecTarget | undefined> {
    this.#targets.push({ page, id: use.usedId ?? element.id });
    const asking = Promise.all([
      page.call('specTargetOf', { ...element, ...use, entered: this.log.entered }),
      framesAround(page),
    ]);
    // Failing to find a locator is no reason to refuse the action.
    const [found, frames] =
      (await asking.catch((error: unknown) => {
        if (!(error instanceof PageScriptFault)) throw error;
        return this.#pages.logAndIgnore(error);
      })) ?? [];
    if (!found) return undefined;
    const { hasLateScripts, locator, position } = found;
    if (hasLateScripts && !page.frame.parent) entry.lateScriptsIn = page.document.key;
    const holders = frames && found.holders.map((holder) => ({ frames, locator: holder }));
    // A selector that the agent gave names its frames itself.
    return typeof locator === 'string'
      ? { frames: [], locator, position, holders }
      : frames && { frames, locator, position, holders };
  }

  async #whatWasFound(act: Act): Promise<PlacedOutcome | undefined> {
    const { view } = this.#pages;
    const { text, selector, gone }: WaitCondition =
      act.kind === 'wait' ? act.condition : { ...(act.kind === 'scroll' && act.until) };
    if (gone || !(text || selector) || (selector && !isPlainCss(selector)) || view.loading.fetching) return undefined;
    const found = await this.#pages.inEvery(async (page) => {
      const outcome = await page.call('whatWasFound', selector, text, { entered: this.log.entered });
      return placed(page, outcome ? [outcome] : []);
    });
    return found.flat()[0];
  }

  #chooseOutcomes(entry: Entry | undefined, isUnread: boolean): Promise<unknown> {
    return Promise.all(this.#pages.used.map((page) => this.#awaited(this.#chooseIn(page, entry, isUnread))));
  }

  async #chooseIn(page: Page, entry: Entry | undefined, isUnread: boolean): Promise<void> {
    const { log } = this;
    const tabId = page.view.id;
    const isTop = !page.frame.parent;
    const request = {
      entered: log.entered,
      targets: this.#targets.flatMap((target) => (target.page === page ? target.id : [])),
      seen: isTop && log.seen?.tabId === tabId ? log.seen.lines : [],
      isUnread,
      areWanted: !!entry,
    };
    const file = async (outcomes: Outcome[]) => entry?.outcomes.push(...(await placed(page, outcomes)));
    const choosing = page.callAfterwards('chooseOutcomes', request);
    void this.#awaited(page.callAfterwards('stableNumbers').then(file));
    const chosen = await choosing;
    if (isTop) log.seen = { tabId, lines: chosen.seen };
    if (isTop && tabId === entry?.tabId) entry.viewport = chosen.viewport;
    await file(chosen.outcomes);
  }

  #awaited(work: Promise<unknown>): Promise<unknown> {
    const { awaited } = this.log;
    const ended: Promise<unknown> = work.catch(this.#pages.logAndIgnore).finally(() => awaited.delete(ended));
    awaited.add(ended);
    return ended;
  }

  get #url(): string {
    const { view } = this.#pages;
    return view.hasPage ? view.top.url : addressOf(view.info);
  }

  #newEntry(): Entry {
    const { id: tabId, info } = this.#pages.view;
    const [url, viewport] = [this.#url, { width: info.width ?? 0, height: info.height ?? 0 }];
    const [identity, isInNewPage] = [this.#browser.identityOf(info)?.identity, this.log.newPages.has(tabId)];
    return {
      ...this.#setting(),
      tabId,
      identity,
      isInNewPage,
      from: url,
      url,
      viewport,
      outcomes: [],
      opened: [],
      downloads: [],
    };
  }

  #listen(cause: () => Entry | undefined): void {
    const { view } = this.#pages;
    this.#stopListening();
    this.#stops = [
      view.on('Page.downloadWillBegin', ({ suggestedFilename }) => cause()?.downloads.push(suggestedFilename)),
      this.#browser.screen.tabOpened.listen((openerId, tabId) => {
        if (openerId === view.id && cause()?.step?.act?.kind !== 'wait') cause()?.opened.push({ tabId });
      }),
    ];
  }

  /** The calls to the app's server that a step has caused, and that have their answer. */
  #calls(mark: number): SeenRequest[] {
    const host = parseUrl(this.#url)?.hostname;
    return this.#pages.view.journal
      .requests(mark)
      .filter((each) => isApiCall(each) && !each.background && each.status && !each.redirectTo)
      .filter(({ url }) => parseUrl(url)?.hostname === host);
  }

  /** A step's redirects and requests may end after it has. */
  #refresh(): void {
    const { view } = this.#pages;
    if (!this.#latest || view.state === 'closed') return;
    const { entry, mark } = this.#latest;
    entry.url = this.#url;
    entry.write = answered(this.#calls(mark).findLast(isWrite));
    if (entry.step?.act?.kind !== 'type') return;
    const asked = view.journal.requests(mark).filter((each) => isApiCall(each) && !isWrite(each) && !isPolling(each));
    if (asked.length > 1) entry.questions = markOvertaken(asked).some((each) => each.overtakenBy) ? 'raced' : 'several';
  }
}
