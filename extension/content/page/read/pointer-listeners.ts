// Learns which elements listen to the pointer: from the tracker, and from the debugger for what that has missed.
import { SAW_ALL } from '../../../shared/listeners.ts';
import { ask, hear } from '../../channel.ts';
import { encloses, isElement, selfAndAncestors, shadowOf } from '../dom/tree.ts';
import { markListener, onMutations, onStop, reader } from './watcher.ts';

/** Each costs round trips. More are searched as one, through the element that holds them all. */
const MAX_PARTS = 24;
const MAX_ADDED = 2000;

/** What the tracker last answered, if there is one. */
let tracker: string | undefined;
/** The late tracker in whose time the debugger has searched the whole document. */
let searchedFor: string | undefined;
/** What has come since, and may have got its listeners before that tracker came. */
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

/** The parts of the page that the debugger has to search: of all that is unknown, or of what an action has brought. */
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

/** The debugger has found all that listens in the document. */
export function noteSearched(): void {
  searchedFor = tracker;
}
