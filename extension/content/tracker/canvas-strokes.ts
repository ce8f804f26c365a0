// Notes when each canvas is drawn on, which raises no mutation. Reading its pixels would change how Chrome draws it.
import { builtIn, ownProperty } from '../../shared/inert.ts';
import { hearWhileTracking } from './built-ins.ts';
import { patch } from './patch.ts';

const WEBGL = 'clear drawArrays drawElements';
const DRAWING_METHODS = {
  CanvasRenderingContext2D:
    'clearRect drawImage fill fillRect fillText putImageData reset stroke strokeRect strokeText',
  WebGLRenderingContext: WEBGL,
  WebGL2RenderingContext: `${WEBGL} blitFramebuffer drawArraysInstanced drawElementsInstanced drawRangeElements`,
  ImageBitmapRenderingContext: 'transferFromImageBitmap',
  GPUCanvasContext: 'getCurrentTexture',
};
/** Strokes closer together than this are one drawing. */
const DRAWING_MS = 100;
const KEPT_DRAWINGS = 100;

const now = performance.now.bind(performance);
/** By canvas: when each of its latest drawings began, followed by the time of its last stroke. */
const drawings = new WeakMap<object, number[]>();
/** Those that a worker draws on, unseen by the tracker. */
const offscreen = new WeakSet<object>();

function noteStroke(canvas: object): void {
  const [times, time] = [drawings.get(canvas), now()];
  if (!times) return void drawings.set(canvas, [time, time]);
  times[times.length - 1] = time;
  if (time - (times[times.length - 2] ?? 0) > DRAWING_MS && times.push(time) > KEPT_DRAWINGS) times.shift();
}

function trackContexts(kind: string, methods: string): void {
  const prototype: CanvasRenderingContext2D | undefined = ownProperty(window, kind)?.value?.prototype;
  if (!prototype) return;
  const canvasOf = builtIn(prototype, 'canvas');
  for (const name of methods.split(' '))
    patch(prototype, name as 'fill', (call, args, context) => {
      const canvas = canvasOf(context);
      if (canvas) noteStroke(canvas);
      return call(args);
    });
}

/** A `late` tracker cannot tell a canvas that nobody draws on from one that was given to a worker before it came. */
export function trackCanvases(late: boolean): void {
  for (const [kind, methods] of Object.entries(DRAWING_METHODS)) trackContexts(kind, methods);
  patch(HTMLCanvasElement.prototype, 'transferControlToOffscreen', (call, args, canvas) => {
    offscreen.add(canvas);
    return call(args);
  });
  hearWhileTracking('canvas-times', (_, event) => {
    const [canvas] = event.composedPath();
    if (!(canvas instanceof HTMLCanvasElement) || offscreen.has(canvas)) return undefined;
    return drawings.get(canvas) ?? (late ? undefined : []);
  });
}
