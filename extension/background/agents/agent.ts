// The connected agents, and what the worker remembers for each.
import * as z from 'zod';
import type { AgentInfo, Scope } from '../../../protocol/wire.ts';
import type { Clipboard } from '../../content/page/selection.ts';
import { nextSequence } from '../journal/ring.ts';
import { Masks } from '../reply/masks.ts';
import { stateChanged } from '../signal.ts';

const REMEMBERED_AGENTS = 100;

const bearingsSchema = z.object({
  /** The tab that it last opened or named. */
  current: z.number().optional(),
  lastRead: z.number().optional(),
  /** It had a tab and has none now, so that an action must not fall to whichever tab is in front. */
  adrift: z.boolean().optional(),
});
export type Bearings = z.infer<typeof bearingsSchema>;

/** Outlasts a connection, a host and this worker. The most recently used come last. */
let bearings = new Map<string, Bearings>();

export async function restoreAgents(): Promise<void> {
  const stored = z
    .array(z.tuple([z.string(), bearingsSchema]))
    .safeParse((await chrome.storage.session.get('bearings')).bearings);
  bearings = new Map(stored.data);
}

export class Agent {
  readonly id: string;
  readonly name: string;
  readonly scope: Scope;
  readonly masks = new Masks();
  /** By tab, how far into its journal the agent has been told. */
  readonly told = new Map<number, number>();
  /** What its running calls are doing, for the popup. */
  readonly activities = new Set<{ text: string; tabId(): number | undefined }>();
  lastTab: number | undefined;
  clipboard: Clipboard | undefined;
  /** The user's active tab when the agent last called. */
  sawActive: number | undefined;
  sawMoves: number | undefined;

  constructor({ id, name, scope, returning }: AgentInfo) {
    this.id = id;
    this.name = name;
    this.scope = scope;
    if (returning && !bearings.has(id)) bearings.set(id, { adrift: true });
  }

  /** The tab that it is working in, or last worked in. */
  get currentTab(): number | undefined {
    return [...this.activities].at(-1)?.tabId() ?? this.lastTab;
  }

  get bearings(): Bearings {
    return bearings.get(this.id) ?? {};
  }

  markTold(tabId: number): void {
    this.told.set(tabId, nextSequence());
  }

  setBearings(next: Bearings): void {
    if (JSON.stringify(next) === JSON.stringify(this.bearings)) return;
    bearings.delete(this.id);
    bearings.set(this.id, next);
    bearings = new Map([...bearings].slice(-REMEMBERED_AGENTS));
    void chrome.storage.session.set({ bearings: [...bearings] });
  }
}

export const agents = new Map<string, Agent>();

export function joinAgent(info: AgentInfo): Agent {
  const known = agents.get(info.id);
  if (known?.scope.id === info.scope.id) return known;
  const agent = new Agent(info);
  agents.set(agent.id, agent);
  stateChanged.emit();
  return agent;
}
