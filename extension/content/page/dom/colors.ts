// Parses computed colours, and names them as a person would.

interface Color {
  /** In degrees. The other three run from 0 to 1. */
  hue: number;
  saturation: number;
  lightness: number;
  alpha: number;
}

/** How `getComputedStyle` writes `transparent`. */
export const NO_COLOR = 'rgba(0, 0, 0, 0)';

const MAX_KNOWN = 500;
const known = new Map<string, Color>();
let canvas: OffscreenCanvasRenderingContext2D | null | undefined;

/** A computed colour may be in any CSS colour space. Painting it on a canvas converts it to sRGB. */
function channelsOf(color: string): number[] {
  const plain = /^rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?\)$/.exec(color);
  if (plain) return [...plain.slice(1, 4).map((channel) => Number(channel) / 255), Number(plain[4] ?? 1)];
  canvas ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  if (!canvas) return [];
  canvas.reset();
  canvas.fillStyle = color;
  canvas.fillRect(0, 0, 1, 1);
  return [...canvas.getImageData(0, 0, 1, 1).data].map((channel) => channel / 255);
}

function measure(color: string): Color {
  const [red = 0, green = 0, blue = 0, alpha = 0] = channelsOf(color);
  const [max, min] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  const lightness = (max + min) / 2;
  const angle = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue);
  const saturation = max === min ? 0 : (max - min) / (1 - Math.abs(2 * lightness - 1));
  return { hue: ((angle * 180) / Math.PI + 360) % 360, saturation, lightness, alpha };
}

export function colorOf(color: string): Color {
  if (known.size > MAX_KNOWN) known.clear();
  const found = known.get(color) ?? measure(color);
  known.set(color, found);
  return found;
}

/** Names a colour if it is one that pages use for failure, warning or success. */
export function statusColorOf(color: string): 'red' | 'yellow' | 'green' | undefined {
  const { hue, saturation, lightness, alpha } = colorOf(color);
  if (saturation < 0.35 || lightness < 0.18 || lightness > 0.95 || alpha < 0.1) return undefined;
  if (hue >= 340 || hue < 15) return 'red';
  if (hue >= 25 && hue < 60) return 'yellow';
  return hue >= 80 && hue < 168 ? 'green' : undefined;
}
