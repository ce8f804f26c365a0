// What is drawn over a picture: refs, and a cover for frames that the agent may not see.
import { type Box, overlaps } from '../../shared/page-model.ts';
import type { Pages } from './pages.ts';
import { discoverListeners } from './pointer-listeners.ts';

export interface Overlays {
  concealed: Box[];
  labels: { ref: string; box: Box }[];
}

export async function concealedAreas(pages: Pages): Promise<Box[]> {
  const boxes = pages.view.barredFrames.map(async (frame) => {
    const page = await pages.of(frame.parent);
    const id = await page.ownerIdOf(frame);
    return id === undefined ? [] : page.boxInTab(await page.call('box', id));
  });
  return (await Promise.all(boxes)).flat().filter(({ width, height }) => width > 0 && height > 0);
}

export async function labelsFor(pages: Pages, area: Box): Promise<Overlays['labels']> {
  const frames = await pages.inEvery(async (page) => {
    if (!(await page.isShown())) return [];
    await discoverListeners(page, 'document');
    const items = await page.call('controlsIn', page.frame.parent ? undefined : area);
    const placed = await Promise.all(items.map(async (item) => ({ item, box: await page.boxInTab(item.box) })));
    return placed
      .filter(({ box }) => overlaps(box, area))
      .map(({ item, box }) => ({ ref: page.show(item).ref ?? '', box }));
  });
  return frames.flat();
}
