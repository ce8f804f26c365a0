import type { Point } from '../../shared/page-model.ts';
import type { Act } from './step.ts';

/** Slows a tab's input down and shows it, for someone who watches. Points are in the top frame's viewport. */
export interface Presenter {
  /** Resolves once the drawn pointer is there. */
  moveTo(point: Point, isDragging?: boolean): Promise<void>;
  press(point: Point): void;
  announce(act: Act): void;
  /** The time between the keys of a text. */
  keyMs(characters: number): number;
}
