// Refs: the numbers by which agents name elements. An element gets one when it is first shown.
import * as z from 'zod';
import type { Item } from '../../shared/page-model.ts';
import type { Page } from './page.ts';

/** Numbers are reserved in storage ahead of use, so that a restarted worker never repeats one. */
const RESERVE = 300;
/** After this long without use no conversation still holds a ref, and short numbers cost fewer tokens. */
const START_OVER_MS = 7 * 24 * 3600_000;
const REFS_PER_DOCUMENT = 30_000;
/** Documents that a tab has left keep their refs for a while: it may go back, and a refusal can say more. */
const PAST_DOCUMENTS = 3;

export type Label = Pick<Item, 'role' | 'name'>;

export interface Ref {
  number: number;
  document: RefDocument;
  id: number;
  /** What each agent was last told that it is; the latest comes last. */
  told: [agentId: string, label: Label][];
}

interface RefDocument {
  tabId: number;
  key: string;
  page: WeakRef<Page>;
  refs: Map<number, Ref>;
}

const byNumber = new Map<number, Ref>();
const byTab = new Map<number, Map<string, RefDocument>>();
let last = 0;
let reserved = 0;

export async function restoreRefCounter(): Promise<void> {
  const stored = z
    .object({ reserved: z.int(), at: z.number() })
    .safeParse((await chrome.storage.local.get('refs')).refs);
  if (stored.success && Date.now() - stored.data.at < START_OVER_MS) last = stored.data.reserved;
}

function nextNumber(): number {
  if (++last > reserved) {
    reserved = last + RESERVE;
    void chrome.storage.local.set({ refs: { reserved, at: Date.now() } });
  }
  return last;
}

function drop(document: RefDocument): void {
  for (const { number } of document.refs.values()) byNumber.delete(number);
  byTab.get(document.tabId)?.delete(document.key);
}

function documentOf(page: Page): RefDocument {
  const documents = byTab.get(page.tab.id) ?? new Map<string, RefDocument>();
  byTab.set(page.tab.id, documents);
  let document = documents.get(page.key);
  if (!document) {
    const past = [...documents.values()].filter((other) => !other.page.deref()?.isCurrent);
    // After a detach no document is known to be current, so the tab's frames are given room as well.
    for (const old of past.slice(0, -PAST_DOCUMENTS - page.tab.frames.all.length)) drop(old);
    document = { tabId: page.tab.id, key: page.key, page: new WeakRef(page), refs: new Map() };
    documents.set(page.key, document);
  } else if (document.page.deref() !== page) document.page = new WeakRef(page);
  return document;
}

/** The element's ref, noting what the agent is being told about it. */
export function tell(agentId: string, page: Page, { id, role, name }: Item): string {
  const document = documentOf(page);
  const ref = document.refs.get(id) ?? { number: nextNumber(), document, id, told: [] };
  ref.told = [...ref.told.filter(([other]) => other !== agentId).slice(-8), [agentId, { role, name }]];
  document.refs.delete(id);
  document.refs.set(id, ref);
  byNumber.set(ref.number, ref);
  if (document.refs.size > REFS_PER_DOCUMENT) {
    const [oldest = ref] = document.refs.values();
    document.refs.delete(oldest.id);
    byNumber.delete(oldest.number);
  }
  return `e${ref.number}`;
}

export function existingRef(page: Page, id: number): string | undefined {
  const ref = documentOf(page).refs.get(id);
  return ref && `e${ref.number}`;
}

export function lookUpRef(ref: string): Ref | undefined {
  return byNumber.get(Number(ref.slice(1)));
}

/** An agent may have a ref from another's reply, or from before it reconnected. */
export function labelFor(ref: Ref, agentId: string): Label | undefined {
  return (ref.told.find(([other]) => other === agentId) ?? ref.told.at(-1))?.[1];
}

export function forgetRefs(tabId: number): void {
  for (const document of byTab.get(tabId)?.values() ?? []) drop(document);
  byTab.delete(tabId);
}
