// A click that lands on its element or on nothing.
import type { Point } from '../../shared/page-model.ts';
import { say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { confirmUnchanged, nameOf, stepTarget, type Target } from '../page/target.ts';
import type { Action, Performed } from './action.ts';
import { spotFor } from './aiming.ts';
import { clickAt, type Press } from './mouse.ts';

const ATTEMPTS = 4;

export async function clickOn(
  action: Action,
  target: Target | undefined,
  offset: Point | undefined,
  press: Press,
): Promise<Performed | undefined> {
  const { pages, view } = action;
  // Where no frame can be in the way, the page arms its guard as it aims.
  const alone = !view.hasFramesIn();
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const options = { needsEnabled: true, needsStill: true, guard: alone };
    const { point, hit, around } = await spotFor(pages, target, offset, options);
    const guarded = [hit.page, ...(hit === target ? around : [])];
    const armed = alone && hit === target;
    try {
      await Promise.all([
        action.beginUnlessJustBegun(),
        ...(armed ? [] : guarded).map((page) =>
          page.call('armGuard', page === hit.page ? (target ? hit.id : 'anything') : undefined),
        ),
      ]);
      const { button, count, modifiers } = press;
      action.record({ kind: 'click', target: stepTarget(target ?? hit), button, count, offset, modifiers }, hit);
      await clickAt(view, point, press);
    } catch (error) {
      for (const page of guarded) page.post('disarmGuard');
      throw error;
    }
    // A click that was swallowed starts no navigation.
    const disarming = Promise.all(guarded.map((page) => page.call('disarmGuard').catch(pages.carryOn)));
    const landings = await view.askUnless(disarming, () => !!view.loading.fetching);
    if (!landings?.some((landing) => landing === 'missed' || landing === 'slipped')) {
      const kind = landings?.[0] === 'unseen' ? 'press intercepted' : hit.item.options && 'is a select';
      return kind && { readBack: async () => ({ kind }) };
    }
    action.retract();
    await hit.page.call('nextFrame');
    if (target) await confirmUnchanged(target);
  }
  throw new Refusal(
    say`${target ? nameOf(target) : 'The element'} keeps moving away, or gets covered as the pointer comes, so nothing was clicked. Take a screenshot to see why.`,
  );
}
