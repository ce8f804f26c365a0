// What one agent may read of a tab apart from its pages and journals: pictures, history and code.

import browser from 'webextension-polyfill';
import { parseUrl } from '../../../protocol/address.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { DOCUMENT_MS } from '../../../protocol/limits.ts';
import type { ParsedScript } from '../cdp/debugging.ts';
import type { ParamsOf, Protocol, Session } from '../cdp/session.ts';
import { PageGone } from '../model/errors.ts';
import { awaitHotUpdate } from '../observe/hot-updates.ts';
import type { SubViewParts } from './frames-view.ts';

export class CaptureView {
  readonly #parts: SubViewParts;

  constructor(parts: SubViewParts) {
    this.#parts = parts;
  }

  /** A PNG in base64. Throws if the tab went to another page meanwhile, since that one has not been judged. */
  async screenshot(params: ParamsOf<'Page.captureScreenshot'>): Promise<string> {
    const { view, sendAny } = this.#parts;
    const { uniqueId } = view.mainWorld();
    const { data } = await sendAny('Page.captureScreenshot', params);
    if (view.mainWorld().uniqueId !== uniqueId) throw new PageGone();
    return data;
  }

  /** A PDF in base64. Nothing in it can be painted over, so every frame must be in reach. */
  async pdf(params: ParamsOf<'Page.printToPDF'>): Promise<string> {
    const { view, sendAny } = this.#parts;
    const documentId = () => {
      if (view.barredFrames.length === 0) return view.mainWorld().uniqueId;
      throw new TabwireError('This page has a frame that is out of reach, which a PDF would show. Save a .png.');
    };
    const before = documentId();
    const { data } = await sendAny('Page.printToPDF', params, undefined, DOCUMENT_MS);
    if (documentId() !== before) throw new PageGone();
    return data;
  }
}

/** An offset counts from the present entry: -1 is the one before it. */
export class HistoryView {
  readonly #parts: SubViewParts;

  constructor(parts: SubViewParts) {
    this.#parts = parts;
  }

  async has(offset: number): Promise<boolean> {
    return !!(await this.#at(offset));
  }

  /** Throws if there is none, or if it is out of reach. */
  async entry(offset: number): Promise<Protocol.Page.NavigationEntry> {
    const entry = await this.#at(offset);
    if (!entry) throw new TabwireError(`There is no page to go ${offset < 0 ? 'back' : 'forward'} to. Give a url.`);
    this.#parts.view.mustReach(entry.url);
    return entry;
  }

  async #at(offset: number): Promise<Protocol.Page.NavigationEntry | undefined> {
    const { currentIndex, entries } = await this.#parts.tab.connection.root.send('Page.getNavigationHistory');
    return entries[currentIndex + offset];
  }
}

/** The scripts that a tab runs, and their source maps. */
export class CodeView {
  readonly #parts: SubViewParts;

  constructor(parts: SubViewParts) {
    this.#parts = parts;
  }

  /** Changes whenever the scripts may have, or the rules on which of their maps may be read. */
  get version(): string {
    const { tab, journal, policy, agent } = this.#parts;
    return `${tab.loading.documents} ${journal.hot.version} ${policy.fingerprint(agent.scope)}`;
  }

  /** Oldest first. */
  scriptsIn(session: Session): Promise<ParsedScript[]> {
    return this.#parts.tab.debugging.list(session);
  }

  textOf(script: ParsedScript): Promise<string> {
    return this.#parts.tab.debugging.textOf(script);
  }

  /** The `location.origin` of the page or worker in which a script runs. Undefined if that is out of reach. */
  originOf({ session, contextId }: ParsedScript): string | undefined {
    const { tab, view } = this.#parts;
    const frame = tab.frames.byContext(session, contextId);
    if (session.kind === 'worker') return view.reachesFrame(view.top) ? parseUrl(session.url)?.origin : undefined;
    return frame && view.reachesFrame(frame) ? parseUrl(frame.url)?.origin : undefined;
  }

  /** Waits until an update that the dev server has announced has been applied. */
  awaitHotUpdate(): Promise<void> {
    return awaitHotUpdate(this.#parts.view, this.#parts.journal);
  }

  /** The same for a file that was saved so lately that the page's dev server, if it has one, has not noticed yet. */
  async awaitSave(maxMs: number): Promise<void> {
    const { view, journal } = this.#parts;
    if (!journal.network.sockets.values().some(({ fromDevServer }) => fromDevServer)) return;
    await view.until(() => !!journal.hot.arriving || journal.hot.buildingSince !== undefined, maxMs);
    await this.awaitHotUpdate();
  }

  /** Runs `fetchText` in a frame of the file's origin, or else in the top one. Neither may be out of reach. */
  async fetchInPage(
    url: URL,
    fetchText: (url: string, maxBytes: number) => Promise<string | null>,
    maxBytes: number,
  ): Promise<string | undefined> {
    const { view, journal } = this.#parts;
    if (!view.reaches(url.href) || !view.reachesFrame(view.top)) return undefined;
    const frames = (await browser.webNavigation.getAllFrames({ tabId: view.id })) ?? [];
    const isInReach = (frame: (typeof frames)[number] | undefined): boolean =>
      !frame || (view.reaches(frame.url) && isInReach(frames.find(({ frameId }) => frameId === frame.parentFrameId)));
    const frameId =
      frames.find((frame) => parseUrl(frame.url)?.origin === url.origin && isInReach(frame))?.frameId ?? 0;
    journal.network.expectExtensionRequest(url.href);
    const [fetched] = await browser.scripting.executeScript({
      target: { tabId: view.id, frameIds: [frameId] },
      func: fetchText,
      args: [url.href, maxBytes],
      injectImmediately: true,
    });
    return fetched?.result ?? undefined;
  }
}
