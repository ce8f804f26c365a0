// Writes one call's steps in a tab into its agent's trail, with what each of them caused.
import { parseUrl } from '../../../protocol/address.ts';
import { within } from '../../../protocol/async.ts';
import type { BrowserView } from '../access/browser-view.ts';
import { isApiCall, markOvertaken } from '../model/request.ts';
import type { Act, Report, Step } from '../model/step.ts';
import { addressOf } from '../model/tab-info.ts';
import type { Deed, Entry, Setting, Trail, Trails } from '../model/trail.ts';
import { NoteTaker } from '../page/note-taker.ts';
import type { Pages } from '../page/pages.ts';
import type { Action } from './action.ts';

/** A longer text belongs in a file of its own, and would fill the worker's memory. */
const MAX_TYPED_CHARS = 20_000;
const FIRST_READ_MS = 1000;

function enteredBy(act: Act): string[] {
  if (act.kind === 'type') return act.field?.isPassword ? [] : [act.text];
  if (act.kind === 'dialog') return act.dialog.type === 'prompt' && act.answer ? [act.answer] : [];
  return act.kind === 'select' ? act.labels : act.kind === 'upload' ? act.names : [];
}

export class TrailKeeper {
  readonly #pages: Pages;
  readonly #browser: BrowserView;
  readonly #trails: Trails;
  readonly #trail: Trail;
  readonly #setting: () => Setting;
  /** The last one whose input was sent, and the journal's mark before it. */
  #latest: { entry: Entry; mark: number } | undefined;
  #stops: (() => void)[] = [];

  constructor(pages: Pages, browser: BrowserView, trails: Trails, setting: () => Setting) {
    this.#setting = setting;
    this.#pages = pages;
    this.#browser = browser;
    this.#trails = trails;
    this.#trail = trails.of(pages.view.agent);
  }

  async step(action: Action, run: () => Promise<Step>): Promise<Step> {
    const { view } = this.#pages;
    const hasActed = () => action.hasActed;
    this.#refresh();
    const [entry, mark] = [this.#newEntry(), view.journal.mark()];
    this.#takeNotes(entry, hasActed);
    this.#listen(() => (hasActed() ? entry : this.#latest?.entry));
    const { documents } = view.loading;
    const step = await run();
    const { act } = step;
    if (!act) return step;
    entry.step =
      act.kind === 'type' && act.text.length > MAX_TYPED_CHARS ? { ...step, act: { ...act, text: '' } } : step;
    entry.hasLeft = act.kind !== 'navigate' && view.loading.documents !== documents;
    this.#latest = { entry, mark };
    this.#trail.add(entry);
    this.#trail.noteEntered(enteredBy(act));
    this.#refresh();
    return step;
  }

  /** What shows here from now on is the doing of the agent's last step, which closed a popup. */
  adoptLastStep(): void {
    const entry = this.#trail.entries.at(-1);
    if (entry) this.#takeNotes(entry, () => true);
  }

  noteReport({ effects }: Report): void {
    const { view, notes, used } = this.#pages;
    this.#refresh();
    view.tidyLater(() => {
      if (notes) for (const page of used) page.noteOutcomes(notes);
    });
    const opened = this.#trail.entries.flatMap((entry) => entry.opened);
    for (const effect of effects) {
      const popup = effect.kind === 'tab opened' && opened.find(({ tabId }) => tabId === effect.tab.id);
      if (popup) popup.url = effect.tab.url;
    }
  }

  noteDeed(deed: Deed): void {
    this.#refresh();
    this.#latest = undefined;
    this.#pages.notes = undefined;
    this.#trail.add({ ...this.#newEntry(), deed });
  }

  /** Before the page is left or a script changes it: takes the outcomes of a step that has had no report. */
  async conclude(): Promise<void> {
    const pages = this.#pages;
    const last = this.#last;
    if (!last?.step || last.isConcluded) return;
    this.#takeNotes(this.#newEntry(), () => false);
    await pages.inEvery((page) => page.call('isLoaded')).catch(pages.carryOn);
  }

  /** A page that has been read answers before it is left. Only a new one has to be waited for. */
  async concludeBeforeLeaving(): Promise<void> {
    const concluding = this.conclude();
    if (this.#last?.hasLeft) await within(FIRST_READ_MS, concluding);
  }

  /** Asks the pages for what they have not told yet. */
  async finish(): Promise<void> {
    this.#refresh();
    this.#takeNotes(this.#newEntry(), () => false);
    await this.#pages.inEvery(async (page) => {
      await page.call('finishNotes');
      await page.isShown();
    });
  }

  stop(): void {
    for (const stop of this.#stops) stop();
    this.#stops = [];
  }

  get #last(): Entry | undefined {
    return this.#trail.entries.findLast(({ tabId }) => tabId === this.#pages.view.id);
  }

  get #url(): string {
    const { view } = this.#pages;
    return view.hasPage ? view.top.url : addressOf(view.info);
  }

  #newEntry(): Entry {
    const [number, tabId, url] = [this.#trails.nextNumber(), this.#pages.view.id, this.#url];
    const caused = { findings: [], opened: [], downloads: [], writes: [] };
    return { ...this.#setting(), ...caused, number, tabId, from: url, url, isConcluded: false };
  }

  #takeNotes(entry: Entry, hasActed: () => boolean): void {
    const pages = this.#pages;
    pages.notes = new NoteTaker(this.#trail, pages.view.id, entry, hasActed, pages.notes);
  }

  #listen(cause: () => Entry | undefined): void {
    const { view } = this.#pages;
    this.stop();
    this.#stops = [
      view.on('Page.downloadWillBegin', ({ suggestedFilename }) => cause()?.downloads.push(suggestedFilename)),
      this.#browser.screen.tabOpened.listen((openerId, tabId) => {
        if (openerId === view.id && cause()?.step?.act?.kind !== 'wait') cause()?.opened.push({ tabId });
      }),
    ];
  }

  /** A step's redirects and requests may end after it has. */
  #refresh(): void {
    const { view } = this.#pages;
    if (!this.#latest || view.state === 'closed') return;
    const { entry, mark } = this.#latest;
    const host = parseUrl(this.#url)?.hostname;
    entry.url = this.#url;
    const requests = view.journal.requests(mark);
    const asked =
      entry.step?.act?.kind === 'type'
        ? requests.filter((each) => isApiCall(each) && each.method === 'GET' && !each.polling)
        : [];
    if (asked.length > 1) entry.questions = markOvertaken(asked).some((each) => each.overtakenBy) ? 'raced' : 'several';
    entry.writes = requests.flatMap((request) => {
      const { method, url, status, polling, redirectTo } = request;
      const isWrite = isApiCall(request) && /^(?:POST|PUT|PATCH|DELETE)$/.test(method) && !polling && !redirectTo;
      return isWrite && status && parseUrl(url)?.hostname === host ? { method, url, status } : [];
    });
  }
}
