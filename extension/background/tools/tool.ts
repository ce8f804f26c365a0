// What a tool's handler is given, and the kinds of tool.
import { TabwireError } from '../../../protocol/errors.ts';
import type { StepName, StepsToolName, ToolArgs, ToolKind, ToolName } from '../../../protocol/tools.ts';
import type { AgentInfo } from '../../../protocol/wire.ts';
import type { Clipboard } from '../../shared/page-protocol.ts';
import type { Settings } from '../../shared/settings.ts';
import type { BrowserView } from '../access/browser-view.ts';
import type { Remotes } from '../access/remotes.ts';
import type { TabView } from '../access/tab-view.ts';
import type { Action, Perform, Performed } from '../actions/action.ts';
import { withCopying } from '../actions/clipboard.ts';
import type { Show } from '../actions/report.ts';
import type { Host } from '../browser/host.ts';
import type { Answer, Result } from '../model/result.ts';
import type { TabInfo } from '../model/tab-info.ts';
import type { Recorder } from '../observe/recorder.ts';
import type { Pages } from '../page/pages.ts';
import type { Target } from '../page/target.ts';
import type { Mask } from '../render/write.ts';
import type { Masks } from '../secrets/masks.ts';
import { hasMask } from '../secrets/masks.ts';
import type { AllHooks } from './hooks.ts';

/** The agent that is calling. */
export interface Caller extends AgentInfo {
  readonly masks: Masks;
  /** The name under which the popup offers it to the user. */
  readonly inboxId: string;
  clipboard?: Clipboard;
  /** The user's active tab when the agent last called. */
  sawActive?: number;
  /** The project folder that its client names, while the user has yet to approve that. */
  readonly wantedFolder?: string;
}

/** What the host is told of an agent. */
export function infoOf({ id, name, scope }: Caller): AgentInfo {
  return { id, name, scope };
}

export interface Services {
  host: Host;
  settings: Settings;
  recorder: Recorder;
  remotes: Remotes;
}

/** One call of a tool, from its start to its reply. */
export interface Call {
  readonly agent: Caller;
  readonly signal: AbortSignal;
  readonly browser: BrowserView;
  readonly services: Services;
  /** How many characters are left in the reply for the handler's answer. */
  readonly budget: number;
  readonly currentTab: number | undefined;
  /** Masks secrets in text that a handler must filter or cut itself. What it returns in sections is masked for it. */
  readonly mask: Mask;
  /** Turns masks such as `[secret-1]` back into their secrets, in text that is going to this site. */
  restore(text: string, site: string, form: 'text' | 'url'): string;
  /** Tells the popup what the call is working on. Never pass typed text. */
  workingOn(what: Target | string | undefined): void;
  /** Makes a tab the agent's current one, and the one that the reply is about. */
  enter(info: TabInfo): TabCall;
}

/** A call's part in one tab. */
export interface TabCall {
  readonly call: Call;
  readonly view: TabView;
  readonly pages: Pages;
  readonly hooks: AllHooks;
  /** Waits for the calls before it. The tab is then this call's until it ends. */
  takeTurn(): Promise<void>;
  /** Lets other calls at the tab again, unless this one is a step of a batch. */
  endTurn(): void;
  /**
   * Stops the call that has the tab if the page is stuck, so that `navigate` and `close_tab` need not queue behind it.
   */
  interruptIfStuck(reason: Error): Promise<void>;
  /** Adds what the agent has missed in the tab to the reply. */
  gatherNews(): Promise<void>;
  /** Performs one step, and unless it is a batch's, reports on it. */
  act(show: Show | undefined, perform: Perform): Promise<Result>;
  /** The agent has closed or unloaded the tab. */
  leave(): Promise<void>;
}

export interface Described {
  /** For the popup: what an agent that runs it is doing, in general and to something, such as "typing into". */
  doing: string;
  doingTo?: string;
}

/** A tool that needs no tab, or opens one itself. */
export interface BrowserTool<Name extends ToolName> extends Described {
  needs: 'browser';
  run(call: Call, args: ToolArgs<Name>): Promise<Result>;
}

export interface TabTool<Name extends ToolName> extends Described {
  /**
   * `page` has the tab to itself, attached and answering. `journal` only reads what was kept, and does not queue.
   * `tab` takes the tab as it is, even stuck or on a page out of reach, and queues by itself.
   */
  needs: 'page' | 'journal' | 'tab';
  run(tab: TabCall, args: ToolArgs<Name>): Promise<Result>;
  /** Whether it can start although the page cannot answer now. */
  startsWithoutPage?(view: TabView): boolean;
  /** The tool's answer shows the page, so the news before it need not. */
  showsPage?: boolean;
  /** The request that the call is about, which names its tab. */
  requestId?(args: ToolArgs<Name>): string | undefined;
  /** For a call that loads a page: returns what to run instead if the agent has no tab to load it in. */
  inNewTab?(args: ToolArgs<Name>): ((call: Call) => Promise<Result>) | undefined;
}

export type Tool<Name extends ToolName> = BrowserTool<Name> | TabTool<Name>;

/** How a tool such as `profile` takes part in the steps that it runs. */
export interface StepHooks {
  show?: Show;
  hidesLongTasks?: boolean;
  /** Leaves out open work such as a toast's timer. Unfinished work and pending requests are still named. */
  hidesOpenWork?: boolean;
  /** Before each step, with the kind of the one before it. If it throws, the step fails with that and is not run. */
  before?(previous: ToolKind | undefined): Promise<void>;
  /** Once the steps have ended, also by failing or being stopped, and before their report. Its answer ends the reply. */
  after?(results: Result[]): Promise<Answer>;
}

/** The steps of one call: a list that has been checked already, or a script. */
export interface Steps {
  readonly call: Call;
  /** The tab in which they begin, attached, answering and this call's. If they begin by opening one, it is opened empty. */
  firstTab(): Promise<TabCall>;
  /** Runs them in order, up to the first that fails, and gathers one report for each tab. */
  run(hooks?: StepHooks): Promise<Result>;
}

export interface StepsTool<Name extends ToolName> extends Described {
  run(steps: Steps, args: ToolArgs<Name>): Promise<Result>;
}

export type PlainToolHandlers = { [Name in StepName]: Tool<Name> };
export type StepsToolHandlers = { [Name in StepsToolName]: StepsTool<Name> };
/** A handler for every tool that `protocol/tools.ts` declares. */
export type ToolHandlers = PlainToolHandlers & StepsToolHandlers;

/** For an argument in which masks are not turned back into their secrets, so that the page would get `[secret-1]`. */
export function refuseMasks(text: string | undefined, input: string): void {
  if (text && hasMask(text))
    throw new TabwireError(
      `${input} holds a mask such as [secret-1], which only the text of type and the url of navigate take. Read the value in the page instead, or use a made-up one.`,
    );
}

/** A tool that sends input. Waiting and reporting are done for it. */
export function actionTool<Name extends ToolName>(
  described: Described & Pick<TabTool<Name>, 'startsWithoutPage'>,
  perform: (action: Action, args: ToolArgs<Name>, call: Call) => Promise<Performed | undefined>,
): TabTool<Name> {
  return {
    ...described,
    needs: 'page',
    showsPage: true,
    async run(tab, args) {
      // Tools that can start without a page send no keys or clicks, so they need not wait for the user.
      if (!described.startsWithoutPage) await tab.view.input.untilUserPauses();
      const { show } = args as { show?: Show };
      return withCopying(
        tab.view,
        tab.call.agent,
        (action) => perform(action, args, tab.call),
        (step) => tab.act(show, step),
      );
    },
  };
}
