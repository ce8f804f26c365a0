// Keeps how a tab's local pages look, so that there is something to compare with once a file has been saved.
import { isLocalHost, parseUrl } from '../../../../protocol/address.ts';
import { delay } from '../../../../protocol/async.ts';
import type { Baseline } from '../../../shared/edits.ts';
import type { TabView } from '../../access/tab-view.ts';
import { settle } from '../../actions/settle.ts';
import { type Frame, isPdf, siteOf } from '../../cdp/frames.ts';
import type { TabPlugin } from '../../cdp/plugins.ts';
import type { Page } from '../../page/page.ts';
import type { Pages } from '../../page/pages.ts';

/** An agent's next call often comes at once, and a survey that had begun would be wasted. */
const AFTER_CALL_MS = 150;
const AFTER_USER_MS = 1000;
/** How soon a page's own change, such as a toast that goes, gets into the baseline. An unchanged page answers at once. */
const POLL_MS = 250;

export const isStyleSheet = (file: string): boolean => /\.(?:p?css|s[ac]ss|less|styl)$/.test(file);

export const isLocal = (frame: Frame): boolean =>
  !frame.failed && !isPdf(frame) && isLocalHost(parseUrl(siteOf(frame))?.hostname ?? '');

/** Frames get new ids with a reload, so each is known by its address and its place among those that share it. */
export function keyOf(view: TabView, frame: Frame): string {
  const address = ({ url, parent }: Frame) => (parent ? url.replace(/[?#].*/, '') : url);
  return `${view.frames.filter((other) => address(other) === address(frame)).indexOf(frame)} ${address(frame)}`;
}

export class Baselines implements TabPlugin {
  readonly name = 'edits';
  /** By frame. They outlast the debugger, since an agent may edit for minutes. */
  #kept = new Map<string, Baseline>();
  /** Where the journals stood when the last baseline was taken. */
  #mark = 0;
  /** How many documents the tab had shown by then. */
  #documents = 0;
  #pages = new Map<string, Page>();
  #taking: Page | undefined;
  #stop: (() => void) | undefined;

  of(view: TabView, frame: Frame): Baseline | undefined {
    return this.#kept.get(keyOf(view, frame));
  }

  keep(view: TabView, kept: Map<string, Baseline>, mark = view.journal.mark()): void {
    this.#kept = kept;
    this.#mark = mark;
    this.#documents = view.loading.documents;
  }

  /** An app that its dev server has just reloaded may still show a spinner, which is not what the edit did. */
  async untilLoaded(pages: Pages): Promise<void> {
    const start = { mark: this.#mark, documents: this.#documents, beganUntracked: true, activity: new Map() };
    if (pages.view.loading.documents !== start.documents) await settle(pages, start, {});
  }

  /** After input, what looks different is no longer only an edit's doing. */
  drop(): void {
    this.#kept = new Map();
  }

  /**
   * What has happened to the page's code since the baseline. A style sheet that is fetched again counts as a reload,
   * since that is how servers without a known socket, such as Browsersync, deliver CSS.
   */
  editSince(view: TabView): 'hot update' | 'reload' | 'build error' | undefined {
    if (!view.hasPage) return undefined;
    const top = this.of(view, view.top);
    if (!top) return undefined;
    const kinds = view.journal.updates(this.#mark).map(({ kind }) => kind);
    if (kinds.at(-1) === 'build error') return 'build error';
    if (kinds.includes('hot update')) return 'hot update';
    if (kinds.length > 0) return 'reload';
    const sheets = view.journal.requests(this.#mark).filter(({ type }) => type === 'stylesheet');
    return sheets.some(({ url }) => top.sheets.includes(url.replace(/[?#].*/, ''))) ? 'reload' : undefined;
  }

  /** The files that hot updates have named since the baseline. */
  filesSince(view: TabView): string[] {
    return view.journal.updates(this.#mark).flatMap(({ file }) => file ?? []);
  }

  /** Whether all that came since were hot updates of style sheets. A CSS module is a script too. */
  gotOnlyStyles(view: TabView): boolean {
    const updates = view.journal.updates(this.#mark);
    return updates.length > 0 && updates.every(({ file = '' }) => isStyleSheet(file) && !file.includes('.module.'));
  }

  /** Keeps the baselines up to date until `end`, or until the code changes: a baseline must not have the edit in it. */
  follow(pages: Pages): void {
    const { view } = pages;
    this.end();
    const known = [...this.#pages.values(), ...pages.used];
    const current = known.filter(
      ({ document, frame }) => document.isCurrent && view.reachesFrame(frame) && isLocal(frame),
    );
    this.#pages = new Map(current.map((page) => [page.document.key, page]));
    if (!this.of(view, view.top)) this.drop();
    if (current.length === 0) return;
    const codeVersion = view.code.version;
    const isUnedited = () => view.hasPage && view.code.version === codeVersion && !this.editSince(view);
    let run = new AbortController();
    const restartIn = (ms: number) => {
      run.abort();
      run = new AbortController();
      void this.#refresh(pages, ms, run.signal, isUnedited);
    };
    restartIn(AFTER_CALL_MS);
    const stopListening = view.input.onUserInput(() => restartIn(AFTER_USER_MS));
    this.#stop = () => {
      run.abort();
      stopListening();
    };
  }

  end(): undefined {
    this.#stop?.();
    this.#taking?.post('stopBaseline');
    this.#stop = undefined;
    this.#taking = undefined;
  }

  /** Takes a new baseline of each page that has changed by itself, again and again. */
  async #refresh(pages: Pages, firstMs: number, signal: AbortSignal, isUnedited: () => boolean): Promise<void> {
    const { view } = pages;
    const mayGoOn = () => !signal.aborted && isUnedited();
    // On the worker's performance timeline while the baselines are up to date, for a test or a bug report to read.
    const mark = `baseline in tab ${view.id}`;
    signal.addEventListener('abort', () => performance.clearMarks(mark));
    await delay(firstMs);
    for (let changesInARow = 0; ; ) {
      let hasChanged = false;
      for (const page of this.#pages.values()) {
        if (!mayGoOn() || view.dialog) return;
        const key = keyOf(view, page.frame);
        this.#taking = page;
        const baseline = await page.callAfterwards('takeBaseline', this.#kept.has(key)).catch(pages.logAndIgnore);
        if (!mayGoOn()) return;
        this.#taking = undefined;
        if (baseline) this.keep(view, this.#kept.set(key, baseline));
        hasChanged ||= !!baseline;
      }
      performance.clearMarks(mark);
      if (this.of(view, view.top)) performance.mark(mark);
      // A page that never rests is asked ever less often.
      await delay(POLL_MS * (hasChanged ? 2 ** changesInARow : 1));
      changesInARow = hasChanged ? changesInARow + 1 : 0;
    }
  }
}
