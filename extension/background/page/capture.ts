// Takes one picture of a tab. What is in view is cut from a capture of the whole viewport, since asking Chrome
// for a clip would resize the page under the user's eyes.
import { type Box, overlaps, type ViewMetrics } from '../../shared/page-model.ts';
import { base64Of } from '../model/encodings.ts';
import type { Pages } from './pages.ts';
import { discoverListeners } from './pointer-listeners.ts';

/** The limits that a picture must fit. */
export interface PictureFormat {
  type: 'image/png' | 'image/jpeg';
  width: number;
  height: number;
  base64Chars: number;
}

/** For pictures in a reply. Their size in bytes is limited later, together with the rest of the reply. */
export const FOR_MODELS: PictureFormat = {
  type: 'image/png',
  width: 1280,
  height: 2000,
  base64Chars: Number.POSITIVE_INFINITY,
};

export interface Picture {
  base64: string;
  /** Pixels of the picture for each CSS pixel. */
  scale: number;
}

function sizeOf(png: string): { width: number; height: number } {
  const header = new DataView(Uint8Array.fromBase64(png.slice(0, 32)).buffer);
  return { width: header.getUint32(16), height: header.getUint32(20) };
}

function encloses(outer: Box, inner: Box): boolean {
  const slack = 1;
  const fits = (start: 'x' | 'y', size: 'width' | 'height') =>
    inner[start] >= outer[start] - slack && inner[start] + inner[size] <= outer[start] + outer[size] + slack;
  return fits('x', 'width') && fits('y', 'height');
}

function drawOverlays(context: OffscreenCanvasRenderingContext2D, area: Box, { concealed, labels }: Overlays): void {
  context.fillStyle = '#888';
  for (const { x, y, width, height } of concealed) context.fillRect(x, y, width, height);
  // Refs stay legible in a picture that is smaller than the page.
  const unit = Math.max(1, 1 / context.getTransform().a);
  const height = 12 * unit;
  Object.assign(context, {
    font: `bold ${11 * unit}px sans-serif`,
    lineWidth: unit,
    strokeStyle: '#d6006f',
    textBaseline: 'top',
  });
  for (const { box } of labels) context.strokeRect(box.x, box.y, box.width, box.height);
  for (const { ref, box } of labels) {
    const y = box.y - height < area.y ? box.y : box.y - height;
    context.fillStyle = '#d6006f';
    context.fillRect(box.x, y, context.measureText(ref).width + 4 * unit, height);
    context.fillStyle = '#fff';
    context.fillText(ref, box.x + 2 * unit, y + unit);
  }
}

/** `shown` is the part of the viewport that `png` holds. */
async function redraw(
  png: string,
  shown: Box,
  area: Box,
  scale: number,
  overlays: Overlays,
  format: PictureFormat,
): Promise<Picture> {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(png)]));
  const canvas = new OffscreenCanvas(
    Math.max(1, Math.round(area.width * scale)),
    Math.max(1, Math.round(area.height * scale)),
  );
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = 'high';
  context.setTransform(scale, 0, 0, scale, -Math.round(area.x * scale), -Math.round(area.y * scale));
  context.drawImage(bitmap, shown.x, shown.y, shown.width, (bitmap.height * shown.width) / bitmap.width);
  bitmap.close();
  drawOverlays(context, area, overlays);
  const drawn = await base64Of(await canvas.convertToBlob({ type: format.type, quality: 0.9 }));
  return drawn.length > format.base64Chars
    ? redraw(png, shown, area, scale * 0.75, overlays, format)
    : { base64: drawn, scale };
}

/**
 * For a picture that reaches beyond the viewport, Chrome removes the scroll bars, which shifts centred content. Taking
 * a tiny picture first makes that happen now. Returns true if the page must be measured again.
 */
export async function dropScrollBars({ view }: Pages, { visible }: ViewMetrics, area: Box): Promise<boolean> {
  if (view.isMobile || encloses(visible, area)) return false;
  await view.capture.screenshot({ clip: { x: 0, y: 0, width: 1, height: 1, scale: 1 }, captureBeyondViewport: true });
  return true;
}

/** Chrome measures a clip without the page's zoom. */
async function clipOf(pages: Pages, { scrollX, scrollY }: ViewMetrics, area: Box, limit: number) {
  const { zoom = 1 } = (await pages.view.send('Page.getLayoutMetrics')).cssVisualViewport;
  return {
    x: (area.x + scrollX) * zoom,
    y: (area.y + scrollY) * zoom,
    width: area.width * zoom,
    height: area.height * zoom,
    scale: Math.min(1, limit / zoom),
  };
}

/** `area` is in the coordinates of the viewport, and may reach beyond it. */
export async function capture(
  pages: Pages,
  metrics: ViewMetrics,
  area: Box,
  labels: Overlays['labels'] = [],
  format = FOR_MODELS,
): Promise<Picture> {
  const before = await concealedAreas(pages);
  const inView = encloses(metrics.visible, area);
  const limit = Math.min(format.width / area.width, format.height / area.height);
  const data = await pages.view.capture.screenshot({
    optimizeForSpeed: true,
    ...(!inView && { clip: await clipOf(pages, metrics, area, limit), captureBeyondViewport: true }),
  });
  // A frame that the agent may not see may have appeared or moved meanwhile.
  const overlays = { concealed: [...before, ...(await concealedAreas(pages))], labels };
  const shown = inView ? metrics.visible : area;
  const size = sizeOf(data);
  const natural = size.width / shown.width;
  const fits =
    format.type === 'image/png' &&
    size.width <= format.width &&
    size.height <= format.height &&
    data.length <= format.base64Chars;
  if (fits && encloses(area, shown) && overlays.concealed.length + overlays.labels.length === 0)
    return { base64: data, scale: natural };
  return redraw(data, shown, area, Math.min(natural, limit), overlays, format);
}

// Overlays: labels with refs, and grey covers over the frames that the agent may not see.

export interface Overlays {
  concealed: Box[];
  labels: { ref: string; box: Box }[];
}

async function concealedAreas(pages: Pages): Promise<Box[]> {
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
