// What a feature gives the core. `features/index.ts` lists the features, and `main.ts` starts each one.

import type { Handlers } from '../../../protocol/rpc.ts';
import type { AgentInfo } from '../../../protocol/wire.ts';
import type { Phrase } from '../../shared/phrase.ts';
import type { workerMethods } from '../../shared/ui-messages.ts';
import type { CallHooks } from '../tools/hooks.ts';
import type { Caller, TabCall, ToolHandlers } from '../tools/tool.ts';

export interface Feature {
  tools?: Partial<ToolHandlers>;
  /** Handlers for requests from the popup. */
  popup?: Partial<Handlers<typeof workerMethods>>;
  /** Makes the hooks for one call in one tab. */
  hooksFor?(tab: TabCall): CallHooks;
  /** Lines for the agent's next reply, whatever that is about. */
  notices?(agent: Caller): Phrase[];
  /** What an agent sets up with it, so that the agent can be told if a restart takes that away. */
  setUp?: SetUpKind;
  /** Reads its stored state, before the first call. */
  restore?(): Promise<unknown>;
  /** The user has switched Tabwire off, so nothing of their pages may stay in memory. */
  forget?(): void;
}

export interface SetUpKind {
  /** Part of the stored format. */
  kind: string;
  /** As a reply names it when it is lost. */
  name: string;
  /** Without a tab, asks about what belongs to no tab. Not needed where a tab's plugin answers, with `setUpBy`. */
  isInForce?(agent: AgentInfo, tabId: number | undefined): boolean;
}

type Intersection<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type Merged<Each, Key extends string> = Intersection<Each extends Record<Key, infer Part> ? Part : object>;

/** All features' handlers in one object. Its type has exactly their names, so a missing handler fails the type check. */
export function handlersOf<Each extends Feature, Key extends 'tools' | 'popup'>(
  features: Each[],
  key: Key,
): Merged<Each, Key> {
  return Object.assign({}, ...features.map((feature) => feature[key]));
}
