// Finds the elements of this document that a selector means.
import type { InjectedScript } from 'playwright:injectedScript';
import { messageOf } from '../../../../protocol/errors.ts';
import { quoted, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { findElement } from '../dom/ids.ts';
import { queryDeep } from '../dom/tree.ts';

/** For Playwright's engine: a selector that enters no frame, and the element below which it looks. */
export interface EngineQuery {
  selector: string;
  rootId?: number;
}

/** A string is plain CSS, which the browser matches faster, and inside closed shadow roots too. */
export type ElementQuery = string | EngineQuery;

/** The worker puts it there before it sends an `EngineQuery`. */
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
