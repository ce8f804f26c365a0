// Which of the canvases in view were drawn on, as the tracker has seen it.
import { ask } from '../../channel.ts';
import { isInView, isVisible } from '../dom/visibility.ts';
import type { PageLine } from '../read/lines.ts';

/** What is drawn this soon after an action may still be its doing. */
const AFTER_ACTION_MS = 300;
const IDLE_MEMORY_MS = 3000;

export interface Drawing {
  canvas: Element;
  /** False where nobody can tell, or where it is drawn on all the time. */
  certain: boolean;
}

function drawingTimes(canvas: Element): number[] | undefined {
  const times = ask('canvas-times', undefined, { about: canvas });
  return Array.isArray(times) ? times.filter((time) => typeof time === 'number') : undefined;
}

/** No action ran between `idleFrom` and `since`. */
export function drawingsSince(since: number, idleFrom: number, lines: PageLine[], minSide: number): Drawing[] {
  // The lines know those in shadow roots.
  const canvases = new Set<Element>(document.getElementsByTagName('canvas'));
  for (const { owner } of lines) if (owner instanceof HTMLCanvasElement) canvases.add(owner);
  const idleStart = Math.max(idleFrom + AFTER_ACTION_MS, since - IDLE_MEMORY_MS);
  const byPlace = new Map<string, Drawing>();
  for (const canvas of canvases) {
    const box = canvas.getBoundingClientRect();
    if (Math.min(box.width, box.height) < minSide || !isInView(box) || !isVisible(canvas)) continue;
    const times = drawingTimes(canvas);
    if (times?.every((time) => time < since)) continue;
    const certain = !!times && times.filter((time) => time > idleStart && time < since).length < 3;
    // Layers are one picture to a person.
    const place = [box.x, box.y, box.width, box.height].map(Math.round).join();
    if (!byPlace.get(place)?.certain) byPlace.set(place, { canvas, certain });
  }
  return [...byPlace.values()].sort((a, b) => Number(b.certain) - Number(a.certain));
}
