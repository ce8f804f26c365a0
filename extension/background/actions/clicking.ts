// A click that lands on its element or on nothing, and is sent once.
import type { Point } from '../../shared/page-model.ts';
import { say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { isPlainClick } from '../model/emulation.ts';
import type { Remark } from '../model/step.ts';
import { confirmUnchanged, nameOf, stepTarget, type Target } from '../page/target.ts';
import type { Action, Performed } from './action.ts';
import { spotFor } from './aiming.ts';
import { COMMAND_KEY } from './keyboard.ts';
import type { Modifier } from './keys.ts';
import { arriveAt, clickAt, type Press, tapAt } from './pointer.ts';

/** How often the pointer goes after an element that has moved. The press itself is never repeated. */
const MOVES = 4;

export async function clickOn(
  action: Action,
  target: Target | undefined,
  offset: Point | undefined,
  given: Omit<Press, 'modifiers'> & { modifiers?: (Modifier | 'Mod')[] },
): Promise<Performed | undefined> {
  const { pages, view } = action;
  const modifiers = given.modifiers?.map((name) => (name === 'Mod' ? COMMAND_KEY : name));
  const press = { ...given, modifiers };
  const isTap = view.isMobile && isPlainClick(press);
  // The guard swallows a press that would land on another element. Without frames, it is armed in the same round trip
  // as the aim.
  const alone = !view.hasFramesIn();
  for (let attempt = 1; attempt <= MOVES; attempt++) {
    const options = { needsEnabled: true, needsStill: true, guard: alone };
    const { point, hit, around, cover, holders } = await spotFor(pages, target, offset, options);
    const guarded = [hit.page, ...(hit === target ? around : [])];
    const armed = alone && hit === target;
    let isPressed = false;
    try {
      const [clicked] = await Promise.all([
        stepTarget(target ?? hit, { pointer: 'click', offset, holders }),
        action.begin(),
        ...(armed ? [] : guarded).map((page) =>
          page.call('armGuard', page === hit.page ? (target ? hit.id : 'anything') : undefined),
        ),
      ]);
      const { button, count } = press;
      action.record({ kind: 'click', target: clicked, button, count, offset, modifiers }, hit);
      // The pointer's arrival may move the element, or bring up something that covers it.
      if (!isTap) await arriveAt(view, point);
      isPressed = !(await Promise.all(guarded.map((page) => page.call('pointerHasMissed')))).includes(true);
      if (isPressed) await (isTap ? tapAt(view, point) : clickAt(view, point, press));
    } catch (error) {
      for (const page of guarded) page.post('disarmGuard');
      if (!isPressed) action.retract();
      throw error;
    }
    // If the tab is leaving the page, the click has landed, so the guards' answers are not waited for.
    const disarming = Promise.all(
      guarded.map((page) => page.call('disarmGuard', isTap && page === hit.page).catch(pages.logAndIgnore)),
    );
    const landings = await view.askUnless(disarming, () => !!view.loading.fetching);
    if (landings?.includes('slipped'))
      return { failure: say`It moved away between press and release, so it had the press but no click.` };
    if (isPressed && !landings?.includes('missed')) {
      const kind = landings?.[0] === 'unseen' ? 'press intercepted' : hit.item.options && 'is a select';
      const remark: Remark | undefined = kind
        ? { kind }
        : cover && target && { kind: 'middle covered', cover: target.page.show(cover) };
      return remark && { readBack: async () => remark };
    }
    action.retract();
    if (isPressed) break;
    if (target) await confirmUnchanged(target);
  }
  throw new Refusal(
    say`${target ? nameOf(target) : 'The element'} keeps moving away, or gets covered as the pointer comes, so nothing was clicked. Take a screenshot to see why.`,
  );
}
