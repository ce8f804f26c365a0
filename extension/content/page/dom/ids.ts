// Gives elements the numeric ids by which the worker names them. An id holds within one document.
import { TabwireError } from '../../../../protocol/errors.ts';

const ids = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
const collected = new FinalizationRegistry<number>((id) => elements.delete(id));
let lastId = 0;

export function idOf(element: Element): number {
  let id = ids.get(element);
  if (id === undefined) {
    id = ++lastId;
    ids.set(element, id);
    elements.set(id, new WeakRef(element));
    collected.register(element, id);
  }
  return id;
}

export function findElement(id: number): Element | undefined {
  const element = elements.get(id)?.deref();
  return element?.isConnected && element.ownerDocument === document ? element : undefined;
}

export function elementOf(id: number): Element {
  const element = findElement(id);
  if (!element) throw new TabwireError('The element left the page just now. Take a snapshot to see what is there.');
  return element;
}
