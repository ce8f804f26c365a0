// Turns a ref or selector into one element, or says why it cannot.
import { TabwireError } from '../../../protocol/errors.ts';
import { USABLE_MS } from '../../../protocol/limits.ts';
import type { ElementUse } from '../../shared/export/model.ts';
import { type Item, TEXT_NAME_CHARS } from '../../shared/page-model.ts';
import { block, type Phrase, quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { clip } from '../../shared/text.ts';
import type { Label, RefName } from '../model/elements.ts';
import { unknownRef } from '../model/errors.ts';
import type { StepTarget } from '../model/step.ts';
import { itemPhrase, labelPhrase, linePhrase } from '../render/elements.ts';
import type { Page } from './page.ts';
import type { Pages, Target } from './pages.ts';
import { labelFor } from './refs.ts';
import { asPlaywrightSelector, inEveryMatchingFrame, isPlainCss, isPortable } from './selectors.ts';

const LISTED_MATCHES = 10;

export interface TargetArgs {
  ref?: string;
  selector?: string;
}

export type { Target };

/** Call before the input, together with `Action.begin`, so that the two share a round trip. */
export async function stepTarget(
  { page, id, item, selector, locator, at }: Target,
  use?: ElementUse,
): Promise<StepTarget> {
  return { ...page.showName(item), selector, place: await page.specTargetOf({ id, locator, at }, use) };
}

/** Such as `e14 button "Checkout"`. */
export function nameOf({ page, item }: Target): Phrase {
  return itemPhrase(page.showName(item));
}

async function goneError(pages: Page[], ref: RefName, label: Label, why: Phrase): Promise<Refusal> {
  const alike = pages.map(async (page) => {
    const lines = await page.call('linesLike', label);
    return lines.map((line) => linePhrase(page.showLine(line)));
  });
  const now = (await Promise.all(alike)).flat();
  const cause = say`${ref} ${labelPhrase(label)} is gone: ${why}.`;
  return new Refusal(
    block(say`${cause} There is now:`, now) ?? say`${cause} Nothing like it is there now. Take a snapshot.`,
  );
}

async function identify(page: Page, id: number, label: Label, ref: RefName): Promise<{ item: Item; shown: boolean }> {
  const now = await page.call('identify', id, label.role === 'text');
  if (!now) throw await goneError([page], ref, label, say`the page removed it`);
  return now;
}

/** Refuses a ref whose name has changed, as when a virtual list has recycled its row or a button has new text. */
export async function confirmUnchanged({ page, id, item: label, ref }: Target): Promise<Item> {
  if (!ref) return label;
  const now = await identify(page, id, label, ref);
  // A hidden element has no line to compare, and the action will say that it is hidden.
  if (!now.shown) return label;
  // The role may change, as lists move it along with the selection. Plain text has its name cut shorter than a control.
  const { name, role } = now.item;
  if (name === label.name || (role === 'text' && name === clip(label.name, TEXT_NAME_CHARS))) return now.item;
  throw new Refusal(
    say`${ref} was ${labelPhrase(label)} and is now ${itemPhrase(page.show(now.item))}, so nothing was done. If that is still what you want, call again.`,
  );
}

async function byRef(pages: Pages, name: string, forAction: boolean): Promise<Target> {
  const { view } = pages;
  const known = pages.refs.lookUp(name);
  const label = known && labelFor(known, view.agent.id);
  if (!known || !label) throw unknownRef(name);
  const { id, owner, name: ref } = known;
  if (owner.tabId !== view.id) throw new TabwireError(`${ref} is not in tab ${view.id}. Take a snapshot of this tab.`);
  const last = owner.last.deref();
  if (!last?.isCurrent && !owner.isTop) await pages.untilFramesAnswer();
  const candidates = last?.isCurrent ? [await pages.of(last.frame)] : await pages.inEvery(async (page) => page);
  const page = candidates.find(({ document }) => document.key === owner.key);
  if (!page) throw await goneError(candidates, ref, label, say`the tab has loaded another document`);
  if (!forAction) return { page, id, item: (await identify(page, id, label, ref)).item };
  return { page, id, ref, item: await confirmUnchanged({ page, id, ref, item: { id, ...label } }) };
}

async function matchesOf(pages: Pages, selector: string): Promise<{ found: Target[]; count: number; shown: boolean }> {
  const frames = await inEveryMatchingFrame(pages, selector, async (page, query) => {
    const matches = await page.call('matchSelector', query);
    if (matches.shownCount === 0 || (await page.isShown())) return { page, ...matches };
    return { page, shown: [], shownCount: 0, hidden: matches.shown, hiddenCount: matches.shownCount };
  });
  const kind = frames.some(({ shownCount }) => shownCount > 0) ? 'shown' : 'hidden';
  // A tool ignores hidden matches and Playwright does not, so an exported locator must filter them out.
  const narrowing = kind === 'shown' && frames.some(({ hiddenCount }) => hiddenCount > 0) ? ' >> visible=true' : '';
  const locator =
    !isPlainCss(selector) && isPortable(selector) ? asPlaywrightSelector(selector) + narrowing : undefined;
  return {
    found: frames.flatMap((frame) =>
      frame[kind].map((item) => ({ page: frame.page, id: item.id, item, selector, locator })),
    ),
    count: frames.reduce((sum, frame) => sum + frame[`${kind}Count`], 0),
    shown: kind === 'shown',
  };
}

async function bySelector(pages: Pages, selector: string, forAction: boolean): Promise<Target> {
  const named = quoted(selector, { max: 200 });
  for (const deadline = performance.now() + (forAction ? USABLE_MS : 0); ; ) {
    const { found, count, shown } = await matchesOf(pages, selector);
    if (found[0] && count === 1) return found[0];
    if (shown || performance.now() >= deadline) {
      const list = found.slice(0, LISTED_MATCHES).map(({ page, item }) => itemPhrase(page.show(item)));
      const several = say`The selector ${named} matches ${count} ${shown ? 'visible' : 'hidden'} elements. Use one of these refs, or a narrower selector:`;
      const frames =
        pages.view.hasFramesIn() && !isPlainCss(selector) && say` To look in frames, begin with frameLocator().`;
      throw new Refusal(
        block(several, list) ??
          say`Nothing matches the selector ${named}.${frames} Take a snapshot to see what is there.`,
      );
    }
    await (await pages.of()).call('nextChange', 100);
  }
}

/**
 * Undefined if neither ref nor selector is given. For an action, it waits for a selector, and confirms a ref's name.
 */
export async function findTarget(
  pages: Pages,
  { ref, selector }: TargetArgs,
  forAction = false,
): Promise<Target | undefined> {
  if (ref && selector) throw new TabwireError('Give either a ref or a selector, not both.');
  if (ref) return byRef(pages, ref, forAction);
  return selector ? (pages.locate?.(selector) ?? bySelector(pages, selector, forAction)) : undefined;
}

export async function needTarget(pages: Pages, args: TargetArgs, forAction = false): Promise<Target> {
  const target = await findTarget(pages, args, forAction);
  if (!target) throw new TabwireError('Say which element: give a ref from a snapshot, or a selector.');
  return target;
}
