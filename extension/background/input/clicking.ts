// A click that lands on its element or on nothing.
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { Point } from '../../shared/page-model.ts';
import type { Action } from '../action/action.ts';
import { confirmUnchanged, nameOf, type Target } from '../page/target.ts';
import { spotFor } from './aiming.ts';
import { clickAt, type Press } from './mouse.ts';

const ATTEMPTS = 4;

/** `describe` gives the action's summary, from what is under the pointer. */
export async function clickOn(
  action: Action,
  target: Target | undefined,
  offset: Point | undefined,
  press: Press,
  describe: (hit: Target) => string,
): Promise<void> {
  const { call, tab } = action;
  // Where no frame can be in the way, the page arms its guard as it aims.
  const alone = tab.frames.all.length === 1;
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const { point, hit, around } = await spotFor(call, target, offset, {
      needsEnabled: true,
      needsStill: true,
      guard: alone,
    });
    const guarded = [hit.page, ...(hit === target ? around : [])];
    const armed = alone && hit === target;
    await Promise.all([
      action.beginUnlessJustBegun(),
      ...(armed ? [] : guarded).map((page) =>
        page.call('armGuard', page === hit.page ? (target ? hit.id : 'anything') : undefined),
      ),
    ]);
    action.target = hit;
    action.summary = describe(target ?? hit);
    try {
      await clickAt(tab, point, press);
    } catch (error) {
      for (const page of guarded) page.post('disarmGuard');
      throw error;
    }
    // A click that was swallowed starts no navigation.
    const leaving = () => !!tab.loading.fetching;
    const landings = await tab.askUnless(
      Promise.all(guarded.map((page) => page.call('disarmGuard').catch(ignore))),
      leaving,
    );
    if (!landings?.some((landing) => landing === 'missed' || landing === 'slipped')) {
      if (hit.item.options) action.readBack = async () => 'choose from it with select_option';
      if (landings?.[0] === 'unseen') action.readBack = async () => 'the page kept the press from reaching the element';
      return;
    }
    action.summary = '';
    await hit.page.call('nextFrame');
    if (target?.ref) await confirmUnchanged(call, target.page, target.id, target.item, target.ref);
  }
  throw new TabwireError(
    `${target ? nameOf(call, target) : 'The element'} keeps moving away, or gets covered as the pointer comes, so nothing was clicked. Take a screenshot to see why.`,
  );
}
