// The tracker reads the page's objects only through the browser's original getters and methods, which are kept here.
// Reading a property would run the page's code where the object is a custom element, a subclass or a proxy.
import { builtIn } from '../../shared/inert.ts';
import { hear } from '../world-channel.ts';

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

const { apply } = Reflect;
const { addEventListener: add } = EventTarget.prototype;
const listening = new AbortController();

/** The listener is removed with the tracker. */
export function listen(
  target: unknown,
  type: string,
  listener: (event: Event) => void,
  options: { once?: boolean; capture?: boolean },
): void {
  try {
    apply(add, target, [type, listener, { __proto__: null, ...options, signal: listening.signal }]);
  } catch {
    // The page has replaced the object with one that is no `EventTarget`.
  }
}

export const hearWhileTracking: typeof hear = (name, handler) => hear(name, handler, { signal: listening.signal });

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
