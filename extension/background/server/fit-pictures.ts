// Some clients refuse a whole result that is over 1 MB.
import { REPLY_BYTES } from '../../../protocol/limits.ts';
import type { Reply } from '../../../protocol/wire.ts';
import { base64Of } from '../model/encodings.ts';

/** Room for the JSON around the content, and for the note on shrinking. */
const FRAME_BYTES = 5000;
/** Pictures get at least this, even if a raised `maxChars` has let the text fill the reply. */
const LEAST_ROOM = REPLY_BYTES / 2;
/** Tried in order. Below the last, small text suffers more from the quality than it would from fewer pixels. */
const QUALITIES = [0.85, 0.6];
const LEAST_SCALE = 0.05;

const sizeOf = (pictures: string[]): number => pictures.reduce((sum, { length }) => sum + length, 0);

async function asJpeg(base64: string, quality: number, scale: number): Promise<string> {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)]));
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  const drawn = await base64Of(await canvas.convertToBlob({ type: 'image/jpeg', quality }));
  return scale === 1 && drawn.length > base64.length ? base64 : drawn;
}

/** Changes the pictures to JPEG if the reply is too large, and makes them smaller only if that is not enough. */
export async function fitPictures(reply: Reply): Promise<Reply> {
  const { text, images: originals = [] } = reply;
  if (originals.length === 0) return reply;
  const room = Math.max(LEAST_ROOM, REPLY_BYTES - FRAME_BYTES - new Blob([JSON.stringify(text)]).size);
  const qualities = [...QUALITIES];
  let [images, quality, scale] = [originals, 1, 1];
  while (sizeOf(images) > room && scale > LEAST_SCALE) {
    if (qualities.length === 0)
      scale = Math.max(LEAST_SCALE, Math.floor(95 * scale * Math.sqrt(room / sizeOf(images))) / 100);
    quality = qualities.shift() ?? quality;
    images = [];
    for (const original of originals) images.push(await asJpeg(original, quality, scale));
  }
  const note = `\npictures are shrunk to ${scale} times that scale, to fit 1 MB; for detail, take one element or the viewport`;
  return { ...reply, images, text: scale < 1 ? text + note : text };
}
