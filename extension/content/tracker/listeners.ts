// Notes which elements listen to the pointer as they begin to. Asking the debugger takes seconds on a large app.
import { isNative, ownProperty } from '../../shared/inert.ts';
import { LISTENER_EVENTS, POINTER_EVENTS, ROOT_EVENT, SAW_ALL } from '../../shared/listeners.ts';
import { dispatch, isConnected, listen } from './built-ins.ts';
import { patch, patchSetter } from './patch.ts';

const TYPES = new Set<unknown>([...POINTER_EVENTS, ROOT_EVENT]);
const Notice = CustomEvent;

/** Handlers are kept by type, or by the property that holds one. They may hold their element, so only it holds them. */
const byTarget = new WeakMap<object, { ref: WeakRef<object>; handlers: Map<unknown, Set<unknown>> }>();
const all = new Set<WeakRef<object>>();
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

/** Svelte gives its root the same handlers as the document, and they act for the elements inside. */
function hasOwnHandler(handlers: Map<unknown, Set<unknown>>): boolean {
  const shared = byTarget.get(document)?.handlers;
  return handlers
    .entries()
    .some(([type, own]) => own.values().some((one) => one === true || !shared?.get(type)?.has(one)));
}

function tell(): void {
  for (const ref of untold) {
    const target = ref.deref();
    if (target && !isConnected(target)) continue;
    untold.delete(ref);
    const handlers = target && byTarget.get(target)?.handlers;
    if (handlers && !handlers.has(ROOT_EVENT) && hasOwnHandler(handlers))
      dispatch(target, new Notice(LISTENER_EVENTS.found, { composed: true }));
  }
}

export function trackListeners(late: boolean): void {
  // A page that has wrapped it calls the original, which we would not see.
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
  const detail = late ? `${performance.now()}` : SAW_ALL;
  const answer = () => {
    tell();
    dispatch(window, new Notice(LISTENER_EVENTS.answer, { detail }));
  };
  const answerAll = () => {
    untold = new Set(all);
    answer();
  };
  listen(window, LISTENER_EVENTS.ask, answer, {});
  listen(window, LISTENER_EVENTS.askAll, answerAll, {});
}
