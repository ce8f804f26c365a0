// One call's hold on a tab. It is the only way to frames, journals, pictures, history and dialogs,
// and judges each as it hands it out, so that no handler can forget to.
import browser from 'webextension-polyfill';
import { isWebUrl, parseUrl } from '../../../protocol/address.ts';
import { within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { DOCUMENT_MS, SETTLE_MS } from '../../../protocol/limits.ts';
import type { AgentInfo } from '../../../protocol/wire.ts';
import { type Phrase, say } from '../../shared/phrase.ts';
import { type InputCommand, TabCommands } from '../cdp/commands.ts';
import { DialogOpen, type OpenDialog } from '../cdp/dialogs.ts';
import { type Context, type Frame, isPdfViewer, siteOf } from '../cdp/frames.ts';
import type { Interceptor, PausedRequest } from '../cdp/interception.ts';
import type { Script } from '../cdp/scripts.ts';
import type { ParamsOf, Protocol, Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import type { Tabs } from '../cdp/tabs.ts';
import { UserInput } from '../cdp/user-input.ts';
import type { SeenDialog } from '../model/dialog.ts';
import { PageGone } from '../model/errors.ts';
import type { OwnSite } from '../model/own-sites.ts';
import type { Presenter } from '../model/presenter.ts';
import { addressOf, type TabInfo } from '../model/tab-info.ts';
import { awaitHotUpdate } from '../observe/hot-updates.ts';
import type { Journal } from '../observe/journal.ts';
import { noteCookies } from '../observe/secrets.ts';
import type { KnownSecrets } from '../secrets/known.ts';
import { DocumentGuard } from './document-guard.ts';
import { JournalView } from './journal-view.ts';
import type { OwnSites } from './own-sites.ts';
import type { Policy } from './policy.ts';
import { SiteData } from './site-data.ts';
import { SiteRouting } from './site-routing.ts';
import { userIsAtWork } from './user-activity.ts';

const USER_PAUSE_MS = 700;
const ROUTING_MS = 1000;

export interface ViewParts {
  tab: Tab;
  tabs: Tabs;
  info: TabInfo;
  agent: AgentInfo;
  signal: AbortSignal;
  journal: Journal;
  policy: Policy;
  secrets: KnownSecrets;
  ownSites: OwnSites;
}

/** A mock is code of the agent's, so it must never run in a page that the agent could not reach. */
export interface MockPermit {
  covers(paused: PausedRequest): boolean;
  noteHit(paused: PausedRequest): void;
}

export class TabView extends TabCommands {
  readonly agent: AgentInfo;
  readonly journal: JournalView;
  /** As the tab stood when the call got its turn. */
  info: TabInfo;
  /** Why the top frame was last kept from going somewhere. */
  refusedNavigation: string | undefined;
  /** While a video is recorded. */
  presenter: Presenter | undefined;
  /** Where this call has last put the pointer. */
  pointerAt = { x: 0, y: 0 };
  readonly #parts: ViewParts;
  #guard: DocumentGuard | undefined;

  constructor(parts: ViewParts) {
    const { tab, info, agent, signal, journal, policy } = parts;
    super(tab, signal);
    this.agent = agent;
    this.info = info;
    this.journal = new JournalView(journal, tab, policy, agent);
    this.#parts = parts;
  }

  /** False where the tab can only be navigated away or closed. */
  get isOpen(): boolean {
    return this.#reaches(addressOf(this.info));
  }

  mustBeOpen(): void {
    this.#mustReach(addressOf(this.info));
  }

  override async attach(): Promise<void> {
    const wasAttached = this.attached;
    this.tab.agents.add(this.agent.id);
    this.tab.lastUsedAt = Date.now();
    await super.attach();
    await this.expectPageAt(addressOf(this.info));
    if (!wasAttached && this.isOpen) await noteCookies(this.#parts.secrets, this.tab, addressOf(this.info));
  }

  /** Has the page's requests stay in its identity or forward, from the first one on. */
  async expectPageAt(address: string): Promise<void> {
    const { ownSites, journal } = this.#parts;
    // A page that is stuck does not confirm it.
    await within(ROUTING_MS, this.use(SiteRouting).start(ownSites, journal.network, address));
  }

  get ownSite(): OwnSite | undefined {
    return this.#parts.ownSites.siteIn(this.id, this.tab.frames.top?.url ?? addressOf(this.info));
  }

  get features(): Phrase[] {
    const { features, signIns } = this.tab;
    const prompt = signIns.awaitsUser ? [say`a request waits for the user to answer Chrome's sign-in prompt`] : [];
    return [...features.describe(), ...prompt];
  }

  /** Until the turn ends, what the page does is the agent's doing, and cannot take the tab out of its reach. */
  async beginActing(): Promise<void> {
    const { policy } = this.#parts;
    this.tab.agentIsActing = true;
    this.tab.signIns.isAgents = (site) => this.#reaches(site);
    if (!policy.hasSiteLimits(this.agent.scope)) return;
    this.#guard = this.use(DocumentGuard);
    this.#guard.refuses = (url) => {
      const refusal = policy.refusalOf(this.agent.scope, policy.arrivalOf(url));
      this.refusedNavigation = refusal ?? this.refusedNavigation;
      return !!refusal;
    };
    await this.#guard.start();
  }

  override sendInput<C extends InputCommand>(command: C, params: ParamsOf<C>): Promise<void> {
    const isMarked = command === 'Input.dispatchMouseEvent';
    if (params && 'x' in params && 'y' in params) this.pointerAt = { x: params.x, y: params.y };
    const send = () => this.use(UserInput).whileSending(this.agent.id, super.sendInput(command, params), isMarked);
    const type = params && 'type' in params ? params.type : '';
    const sender = this.hooks.find((feature) => feature.sendInput);
    return sender?.sendInput?.({ type, send, ask: (work) => this.ask(work) }) ?? send();
  }

  onUserInput(listener: () => void): () => void {
    return this.use(UserInput).noticed.listen(listener);
  }

  /** Here, or in a tab that a pause of this one would hold up. */
  userIsAtWork(): Promise<boolean> {
    return userIsAtWork(this.tab, this.#parts.tabs);
  }

  /** Input would take the focus from under the user's fingers, and their next keys with it. */
  async untilUserPauses(): Promise<void> {
    const user = this.use(UserInput);
    const leftMs = () => user.lastAt + USER_PAUSE_MS - performance.now();
    for (const deadline = performance.now() + SETTLE_MS; leftMs() > 0; await this.until(() => false, leftMs())) {
      if (performance.now() > deadline)
        throw new TabwireError(
          'The user is working in this tab, so nothing was done. Try again later, or use open_tab.',
        );
    }
  }

  /** The user, or another agent, has clicked or typed here since this agent last did. */
  get othersGaveInput(): boolean {
    const { lastFrom = this.agent.id } = this.use(UserInput);
    return lastFrom !== this.agent.id;
  }

  get isAgentActing(): boolean {
    return this.tab.agentIsActing;
  }

  endActing(): void {
    this.tab.agentIsActing = false;
    this.tab.signIns.isAgents = undefined;
    if (this.#guard) this.#guard.refuses = undefined;
  }

  override endTurn(): void {
    this.endActing();
    super.endTurn();
  }

  get top(): Frame {
    if (!this.tab.frames.top) throw new PageGone();
    return this.tab.frames.top;
  }

  /** Those in reach that have a document, parents first. */
  get frames(): Frame[] {
    return this.tab.frames.all.filter((frame) => this.reachesFrame(frame));
  }

  /** The outermost of those out of reach. The viewer of a PDF that is in reach may be seen, though not entered. */
  get barredFrames(): Frame[] {
    return this.frames
      .flatMap((parent) => this.tab.frames.childrenOf(parent))
      .filter((each) => !this.reachesFrame(each) && !isPdfViewer(each));
  }

  /** Counts those out of reach too. */
  hasFramesIn(parent = this.tab.frames.top): boolean {
    return !!parent && this.tab.frames.childrenOf(parent).length > 0;
  }

  /** Whether or not it is in reach: nothing gets into it but through `mainWorld`. */
  frameById(id: string | undefined): Frame | undefined {
    return this.tab.frames.byId(id);
  }

  reachesFrame(frame: Frame): boolean {
    return this.#reaches(siteOf(frame)) && (!frame.parent || this.reachesFrame(frame.parent));
  }

  /** The `location.origin` of the page or worker in which a script runs. Undefined if that is out of reach. */
  originOfScript({ session, contextId }: Script): string | undefined {
    const frame = this.tab.frames.byContext(session, contextId);
    if (session.kind === 'worker') return this.reachesFrame(this.top) ? parseUrl(session.url)?.origin : undefined;
    return frame && this.reachesFrame(frame) ? parseUrl(frame.url)?.origin : undefined;
  }

  /** The page's own world in a frame. */
  mainWorld(frame = this.top): Context {
    if (!this.reachesFrame(frame)) {
      this.#mustReach(siteOf(frame));
      throw new TabwireError('That frame lies inside one that is out of reach.');
    }
    if (!frame.main) throw new PageGone();
    return frame.main;
  }

  /** Those of the frames in reach, and of workers. */
  get sessions(): Session[] {
    const own = new Set(this.frames.map(({ main }) => main?.session));
    return this.tab.connection.sessions.filter((session) => session.kind === 'worker' || own.has(session));
  }

  /** A PNG in base64. The tab may have gone elsewhere while it was taken. */
  async capture(params: ParamsOf<'Page.captureScreenshot'>): Promise<string> {
    const { uniqueId } = this.mainWorld();
    const { data } = await this.sendAny('Page.captureScreenshot', params);
    if (this.mainWorld().uniqueId !== uniqueId) throw new PageGone();
    return data;
  }

  /** A PDF in base64. Nothing in it can be painted over, so every frame must be in reach. */
  async print(params: ParamsOf<'Page.printToPDF'>): Promise<string> {
    const documentId = () => {
      if (this.barredFrames.length === 0) return this.mainWorld().uniqueId;
      throw new TabwireError('This page has a frame that is out of reach, which a PDF would show. Save a .png.');
    };
    const before = documentId();
    const { data } = await this.sendAny('Page.printToPDF', params, undefined, DOCUMENT_MS);
    if (documentId() !== before) throw new PageGone();
    return data;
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
    this.#mustReach(url.href);
    return new SiteData(url, (command, params) => this.sendAny(command, params), this.#parts.secrets);
  }

  async hasHistory(offset: number): Promise<boolean> {
    const { currentIndex, entries } = await this.tab.connection.root.send('Page.getNavigationHistory');
    return currentIndex + offset in entries;
  }

  async historyEntry(offset: number): Promise<Protocol.Page.NavigationEntry> {
    const { currentIndex, entries } = await this.tab.connection.root.send('Page.getNavigationHistory');
    const entry = entries[currentIndex + offset];
    if (!entry) throw new TabwireError(`There is no page to go ${offset < 0 ? 'back' : 'forward'} to. Give a url.`);
    this.#mustReach(entry.url);
    return entry;
  }

  get dialog(): SeenDialog | undefined {
    const { open } = this.tab.dialogs;
    if (!open) return undefined;
    const { type, message, defaultText, site, repeats, refused } = open;
    // Chrome words the leave-page question itself, and it is about the whole tab.
    return type === 'beforeunload' || this.#reaches(site)
      ? { type, message, defaultText, site, repeats, refused }
      : { type, message: '', site: '', repeats, outOfReach: true };
  }

  onDialog(listener: (dialog: OpenDialog) => void): () => void {
    return this.tab.dialogs.opened.listen(listener);
  }

  /** Asks the leave-page question where Chrome would not. */
  askBeforeLeaving(onAccept: () => Promise<unknown>): void {
    this.tab.dialogs.raise({ type: 'beforeunload', message: '', site: addressOf(this.info), repeats: false, onAccept });
  }

  /** Says whether Chrome had brought the tab to the front to ask. */
  async answerDialog(accept: boolean, text?: string, username?: string): Promise<{ tookScreen: boolean }> {
    const { dialog } = this;
    if (dialog?.outOfReach) throw new DialogOpen(dialog);
    const { tookScreen = false, onAccept } = this.tab.dialogs.open ?? {};
    await this.tab.dialogs.answer(accept, text, username);
    if (accept && dialog?.type === 'beforeunload' && !onAccept) this.loading.expect(1000);
    return { tookScreen: tookScreen && !onAccept };
  }

  /** Until the server has judged the sign-in that was just answered. If it asks again, a dialog is open. */
  async untilSignInIsJudged(): Promise<void> {
    await this.until(() => !this.tab.signIns.awaitsServer, SETTLE_MS);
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
        if (resourceType === 'Document') return this.#reaches(request.url);
        const frame = frames.byId(frameId) ?? frames.top;
        return !!frame && this.reachesFrame(frame) && !policy.isBlocked(request.url);
      },
      noteHit: ({ networkId }) => journal.network.markMocked(networkId),
    };
  }

  awaitHotUpdate(): Promise<void> {
    return awaitHotUpdate(this, this.#parts.journal);
  }

  /** Differs whenever the tab's scripts, or which of their maps may be read, may have changed. */
  get codeVersion(): string {
    const { journal, policy } = this.#parts;
    return `${this.loading.documents} ${journal.hot.version} ${policy.fingerprint(this.agent.scope)}`;
  }

  isBlocked(address: string): boolean {
    return this.#parts.policy.isBlocked(address);
  }

  /** Runs `fetchText` in a frame of the file's own origin, else in the top one. Neither may be out of reach. */
  async fetchInPage(
    url: URL,
    fetchText: (url: string, maxBytes: number) => Promise<string | null>,
    maxBytes: number,
  ): Promise<string | undefined> {
    if (!this.#reaches(url.href) || !this.reachesFrame(this.top)) return undefined;
    const frames = (await browser.webNavigation.getAllFrames({ tabId: this.id })) ?? [];
    const isInReach = (frame: (typeof frames)[number] | undefined): boolean =>
      !frame || (this.#reaches(frame.url) && isInReach(frames.find(({ frameId }) => frameId === frame.parentFrameId)));
    const frameId =
      frames.find((frame) => parseUrl(frame.url)?.origin === url.origin && isInReach(frame))?.frameId ?? 0;
    this.#parts.journal.network.expectOwnRequest(url.href);
    const [fetched] = await browser.scripting.executeScript({
      target: { tabId: this.id, frameIds: [frameId] },
      func: fetchText,
      args: [url.href, maxBytes],
      injectImmediately: true,
    });
    return fetched?.result ?? undefined;
  }

  #reaches(address: string): boolean {
    return this.#parts.policy.reaches(this.agent.scope, address);
  }

  #mustReach(address: string): void {
    this.#parts.policy.mustReach(this.agent.scope, address);
  }
}
