// The frames of a tab that one agent may reach. `TabView` adds the rest of what a call may do there.

import { TabwireError } from '../../../protocol/errors.ts';
import type { AgentInfo } from '../../../protocol/wire.ts';
import type { SendAny } from '../cdp/commands.ts';
import { TabCommands } from '../cdp/commands.ts';
import type { ExecutionContext, Frame } from '../cdp/frames.ts';
import { isPdfViewer, siteOf } from '../cdp/frames.ts';
import type { Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import { PageGone } from '../model/errors.ts';
import type { TabInfo } from '../model/tab-info.ts';
import { addressOf } from '../model/tab-info.ts';
import type { Journal } from '../observe/journal.ts';
import type { KnownSecrets } from '../secrets/known.ts';
import type { Policy } from './policy.ts';
import type { SiteAliases } from './site-aliases.ts';

export interface ViewParts {
  tab: Tab;
  info: TabInfo;
  agent: AgentInfo;
  signal: AbortSignal;
  journal: Journal;
  policy: Policy;
  secrets: KnownSecrets;
  siteAliases: SiteAliases;
}

export abstract class FramesView extends TabCommands {
  readonly agent: AgentInfo;
  /** As the tab stood when the call got its turn. */
  info: TabInfo;
  readonly #policy: Policy;

  constructor({ tab, info, agent, signal, policy }: ViewParts) {
    super(tab, signal);
    this.agent = agent;
    this.info = info;
    this.#policy = policy;
  }

  reaches(address: string): boolean {
    return this.#policy.reaches(this.agent.scope, address);
  }

  mustReach(address: string): void {
    this.#policy.mustReach(this.agent.scope, address);
  }

  isBlocked(address: string): boolean {
    return this.#policy.isBlocked(address);
  }

  /** False on a page that is out of reach, where the tab can only be navigated away or closed. */
  get isOpen(): boolean {
    return this.reaches(addressOf(this.info));
  }

  mustBeOpen(): void {
    this.mustReach(addressOf(this.info));
  }

  get top(): Frame {
    if (!this.tab.frames.top) throw new PageGone();
    return this.tab.frames.top;
  }

  /** The frames in reach that have a document, parents first. */
  get frames(): Frame[] {
    return this.tab.frames.all.filter((frame) => this.reachesFrame(frame));
  }

  /** The outermost frames that are out of reach. Chrome's PDF viewer is not one: it cannot be entered, but may be seen. */
  get barredFrames(): Frame[] {
    return this.frames
      .flatMap((parent) => this.tab.frames.childrenOf(parent))
      .filter((each) => !this.reachesFrame(each) && !isPdfViewer(each));
  }

  /** Frames that are out of reach count too. */
  hasFramesIn(parent = this.tab.frames.top): boolean {
    return !!parent && this.tab.frames.childrenOf(parent).length > 0;
  }

  /** The frame may be out of reach. That is safe, since only `mainWorld` leads into it. */
  frameById(id: string | undefined): Frame | undefined {
    return this.tab.frames.byId(id);
  }

  reachesFrame(frame: Frame): boolean {
    return this.reaches(siteOf(frame)) && (!frame.parent || this.reachesFrame(frame.parent));
  }

  /** The context in which a frame's own scripts run. Throws if the frame is out of reach. */
  mainWorld(frame = this.top): ExecutionContext {
    if (!this.reachesFrame(frame)) {
      this.mustReach(siteOf(frame));
      throw new TabwireError('That frame lies inside one that is out of reach.');
    }
    if (!frame.main) throw new PageGone();
    return frame.main;
  }

  /** The debugger's sessions for the frames in reach, and for workers. */
  get sessions(): Session[] {
    const inReach = new Set(this.frames.map(({ main }) => main?.session));
    return this.tab.connection.sessions.filter((session) => session.kind === 'worker' || inReach.has(session));
  }
}

/** What each of the smaller views of a tab is made from. */
export interface SubViewParts extends ViewParts {
  view: FramesView;
  /** Sends any command, also one that `view.send` does not take because its answer must be judged first. */
  sendAny: SendAny;
}
