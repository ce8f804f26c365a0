// One call from its start to its reply, with the tabs that it has entered.
import type { Phrase } from '../../shared/phrase.ts';
import { clip } from '../../shared/text.ts';
import type { BrowserView } from '../access/browser-view.ts';
import type { Heading, News } from '../model/result.ts';
import type { TabInfo } from '../model/tab-info.ts';
import type { Target } from '../page/target.ts';
import { type Mask, measure, unmasked } from '../render/write.ts';
import type { Call } from '../tools/tool.ts';
import type { Agent } from './agents.ts';
import { CallInTab } from './call-in-tab.ts';
import type { TabChoice, TabFinder, TabSelection } from './choose-tab.ts';
import type { WorkerParts } from './worker-parts.ts';

/** Room for the tab's line and the notes around a handler's answer. */
const FRAME_CHARS = 1000;
/** However much of the reply a batch has filled, each further step gets this many characters. */
const LEAST_BUDGET = 2000;

export interface CallStart {
  agent: Agent;
  tool: string;
  signal: AbortSignal;
  maxChars: number;
  /** Tells the popup what is being worked on. */
  workingOn(label: string): void;
}

export class RunningCall implements Call {
  readonly agent: Agent;
  readonly signal: AbortSignal;
  readonly browser: BrowserView;
  readonly services: WorkerParts;
  readonly news: News[] = [];
  /** The agent's selection, or while a batch runs, a copy that the batch keeps for itself. */
  selection: TabSelection;
  /** The agent's current tab before this step named one. */
  choiceBefore: TabChoice;
  inBatch = false;
  inScript = false;
  /** The tab that the reply is about. */
  about: CallInTab | undefined;
  readonly #start: CallStart;
  readonly #tabs = new Map<number, CallInTab>();
  #spent = FRAME_CHARS;

  constructor(worker: WorkerParts, start: CallStart) {
    this.agent = start.agent;
    this.signal = start.signal;
    this.browser = start.agent.browser;
    this.services = worker;
    this.selection = start.agent.selection;
    this.choiceBefore = this.selection.choice;
    this.#start = start;
  }

  get budget(): number {
    return Math.max(LEAST_BUDGET, this.#start.maxChars - this.#spent);
  }

  get currentTab(): number | undefined {
    return this.selection.choice.current;
  }

  get tabs(): CallInTab[] {
    return [...this.#tabs.values()];
  }

  get finder(): TabFinder {
    const { browser, agent } = this;
    const { refs, openedTabs, agents } = this.services;
    return {
      tab: (tabId) => browser.tab(tabId),
      defaultTab: () => browser.defaultTab(),
      tabOfRef: (ref) => refs.lookUp(ref)?.owner.tabId,
      tabOfRequest: (id) => browser.tabOfRequest(id),
      openerOf: (tabId) => openedTabs.openerOf(tabId),
      isTaken: (tabId) => agents.all.some((other) => other !== agent && other.selection.choice.current === tabId),
      noDefaultTab: () =>
        agent.scope.kind === 'all'
          ? 'The active tab is out of reach of agents. Name a tab from list_tabs, or use open_tab.'
          : browser.noTabsMessage(),
    };
  }

  readonly mask: Mask = (pieces) =>
    this.services.settings.maskSecrets ? this.agent.masks.maskAll(pieces) : unmasked(pieces);

  restore(text: string, site: string, form: 'text' | 'url'): string {
    return this.agent.masks.restore(text, site, form);
  }

  /** Subtracts the length of these sections from `budget`. */
  spend(sections: Phrase[]): void {
    this.#spent += measure(...sections);
  }

  logIfFault(error: unknown): void {
    this.services.host.logIfFault(error, this.#start.tool);
  }

  workingOn(what: Target | string | undefined): void {
    if (typeof what !== 'object') return void (what && this.#start.workingOn(what));
    const { role, name } = what.item;
    // The name of mere text is whatever is written there, which may be private, so only its role is shown.
    this.#start.workingOn((role !== 'text' && clip(name, 40)) || role);
  }

  enter(info: TabInfo): CallInTab {
    this.selection.set({ current: info.id });
    return this.visit(info);
  }

  /** Makes the reply about a tab, without moving the agent there. */
  visit(info: TabInfo): CallInTab {
    const tab = this.#tabs.get(info.id) ?? new CallInTab(this, info);
    tab.view.info = info;
    this.#tabs.set(info.id, tab);
    this.about = tab;
    return tab;
  }

  /** Input is refused once if something that the agent had set up in the tab has gone. */
  async checkSetUp({ view }: CallInTab, sendsInput: boolean): Promise<void> {
    const { state } = this.agent;
    state.findLosses(view.id);
    if (sendsInput) await state.refuseIfLost(view.id, (tabId) => this.browser.tab(tabId));
  }

  /** The top of the reply, for the tab as it is now. It is `gone` if the tab has left the agent's reach meanwhile. */
  async heading(): Promise<Heading | 'gone' | undefined> {
    const { view } = this.about ?? {};
    if (!view || view.state === 'closed') return undefined;
    const info = await this.browser.tab(view.id);
    return info ? { tab: this.browser.summary(info), news: this.news, features: view.activeNotes } : 'gone';
  }

  /** Call once its work has really stopped, which may be after a cancelled call has been answered. */
  end(): void {
    for (const tab of this.#tabs.values()) tab.release();
  }
}
