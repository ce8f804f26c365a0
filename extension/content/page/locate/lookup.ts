import type { Item, Line } from '../../../shared/page-model.ts';
import { idOf } from '../dom/ids.ts';
import { isShown } from '../dom/visibility.ts';
import { describe, toLine } from '../read/items.ts';
import { findLines } from '../read/snapshot.ts';
import { reader } from '../read/watcher.ts';
import { type ElementQuery, queryAll } from './query.ts';

const LISTED_MATCHES = 10;

export interface Matches {
  shown: Item[];
  shownCount: number;
  hidden: Item[];
  hiddenCount: number;
}

export function matchIds(query: ElementQuery): number[] {
  return queryAll(query).map(idOf);
}

export function matchSelector(query: ElementQuery): Matches {
  const { shown = [], hidden = [] } = Object.groupBy(queryAll(query), (element) =>
    isShown(element) ? 'shown' : 'hidden',
  );
  if (shown.length + hidden.length > 0) reader.lines(false);
  const described = (elements: Element[]) => elements.slice(0, LISTED_MATCHES).map(describe);
  return { shown: described(shown), shownCount: shown.length, hidden: described(hidden), hiddenCount: hidden.length };
}

/** Whether the selector, the text, or the text inside the selector's element is visible. */
export function isPresent(query: ElementQuery | undefined, text: string | undefined): boolean {
  const elements = query === undefined ? undefined : queryAll(query).filter(isShown);
  if (text === undefined) return !!elements?.length;
  const all = reader.lines();
  const lines = elements?.flatMap((element) => reader.linesOf(element)) ?? all;
  return findLines(lines, text).length > 0;
}

/** The lines of what may have taken an element's place: those of its name, or without one, of its role and hint. */
export function linesLike({ role, name, hint }: Pick<Item, 'role' | 'name' | 'hint'>): Line[] {
  const lines = reader.lines(false);
  const tests: ((other: Omit<Item, 'id'>) => boolean)[] = [
    (other) => other.name === name && other.role === role && other.hint === hint,
    (other) => other.name === name && (!!name || other.role === role),
  ];
  const found = tests.map((test) => lines.filter(({ controls }) => controls.some(test))).find(({ length }) => length);
  return (found ?? lines.filter((line) => name && line.text === name)).slice(0, LISTED_MATCHES).map(toLine);
}
