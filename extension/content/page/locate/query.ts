// Finds the elements of this document that a selector means.
import type { InjectedScript } from 'playwright:injectedScript';
import { messageOf } from '../../../../protocol/errors.ts';
import type { Item, Line } from '../../../shared/page-model.ts';
import { quoted, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { findElement, idOf } from '../dom/ids.ts';
import { queryDeep } from '../dom/tree.ts';
import { isShown } from '../dom/visibility.ts';
import { describe, toLine } from '../read/items.ts';
import { findLines } from '../read/snapshot.ts';
import { reader } from '../read/watcher.ts';

/** For Playwright's engine: a selector that stays within one frame, and the element below which to search. */
export interface EngineQuery {
  selector: string;
  rootId?: number;
}

/** A string is plain CSS, which the browser matches faster, and inside closed shadow roots too. */
export type ElementQuery = string | EngineQuery;

/** The worker injects Playwright's engine before it sends the first `EngineQuery`. */
export function engine(): InjectedScript {
  return Reflect.get(globalThis, 'tabwireEngine');
}

export function queryAll(query: ElementQuery): Element[] {
  try {
    if (typeof query === 'string') return queryDeep(query);
    const root = query.rootId === undefined ? document : findElement(query.rootId);
    return root ? engine().querySelectorAll(engine().parseSelector(query.selector), root) : [];
  } catch (error) {
    const [selector, why] = typeof query === 'string' ? [query] : [query.selector, messageOf(error)];
    throw new Refusal(
      say`${quoted(selector, { max: 200 })} is not a valid selector${why && say`: ${quoted(why, { max: 200 })}`}. Give CSS, or a locator such as getByText('Save').`,
    );
  }
}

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

/** Candidates for an element that is gone: the lines with its name, or if it had none, with its role and hint. */
export function linesLike({ role, name, hint }: Pick<Item, 'role' | 'name' | 'hint'>): Line[] {
  const lines = reader.lines(false);
  const tests: ((other: Omit<Item, 'id'>) => boolean)[] = [
    (other) => other.name === name && other.role === role && other.hint === hint,
    (other) => other.name === name && (!!name || other.role === role),
  ];
  const found = tests.map((test) => lines.filter(({ controls }) => controls.some(test))).find(({ length }) => length);
  return (found ?? lines.filter((line) => name && line.text === name)).slice(0, LISTED_MATCHES).map(toLine);
}
