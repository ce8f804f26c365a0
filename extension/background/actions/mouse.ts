// Real pointer events, at points of the top frame's viewport.
import { AGENT_TWIST, type Point } from '../../shared/page-model.ts';
import type { TabView } from '../access/tab-view.ts';
import type { ParamsOf } from '../cdp/session.ts';
import { bitsOf, type Modifier } from './keys.ts';

type PointerInput = ParamsOf<'Input.dispatchMouseEvent'>;

export interface Press {
  button?: 'left' | 'right' | 'middle';
  count?: number;
  modifiers?: Modifier[];
}

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

/** Sent together: Chrome holds a lone move back until the next frame, but lets it through when a press follows. */
export async function sendMouse(view: TabView, ...events: PointerInput[]): Promise<void> {
  const [first] = events;
  if (view.presenter && first) {
    await view.presenter.moveTo({ x: first.x, y: first.y }, !!first.button);
    if (events.some(({ type }) => type === 'mousePressed')) view.presenter.press({ x: first.x, y: first.y });
  }
  await Promise.all(events.map((event) => view.sendInput('Input.dispatchMouseEvent', event)));
}

export function move(point: Point, dragging = false): PointerInput {
  return {
    type: 'mouseMoved',
    ...point,
    twist: AGENT_TWIST,
    ...(dragging && { button: 'left', buttons: 1, force: 0.5 }),
  };
}

export function down(point: Point, { button = 'left', count = 1, modifiers = [] }: Press = {}): PointerInput {
  return {
    type: 'mousePressed',
    ...point,
    button,
    buttons: BUTTON_BITS[button],
    clickCount: count,
    modifiers: bitsOf(modifiers),
    force: 0.5,
    twist: AGENT_TWIST,
  };
}

export function up(point: Point, press: Press = {}): PointerInput {
  return { ...down(point, press), type: 'mouseReleased', buttons: 0, force: 0 };
}

/** The pointer must be there already. */
export function clickAt(view: TabView, point: Point, press: Press): Promise<void> {
  const presses = Array.from({ length: press.count ?? 1 }, (_, index) => ({ ...press, count: index + 1 }));
  return sendMouse(view, ...presses.flatMap((each) => [down(point, each), up(point, each)]));
}
