// Holds the document's one reader and one MutationObserver, which keeps the reader up to date while an agent drives.
import { POINTER_EVENTS } from '../../../shared/page-protocol.ts';
import { hear, send } from '../../world-channel.ts';
import { setForeignFramesAside } from '../dom/foreign-frames.ts';
import { pause } from '../dom/timing.ts';
import { focusedElement, isElement, unclobbered } from '../dom/tree.ts';
import { PageReader } from './reader.ts';
import { hasNewSecrets, notePasswordField, noteTyping, SECRETS_KEY } from './secrets.ts';

/** Chrome may detach the debugger without notice, so a watcher that is not used for this long stops by itself. */
const ABANDONED_MS = 10 * 60_000;
const LONG_READING_MS = 20;
const EVERYTHING: MutationObserverInit = {
  subtree: true,
  childList: true,
  characterData: true,
  attributes: true,
  attributeOldValue: true,
};

const INLINE_LISTENERS = POINTER_EVENTS.map((type) => `[on${type}]`).join();

const withListeners = new WeakSet<Element>();
/** The fields that the user or an agent has filled in. */
export const editedFields = new WeakSet<EventTarget>();
const listeners = new Set<(records: MutationRecord[]) => void>();
const stopListeners: (() => void)[] = [];
const observer = new MutationObserver(handleMutations);
let watching: { lastUsed: number; stop: AbortController } | undefined;

export const reader = new PageReader({ enter: observe, listens: hasListener, finished: announceReading });

/** Tells the tracker of a long read, which it would otherwise report as a long task of the page. */
function announceReading(began: number): void {
  const now = performance.now();
  if (now - began > LONG_READING_MS) send('reading', { from: began, to: now });
}

export function hasListener(element: Element): boolean {
  const safe = unclobbered(element);
  return withListeners.has(element) || (safe.hasAttributes() && safe.matches(INLINE_LISTENERS));
}

export function markListener(element: Element): void {
  if (withListeners.has(element)) return;
  withListeners.add(element);
  if (reader.hasRead(element)) reader.invalidate(element);
}

function observe(root: Document | ShadowRoot): void {
  observer.observe(root, EVERYTHING);
  if (root instanceof ShadowRoot) noteShadowRoot(root);
}

function handleMutations(records: MutationRecord[]): void {
  if (records.length === 0) return;
  // The extension has been reloaded or removed.
  if (globalThis.chrome?.dom && !chrome.runtime?.id) return stopWatching();
  for (const record of records) {
    const { target, attributeName, oldValue } = record;
    if (attributeName && isElement(target)) {
      if (target.getAttribute(attributeName) === oldValue) continue;
      if (attributeName === 'type' && oldValue === 'password') notePasswordField(target);
    }
    for (const node of attributeName === 'src' ? [target] : record.addedNodes) {
      if (isElement(node)) setForeignFramesAside(node, observe);
    }
    reader.noteMutation(record);
  }
  for (const listener of listeners) listener(records);
  if (performance.now() - (watching?.lastUsed ?? 0) > ABANDONED_MS) stopWatching();
}

export function onMutations(listener: (records: MutationRecord[]) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Registers cleanups, which run when the watching stops. */
export function onStop(...added: (() => void)[]): void {
  stopListeners.push(...added);
}

/** Resolves on the next mutation, or after `ms` for the changes that raise none. */
export async function nextChange(ms: number): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const stop = onMutations(() => resolve());
  await Promise.race([promise, pause(ms)]);
  stop();
}

/** Starts watching if need be, and takes in the mutations that the observer has not yet delivered. */
export function keepWatching(): void {
  if (!watching) {
    watching = { lastUsed: 0, stop: new AbortController() };
    const { signal } = watching.stop;
    observe(document);
    addEventListener('input', noteInput, { capture: true, signal });
    addEventListener('pagehide', stopOnLeaving, { capture: true, signal });
    hear('has-new-secrets', hasNewSecrets, { key: SECRETS_KEY, signal });
  }
  watching.lastUsed = performance.now();
  handleMutations(observer.takeRecords());
}

function noteInput(event: Event): void {
  noteTyping(event);
  // A closed shadow root hides its field from the event's path.
  for (const field of [event.composedPath()[0], focusedElement()]) if (field) editedFields.add(field);
}

function stopOnLeaving({ isTrusted }: Event): void {
  if (isTrusted) stopWatching();
}

export function stopWatching(): void {
  observer.disconnect();
  watching?.stop.abort();
  for (const listener of stopListeners) listener();
  reader.reset();
  reader.newElements.clear();
  watching = undefined;
}

// The rest remembers the open shadow roots that the reader has met, since finding them anew takes a walk over the page.

const knownRoots = new WeakSet<ShadowRoot>();
const roots = new Set<WeakRef<ShadowRoot>>();

function noteShadowRoot(root: ShadowRoot): void {
  if (root.mode !== 'open' || knownRoots.has(root)) return;
  knownRoots.add(root);
  roots.add(new WeakRef(root));
}

export function* openShadowRoots(): Generator<ShadowRoot> {
  for (const each of roots) {
    const root = each.deref();
    if (!root) roots.delete(each);
    else if (root.isConnected) yield root;
  }
}
