// Finds a script's elements by Playwright's rules: one match and no more, hidden or not, waited for until its time is up.
import { asLocator, parseSelector, stringifySelector } from 'playwright:locatorParser';
import { TabwireError } from '../../../../protocol/errors.ts';
import type { ElementRead, Located } from '../../../content/page/locate/locator-methods.ts';
import { bare, block, count, joined, type Phrase, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Frame } from '../../cdp/frames.ts';
import type { Page } from '../../page/page.ts';
import { type FrameQuery, frameQueriesOf, isPortable } from '../../page/selectors.ts';
import { nameOf, type Target } from '../../page/target.ts';
import { itemPhrase, linePhrase } from '../../render/elements.ts';
import type { ScriptTab } from './script-tab.ts';
import { NotYet } from './step.ts';

export interface LocatorArgs {
  frameId?: string;
  selector: string;
}

/** As the script would write it. */
export function locatorPhrase(selector: string): Phrase {
  return bare(asLocator('javascript', selector), { max: 300 });
}

/** Undefined is the top frame. */
export function frameOf({ view }: ScriptTab, frameId: string | undefined): Frame | undefined {
  const frame = view.frameById(frameId);
  if (frameId && !frame) throw new TabwireError('The frame has been detached. Take it anew from page.frames().');
  return frame;
}

export function scopesIn(tab: ScriptTab, { selector, frameId }: LocatorArgs): Promise<FrameQuery[]> {
  return frameQueriesOf(tab.pages, selector, frameOf(tab, frameId));
}

export async function strictError({ selector }: LocatorArgs, scopes: FrameQuery[], matches: number): Promise<Refusal> {
  const listing = scopes.map(async ({ page, query }) =>
    (await page.call('tellApart', query)).map(
      ({ item, selector: own }) => say`${itemPhrase(page.showName(item))} aka ${locatorPhrase(own)}`,
    ),
  );
  const heading = say`strict mode violation: ${locatorPhrase(selector)} resolved to ${matches} elements:`;
  return new Refusal(block(heading, (await Promise.all(listing)).flat()) ?? heading);
}

/** Why nothing matches, with what comes closest. */
export async function absence({ selector }: LocatorArgs, [scope]: FrameQuery[]): Promise<Phrase> {
  const nothing = say`nothing matches ${locatorPhrase(selector)}`;
  if (!scope)
    return say`${nothing}, since ${selector.startsWith('aria-ref=') ? 'its element has gone' : 'its frame is not there'}`;
  const { page, query } = scope;
  const { parts } = parseSelector(query.selector);
  const beginnings = parts.map((_, index) => stringifySelector({ parts: parts.slice(0, index + 1) }));
  const { matching, hiddenBy, lines, isAlike, selectors } = await page.call('closestTo', query, beginnings, parts);
  const beginning = beginnings[matching.parts - 1];
  return joined(
    '\n',
    nothing,
    beginning && say`though ${locatorPhrase(beginning)} matches ${count(matching.count, 'element')}`,
    hiddenBy &&
      say`such an element is there, but hidden from getByRole by ${bare(`${hiddenBy.how} on ${hiddenBy.on}`, { max: 120 })}`,
    page.view.hasFramesIn(page.frame) && say`frames are entered only with frameLocator()`,
    selectors.length > 0 && say`spelt alike: ${bare(selectors.join(' '), { max: 300 })}`,
    block(
      isAlike ? say`closest:` : say`the page begins:`,
      lines.map((line) => linePhrase(page.showLine(line))),
    ) ?? say`the page is empty`,
  );
}

/** The answer of each document that has a match. */
export async function readAll<Value>(scopes: FrameQuery[], read: ElementRead, name?: string) {
  const answers = scopes.map(async ({ page, query }) => {
    const { count: matches, value } = await page.call('readElements', query, read, name);
    return { page, matches, value: value as Value };
  });
  return (await Promise.all(answers)).filter(({ matches }) => matches > 0);
}

export async function readOne<Value>(
  tab: ScriptTab,
  locator: LocatorArgs,
  read: ElementRead,
  name?: string,
): Promise<{ page: Page; value: Value } | NotYet> {
  const scopes = await scopesIn(tab, locator);
  const answers = await readAll<Value>(scopes, read, name);
  const matches = answers.reduce((sum, answer) => sum + answer.matches, 0);
  if (matches > 1) throw await strictError(locator, scopes, matches);
  return answers[0] ?? new NotYet(() => absence(locator, scopes));
}

export type FoundElement = Target & Omit<Located, 'item'>;

export async function findOne(
  tab: ScriptTab,
  locator: LocatorArgs,
  mustBeVisible: boolean,
): Promise<FoundElement | NotYet> {
  const one = await readOne<Located>(tab, locator, 'located');
  if (one instanceof NotYet) return one;
  const { page, value } = one;
  const isVisible = value.isVisible && (await page.isShown());
  const { selector, frameId } = locator;
  const forTests = !frameOf(tab, frameId)?.parent && isPortable(selector) ? selector : undefined;
  const found = { ...value, page, id: value.item.id, selector, locator: forTests, isVisible };
  return isVisible || !mustBeVisible ? found : new NotYet(() => say`${nameOf(found)} is not visible`);
}
