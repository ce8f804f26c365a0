// What an action causes outside its page: new tabs, downloads, a file chooser, Chrome's prompts, a navigation that was refused.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { SETTLE_MS } from '../../../protocol/limits.ts';
import type { BrowserView } from '../access/browser-view.ts';
import type { TabView } from '../access/tab-view.ts';
import { askForTab } from '../browser/tab-infos.ts';
import { Prompts, type RaisedPrompt } from '../cdp/prompts.ts';
import type { EventOf } from '../cdp/session.ts';
import type { Effect } from '../model/step.ts';
import { promptEffect } from './prompts.ts';

const POPUP_MS = 1000;
const POPUP_LOAD_MS = 2000;
const LISTED = 10;

/** Looks again whenever the event fires, until `look` gives something or time is up. */
async function watch<T>(
  view: TabView,
  event: chrome.events.Event<() => void>,
  ms: number,
  look: () => Promise<T | undefined>,
): Promise<T | undefined> {
  let fired = false;
  const wake = () => {
    fired = true;
    view.wake();
  };
  event.addListener(wake);
  try {
    for (const deadline = performance.now() + ms; ; ) {
      fired = false;
      const found = await look();
      if (found !== undefined || !(await view.until(() => fired, deadline - performance.now()).catch(ignore)))
        return found;
    }
  } finally {
    event.removeListener(wake);
  }
}

/** Until a tab that a page has opened has loaded or closed, or has had its time. */
export async function untilTabShows(view: TabView, tabId: number): Promise<void> {
  await watch(view, browser.tabs.onUpdated, POPUP_LOAD_MS, async () => {
    const info = await askForTab(tabId);
    return !info || (info.status === 'complete' && !info.pendingUrl) || undefined;
  });
}

/** Gives a download once it has ended, or as it stands after `ms`. */
export async function awaitDownload(
  view: TabView,
  url: string,
  since: number,
  ms: number,
): Promise<chrome.downloads.DownloadItem | undefined> {
  const query = { startedAfter: new Date(since).toISOString() };
  const find = async () =>
    (await browser.downloads.search(query)).findLast((item) => item.finalUrl === url || item.url === url);
  const ended = async () => {
    const item = await find();
    return item?.state === 'in_progress' ? undefined : item;
  };
  return (await watch(view, browser.downloads.onChanged, ms, ended)) ?? find();
}

export class SideEffects {
  chooser: EventOf<'Page.fileChooserOpened'> | undefined;
  readonly #view: TabView;
  readonly #browser: BrowserView;
  readonly #opened: { tabId: number; byAgent: boolean }[] = [];
  readonly #downloads: EventOf<'Page.downloadWillBegin'>[] = [];
  readonly #prompts = new Map<string, RaisedPrompt>();
  readonly #startedAt = Date.now();
  #stops: (() => void)[] = [];
  #expectedTabs = 0;
  #claimed = false;

  constructor(view: TabView, browserView: BrowserView) {
    this.#view = view;
    this.#browser = browserView;
  }

  get any(): boolean {
    const count = this.#expectedTabs + this.#opened.length + this.#downloads.length + this.#prompts.size;
    return count > 0 || !!this.chooser || !!this.#view.refusedNavigation;
  }

  start(): void {
    const view = this.#view;
    if (this.#stops.length > 0) return;
    this.#stops = [
      // From the user's own click on, a chooser, a tab or a navigation is theirs.
      view.onUserInput(() => this.leaveToUser()),
      view.on('Page.windowOpen', () => this.#expectedTabs++),
      view.on('Page.frameRequestedNavigation', ({ disposition }) => {
        if (disposition === 'newTab' || disposition === 'newWindow') this.#expectedTabs ||= 1;
      }),
      view.on('Page.downloadWillBegin', (event) => this.#downloads.push(event)),
      view.on('Page.fileChooserOpened', (event) => {
        if (this.#claimed) this.chooser = event;
      }),
      view.use(Prompts).raised.listen((raised) => this.#prompts.set(raised.prompt, raised)),
      this.#browser.screen.tabOpened.listen((openerId, tabId) => {
        if (openerId === view.id) this.#opened.push({ tabId, byAgent: this.#claimed });
        view.wake();
      }),
    ];
  }

  /** What comes now is the agent's doing. The system's file dialog would open on the user's screen, where no agent can answer it. */
  claim(claimed = true): void {
    if (claimed !== this.#claimed)
      this.#view.post('Page.setInterceptFileChooserDialog', { enabled: claimed }, 'every frame');
    this.#claimed = claimed;
  }

  leaveToUser(): void {
    this.claim(false);
    this.#view.endActing();
  }

  stop(): void {
    for (const stop of this.#stops) stop();
    this.claim(false);
  }

  async gather(): Promise<Effect[]> {
    const view = this.#view;
    if (!this.any) return [];
    await view.until(() => this.#opened.length >= this.#expectedTabs, POPUP_MS).catch(ignore);
    const neverOpened = this.#opened.length === 0 && this.#expectedTabs > 0 && this.#downloads.length === 0;
    const effects: (Effect | undefined)[] = await Promise.all([
      ...this.#opened.slice(0, LISTED).map(({ tabId, byAgent }) => this.#newTab(tabId, byAgent)),
      ...this.#downloads.slice(0, LISTED).map((event) => this.#download(event)),
      ...this.#prompts.values().map(promptEffect),
    ]);
    if (neverOpened) effects.push({ kind: 'tab never opened' });
    if (view.refusedNavigation) effects.push({ kind: 'navigation refused', why: view.refusedNavigation });
    if (this.chooser) effects.push({ kind: this.chooser.backendNodeId ? 'file chooser' : 'system picker' });
    return effects.filter((effect) => effect !== undefined);
  }

  async #newTab(tabId: number, byAgent: boolean): Promise<Effect | undefined> {
    await untilTabShows(this.#view, tabId);
    if (byAgent) return this.#browser.admit(tabId);
    const info = await this.#browser.tab(tabId);
    return info && { kind: 'tab opened', tab: this.#browser.summary(info) };
  }

  async #download({ url, suggestedFilename }: EventOf<'Page.downloadWillBegin'>): Promise<Effect> {
    const item = await awaitDownload(this.#view, url, this.#startedAt, SETTLE_MS);
    const isRemote = this.#view.agent.scope.kind === 'remote';
    const name = isRemote || !item?.filename ? suggestedFilename : item.filename;
    if (item?.state === 'interrupted') return { kind: 'download failed', name, why: `${item.error}` };
    const state = item?.state === 'complete' ? 'complete' : 'unfinished';
    return { kind: 'download', name, state, bytes: item?.fileSize ?? 0, isRemote };
  }
}
