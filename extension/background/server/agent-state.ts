// What an agent has set up, such as mocks, and which of that has gone, as after a restart. Nothing is set up again for
// it. The next reply names the loss, and the next input that counts on it is refused once.
import * as z from 'zod';
import type { AgentInfo } from '../../../protocol/wire.ts';
import type { Clipboard } from '../../shared/page-protocol.ts';
import { joined, own, type Phrase, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Masks } from '../secrets/masks.ts';
import type { TabSelection } from './choose-tab.ts';

/** The kinds of thing that an agent can set up in the core, as a reply names them when they are lost. */
const CORE_NAMES: Record<string, string> = {
  mocks: 'your mocks',
  emulation: 'your emulation',
  masks: 'your masks (they can no longer be typed)',
  passwords: 'the typed passwords (one that a page prints is no longer masked)',
};

/** This is stored on disk, so it has only the kind of thing, not its content. A loss without a tab refuses no input. */
export const setUpSchema = z.object({ kind: z.string(), tabId: z.int().optional() });
export type SetUp = z.infer<typeof setUpSchema>;

/** What an agent's state needs to know from the rest of the worker. */
export interface WorkerState {
  /** What is in force for the agent now, in a tab or apart from any. */
  inForce(tabId: number | undefined, agent: AgentInfo): string[];
  /** For a kind that belongs to a feature. */
  nameOf(kind: string): string | undefined;
  /** A call has the tab, and may be changing what is set up there. */
  isBusy(tabId: number): boolean;
  /** `stored` has changed, and must be saved. */
  changed(): void;
}

const keyOf = ({ kind, tabId }: SetUp): string => `${kind} ${tabId}`;

function lossPhrase(losses: SetUp[], nameOf: (kind: string) => string | undefined): Phrase {
  const named = Array.from(
    Map.groupBy(losses, ({ tabId }) => tabId),
    ([tabId, here]) =>
      say`${tabId !== undefined && say`in tab ${tabId} `}${own(here.map(({ kind }) => nameOf(kind)).join(', '))}`,
  );
  return say`lost, as after a pause or a restart: ${joined('; ', ...named)}`;
}

/** Input was refused because something that it counts on has gone. If the agent repeats it, it is sent. */
export class SetUpLost extends Refusal {}

export class AgentState {
  readonly masks: Masks;
  readonly selection: TabSelection;
  clipboard: Clipboard | undefined;
  readonly #agent: AgentInfo;
  readonly #worker: WorkerState;
  /** What the agent takes to be in force. */
  readonly #expected = new Map<string, SetUp>();
  /** What has gone, until the agent has been told and any input has been refused. */
  readonly #lost = new Map<string, SetUp & { isTold?: boolean }>();

  constructor(
    agent: AgentInfo,
    worker: WorkerState,
    parts: { masks: Masks; selection: TabSelection; stored: SetUp[] },
  ) {
    this.masks = parts.masks;
    this.selection = parts.selection;
    this.#agent = agent;
    this.#worker = worker;
    for (const setUp of parts.stored) if (this.#nameOf(setUp.kind)) this.#expected.set(keyOf(setUp), setUp);
  }

  /** What to save, so that after a restart the worker can name whatever is no longer in force. */
  get stored(): SetUp[] {
    return [...new Map([...this.#expected, ...this.#lost]).values()].map(({ kind, tabId }) => ({ kind, tabId }));
  }

  /** Call as a call begins, and again for each tab once the call has it. */
  findLosses(heldTab?: number): void {
    for (const [key, setUp] of this.#expected) {
      const { kind, tabId } = setUp;
      const mayBeChanging = tabId !== undefined && tabId !== heldTab && this.#worker.isBusy(tabId);
      if (mayBeChanging || this.#inForce(tabId).includes(kind)) continue;
      this.#expected.delete(key);
      this.#lost.set(key, { ...setUp });
    }
  }

  /** Call before input. What was lost in a tab that is not open counts too: a restart of the browser renumbers tabs. */
  async refuseIfLost(tabId: number, isOpen: (tabId: number) => Promise<unknown>): Promise<void> {
    const missed: SetUp[] = [];
    for (const loss of this.#lost.values())
      if (loss.tabId !== undefined && (loss.tabId === tabId || !(await isOpen(loss.tabId)))) missed.push(loss);
    if (missed.length === 0) return;
    for (const loss of missed) this.#lost.delete(keyOf(loss));
    this.#worker.changed();
    throw new SetUpLost(
      say`${lossPhrase(missed, this.#nameOf)}. So nothing was done. Set up again what you need, then repeat this call.`,
    );
  }

  /** Notes what is in force now. With `onPurpose`, the agent itself has just changed that, so what has gone is no loss. */
  note(tabId: number | undefined, onPurpose = false): void {
    const before = JSON.stringify(this.stored);
    if (onPurpose) for (const [key, setUp] of this.#expected) if (setUp.tabId === tabId) this.#expected.delete(key);
    for (const kind of this.#inForce(tabId)) {
      this.#expected.set(keyOf({ kind, tabId }), { kind, tabId });
      if (this.#lost.get(keyOf({ kind, tabId }))?.isTold || onPurpose) this.#lost.delete(keyOf({ kind, tabId }));
    }
    if (JSON.stringify(this.stored) !== before) this.#worker.changed();
  }

  /** The line for a reply, with the losses that the agent has not been told of. */
  tell(): Phrase {
    const untold = [...this.#lost.values()].filter(({ isTold }) => !isTold);
    for (const loss of untold) {
      loss.isTold = true;
      if (loss.tabId === undefined) this.#lost.delete(keyOf(loss));
    }
    if (untold.length > 0) this.#worker.changed();
    return untold.length > 0 && lossPhrase(untold, this.#nameOf);
  }

  /** A tab has closed. The agent knows that its mocks and the like end with it, so they are no loss. */
  forgetTab(tabId: number): void {
    if (!this.stored.some((setUp) => setUp.tabId === tabId)) return;
    for (const known of [this.#expected, this.#lost])
      for (const [key, setUp] of known) if (setUp.tabId === tabId) known.delete(key);
    this.#worker.changed();
  }

  readonly #nameOf = (kind: string): string | undefined => CORE_NAMES[kind] ?? this.#worker.nameOf(kind);

  #inForce(tabId: number | undefined): string[] {
    const kinds = this.#worker.inForce(tabId, this.#agent);
    return tabId === undefined && this.masks.anyGiven ? ['masks', ...kinds] : kinds;
  }
}
