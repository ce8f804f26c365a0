// click and hover.
import type { Action } from '../actions/action.ts';
import { pointOf, spotFor } from '../actions/aiming.ts';
import { clickOn } from '../actions/clicking.ts';
import { clickAt, move, sendMouse } from '../actions/pointer.ts';
import { findTarget, needTarget, stepTarget, type Target } from '../page/target.ts';
import { actionTool } from './tool.ts';

async function selectText(action: Action, target: Target, text: string): Promise<undefined> {
  const { pages, view } = action;
  const { page, id } = target;
  const edgeInEditor = async (edge: 'start' | 'end') => {
    const found = await page.call('phraseEdgeInEditor', id, text, edge);
    return found && spotFor(pages, { ...target, id: found.id, ref: undefined }, found.offset, {});
  };
  const start = await edgeInEditor('start');
  const { point } = start ?? (await spotFor(pages, target, await page.call('phraseOffset', id, text), {}));
  const [selected] = await Promise.all([stepTarget(target), action.begin()]);
  await action.attempt({ kind: 'select text', target: selected, text }, undefined, async () => {
    if (start) {
      await clickAt(view, point, {});
      // The click may have had the editor draw the line anew.
      const end = await edgeInEditor('end');
      if (end) await clickAt(view, end.point, { modifiers: ['Shift'] });
    } else {
      await sendMouse(view, move(point));
      await page.call('selectPhrase', id, text);
    }
  });
}

export const click = actionTool<'click'>({ doing: 'clicking', doingTo: 'clicking' }, async (action, args, call) => {
  const { pages } = action;
  if (args.selectText) return selectText(action, await needTarget(pages, args, true), args.selectText);
  const offset = pointOf(args);
  // `begin` takes a round trip, as finding the element does, so the two go together. If the element must be waited for,
  // `clickOn` begins again.
  const [target] = await Promise.all([findTarget(pages, args, true), action.begin()]);
  call.workingOn(target);
  return clickOn(action, target, offset, args);
});

export const hover = actionTool<'hover'>({ doing: 'pointing', doingTo: 'pointing at' }, async (action, args, call) => {
  const offset = pointOf(args);
  const target = await findTarget(action.pages, args, true);
  call.workingOn(target);
  const { point, hit, holders } = await spotFor(action.pages, target, offset, { needsStill: true });
  const [hovered] = await Promise.all([
    stepTarget(target ?? hit, { pointer: 'move', offset, holders }),
    action.begin(),
  ]);
  action.record({ kind: 'hover', target: hovered });
  // Some tooltips wait for movement within the element.
  await sendMouse(action.view, move({ x: point.x - 0.5, y: point.y }), move(point));
  return undefined;
});
