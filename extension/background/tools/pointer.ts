import { clip, quote } from '../../shared/text.ts';
import { actionTool } from '../action/action.ts';
import type { TabCall } from '../call.ts';
import { pointOf, spotFor } from '../input/aiming.ts';
import { clickOn } from '../input/clicking.ts';
import { move, sendMouse } from '../input/mouse.ts';
import { findTarget, nameOf, needTarget, type Target } from '../page/target.ts';

const VERBS = ['clicked', 'double-clicked', 'triple-clicked'];

/** Such as "clicking Save", for the popup. */
export function announce(call: TabCall, verb: string, target: Target | undefined): void {
  // Text has no label; its name would be whatever is written there.
  if (target) call.doing(`${verb} ${(target.item.role !== 'text' && clip(target.item.name, 40)) || target.item.role}`);
}

export const click = actionTool<'click'>(async (action, args) => {
  const { call } = action;
  const { button = 'left', count = 1, selectText } = args;
  if (selectText) {
    const target = await needTarget(call, args, true);
    const offset = await target.page.call('phraseOffset', target.id, selectText);
    const { point } = await spotFor(call, target, offset, {});
    await action.begin();
    action.summary = `selected ${quote(clip(selectText, 100))} in ${nameOf(call, target)}`;
    await sendMouse(action.tab, move(point));
    return target.page.call('selectPhrase', target.id, selectText);
  }
  const offset = pointOf(args);
  // Marking the moment takes as long as finding the element, and most elements are ready at once.
  const [target] = await Promise.all([findTarget(call, args, true), action.begin()]);
  announce(call, 'clicking', target);
  const verb = button === 'left' ? VERBS[count - 1] : `${button}-clicked`;
  await clickOn(
    action,
    target,
    offset,
    args,
    (hit) => `${verb} ${nameOf(call, hit)}${offset ? ` at ${offset.x},${offset.y}` : ''}`,
  );
});

export const hover = actionTool<'hover'>(async (action, args) => {
  const { call } = action;
  const offset = pointOf(args);
  const target = await findTarget(call, args, true);
  announce(call, 'pointing at', target);
  const { point, hit } = await spotFor(call, target, offset, { needsStill: true });
  await action.begin();
  action.summary = `hovered over ${nameOf(call, target ?? hit)}`;
  // Some tooltips wait for movement within the element.
  await sendMouse(action.tab, move({ x: point.x - 0.5, y: point.y }), move(point));
});
