// What a tool's handler is given, and the kinds of handler.
import type { ToolArgs, ToolName } from '../../protocol/tools.ts';
import type { Action } from './action/action.ts';
import type { Agent, Bearings } from './agents/agent.ts';
import type { TabInfo } from './agents/choose-tab.ts';
import type { Answer, Section } from './reply/render.ts';
import type { Tab } from './tab/tab.ts';

export interface Call {
  agent: Agent;
  signal: AbortSignal;
  /** How many characters the handler's own answer may take. */
  room: number;
  /** For text that is cut into pages: a secret must be masked before it can be cut in two. */
  mask(text: string): string;
  /** Tells the popup what is going on. Never pass typed text. */
  doing(text: string): void;
  /** The tab that the reply is about, and what the agent has missed there. */
  about?: { tab: Tab; news: Section[]; updated?: boolean };
  /** In a batch, the actions whose one report comes at its end. */
  batch?: Map<Tab, Action>;
}

export interface TabCall extends Call {
  tab: Tab;
  info: TabInfo;
  /** Where the agent stood before this call named a tab. */
  bearingsBefore?: Bearings;
}

export type Handler<Name extends ToolName> =
  /** Needs no tab. */
  | { on: 'browser'; run(call: Call, args: ToolArgs<Name>): Promise<Answer> }
  | {
      /**
       * `page` has the tab to itself, attached and answering. `journal` only reads what was kept, and does not queue.
       * `tab` takes the tab as it is, even stuck or on a page out of reach, and queues by itself.
       */
      on: 'page' | 'journal' | 'tab';
      run(call: TabCall, args: ToolArgs<Name>): Promise<Answer>;
      /** Takes over when the agent has no tab. */
      withoutTab?(call: Call, args: ToolArgs<Name>): Promise<Answer> | undefined;
    };

export type HandlerTable = { [Name in ToolName]: Handler<Name> };
