// A button or a finger that is held down while the pointer moves. If the page starts an HTML drag, Chrome hands that
// over, and its events are sent from here.
import type { Point } from '../../shared/page-model.ts';
import type { Protocol } from '../cdp/session.ts';
import type { Pages } from '../page/pages.ts';
import { targetAt } from './aiming.ts';
import { down, move, type Press, sendMouse, sendTouches, touch, up, withoutSwipeNavigation } from './pointer.ts';

export function between(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

export class Drag {
  at: Point;
  readonly #pages: Pages;
  readonly #press: Press;
  readonly #byFinger: boolean;
  #data: Protocol.Input.DragData | undefined;
  #stopListening: (() => void) | undefined;
  #entered = false;
  #dropped = false;

  constructor(pages: Pages, from: Point, { byFinger = false, ...press }: Press & { byFinger?: boolean }) {
    this.#byFinger = byFinger;
    this.#pages = pages;
    this.at = from;
    this.#press = press;
  }

  /** Presses, lets `steer` move the pointer, and lets go. */
  run(steer: () => Promise<void>): Promise<void> {
    const whole = () =>
      this.begin()
        .then(steer)
        .then(() => this.drop())
        .finally(() => this.end());
    return this.#byFinger ? withoutSwipeNavigation(this.#pages, whole) : whole();
  }

  async begin(): Promise<void> {
    const { view } = this.#pages;
    this.#stopListening = view.on('Input.dragIntercepted', ({ data }) => {
      this.#data = data;
    });
    await view.send('Input.setInterceptDrags', { enabled: true });
    if (this.#byFinger) await sendTouches(view, touch('touchStart', this.at));
    else await sendMouse(view, move(this.at), down(this.at, this.#press));
  }

  /** Each move takes a frame, which is what the page needs to follow it. */
  async moveTo(point: Point): Promise<void> {
    const { view } = this.#pages;
    const { button, buttons, modifiers } = down(point, this.#press);
    this.at = point;
    if (this.#byFinger) return sendTouches(view, touch('touchMove', point));
    if (!this.#data) return sendMouse(view, { ...move(point, true), button, buttons, modifiers });
    await view.input.animator?.moveTo(point, true);
    if (!this.#entered) await this.#dragEvent('dragEnter');
    this.#entered = true;
    await this.#dragEvent('dragOver');
    await (await this.#pages.of()).call('nextFrame');
  }

  async glideTo(point: Point, steps: number): Promise<void> {
    const from = this.at;
    for (let step = 1; step <= steps; step++) await this.moveTo(between(from, point, step / steps));
  }

  async drop(): Promise<void> {
    const { view } = this.#pages;
    if (view.hasFramesIn()) await targetAt(this.#pages, this.at);
    // A page takes a drop only on an element that has had a `dragover`.
    if (this.#data && !this.#entered) await this.moveTo(this.at);
    if (this.#data) await this.#dragEvent('drop');
    this.#dropped = true;
    await (this.#byFinger ? sendTouches(view, touch('touchEnd')) : sendMouse(view, up(this.at, this.#press)));
  }

  /** Must be called in any case. A drag that was not dropped is cancelled. */
  end(): void {
    const { view } = this.#pages;
    this.#stopListening?.();
    if (!this.#dropped && this.#byFinger) view.post('Input.dispatchTouchEvent', touch('touchCancel'));
    else if (!this.#dropped) {
      view.post('Input.cancelDragging');
      view.post('Input.dispatchMouseEvent', up(this.at, this.#press));
    }
    view.post('Input.setInterceptDrags', { enabled: false });
  }

  async #dragEvent(type: 'dragEnter' | 'dragOver' | 'drop'): Promise<void> {
    // A page can put the path of a local file into a drag, and the drop would hand it that file.
    if (this.#data)
      await this.#pages.view.input.send('Input.dispatchDragEvent', {
        type,
        ...this.at,
        data: { ...this.#data, files: undefined },
      });
  }
}
