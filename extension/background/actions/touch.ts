// A finger on an emulated phone, at points of the top frame's viewport.
import { AGENT_TWIST, type Point } from '../../shared/page-model.ts';
import type { TabView } from '../access/tab-view.ts';
import type { ParamsOf } from '../cdp/session.ts';

type Touch = ParamsOf<'Input.dispatchTouchEvent'>;

export function touch(type: Touch['type'], point?: Point): Touch {
  return { type, touchPoints: point ? [{ ...point, twist: AGENT_TWIST }] : [] };
}

export async function sendTouches(view: TabView, ...touches: Touch[]): Promise<void> {
  const [{ type, touchPoints: [point] = [] } = {}] = touches;
  if (view.presenter && point) {
    await view.presenter.moveTo({ x: point.x, y: point.y }, true);
    if (type === 'touchStart') view.presenter.press({ x: point.x, y: point.y });
  }
  await Promise.all(touches.map((each) => view.sendInput('Input.dispatchTouchEvent', each)));
}

/** Sent together, so that a slow page cannot make a long press of it. */
export function tapAt(view: TabView, point: Point): Promise<void> {
  return sendTouches(view, touch('touchStart', point), touch('touchEnd'));
}
