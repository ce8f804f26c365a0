// Turns a ref or selector into one element, or says why it cannot.
import { TabwireError } from '../../../protocol/errors.ts';
import { USABLE_MS } from '../../../protocol/limits.ts';
import type { Item } from '../../shared/page-model.ts';
import { clip, quote } from '../../shared/text.ts';
import type { TabCall } from '../call.ts';
import { formatItem, formatLabel, formatLine } from '../reply/elements.ts';
import { inEveryFrame, isFrameShown, type Page, pageOf } from './page.ts';
import { type Label, labelFor, lookUpRef } from './refs.ts';

export interface TargetArgs {
  ref?: string;
  selector?: string;
}

export interface Target {
  page: Page;
  id: number;
  item: Item;
  /** Set if the agent named it by its ref. */
  ref?: string;
}

export function unknownRef(ref: string): TabwireError {
  return new TabwireError(
    `There is no element ${ref} in your tabs; its page may be gone. Take a snapshot for current refs.`,
  );
}

/** Such as `e14 button "Checkout"`. */
export function nameOf(call: TabCall, { page, item: { id, role, name, hint } }: Target): string {
  return formatItem(call.agent.id, page, { id, role, name, hint });
}

async function goneError(call: TabCall, ref: string, label: Label, page: Page | undefined): Promise<TabwireError> {
  const where = page ?? (await pageOf(call.tab));
  const { lines = [] } = label.name
    ? await where.call('outline', { find: `${label.role} ${label.name}`, budget: 1500 })
    : {};
  const alike = lines.filter(({ parts }) =>
    parts.some((part) => typeof part === 'object' && part?.name === label.name),
  );
  const cause = `${ref} ${formatLabel(label)} is gone: ${page ? 'the page removed it' : 'the tab has loaded another document'}.`;
  if (alike.length === 0) return new TabwireError(`${cause} Nothing like it is there now. Take a snapshot.`);
  return new TabwireError(
    [`${cause} There is now:`, ...alike.map((line) => formatLine(call.agent.id, where, line))].join('\n'),
  );
}

/** A row that a virtual list has recycled, or a button that now says something else, is not what the agent meant. */
export async function confirmUnchanged(
  call: TabCall,
  page: Page,
  id: number,
  label: Label,
  ref: string,
): Promise<Item> {
  const now = await page.call('identify', id, label.role === 'text');
  if (!now) throw await goneError(call, ref, label, page);
  // A hidden element has no line to compare, and the action will say that it is hidden.
  if (!now.shown) return { id, ...label };
  if (now.item.role === label.role && now.item.name === label.name) return now.item;
  throw new TabwireError(
    `${ref} was ${formatLabel(label)} and is now ${formatItem(call.agent.id, page, now.item)}, so nothing was done. If that is still what you want, call again.`,
  );
}

async function byRef(call: TabCall, name: string, forAction: boolean): Promise<Target> {
  const { tab, agent } = call;
  const ref = lookUpRef(name);
  const label = ref && labelFor(ref, agent.id);
  if (!ref || !label) throw unknownRef(name);
  const { id, document } = ref;
  if (document.tabId !== tab.id)
    throw new TabwireError(`${name} is not in tab ${tab.id}. Take a snapshot of this tab.`);
  const last = document.page.deref();
  const candidates = last?.isCurrent ? [await pageOf(tab, last.frame)] : await inEveryFrame(tab, async (page) => page);
  const page = candidates.find(({ key }) => key === document.key);
  if (!page) throw await goneError(call, name, label, undefined);
  if (forAction) return { page, id, ref: name, item: await confirmUnchanged(call, page, id, label, name) };
  const now = await page.call('identify', id, label.role === 'text');
  if (!now) throw await goneError(call, name, label, page);
  return { page, id, item: now.item };
}

async function matchesOf(call: TabCall, selector: string): Promise<{ found: Target[]; count: number; shown: boolean }> {
  const frames = await inEveryFrame(call.tab, async (page) => {
    const matches = await page.call('matchSelector', selector);
    if (matches.shownCount === 0 || (await isFrameShown(page))) return { page, ...matches };
    return { page, shown: [], shownCount: 0, hidden: matches.shown, hiddenCount: matches.shownCount };
  });
  const kind = frames.some(({ shownCount }) => shownCount > 0) ? 'shown' : 'hidden';
  return {
    found: frames.flatMap((frame) => frame[kind].map((item) => ({ page: frame.page, id: item.id, item }))),
    count: frames.reduce((sum, frame) => sum + frame[`${kind}Count`], 0),
    shown: kind === 'shown',
  };
}

async function bySelector(call: TabCall, selector: string, forAction: boolean): Promise<Target> {
  const shownSelector = quote(clip(selector, 200));
  for (const deadline = performance.now() + (forAction ? USABLE_MS : 0); ; ) {
    const { found, count, shown } = await matchesOf(call, selector);
    if (found[0] && count === 1) return found[0];
    if (shown || performance.now() >= deadline) {
      if (count === 0)
        throw new TabwireError(`Nothing matches the selector ${shownSelector}. Take a snapshot to see what is there.`);
      const list = found.slice(0, 10).map(({ page, item }) => formatItem(call.agent.id, page, item));
      const cause = `The selector ${shownSelector} matches ${count} ${shown ? 'visible' : 'hidden'} elements.`;
      throw new TabwireError([`${cause} Use one of these refs, or a narrower selector:`, ...list].join('\n'));
    }
    await (await pageOf(call.tab)).call('nextChange', 100);
  }
}

/** Undefined if neither was given. An action waits for a selector to match, and insists that a ref is unchanged. */
export async function findTarget(
  call: TabCall,
  { ref, selector }: TargetArgs,
  forAction = false,
): Promise<Target | undefined> {
  if (ref && selector) throw new TabwireError('Give either a ref or a selector, not both.');
  if (ref) return byRef(call, ref, forAction);
  return selector ? bySelector(call, selector, forAction) : undefined;
}

export async function needTarget(call: TabCall, args: TargetArgs, forAction = false): Promise<Target> {
  const target = await findTarget(call, args, forAction);
  if (!target) throw new TabwireError('Say which element: give a ref from a snapshot, or a CSS selector.');
  return target;
}
