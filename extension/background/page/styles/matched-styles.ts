// Asks Chrome which rules style an element, and where they were written.
import { bare, joined, type Phrase, say } from '../../../shared/phrase.ts';
import type { Protocol } from '../../cdp/session.ts';
import { placePhrase } from '../../render/stack.ts';
import type { Page } from '../page.ts';
import { placeOfRule } from '../sources/css-rules.ts';
import { cascade, type Declaration } from './cascade.ts';

export interface MatchedDeclaration extends Declaration {
  /** The physical properties that it sets on this element. */
  longhands: string[];
  /** The value as the browser writes it. */
  parsed: string;
}

export interface MatchedStyles {
  /** Weakest first. */
  all: MatchedDeclaration[];
  /** By longhand. */
  winners: Map<string, MatchedDeclaration>;
}

export interface StyleReader {
  of(id: number, pseudo?: string): Promise<MatchedStyles>;
  /** Such as `.card h2 at src/card.css:12`. */
  originOf(declaration: Declaration): Promise<Phrase>;
}

async function matchedStyles(page: Page, id: number, pseudo?: string): Promise<MatchedStyles> {
  const { view, session } = page;
  const { nodeId } = await view.send('DOM.requestNode', { objectId: await page.handle(id) }, session);
  const found = cascade(await view.send('CSS.getMatchedStylesForNode', { nodeId }, session), pseudo);
  // Chrome's own list of longhands is empty for a value with `var()`, and leaves logical ones as they are.
  const parsed = await page.call(
    'parseDeclarations',
    id,
    found.map(({ name, value }) => [name, value]),
  );
  const all = found.map((declaration, index) => ({ ...declaration, longhands: [], parsed: '', ...parsed[index] }));
  return { all, winners: new Map(all.flatMap((each) => each.longhands.map((name) => [name, each] as const))) };
}

export async function readingStyles<T>(page: Page, work: (reader: StyleReader) => Promise<T>): Promise<T> {
  const { view, session } = page;
  const sheets = new Map<string, Protocol.CSS.CSSStyleSheetHeader>();
  const originOf: StyleReader['originOf'] = async (declaration) => {
    const { styleSheetId = '', range, selectorRange, selector, conditions, browserDefault } = declaration;
    const sheet = sheets.get(styleSheetId);
    if (!selector) return say`the style attribute`;
    const rule = joined(' in ', ...[selector, ...conditions].map((text) => bare(text, { max: 100 })));
    if (browserDefault) return say`${rule} (browser default)`;
    const place = sheet && (await placeOfRule(page, sheet, range, selectorRange));
    return place ? say`${rule} at ${placePhrase(place)}` : say`${rule} (added by a script)`;
  };
  const stop = view.on(
    'CSS.styleSheetAdded',
    ({ header }, from) => from === session && sheets.set(header.styleSheetId, header),
  );
  // These domains are held only briefly, since Chrome reports every change of the page while they are on.
  const holds = [session.hold('DOM'), session.hold('CSS')];
  try {
    await view.send('DOM.getDocument', { depth: 0 }, session);
    // The answer comes only after all style sheets have been announced.
    await view.send('CSS.enable', undefined, session);
    return await work({ of: (id, pseudo) => matchedStyles(page, id, pseudo), originOf });
  } finally {
    stop();
    for (const release of holds.reverse()) void release();
  }
}
