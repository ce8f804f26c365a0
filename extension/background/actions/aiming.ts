// Finds the point of the tab's viewport at which the pointer reaches an element, through all the frames around it.
import { TabwireError } from '../../../protocol/errors.ts';
import { USABLE_MS } from '../../../protocol/limits.ts';
import type { AimOptions } from '../../content/page/input/aim.ts';
import type { Item, Obstacle, Point } from '../../shared/page-model.ts';
import { own, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Page } from '../page/page.ts';
import type { Pages } from '../page/pages.ts';
import { confirmUnchanged, nameOf, type Target } from '../page/target.ts';
import { itemPhrase } from '../render/elements.ts';
import { move, sendMouse } from './pointer.ts';

export const RETRY_MS = 50;

export interface Blocked {
  obstacle: Obstacle;
  page: Page;
}

export interface AimedPoint {
  point: Point;
  /** The documents around the one that has the element, innermost first. */
  around: Page[];
  /** The elements that had to be hovered before this one showed, such as its row. */
  holders?: number[];
  /** What lies over the element's middle. */
  cover?: Item;
}

const NEXT_STEPS: Record<Obstacle['reason'], string> = {
  hidden: 'Open whatever shows it first, or take a snapshot to see what is visible.',
  disabled: 'Do what the page needs first, such as filling in a required field.',
  covered: 'Close or answer that first.',
  'off screen':
    'No scrolling brings it into view. Open whatever holds it first, or if it is meant for keyboards, use press_key on it.',
  moving: 'Wait for the animation to end, then try again.',
  'read-only': 'Click it to see whether the page offers another way to set it.',
  'ignoring the pointer': 'The page has switched it off for now. Take a snapshot to see why.',
};

export function blockedError(target: Target, { obstacle: { reason, cover }, page }: Blocked): Refusal {
  const by = cover && say` by ${itemPhrase(page.show(cover))}`;
  return new Refusal(say`${nameOf(target)} is ${reason}${by}, so nothing was done. ${own(NEXT_STEPS[reason])}`);
}

/** Tries until the element is usable or its time is up. Throws if the element turns into something else meanwhile. */
export async function whenUsable<T extends object>(target: Target, attempt: () => Promise<T | Blocked>): Promise<T> {
  for (const deadline = performance.now() + (target.usableMs ?? USABLE_MS); ; ) {
    const outcome = await attempt();
    if (!('obstacle' in outcome)) return outcome;
    if (performance.now() > deadline) throw blockedError(target, outcome);
    await target.page.call('nextChange', RETRY_MS);
    await confirmUnchanged(target);
  }
}

/** On a zoomed mobile page, input counts from the visible part's corner. */
async function toVisual(pages: Pages, point: Point): Promise<Point> {
  if (!pages.view.isMobile) return point;
  const offset = await (await pages.of()).call('visualOffset');
  return { x: point.x - offset.x, y: point.y - offset.y };
}

async function aimOnce(
  { page, id }: Target,
  options: AimOptions,
): Promise<(AimedPoint & { scrolled: boolean }) | Blocked> {
  const inner = await page.call('aim', id, options);
  if (!('point' in inner)) return { obstacle: inner, page };
  const spot = { ...inner, around: [] as Page[] };
  for (let owner = await page.owner(); owner; owner = await owner.page.owner()) {
    const outer = await owner.page.call('aim', owner.id, {
      inner: spot.point,
      mayBeCovered: options.mayBeCovered,
      needsStill: options.needsStill,
      noScrolling: options.noScrolling,
    });
    if (!('point' in outer)) return { obstacle: outer, page: owner.page };
    Object.assign(spot, { point: outer.point, scrolled: spot.scrolled || outer.scrolled });
    spot.around.push(owner.page);
  }
  return spot;
}

export async function aimAt(pages: Pages, target: Target, options: AimOptions): Promise<AimedPoint | Blocked> {
  let spot = await aimOnce(target, options);
  if ('scrolled' in spot && spot.scrolled) {
    // Sticky bars react to a scroll a frame later, and Chrome routes input to other processes by what it last drew.
    const top = await pages.of();
    for (let frame = 0; frame < (spot.around.length > 0 ? 3 : 1); frame++) await top.call('nextFrame');
    spot = await aimOnce(target, options);
  }
  return 'point' in spot ? { point: await toVisual(pages, spot.point), around: spot.around, cover: spot.cover } : spot;
}

/** A row's actions may show only while the pointer is on the row, so it goes there first, as a person's would. */
async function aimRevealing(pages: Pages, target: Target, options: AimOptions): Promise<AimedPoint> {
  const hovered = new Set<number>();
  const spot = await whenUsable(target, async () => {
    const found = await aimAt(pages, target, options);
    const id = 'obstacle' in found && found.page === target.page && !options.mayBeCovered && found.obstacle.holder;
    if (!id || hovered.has(id)) return found;
    hovered.add(id);
    const holder = await aimAt(pages, { ...target, id }, {});
    if ('obstacle' in holder) return found;
    await sendMouse(pages.view, move(holder.point));
    return aimAt(pages, target, options);
  });
  return { ...spot, holders: [...hovered] };
}

/** What lies at a point of the viewport. Throws if that is in a frame that is out of reach. */
export async function targetAt(pages: Pages, point: Point): Promise<Target> {
  let [page, local] = [await pages.of(), point];
  for (;;) {
    const seen = await page.call('elementAtPoint', local);
    if (!seen)
      throw new TabwireError(
        `The point ${Math.round(point.x)},${Math.round(point.y)} is outside the viewport. Scroll first, or give an element.`,
      );
    const frame = seen.frame === undefined ? undefined : await page.frameIn(seen.frame);
    if (!frame || seen.frame === undefined) return { page, id: seen.item.id, item: seen.item, at: local };
    local = await page.call('toInner', seen.frame, local);
    page = await pages.of(frame);
    page.document.ownerId ??= seen.frame;
  }
}

export function pointOf({ x, y }: Partial<Point>): Point | undefined {
  if ((x === undefined) !== (y === undefined)) throw new TabwireError('Give both x and y, or neither.');
  return x === undefined || y === undefined ? undefined : { x, y };
}

/** Where to point for an element, a point in it, or a point of the viewport. */
export async function spotFor(
  pages: Pages,
  target: Target | undefined,
  offset: Point | undefined,
  options: AimOptions,
): Promise<AimedPoint & { hit: Target }> {
  if (!target) {
    if (!offset) throw new TabwireError('Say where: give a ref from a snapshot, a selector, or x and y.');
    return { point: offset, around: [], hit: await targetAt(pages, offset) };
  }
  const spot = await aimRevealing(pages, target, { ...options, offset });
  // The element may be a frame, or hold one.
  const hit = pages.view.hasFramesIn(target.page.frame) ? await targetAt(pages, spot.point) : target;
  return { ...spot, hit: hit.page === target.page ? target : hit };
}
