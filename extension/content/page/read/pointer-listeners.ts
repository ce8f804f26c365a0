// Learns which elements have pointer listeners. The tracker reports those that it has seen being added. If it came
// after the page had loaded, the worker searches for the earlier ones with the debugger.
import { SAW_ALL } from '../../../shared/page-protocol.ts';
import { ask, hear } from '../../world-channel.ts';
import { encloses, isElement, selfAndAncestors, shadowOf } from '../dom/tree.ts';
import { markListener, onMutations, onStop, reader } from './watcher.ts';

/** Each subtree costs round trips. With more than this, their common ancestor is searched instead. */
const MAX_PARTS = 24;
const MAX_ADDED = 2000;

/** The tracker's last answer: `SAW_ALL`, or else an id of the tracker. Undefined if there is no tracker. */
let tracker: string | undefined;
/** The id of the tracker that was running when the debugger last searched the whole document. */
let searchedFor: string | undefined;
/** Elements added since that search. They may have been made, with their listeners, before the tracker came. */
const added = new Set<Element>();

onMutations((records) => {
  if (!searchedFor) return;
  for (const { addedNodes } of records) for (const node of addedNodes) if (isElement(node)) added.add(node);
  if (added.size > MAX_ADDED) forgetSearch();
});
onStop(forgetSearch);

function forgetSearch(): void {
  searchedFor = undefined;
  added.clear();
}

export function markListeners(nodes: Iterable<unknown>): void {
  for (const node of nodes) if (isElement(node)) markListener(node);
}

export function hearOfListeners(): void {
  const found = new Map<Event, unknown>();
  const stops = new Map<ShadowRoot | undefined, () => void>();
  const hearWithin = (within?: ShadowRoot) => {
    if (!stops.has(within)) stops.set(within, hear('listener-found', note, { within }));
  };
  const note = (_: unknown, event: Event) => {
    const [target] = event.composedPath();
    found.set(event, target);
    // The event may be on its way into a closed root.
    const root = isElement(target) && shadowOf(target);
    if (root) hearWithin(root);
  };
  hearWithin();
  const answer = ask('find-listeners', tracker ? 'new' : 'all');
  tracker = typeof answer === 'string' ? answer : undefined;
  for (const stop of stops.values()) stop();
  markListeners(found.values());
}

export function hasUnsearched(): boolean {
  return tracker !== SAW_ALL && reader.newElements.size > 0;
}

export function isWhollySearched(): boolean {
  return tracker === SAW_ALL || (!!tracker && tracker === searchedFor && added.size === 0);
}

/** The subtrees that the debugger must search: all that is still unknown, or only what an action has added. */
export function takeUnsearched(wholeDocument: boolean): Element[] {
  if (tracker === SAW_ALL || !document.documentElement) return [];
  if (wholeDocument && (!tracker || tracker !== searchedFor)) return [document.documentElement];
  const source = wholeDocument ? added : reader.newElements;
  const fresh = new Set([...source].filter((element) => element.isConnected));
  for (const element of source) added.delete(element);
  source.clear();
  const parts = [...fresh].filter(
    (element) => !selfAndAncestors(element.parentElement).some((outer) => fresh.has(outer)),
  );
  if (parts.length <= MAX_PARTS) return parts;
  const holdsAll = (outer: Element) => parts.every((element) => encloses(outer, element));
  return [selfAndAncestors(parts[0] ?? null).find(holdsAll) ?? document.documentElement];
}

/** Call when the debugger has searched the whole document. */
export function noteSearched(): void {
  searchedFor = tracker;
}
