// Refs: the numbers by which agents name elements. An element gets one when it is first shown.
import QuickLRU from 'quick-lru';
import type { Item } from '../../shared/page-model.ts';
import type { Label, RefName } from '../model/elements.ts';
import type { PageDocument } from './page-script.ts';

const REFS_PER_DOCUMENT = 30_000;
/** Past documents keep their refs for a while: the tab may go back, and a stale ref gets a more helpful error. */
const PAST_DOCUMENTS = 3;
/** More are kept for frames, since after the debugger detaches none of their documents is known to be current. */
const PAST_FRAMES = 30;

export interface Ref {
  name: RefName;
  owner: RefDocument;
  id: number;
  /** The role and name that each agent was last shown for it. The latest comes last. */
  labels: [agentId: string, label: Label][];
}

interface RefDocument {
  tabId: number;
  key: string;
  isTop: boolean;
  last: WeakRef<PageDocument>;
  refs: QuickLRU<number, Ref>;
}

interface RefOwner {
  tabId: number;
  document: PageDocument;
}

/**
 * Falls back to the latest label, since an agent may have the ref from another agent, or from before it reconnected.
 */
export function labelFor(ref: Ref, agentId: string): Label | undefined {
  return (ref.labels.find(([other]) => other === agentId) ?? ref.labels.at(-1))?.[1];
}

export class Refs {
  readonly #byName = new Map<string, Ref>();
  readonly #byTab = new Map<number, Map<string, RefDocument>>();
  readonly #nextNumber: () => number;

  constructor(nextNumber: () => number) {
    this.#nextNumber = nextNumber;
  }

  /** Gives the element its ref, and records the role and name that the agent is being shown. */
  assign(agentId: string, where: RefOwner, { id, role, name, hint }: Item): RefName {
    const owner = this.#documentOf(where);
    const ref: Ref = owner.refs.get(id) ?? { name: `e${this.#nextNumber()}`, owner, id, labels: [] };
    ref.labels = [...ref.labels.filter(([other]) => other !== agentId).slice(-8), [agentId, { role, name, hint }]];
    owner.refs.set(id, ref);
    this.#byName.set(ref.name, ref);
    return ref.name;
  }

  existing(where: RefOwner, id: number): RefName | undefined {
    return this.#documentOf(where).refs.peek(id)?.name;
  }

  lookUp(name: string): Ref | undefined {
    return this.#byName.get(name);
  }

  forgetTab(tabId: number): void {
    for (const document of this.#byTab.get(tabId)?.values() ?? []) this.#drop(document);
    this.#byTab.delete(tabId);
  }

  #drop({ refs, tabId, key }: RefDocument): void {
    for (const { name } of refs.values()) this.#byName.delete(name);
    this.#byTab.get(tabId)?.delete(key);
  }

  #documentOf({ tabId, document }: RefOwner): RefDocument {
    const { key } = document;
    const documents = this.#byTab.get(tabId) ?? new Map<string, RefDocument>();
    const known = documents.get(key);
    if (known) {
      if (known.last.deref() !== document) known.last = new WeakRef(document);
      return known;
    }
    const isTop = !document.frame.parent;
    const past = [...documents.values()].filter((other) => other.isTop === isTop && !other.last.deref()?.isCurrent);
    for (const old of past.slice(0, -(isTop ? PAST_DOCUMENTS : PAST_FRAMES))) this.#drop(old);
    const onEviction = (_: number, { name }: Ref) => this.#byName.delete(name);
    const refs = new QuickLRU<number, Ref>({ maxSize: REFS_PER_DOCUMENT, onEviction });
    const made = { tabId, key, isTop, last: new WeakRef(document), refs };
    this.#byTab.set(tabId, documents.set(key, made));
    return made;
  }
}
