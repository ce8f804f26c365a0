import { TabwireError } from '../../../protocol/errors.ts';
import type { Box } from '../../shared/page-model.ts';
import type { Handler, TabCall } from '../call.ts';
import { pageOf } from '../page/page.ts';
import { findTarget, nameOf, type Target } from '../page/target.ts';
import { capture, MAX_HEIGHT, MAX_WIDTH, type Picture } from '../pictures/capture.ts';
import { boxInTab, concealedAreas, labelsFor } from '../pictures/overlays.ts';

const MAX_TILES = 5;

async function boxOfTarget(call: TabCall, target: Target): Promise<Box> {
  const { page, id } = target;
  if (!(await page.call('isShown', id)))
    throw new TabwireError(`${nameOf(call, target)} is hidden. Open whatever shows it first.`);
  await page.call('scrollIntoView', id, 'nearest');
  if (page.frame.parent) await (await pageOf(call.tab)).call('nextFrame');
  const box = await boxInTab(page, await page.call('box', id));
  if (box.width < 1 || box.height < 1)
    throw new TabwireError(`${nameOf(call, target)} has no area. Give an element around it.`);
  return box;
}

export const screenshot: Handler<'screenshot'> = {
  on: 'page',
  async run(call, args) {
    const { tab } = call;
    const target = await findTarget(call, args);
    const targetBox = target && (await boxOfTarget(call, target));
    const view = await (await pageOf(tab)).call('viewMetrics');
    const wholePage = { x: -view.scrollX, y: -view.scrollY, width: view.pageWidth, height: view.pageHeight };
    const area = targetBox ?? (args.fullPage ? wholePage : view.visible);
    const overlays = { concealed: await concealedAreas(tab), labels: args.labels ? await labelsFor(call, area) : [] };
    const isViewport = area === view.visible;
    const tileHeight = isViewport ? area.height : Math.floor(MAX_HEIGHT * Math.max(1, area.width / MAX_WIDTH));
    const height = Math.min(area.height, tileHeight * MAX_TILES);
    const pictures: Picture[] = [];
    for (let top = 0; top < height; top += tileHeight) {
      pictures.push(
        await capture(tab, view, { ...area, y: area.y + top, height: Math.min(tileHeight, height - top) }, overlays),
      );
    }
    const what = target ? nameOf(call, target) : isViewport ? 'the viewport' : 'the full page';
    const tiles = pictures.length > 1 ? `, in ${pictures.length} tiles from top to bottom` : '';
    const scale = Number((pictures[0]?.scale ?? 1).toFixed(3));
    return {
      sections: [
        `${what}, ${Math.round(area.width)}x${Math.round(height)} CSS px at scale ${scale}${tiles}`,
        height < area.height && `… ${Math.round(area.height - height)} px more below; scroll there and take another`,
        overlays.concealed.length > 0 && 'frames that are out of reach are painted over',
      ],
      images: pictures.map(({ png }) => png),
    };
  },
};
