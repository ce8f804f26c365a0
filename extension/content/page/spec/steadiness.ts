// Takes an outcome back once its text turns out to change between steps, as a counter or a ticker does.
import { unshadowed } from '../dom.ts';

const WATCHED = 30;

interface Watched {
  key: number;
  element: Element;
  text: string;
  changes: number;
}

const restless = new WeakSet<Element>();
let watched: Watched[] = [];
let unsteady: number[] = [];

const textOf = (element: Element): string => unshadowed(element).textContent.trim();
export const shapeOf = (text: string): string => text.replace(/[\d.,]+/g, '0');

export const changesByItself = (element: Element): boolean => restless.has(element);

/** Whether any is of the kind that most often turns out so. */
export const watchesNumbers = (): boolean =>
  watched.some(({ element, text }) => element.isConnected && /\d/.test(text));

export function watchOutcome(key: number, element: Element): void {
  watched = [...watched.slice(1 - WATCHED), { key, element, text: textOf(element), changes: 0 }];
}

/** What a step has changed is as it should be. */
export function acceptTexts(): void {
  watched = watched.filter(({ element }) => element.isConnected);
  for (const each of watched) each.text = textOf(each.element);
}

/** Call while no step runs. A message that goes, or is replaced once, is no ticker. */
export function compareTexts(): void {
  for (const each of watched) {
    const text = each.element.isConnected ? textOf(each.element) : '';
    if (!text || text === each.text) continue;
    if (shapeOf(text) === shapeOf(each.text) || ++each.changes > 1) {
      restless.add(each.element);
      unsteady.push(each.key);
    }
    each.text = text;
  }
  watched = watched.filter(({ element }) => !restless.has(element));
}

export function takeUnsteady(): number[] | undefined {
  const taken = unsteady;
  unsteady = [];
  return taken.length > 0 ? taken : undefined;
}

export function forgetTexts(): void {
  watched = [];
}
