// What the page's own clocks and polling write while a step runs. Only the tracker knows whose work is running.
import { OWN_WORK_EVENT } from '../../../shared/page-model.ts';
import { isElement } from '../dom.ts';

/** A clock writes little at a time. */
const MAX_RECORDS = 20;
const MAX_ELEMENTS = 200;

const written = new Set<Element>();

export function noteWriter(records: MutationRecord[]): void {
  const elements = (records.length > MAX_RECORDS ? [] : records).flatMap(({ type, target, addedNodes }) => {
    if (type === 'characterData') return target.parentElement ?? [];
    return [...addedNodes].map((node) => (isElement(node) ? node : target)).filter(isElement);
  });
  if (elements.length === 0) return;
  const isOwnWork = !dispatchEvent(new Event(OWN_WORK_EVENT, { cancelable: true }));
  for (const element of elements) {
    if (!isOwnWork) written.delete(element);
    else if (written.size < MAX_ELEMENTS && element !== document.body) written.add(element);
  }
}

export function wasUnprompted(element: Element): boolean {
  return written.values().some((other) => other.contains(element) || element.contains(other));
}

export function forgetWriters(): void {
  written.clear();
}
