import browser from 'webextension-polyfill';
import { isWebUrl, parseUrl } from '../../../protocol/address.ts';
import { ignore, within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { Phrase } from '../../shared/phrase.ts';
import { say } from '../../shared/phrase.ts';
import { siteOf } from '../cdp/frames.ts';
import type { Interceptor, PausedRequest } from '../cdp/interception.ts';
import type { SeenDialog } from '../model/dialog.ts';
import type { SiteAlias } from '../model/site-aliases.ts';
import { addressOf } from '../model/tab-info.ts';
import { noteCookies } from '../observe/known-secrets.ts';
import { CaptureView, CodeView, HistoryView } from './content-views.ts';
import { DialogView } from './dialog-view.ts';
import type { SubViewParts, ViewParts } from './frames-view.ts';
import { FramesView } from './frames-view.ts';
import { InputView } from './input-view.ts';
import { JournalView } from './journal-view.ts';
import { SiteData } from './site-data.ts';
import { SiteRouting } from './site-routing.ts';

// A tab as one call may use it. It and its smaller views ask the policy about all that they hand out,
// so that no handler can forget to.

const ROUTING_MS = 1000;

/** A mock is code of the agent's, so it must never run in a page that the agent could not reach. */
export interface MockPermit {
  covers(paused: PausedRequest): boolean;
  noteHit(paused: PausedRequest): void;
}

export class TabView extends FramesView {
  readonly journal: JournalView;
  readonly input: InputView;
  readonly dialogs: DialogView;
  readonly capture: CaptureView;
  readonly history: HistoryView;
  readonly code: CodeView;
  readonly #parts: SubViewParts;

  constructor(given: ViewParts) {
    super(given);
    const parts = { ...given, view: this, sendAny: this.sendAny.bind(this) };
    this.#parts = parts;
    this.journal = new JournalView(parts);
    this.input = new InputView(parts);
    this.dialogs = new DialogView(parts);
    this.capture = new CaptureView(parts);
    this.history = new HistoryView(parts);
    this.code = new CodeView(parts);
  }

  /** The dialog that holds the page up, if any. */
  get dialog(): SeenDialog | undefined {
    return this.dialogs.open;
  }

  /** What every reply about the tab says is in force there, such as mocks. */
  get activeNotes(): Phrase[] {
    const { plugins, signIns } = this.tab;
    const prompt = signIns.awaitsUser ? [say`a request waits for the user to answer Chrome's sign-in prompt`] : [];
    return [...plugins.describe(), ...prompt];
  }

  /** Set where the page is shown under a forward's or an identity's host name. */
  get siteAlias(): SiteAlias | undefined {
    return this.#parts.siteAliases.siteIn(this.id, this.tab.frames.top?.url ?? addressOf(this.info));
  }

  override async attach(): Promise<void> {
    const wasAttached = this.attached;
    this.tab.agents.add(this.agent.id);
    this.tab.lastUsedAt = Date.now();
    await super.attach();
    await this.expectPageAt(addressOf(this.info));
    if (!wasAttached && this.isOpen) await noteCookies(this.#parts.secrets, this.tab, addressOf(this.info));
  }

  /** Call before a page loads, so that even its first request stays under its site alias. */
  async expectPageAt(address: string): Promise<void> {
    const { siteAliases, journal } = this.#parts;
    // A page that is stuck never confirms this.
    await within(ROUTING_MS, this.use(SiteRouting).start(siteAliases, journal.network, address));
  }

  override endTurn(): void {
    this.input.endActing();
    super.endTurn();
  }

  async bringToFront(): Promise<void> {
    await browser.tabs.update(this.id, { active: true });
    await browser.windows.update(this.info.windowId, { focused: true });
  }

  /** Only asks for it: the page may first raise its leave-page question. */
  close(): void {
    browser.tabs.remove(this.id).catch(ignore);
  }

  /** Frees the page's memory, and returns the tab under its new id. Undefined if Chrome refuses. */
  unload(): Promise<{ id?: number } | undefined> {
    return browser.tabs.discard(this.id);
  }

  /** The cookies and stored data of the top page's site, and of no other. */
  get siteData(): SiteData {
    const url = parseUrl(siteOf(this.top));
    if (!url || !isWebUrl(url))
      throw new TabwireError(
        'This page belongs to no site, so it has no storage. Navigate to an http or https address.',
      );
    return this.siteDataAt(url);
  }

  siteDataAt(url: URL): SiteData {
    this.mustReach(url.href);
    return new SiteData(url, this.#parts.sendAny, this.#parts.secrets);
  }

  /** The interceptor must answer only what `mockPermit` covers. */
  intercept(owner: object, interceptor: Interceptor | undefined): Promise<void> {
    return this.tab.interception.set(owner, interceptor);
  }

  get mockPermit(): MockPermit {
    const { frames } = this.tab;
    const { policy, journal } = this.#parts;
    return {
      covers: ({ request, frameId, resourceType }) => {
        if (resourceType === 'Document') return this.reaches(request.url);
        const frame = frames.byId(frameId) ?? frames.top;
        return !!frame && this.reachesFrame(frame) && !policy.isBlocked(request.url);
      },
      noteHit: ({ networkId }) => journal.network.markMocked(networkId),
    };
  }
}
