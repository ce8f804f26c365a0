import { TabwireError } from '../../../protocol/errors.ts';
import { MAX_OUTPUT_BYTES, MAX_TILES } from '../../../protocol/limits.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import type { Box } from '../../shared/page-model.ts';
import { say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { isPdf } from '../cdp/frames.ts';
import type { Result } from '../model/result.ts';
import { capture, dropScrollBars, FOR_MODELS, labelsFor, type Picture, type PictureFormat } from '../page/capture.ts';
import type { Pages } from '../page/pages.ts';
import { untilPdfsAreShown } from '../page/pdf.ts';
import { findTarget, nameOf, type Target } from '../page/target.ts';
import { type OutputFile, outputFile } from './output-file.ts';
import type { TabCall, Tool } from './tool.ts';

/** A file gets one picture at the screen's sharpness, up to the largest size that Chrome can draw. */
const FOR_FILES = { width: 16_384, height: 16_384, base64Chars: MAX_OUTPUT_BYTES };

async function boxOfTarget(pages: Pages, target: Target): Promise<Box> {
  const { page, id } = target;
  if (!(await page.call('isShown', id)))
    throw new Refusal(say`${nameOf(target)} is hidden. Open whatever shows it first.`);
  await page.call('scrollIntoView', id, 'nearest');
  if (page.frame.parent) await (await pages.of()).call('nextFrame');
  const box = await page.boxInTab(await page.call('box', id));
  if (box.width < 1 || box.height < 1)
    throw new Refusal(say`${nameOf(target)} has no area. Give an element around it.`);
  return box;
}

async function measure(pages: Pages, target: Target | undefined, fullPage: boolean | undefined) {
  const targetBox = target && (await boxOfTarget(pages, target));
  const metrics = await (await pages.of()).call('viewMetrics', !pages.view.isMobile);
  const wholePage = { x: -metrics.scrollX, y: -metrics.scrollY, width: metrics.pageWidth, height: metrics.pageHeight };
  return { metrics, area: targetBox ?? (fullPage ? wholePage : metrics.visible) };
}

async function printPage({ view }: TabCall, args: ToolArgs<'screenshot'>, file: OutputFile): Promise<Result> {
  if (args.ref || args.selector || args.labels)
    throw new TabwireError(
      'A PDF is of the whole page, as it prints. Leave out ref, selector and labels, or save a .png.',
    );
  if (isPdf(view.top))
    throw new TabwireError('This tab shows a PDF already. Download it from its address, or save a .png.');
  const saved = await file.write(await view.capture.pdf({ printBackground: true, preferCSSPageSize: true }));
  return { sections: [say`the page as it prints`, saved] };
}

async function takePictures(
  { view, pages }: TabCall,
  args: ToolArgs<'screenshot'>,
  file?: OutputFile,
): Promise<Result> {
  await untilPdfsAreShown(pages);
  const target = await findTarget(pages, args);
  let { metrics, area } = await measure(pages, target, args.fullPage);
  if (area.width < 1 || area.height < 1)
    throw new TabwireError(
      'The viewport has no area, so no picture was taken. Show the tab with activate_tab, or ask the user to make its window larger.',
    );
  if (await dropScrollBars(pages, metrics, area)) ({ metrics, area } = await measure(pages, target, args.fullPage));
  const labels = args.labels ? await labelsFor(pages, area) : [];
  const isViewport = area === metrics.visible;
  const format: PictureFormat = file
    ? { ...FOR_FILES, type: file.ending === '.png' ? 'image/png' : 'image/jpeg' }
    : FOR_MODELS;
  const tileHeight = isViewport ? area.height : Math.floor(format.height * Math.max(1, area.width / format.width));
  const height = Math.min(area.height, tileHeight * (file ? 1 : MAX_TILES));
  const pictures: Picture[] = [];
  for (let top = 0; top < height; top += tileHeight) {
    const tile = { ...area, y: area.y + top, height: Math.min(tileHeight, height - top) };
    pictures.push(await capture(pages, metrics, tile, labels, format));
  }
  const what = target ? nameOf(target) : isViewport ? 'the viewport' : 'the full page';
  const tiles = pictures.length > 1 && say`, in ${pictures.length} tiles from top to bottom`;
  const scale = Number((pictures[0]?.scale ?? 1).toFixed(3));
  const sections = [
    say`${what}, ${Math.round(area.width)}x${Math.round(height)} CSS px at scale ${scale}${tiles}`,
    height < area.height && say`… ${Math.round(area.height - height)} px more below; scroll there and take another`,
    isPdf(view.top) && say`this is a PDF in Chrome's viewer; read_page gives the text of all its pages`,
    view.barredFrames.length > 0 && say`frames that are out of reach are painted over`,
  ];
  const images = pictures.map(({ base64 }) => base64);
  return file && images[0] ? { sections: [...sections, await file.write(images[0])] } : { sections, images };
}

export const screenshot: Tool<'screenshot'> = {
  doing: 'taking a screenshot',
  needs: 'page',
  async run(tab, args) {
    const { path, overwrite } = args;
    const file = path ? await outputFile(tab.call, { path, overwrite }, ['.png', '.jpg', '.jpeg', '.pdf']) : undefined;
    return file?.ending === '.pdf' ? printPage(tab, args, file) : takePictures(tab, args, file);
  },
};
