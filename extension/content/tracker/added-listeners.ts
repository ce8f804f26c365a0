// Notes the pointer listeners that the page adds to elements. Asking the debugger for them takes seconds on a large
// app.
import { isNative, ownProperty } from '../../shared/inert.ts';
import { POINTER_EVENTS, ROOT_EVENT, SAW_ALL } from '../../shared/page-protocol.ts';
import { send } from '../world-channel.ts';
import { hearWhileTracking, isConnected } from './built-ins.ts';
import { patch, patchSetter } from './patch.ts';

const TYPES = new Set<unknown>([...POINTER_EVENTS, ROOT_EVENT]);

/**
 * Each element's handlers by event type, or `true` for a property such as `onclick`. A handler may refer to its
 * element, so every other reference to the element here is weak.
 */
const byTarget = new WeakMap<object, { ref: WeakRef<object>; handlers: Map<unknown, Set<unknown>> }>();
const all = new Set<WeakRef<object>>();
/** Those that the page script has not been told of. */
let untold = new Set<WeakRef<object>>();
const collected = new FinalizationRegistry<WeakRef<object>>((gone) => all.delete(gone) && untold.delete(gone));

function add(target: object, type: unknown, handler: unknown): void {
  let listening = byTarget.get(target);
  if (!listening) {
    if (isConnected(target) === undefined) return;
    listening = { ref: new WeakRef(target), handlers: new Map() };
    byTarget.set(target, listening);
    collected.register(target, listening.ref);
    all.add(listening.ref);
  }
  listening.handlers.set(type, (listening.handlers.get(type) ?? new Set()).add(handler));
  untold.add(listening.ref);
}

/** A handler that the document has too is a framework's, acting for the elements inside. Svelte's root has such. */
function hasHandlerForItself(handlers: Map<unknown, Set<unknown>>): boolean {
  const shared = byTarget.get(document)?.handlers;
  return handlers
    .entries()
    .some(([type, ofType]) => ofType.values().some((one) => one === true || !shared?.get(type)?.has(one)));
}

function tellPageScript(): void {
  for (const ref of untold) {
    const target = ref.deref();
    if (target && !isConnected(target)) continue;
    untold.delete(ref);
    const handlers = target && byTarget.get(target)?.handlers;
    if (handlers && !handlers.has(ROOT_EVENT) && hasHandlerForItself(handlers))
      send('listener-found', undefined, { about: target });
  }
}

export function trackListeners(late: boolean): void {
  // A page that wrapped it before the tracker came calls the original, unseen. The debugger searches such pages.
  if (!isNative(ownProperty(EventTarget.prototype, 'addEventListener')?.value) && late) return;
  patch(EventTarget.prototype, 'addEventListener', (call, args, target) => {
    const result = call(args);
    if (TYPES.has(args[0]) && args[1] && target) add(target, args[0], args[1]);
    return result;
  });
  patch(EventTarget.prototype, 'removeEventListener', (call, args, target) => {
    byTarget.get(target)?.handlers.get(args[0])?.delete(args[1]);
    return call(args);
  });
  for (const prototype of [HTMLElement.prototype, SVGElement.prototype])
    for (const name of POINTER_EVENTS.map((type) => `on${type}`))
      patchSetter(prototype, name, (call, args, target) => {
        const result = call(args);
        if (args[0]) add(target as object, name, true);
        else byTarget.get(target as object)?.handlers.delete(name);
        return result;
      });
  const seenSince = late ? `${performance.now()}` : SAW_ALL;
  hearWhileTracking('find-listeners', (which) => {
    if (which === 'all') untold = new Set(all);
    tellPageScript();
    return seenSince;
  });
}
