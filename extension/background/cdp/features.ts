// One lifecycle for whatever stays on a tab between calls.
import type { Phrase } from '../../shared/phrase.ts';
import type { Locals } from '../model/values.ts';
import type { Connection } from './connection.ts';
import type { Protocol, Session } from './session.ts';

/** One event that is about to go to the page. */
export interface OutgoingInput {
  /** As the protocol names it. */
  type: string;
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

export interface TabFeature {
  /** Replies name features in the order of their names. */
  readonly name: string;
  /** Called for every session, present and future, because Chrome detaches unasked. */
  apply?(session: Session): void;
  /** What every reply about the tab says of it. A feature with something to say keeps an idle tab attached. */
  describe?(): Phrase;
  /** What the agent loses if it ends. */
  setUpBy?(agentId: string): 'mocks' | 'emulation' | 'logpoints' | false;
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
  /** Gives a way to the error's locals, for when it is shown. */
  explainError?(error: ReportedError): (() => Promise<Locals | undefined>) | undefined;
}

export type FeatureKind<Owner, Feature extends TabFeature> = new (owner: Owner) => Feature;

export class Features<Owner extends { connection: Connection }> {
  readonly #owner: Owner;
  readonly #made = new Map<FeatureKind<Owner, TabFeature>, TabFeature>();
  readonly #active = new Set<TabFeature>();

  constructor(owner: Owner) {
    this.#owner = owner;
    owner.connection.sessionStarted.listen((session) => {
      for (const feature of this.#active) feature.apply?.(session);
    });
  }

  /** The tab's one feature of this kind, started if need be. */
  use<Feature extends TabFeature>(Kind: FeatureKind<Owner, Feature>): Feature {
    const feature = (this.#made.get(Kind) ?? new Kind(this.#owner)) as Feature;
    if (this.#active.has(feature)) return feature;
    this.#made.set(Kind, feature);
    this.#active.add(feature);
    for (const session of this.#owner.connection.sessions) feature.apply?.(session);
    return feature;
  }

  /** Whether or not it is running now. */
  find<Feature extends TabFeature>(Kind: FeatureKind<Owner, Feature>): Feature | undefined {
    return this.#made.get(Kind) as Feature | undefined;
  }

  has(Kind: FeatureKind<Owner, TabFeature>): boolean {
    const feature = this.#made.get(Kind);
    return !!feature && this.#active.has(feature);
  }

  get running(): TabFeature[] {
    return [...this.#active];
  }

  describe(): Phrase[] {
    const ordered = [...this.#active].sort((a, b) => (a.name < b.name ? -1 : 1));
    return ordered.map((feature) => feature.describe?.()).filter(Boolean);
  }

  async end(agentId?: string): Promise<void> {
    const ending = [...this.#active];
    if (!agentId) this.#active.clear();
    await Promise.allSettled(ending.map((feature) => feature.end?.(agentId)));
  }
}
