// What the tracker asks of the page's objects, through the browser's own members.
// A custom element, a subclass or a proxy would otherwise see its getters run.
import { builtIn } from '../../shared/inert.ts';

const [node, element] = [Node.prototype, Element.prototype];

export const isConnected = builtIn(node, 'isConnected');
export const parentOf = builtIn(node, 'parentElement');
export const textOf = builtIn(node, 'textContent');
export const shownTextOf = builtIn(HTMLElement.prototype, 'innerText');
export const childCountOf = builtIn(element, 'childElementCount');
export const boxOf = builtIn(element, 'getBoundingClientRect');
export const matches: (self: unknown, selector: string) => boolean | undefined = builtIn(element, 'matches');
export const closest: (self: unknown, selector: string) => Element | null | undefined = builtIn(element, 'closest');
export const find: (self: unknown, selector: string) => Element | null | undefined = builtIn(element, 'querySelector');

const windowEvent = builtIn(window, 'event');
export const currentEvent = (): Event | undefined => windowEvent(window);
export const typeOf = builtIn(Event.prototype, 'type');
export const targetOf = builtIn(Event.prototype, 'target');

const elementAt = builtIn(Document.prototype, 'elementFromPoint');
/** The nearest match around what is drawn at a point. */
export const topElementAt = (selector: string, x: number, y: number) => closest(elementAt(document, x, y), selector);

export const dispatch: (target: unknown, event: Event) => unknown = builtIn(EventTarget.prototype, 'dispatchEvent');
const NativeEvent = Event;

/** True if a listener has cancelled it, which is how another world or frame says yes. */
export function raise(type: string, target: unknown = window): boolean {
  return dispatch(target, new NativeEvent(type, { __proto__: null, cancelable: true } as EventInit)) === false;
}

const { apply } = Reflect;
const { addEventListener: add } = EventTarget.prototype;
const listening = new AbortController();

/** The listener goes with the tracker at the latest. */
export function listen(
  target: unknown,
  type: string,
  listener: (event: Event) => void,
  options: { once?: boolean; capture?: boolean },
): void {
  try {
    apply(add, target, [type, listener, { __proto__: null, ...options, signal: listening.signal }]);
  } catch {
    // A stand-in of the page's, which raises no events.
  }
}

export function stopListening(): void {
  listening.abort();
}

/** For work that uses other built-ins, which the page may have broken. */
export function safely<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
