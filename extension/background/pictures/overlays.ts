// What is drawn over a picture: refs, and a cover for frames that the agent may not see.
import type { Box } from '../../shared/page-model.ts';
import type { TabCall } from '../call.ts';
import { discoverListeners } from '../page/listeners.ts';
import { inEveryFrame, isFrameShown, type Page, pageOf, reachableFrames } from '../page/page.ts';
import { tell } from '../page/refs.ts';
import { reachesFrame } from '../tab/frames.ts';
import type { Tab } from '../tab/tab.ts';
import type { Overlays } from './capture.ts';

/** A box of a frame's viewport, as it lies in the tab's. */
export async function boxInTab(page: Page, box: Box): Promise<Box> {
  const owner = await page.owner();
  return owner ? boxInTab(owner.page, await owner.page.call('boxToOuter', owner.id, box)) : box;
}

export async function concealedAreas(tab: Tab): Promise<Box[]> {
  const barred = reachableFrames(tab).flatMap((parent) =>
    tab.frames.childrenOf(parent).filter((frame) => !reachesFrame(tab.scope, frame)),
  );
  const boxes = barred.map(async (frame) => {
    const page = await pageOf(tab, frame.parent);
    const id = await page.ownerIdOf(frame);
    return id === undefined ? [] : boxInTab(page, await page.call('box', id));
  });
  return (await Promise.all(boxes)).flat().filter(({ width, height }) => width > 0 && height > 0);
}

const overlaps = (a: Box, b: Box): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

export async function labelsFor({ tab, agent }: TabCall, area: Box): Promise<Overlays['labels']> {
  const frames = await inEveryFrame(tab, async (page) => {
    if (!(await isFrameShown(page))) return [];
    await discoverListeners(page, 'document');
    const items = await page.call('controlsIn', page.frame.parent ? undefined : area);
    const placed = await Promise.all(items.map(async (item) => ({ item, box: await boxInTab(page, item.box) })));
    return placed
      .filter(({ box }) => overlaps(box, area))
      .map(({ item, box }) => ({ ref: tell(agent.id, page, item), box }));
  });
  return frames.flat();
}
