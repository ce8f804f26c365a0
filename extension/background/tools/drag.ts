// Drags with real pointer events, or on a phone with a finger.
import { TabwireError } from '../../../protocol/errors.ts';
import type { Point } from '../../shared/page-model.ts';
import type { Action } from '../actions/action.ts';
import { aimAt, blockedError, spotFor } from '../actions/aiming.ts';
import { between, Drag } from '../actions/dragging.ts';
import { callOn } from '../cdp/page-functions.ts';
import { findTarget, stepTarget, type Target } from '../page/target.ts';
import { awaitTimers } from '../page/tracker.ts';
import { actionTool } from './tool.ts';

/** Libraries start a drag only after the pointer has moved a few pixels. */
const START_PX = 12;
const STEPS = 8;
/** Some libraries start it only once the button has been held. A timer that is longer than this is for a long press. */
const HOLD_MS = 350;

/** Runs in the page. */
function isHtmlDraggable(this: Element): boolean {
  return !!this.closest?.('[draggable=true]');
}

/** Chrome begins an HTML drag only for the mouse, unless it really runs on a phone. */
async function takesFinger({ view }: Action, { page, id }: Target): Promise<boolean> {
  if (!view.isMobile) return false;
  const element = { session: page.session, objectId: await page.mainHandle(id), via: view };
  return (await callOn(element, isHtmlDraggable, [])).result.value !== true;
}

async function dragOnto(action: Action, source: Target, destination: Target): Promise<undefined> {
  const { pages } = action;
  await spotFor(pages, destination, undefined, {});
  const from = (await spotFor(pages, source, undefined, { needsEnabled: true, needsStill: true })).point;
  const both = await aimAt(pages, destination, { noScrolling: true });
  const drag = new Drag(pages, from, { byFinger: await takesFinger(action, source) });
  const [target, to] = await Promise.all([
    stepTarget(source, { pointer: 'move' }),
    stepTarget(destination, { pointer: 'move' }),
    action.begin(),
  ]);
  action.record({ kind: 'drag', target, to });
  await drag.run(async () => {
    await action.view.ask(awaitTimers(source.page.frame, HOLD_MS));
    const towards = 'point' in both ? both.point : { x: from.x, y: from.y + START_PX };
    await drag.glideTo(
      between(from, towards, Math.min(1, START_PX / (Math.hypot(towards.x - from.x, towards.y - from.y) || 1))),
      2,
    );
    // A sortable list moves its items as the drag goes on, so the goal is where the destination was at first.
    const spot = 'point' in both ? both : await aimAt(pages, destination, { mayBeCovered: true });
    if (!('point' in spot)) throw blockedError(destination, spot);
    const goal = spot.point;
    await drag.glideTo(goal, STEPS);
    // Some lists swap only once the pointer is past the middle, and some look at it on a timer.
    const beyond = between(from, goal, 1 + 2 / (Math.hypot(goal.x - from.x, goal.y - from.y) || 1));
    for (let rest = 0; rest < 5; rest++) await drag.moveTo(rest === 0 ? goal : beyond);
  });
}

async function dragAlong(action: Action, source: Target | undefined, path: Point[]): Promise<undefined> {
  const { pages } = action;
  // One point is where to drag the element to. Several are the whole stroke.
  const first = path.length > 1 || !source ? path[0] : undefined;
  const { point: from, hit } = await spotFor(pages, source, first, { needsEnabled: true });
  const corner = source && !first ? await source.page.call('box', source.id) : undefined;
  const start = first ?? { x: (corner?.width ?? 0) / 2, y: (corner?.height ?? 0) / 2 };
  const points = path.slice(first ? 1 : 0).map(({ x, y }) => ({ x: from.x + x - start.x, y: from.y + y - start.y }));
  if (points.length === 0) throw new TabwireError('Without an element, path needs at least two points.');
  const drag = new Drag(pages, from, { byFinger: await takesFinger(action, source ?? hit) });
  const [target] = await Promise.all([stepTarget(source ?? hit), action.begin()]);
  const stroke = source && (first ? path : [start, ...path]);
  action.record({ kind: 'drag', target, to: path, stroke });
  await drag.run(async () => {
    for (const point of points) await drag.glideTo(point, Math.ceil(STEPS / points.length));
  });
}

export const drag = actionTool<'drag'>({ doing: 'dragging', doingTo: 'dragging' }, async (action, args, call) => {
  const { pages } = action;
  const { toRef, toSelector, path } = args;
  if ([toRef, toSelector, path].filter(Boolean).length !== 1)
    throw new TabwireError('Say where to: give one of toRef, toSelector and path.');
  const source = await findTarget(pages, args, true);
  call.workingOn(source);
  if (path) return dragAlong(action, source, path);
  const destination = await findTarget(pages, { ref: toRef, selector: toSelector }, true);
  if (!source || !destination) throw new TabwireError('Say what to drag: give a ref or a selector.');
  return dragOnto(action, source, destination);
});
