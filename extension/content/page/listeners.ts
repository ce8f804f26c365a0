// The page script's side of the search for listeners. The other is ../listening.ts.
import { elementsIn, listenerEvents } from '../../shared/listeners.ts';
import { lineage, rootsIn } from './dom.ts';
import { hasListener, markListeners, onStop, reader } from './watcher.ts';

/** What the page's world cannot see into, and the debugger has to search. */
let closedOff: Element[] = [];
let answering: AbortController | undefined;

onStop(() => answering?.abort());

function outermostClosedHost(node: Node): Element | undefined {
  const root = node.getRootNode();
  if (!(root instanceof ShadowRoot)) return undefined;
  return outermostClosedHost(root.host) ?? (root.mode === 'closed' ? root.host : undefined);
}

function takeNewElements(): Element[] {
  const fresh = new Set([...reader.newElements].filter((element) => element.isConnected));
  reader.newElements.clear();
  return [...fresh].filter((element) => !lineage(element.parentElement).some((outer) => fresh.has(outer)));
}

/** Cancels each search's event unless something is left for the debugger. False if it was answering already. */
export function answerListenerSearches(documentKey: string): boolean {
  if (answering?.signal.aborted === false) return false;
  answering = new AbortController();
  const names = listenerEvents(documentKey);
  const search = (part: Element | ShadowRoot) => {
    const note = (event: Event) => {
      const places = `${(event as CustomEvent).detail}`.match(/\d+/g);
      const elements = places ? elementsIn(part) : [];
      const found = places?.flatMap((place) => elements[Number(place)] ?? []) ?? [];
      markListeners(found.filter((element) => !hasListener(element)));
    };
    addEventListener(names.found, note);
    EventTarget.prototype.dispatchEvent.call(part, new Event(names.part, { composed: true }));
    removeEventListener(names.found, note);
  };
  const begin = (event: Event) => {
    const tops = (event as CustomEvent).detail === 'document' ? [document.documentElement] : takeNewElements();
    closedOff = [];
    for (const part of tops.flatMap((top) => [...rootsIn(top)] as (Element | ShadowRoot)[])) {
      const host = outermostClosedHost(part);
      if (host) closedOff.push(host);
      else search(part);
    }
    if (closedOff.length === 0) event.preventDefault();
  };
  addEventListener(names.begin, begin, { signal: answering.signal });
  return true;
}

/** The smallest element that holds all that is still to be searched. */
export function takeUnsearched(wholeDocument: boolean): Element {
  const left = closedOff.length > 0 || wholeDocument ? closedOff.splice(0) : takeNewElements();
  const holdsAll = (outer: Element) => left.every((element) => outer.contains(element));
  return lineage(left[0] ?? null).find(holdsAll) ?? document.documentElement;
}
