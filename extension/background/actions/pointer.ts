// Real events of a mouse, or of a finger on an emulated phone, at points of the top frame's viewport.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { AGENT_TWIST, type Point } from '../../shared/page-model.ts';
import type { TabView } from '../access/tab-view.ts';
import type { ParamsOf } from '../cdp/session.ts';
import type { Pages } from '../page/pages.ts';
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
  if (view.input.animator && first) {
    await view.input.animator.moveTo({ x: first.x, y: first.y }, !!first.button);
    if (events.some(({ type }) => type === 'mousePressed')) view.input.animator.press({ x: first.x, y: first.y });
  }
  await Promise.all(events.map((event) => view.input.send('Input.dispatchMouseEvent', event)));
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

/**
 * Moves the pointer without waiting for a frame. A release of no button pushes the move through, and Chrome then drops
 * that release before any page hears of it.
 */
export function arriveAt(view: TabView, point: Point): Promise<void> {
  return sendMouse(view, move(point), { type: 'mouseReleased', ...point, button: 'none' });
}

/** The pointer must be there already. */
export function clickAt(view: TabView, point: Point, press: Press): Promise<void> {
  const presses = Array.from({ length: press.count ?? 1 }, (_, index) => ({ ...press, count: index + 1 }));
  return sendMouse(view, ...presses.flatMap((each) => [down(point, each), up(point, each)]));
}

type Touch = ParamsOf<'Input.dispatchTouchEvent'>;

export function touch(type: Touch['type'], point?: Point): Touch {
  return { type, touchPoints: point ? [{ ...point, twist: AGENT_TWIST }] : [] };
}

export async function sendTouches(view: TabView, ...touches: Touch[]): Promise<void> {
  const [{ type, touchPoints: [point] = [] } = {}] = touches;
  if (view.input.animator && point) {
    await view.input.animator.moveTo({ x: point.x, y: point.y }, true);
    if (type === 'touchStart') view.input.animator.press({ x: point.x, y: point.y });
  }
  await Promise.all(touches.map((each) => view.input.send('Input.dispatchTouchEvent', each)));
}

/** Sent together, so that a slow page cannot make a long press of it. */
export function tapAt(view: TabView, point: Point): Promise<void> {
  return sendTouches(view, touch('touchStart', point), touch('touchEnd'));
}

/** Chrome on a desktop takes any sideways swipe for "back", where a phone takes only one from its edge. */
export async function withoutSwipeNavigation(pages: Pages, swipe: () => Promise<void>): Promise<void> {
  const css = ':root { overscroll-behavior: contain !important }';
  const style = { target: { tabId: pages.view.id }, css, origin: 'USER' } as const;
  try {
    await pages.view.ask(browser.scripting.insertCSS(style));
    await (await pages.of()).call('nextFrame');
    await swipe();
  } finally {
    browser.scripting.removeCSS(style).catch(ignore);
  }
}
