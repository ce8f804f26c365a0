// Tells clocks, tickers and blinking from what an action caused: they also change while no action runs.
import { drawnParent, encloses, isElement, lineage } from './dom.ts';
import type { PageLine } from './flow.ts';
import { isPlainlyVisible } from './visibility.ts';

const MEMORY_MS = 10_000;
const TIMES = 3;

type Tally = WeakMap<Element, { count: number; at: number }>;
const [contents, attributes]: [Tally, Tally] = [new WeakMap(), new WeakMap()];

export function noteUnprompted(records: MutationRecord[]): void {
  const now = performance.now();
  for (const { type, target } of records) {
    const element = isElement(target) ? target : drawnParent(target);
    const tally = type === 'attributes' ? attributes : contents;
    const earlier = element && tally.get(element);
    if (!element || earlier?.at === now) continue;
    tally.set(element, { count: earlier && now - earlier.at < MEMORY_MS ? earlier.count + 1 : 1, at: now });
  }
}

function keepsChanging(element: Element, tally = contents): boolean {
  const record = tally.get(element);
  return !!record && record.count >= TIMES && performance.now() - record.at < MEMORY_MS;
}

export function looksChangeByThemselves(element: Element): boolean {
  return keepsChanging(element, attributes) || keepsChanging(element);
}

/** An editor with a hidden field shows what is typed in an element around that. */
function editorOf(field: Element): Element {
  const showsText = (element: Element) => {
    const { width, height } = element.getBoundingClientRect();
    const holdsText = element.matches('input,textarea,select') || !!element.textContent;
    return width >= 20 && height >= 10 && holdsText && isPlainlyVisible(element);
  };
  return lineage(field).take(5).find(showsText) ?? field;
}

/** Gives the test for a line. What is in a field that the action typed into is always its doing. */
export function selfChangingTest(typedInto: Iterable<Element> = []): (line: PageLine) => boolean {
  const editors = [...typedInto].map(editorOf);
  return ({ owner, controls }) => {
    const around = owner.isConnected ? [...lineage(owner).take(3)] : [owner];
    const parts = owner.childElementCount < 10 ? [...owner.children] : [];
    if (![...around, ...parts].some((element) => element !== document.body && keepsChanging(element))) return false;
    const elements = [owner, ...controls.map(({ element }) => element)];
    // No mutation around a native field changes what it holds.
    if (owner.matches('input,textarea,select') && owner.isConnected && owner.matches(':focus')) return false;
    return !editors.some((editor) => elements.some((element) => encloses(editor, element)));
  };
}
