// One lifecycle for whatever stays on a tab between calls.
import type { Phrase } from '../../shared/phrase.ts';
import type { Connection } from './connection.ts';
import type { Protocol, Session } from './session.ts';

/** One event that is about to go to the page. */
export interface OutgoingInput {
  /** As the protocol names them. */
  event: { type?: string; button?: string };
  send(): Promise<void>;
  /** Bounds a wait on the page, and ends it with the call. */
  ask<T>(work: Promise<T>): Promise<T>;
}

/** An error or warning, as the page has just logged or thrown it. */
export interface ReportedError {
  text: string;
  objects: Protocol.Runtime.RemoteObject[];
  isUncaught: boolean;
  session: Session;
  contextId: number | undefined;
}

export interface TabPlugin {
  /** Replies name plugins in the order of their names. */
  readonly name: string;
  /** Called for every session, present and future, because Chrome detaches unasked. */
  apply?(session: Session): void;
  /** What every reply about the tab says of it. A plugin with something to say keeps an idle tab attached. */
  describe?(): Phrase;
  /** The kind of thing that the agent loses if it ends, such as `mocks`. */
  setUpBy?(agentId: string): string | false;
  /** Undoes what this agent set up. Without an agent, it leaves the tab as it was before any came. */
  end?(agentId?: string): Promise<unknown> | undefined;
  beforeStep?(): Promise<unknown> | undefined;
  /** Takes over the sending of each event. */
  sendInput?(input: OutgoingInput): Promise<void>;
  /** Gives what the step's reply should warn of. */
  afterStep?(): Promise<Phrase>;
  beforeReport?(): Promise<unknown>;
  /** The last step has been reported. */
  afterAction?(): void;
  /** Returns a function that works out a line to put under the error, for when it is shown. */
  explainError?(error: ReportedError): (() => Promise<Phrase>) | undefined;
}

export type PluginKind<Owner, Plugin extends TabPlugin> = new (owner: Owner) => Plugin;

export class Plugins<Owner extends { connection: Connection }> {
  readonly #owner: Owner;
  readonly #made = new Map<PluginKind<Owner, TabPlugin>, TabPlugin>();
  readonly #active = new Set<TabPlugin>();

  constructor(owner: Owner) {
    this.#owner = owner;
    owner.connection.sessionStarted.listen((session) => {
      for (const plugin of this.#active) plugin.apply?.(session);
    });
  }

  /** The tab's one plugin of this kind, started if need be. */
  use<Plugin extends TabPlugin>(Kind: PluginKind<Owner, Plugin>): Plugin {
    const plugin = (this.#made.get(Kind) ?? new Kind(this.#owner)) as Plugin;
    if (this.#active.has(plugin)) return plugin;
    this.#made.set(Kind, plugin);
    this.#active.add(plugin);
    for (const session of this.#owner.connection.sessions) plugin.apply?.(session);
    return plugin;
  }

  /** Whether or not it is running now. */
  find<Plugin extends TabPlugin>(Kind: PluginKind<Owner, Plugin>): Plugin | undefined {
    return this.#made.get(Kind) as Plugin | undefined;
  }

  has(Kind: PluginKind<Owner, TabPlugin>): boolean {
    const plugin = this.#made.get(Kind);
    return !!plugin && this.#active.has(plugin);
  }

  get running(): TabPlugin[] {
    return [...this.#active];
  }

  describe(): Phrase[] {
    const ordered = [...this.#active].sort((a, b) => (a.name < b.name ? -1 : 1));
    return ordered.map((plugin) => plugin.describe?.()).filter(Boolean);
  }

  async end(agentId?: string): Promise<void> {
    const ending = [...this.#active];
    if (!agentId) this.#active.clear();
    await Promise.allSettled(ending.map((plugin) => plugin.end?.(agentId)));
  }
}
