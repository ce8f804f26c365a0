// What an action causes outside its page: new tabs, downloads, a file chooser, Chrome's prompts, a navigation that was
// refused.

import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { PERMISSIONS } from '../../shared/page-protocol.ts';
import type { BrowserView } from '../access/browser-view.ts';
import type { TabView } from '../access/tab-view.ts';
import { askForTab } from '../browser/tabs.ts';
import { Prompts, permissionState, type RaisedPrompt } from '../cdp/prompts.ts';
import type { EventOf } from '../cdp/session.ts';
import type { Effect } from '../model/step.ts';
import { Downloads } from './downloads.ts';

const POPUP_MS = 1000;
const POPUP_LOAD_MS = 2000;
const LISTED = 10;

/** Waits until a tab that a page has opened has loaded or closed, for a short while at most. */
export async function untilTabShows(view: TabView, tabId: number): Promise<void> {
  await view.untilFound(browser.tabs.onUpdated, POPUP_LOAD_MS, async () => {
    const info = await askForTab(tabId);
    return !info || (info.status === 'complete' && !info.pendingUrl) || undefined;
  });
}

/** Undefined for a permission that the site has, since Chrome then asks nothing. */
async function promptEffect({ prompt, session, contextId }: RaisedPrompt): Promise<Effect | undefined> {
  if (prompt === 'print') return { kind: 'print skipped' };
  const permission = PERMISSIONS.find((name) => name === prompt);
  if (!permission) return { kind: 'prompt', prompt, denied: false };
  const state = await permissionState(session, contextId, permission);
  return state === 'prompt' || state === 'denied' ? { kind: 'prompt', prompt, denied: state === 'denied' } : undefined;
}

export class SideEffects {
  chooser: EventOf<'Page.fileChooserOpened'> | undefined;
  readonly #view: TabView;
  readonly #browser: BrowserView;
  readonly #opened: { tabId: number; byAgent: boolean }[] = [];
  readonly #downloads: Downloads;
  readonly #prompts = new Map<string, RaisedPrompt>();
  #stops: (() => void)[] = [];
  #expectedTabs = 0;
  #claimed = false;
  /** When the last of the new tabs closed. */
  #closedAt: number | undefined;

  constructor(view: TabView, browserView: BrowserView) {
    this.#view = view;
    this.#browser = browserView;
    this.#downloads = new Downloads(view);
  }

  get any(): boolean {
    const count = this.#expectedTabs + this.#opened.length + this.#prompts.size;
    return count > 0 || this.#downloads.any || !!this.chooser || !!this.#view.input.refusedNavigation;
  }

  start(): void {
    const view = this.#view;
    if (this.#stops.length > 0) return;
    this.#stops = [
      // From the user's own click on, a chooser, a tab or a navigation is theirs.
      view.input.onUserInput(() => this.leaveToUser()),
      view.on('Page.windowOpen', () => this.#expectedTabs++),
      view.on('Page.frameRequestedNavigation', ({ disposition }) => {
        if (disposition === 'newTab' || disposition === 'newWindow') this.#expectedTabs ||= 1;
      }),
      ...this.#downloads.start(),
      view.on('Page.fileChooserOpened', (event) => {
        if (this.#claimed) this.chooser = event;
      }),
      view.use(Prompts).raised.listen((raised) => this.#prompts.set(raised.prompt, raised)),
      this.#browser.screen.tabOpened.listen((openerId, tabId) => {
        if (openerId === view.id) this.#opened.push({ tabId, byAgent: this.#claimed });
        view.wake();
      }),
      this.#browser.screen.tabClosed.listen((closedId) => {
        if (this.#opened.some(({ tabId }) => tabId === closedId)) this.#closedAt = performance.now();
      }),
    ];
  }

  /**
   * From now on, new tabs and file choosers count as the agent's doing. A chooser is intercepted, since the system's
   * file dialog would open on the user's screen.
   */
  claim(claimed = true): void {
    if (claimed !== this.#claimed)
      this.#view.post('Page.setInterceptFileChooserDialog', { enabled: claimed }, 'every frame');
    this.#claimed = claimed;
  }

  leaveToUser(): void {
    this.claim(false);
    this.#view.input.endActing();
  }

  stop(): void {
    for (const stop of this.#stops) stop();
    this.claim(false);
  }

  async gather(): Promise<Effect[]> {
    const view = this.#view;
    if (!this.any) return [];
    await view.until(() => this.#opened.length >= this.#expectedTabs, POPUP_MS).catch(ignore);
    const tabs = await Promise.all(
      this.#opened.slice(0, LISTED).map(({ tabId, byAgent }) => this.#newTab(tabId, byAgent)),
    );
    if (tabs.length === 0 && this.#expectedTabs > 0) tabs.push({ kind: 'tab never opened' });
    const isGone = (tab: Effect | undefined) => tab?.kind === 'tab came and went' || tab?.kind === 'tab never opened';
    const closedAt = tabs.some(isGone) ? (this.#closedAt ?? performance.now()) : undefined;
    const downloads = await this.#downloads.gather(tabs.length > 0, closedAt);
    const effects = [
      ...tabs.filter((tab) => downloads.length === 0 || !isGone(tab)),
      ...downloads,
      ...(await Promise.all(this.#prompts.values().map(promptEffect))),
    ];
    if (view.input.refusedNavigation) effects.push({ kind: 'navigation refused', why: view.input.refusedNavigation });
    if (this.chooser) effects.push({ kind: this.chooser.backendNodeId ? 'file chooser' : 'system picker' });
    return effects.filter((effect) => effect !== undefined);
  }

  async #newTab(tabId: number, byAgent: boolean): Promise<Effect | undefined> {
    await untilTabShows(this.#view, tabId);
    if (byAgent) return this.#browser.admit(tabId);
    const info = await this.#browser.tab(tabId);
    return info && { kind: 'tab opened', tab: this.#browser.summary(info) };
  }
}
