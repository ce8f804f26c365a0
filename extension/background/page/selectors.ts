// Reads a selector as Playwright does, and finds the documents in which it is to be matched.
import {
  type ParsedSelector,
  splitSelectorByFrame,
  stringifySelector,
  unsafeLocatorOrSelectorAsSelector,
} from 'playwright:locatorParser';
import { messageOf } from '../../../protocol/errors.ts';
import type { ElementQuery, EngineQuery } from '../../content/page/locate/query.ts';
import engineSource from '../../content/selector-engine.ts?source';
import { quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Frame } from '../cdp/frames.ts';
import type { Page } from './page.ts';
import type { Pages } from './pages.ts';

/** What Playwright adds to CSS: a prefix, a chain, XPath, quoted text, a locator in code, and its own pseudo-classes. */
const BEYOND_CSS =
  /^\s*(?:[\w*:+-]+\s*=|\(*\/\/|\.\.|["']|(?:await\s+)?(?:page\.)?\w+\()|>>|:(?:(?:has-text|text(?:-is|-matches)?|nth-match|(?:left|right)-of|above|below|near|light)\(|visible\b)/;
/** Such as `[title="a >> b"]`. */
const ATTRIBUTE_VALUE = /(?<==\s*)(["'])(?:\\.|(?!\1).)*\1(?=[\si]*\])/g;

export function isPlainCss(selector: string): boolean {
  return !BEYOND_CSS.test(selector.replace(ATTRIBUTE_VALUE, ''));
}

function parse(given: string): { selector: string; anyFrame: boolean; chunks: ParsedSelector[] } {
  try {
    const code = given.replace(/^\s*(?:await\s+)?page\.(?=\w+\()/, '');
    const selector = unsafeLocatorOrSelectorAsSelector('javascript', code);
    return { selector, ...splitSelectorByFrame(selector) };
  } catch (error) {
    throw new Refusal(
      say`${quoted(given, { max: 200 })} is not a valid selector: ${quoted(messageOf(error), { max: 200 })}. Give CSS, or a locator such as getByText('Save').`,
    );
  }
}

/** Converts a tool's selector into one that `page.locator` takes. */
export function asPlaywrightSelector(given: string): string {
  return isPlainCss(given) ? given : parse(given).selector;
}

/** Whether it also works in an exported test, where there are no refs and each frame must be named. */
export function isPortable(selector: string): boolean {
  return !parse(selector).anyFrame && !selector.includes('aria-ref=');
}

/** A document, and the part of a selector to match in it. */
export interface FrameQuery {
  page: Page;
  query: EngineQuery;
}

export function loadEngine(page: Page): Promise<void> {
  const { document } = page;
  document.engine ??= page.load(engineSource).catch((error: unknown) => {
    document.engine = undefined;
    throw error;
  });
  return document.engine;
}

async function queryIn(page: Page, chunk: ParsedSelector, rootId?: number): Promise<FrameQuery> {
  await loadEngine(page);
  return { page, query: { selector: stringifySelector(chunk), rootId } };
}

/** `aria-ref=e12` is Playwright's way to begin at an element of a snapshot. */
async function queriesAtRef(pages: Pages, { parts: [first, ...rest] }: ParsedSelector): Promise<FrameQuery[]> {
  const known = pages.refs.lookUp(`${first?.source}`);
  const document = known?.owner.tabId === pages.view.id ? known.owner.last.deref() : undefined;
  if (!known || !document?.isCurrent) return [];
  const itself = { name: 'css', body: undefined, source: ':scope' };
  return [await queryIn(await pages.of(document.frame), { parts: [itself, ...rest] }, known.id)];
}

async function enterFrame(pages: Pages, { page, query }: FrameQuery): Promise<Page[]> {
  const ids = await page.call('matchIds', query);
  const named = quoted(query.selector, { max: 200 });
  if (ids.length > 1)
    throw new Refusal(
      say`strict mode violation: ${named} matches ${ids.length} elements, and only one can be entered.`,
    );
  if (ids[0] === undefined) return [];
  const frame = await page.frameIn(ids[0]);
  if (!frame) throw new Refusal(say`${named} is not a frame, so it cannot be entered.`);
  // It has no document yet.
  if (!frame.main && pages.view.reachesFrame(frame)) return [];
  const inner = await pages.of(frame);
  inner.document.ownerId ??= ids[0];
  return [inner];
}

/**
 * Empty while a frame on the way is missing. There are several only for a bare `frameLocator()`, which means any frame.
 */
export async function frameQueriesOf(pages: Pages, selector: string, from?: Frame): Promise<FrameQuery[]> {
  const { anyFrame, chunks } = parse(selector);
  const [first, ...inner] = chunks as [ParsedSelector, ...ParsedSelector[]];
  let queries: FrameQuery[];
  if (first.parts[0]?.name === 'aria-ref') queries = await queriesAtRef(pages, first);
  else if (anyFrame) queries = await pages.inEvery((page) => queryIn(page, first));
  else queries = [await queryIn(await pages.of(from), first)];
  for (const chunk of inner) {
    const entered = await Promise.all(queries.map((frameQuery) => enterFrame(pages, frameQuery)));
    queries = await Promise.all(entered.flat().map((page) => queryIn(page, chunk)));
  }
  return queries;
}

/**
 * Runs `work` where a tool's selector applies: in every frame for plain CSS or none, else in the frames that it names.
 */
export async function inEveryMatchingFrame<Given extends string | undefined, T>(
  pages: Pages,
  selector: Given,
  work: (page: Page, query: ElementQuery | Given) => Promise<T>,
): Promise<T[]> {
  if (selector === undefined || isPlainCss(selector)) return pages.inEvery((page) => work(page, selector));
  return Promise.all((await frameQueriesOf(pages, selector)).map(({ page, query }) => work(page, query)));
}
