// What an action causes outside its page: new tabs, downloads, a file chooser, a navigation that was refused.
import { ignore } from '../../../protocol/async.ts';
import { SETTLE_MS } from '../../../protocol/limits.ts';
import { quote } from '../../shared/text.ts';
import { visibleTab } from '../agents/choose-tab.ts';
import { tabOpened } from '../agents/screen.ts';
import { addressOf, judge, reaches, refusalOf } from '../policy.ts';
import { tabLine } from '../reply/render.ts';
import type { EventOf } from '../tab/cdp.ts';
import type { Tab } from '../tab/tab.ts';

const POPUP_MS = 1000;
const POPUP_LOAD_MS = 2000;

/** Looks again whenever the event fires, until `look` gives something or time is up. */
async function watch<T>(
  tab: Tab,
  event: chrome.events.Event<() => void>,
  ms: number,
  look: () => Promise<T | undefined>,
): Promise<T | undefined> {
  let fired = false;
  const wake = () => {
    fired = true;
    tab.pulse.emit();
  };
  event.addListener(wake);
  try {
    for (const deadline = performance.now() + ms; ; ) {
      fired = false;
      const found = await look();
      if (found !== undefined || !(await tab.until(() => fired, deadline - performance.now()).catch(ignore)))
        return found;
    }
  } finally {
    event.removeListener(wake);
  }
}

export class SideEffects {
  chooser: EventOf<'Page.fileChooserOpened'> | undefined;
  refusal: string | undefined;
  readonly #tab: Tab;
  readonly #opened: number[] = [];
  readonly #downloads: EventOf<'Page.downloadWillBegin'>[] = [];
  readonly #startedAt = new Date().toISOString();
  readonly #stops: (() => void)[];
  #expectedTabs = 0;

  constructor(tab: Tab) {
    const { connection } = tab;
    this.#tab = tab;
    this.#stops = [
      connection.on('Page.windowOpen', () => this.#expectedTabs++),
      connection.on('Page.frameRequestedNavigation', ({ disposition }) => {
        if (disposition === 'newTab' || disposition === 'newWindow') this.#expectedTabs ||= 1;
      }),
      connection.on('Page.downloadWillBegin', (event) => this.#downloads.push(event)),
      connection.on('Page.fileChooserOpened', (event) => {
        this.chooser = event;
      }),
      tab.interception.refused.listen((reason) => {
        this.refusal = reason;
      }),
      tabOpened.listen((source, tabId) => {
        if (source === tab.id) this.#opened.push(tabId);
        tab.pulse.emit();
      }),
    ];
    this.#interceptChooser(true);
  }

  get any(): boolean {
    return this.#expectedTabs + this.#opened.length + this.#downloads.length > 0 || !!this.chooser || !!this.refusal;
  }

  get downloaded(): boolean {
    return this.#downloads.length > 0;
  }

  stop(): void {
    for (const stop of this.#stops) stop();
    this.#interceptChooser(false);
  }

  async lines(): Promise<string[]> {
    const tab = this.#tab;
    await tab.until(() => this.#opened.length >= this.#expectedTabs, POPUP_MS).catch(ignore);
    const blocked = this.#opened.length === 0 && this.#expectedTabs > 0 && !this.downloaded;
    const lines = await Promise.all([
      ...this.#opened.slice(0, 10).map((id) => this.#tabLine(id)),
      ...this.#downloads.slice(0, 10).map((event) => this.#downloadLine(event)),
    ]);
    return [
      ...lines,
      blocked && 'the page asked for a new tab, and none opened',
      this.refusal && `a navigation was stopped: ${this.refusal}`,
      this.chooser && 'the page asked for a file; give it one with upload_file on the same element',
    ].filter((line) => typeof line === 'string');
  }

  /** The system's file dialog would open on the user's screen, where no agent can answer it. */
  #interceptChooser(enabled: boolean): void {
    for (const session of this.#tab.connection.frameSessions)
      session.post('Page.setInterceptFileChooserDialog', { enabled });
  }

  async #tabLine(tabId: number): Promise<string | undefined> {
    const { scope } = this.#tab;
    await watch(this.#tab, chrome.tabs.onUpdated, POPUP_LOAD_MS, async () => {
      const info = await chrome.tabs.get(tabId).catch(ignore);
      return !info || (info.status === 'complete' && !info.pendingUrl) || undefined;
    });
    const raw = await chrome.tabs.get(tabId).catch(ignore);
    if (!raw) return 'a tab opened and closed again';
    const url = raw.pendingUrl ?? addressOf(raw);
    if (reaches(scope, url) && (await visibleTab(scope, tabId))) return `opened ${tabLine(scope, { ...raw, url })}`;
    const verdict = judge(scope, url);
    // Such as a PDF that the page made, which the user may want to see.
    if (verdict.reach === 'closed' && scope.kind !== 'remote')
      return `opened ${tabLine(scope, { ...raw, url })}, which agents cannot read`;
    if (verdict.reach !== 'open') await chrome.tabs.remove(tabId).catch(ignore);
    return `a new tab was closed again: ${refusalOf(scope, url) ?? 'it is out of reach.'}`;
  }

  async #downloadLine({ url, suggestedFilename }: EventOf<'Page.downloadWillBegin'>): Promise<string> {
    const find = async () =>
      (await chrome.downloads.search({ startedAfter: this.#startedAt })).findLast(
        (item) => item.finalUrl === url || item.url === url,
      );
    const ended = async () => {
      const item = await find();
      return item?.state === 'in_progress' ? undefined : item;
    };
    const item = (await watch(this.#tab, chrome.downloads.onChanged, SETTLE_MS, ended)) ?? (await find());
    const isRemote = this.#tab.scope.kind === 'remote';
    const name = quote(isRemote || !item?.filename ? suggestedFilename : item.filename);
    if (item?.state === 'interrupted') return `download of ${name} failed: ${item.error}`;
    if (item?.state !== 'complete')
      return `download of ${name} has started and is not finished; the browser may be asking the user`;
    return `downloaded ${name} (${item.fileSize} bytes)${isRemote ? " to the browser's machine" : ''}`;
  }
}
