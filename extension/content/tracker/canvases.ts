// Notes when each canvas is drawn on, which raises no mutation. Reading its pixels would change how Chrome draws it.
import { builtIn, ownProperty } from '../../shared/inert.ts';
import { CANVAS_EVENTS } from '../../shared/page-model.ts';
import { dispatch, listen } from './built-ins.ts';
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
/** When its latest drawings began, and then the time of its last stroke. */
const drawings = new WeakMap<object, number[]>();
const handedOver = new WeakSet<object>();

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

/** `late`: the page may have given a canvas to a worker before. */
export function trackCanvases(late: boolean): void {
  for (const [kind, methods] of Object.entries(DRAWING_METHODS)) trackContexts(kind, methods);
  patch(HTMLCanvasElement.prototype, 'transferControlToOffscreen', (call, args, canvas) => {
    handedOver.add(canvas);
    return call(args);
  });
  const answer = (event: Event) => {
    const [canvas] = event.composedPath();
    if (!(canvas instanceof HTMLCanvasElement) || handedOver.has(canvas) || (late && !drawings.has(canvas))) return;
    dispatch(window, new CustomEvent(CANVAS_EVENTS.answer, { detail: `${drawings.get(canvas) ?? ''}` }));
  };
  listen(window, CANVAS_EVENTS.ask, answer, { capture: true });
}
