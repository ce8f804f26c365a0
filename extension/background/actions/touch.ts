// A finger on an emulated phone, at points of the top frame's viewport.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { AGENT_TWIST, type Point } from '../../shared/page-model.ts';
import type { TabView } from '../access/tab-view.ts';
import type { ParamsOf } from '../cdp/session.ts';
import type { Pages } from '../page/pages.ts';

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
