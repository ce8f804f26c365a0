// Finds and moves the focus, which decides where keys go.
import { say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Page } from '../page/page.ts';
import type { Pages } from '../page/pages.ts';
import { nameOf, type Target } from '../page/target.ts';
import { aimAt, type Blocked, whenUsable } from './aiming.ts';

/** The innermost document with the focus, and its focused element. Throws if that frame is out of reach. */
export async function focused(pages: Pages): Promise<{ page: Page; target?: Target }> {
  for (let page = await pages.of(); ; ) {
    const state = await page.call('focusState');
    const frame = state?.isFrame ? await page.frameIn(state.item.id) : undefined;
    if (!frame) return { page, target: state && { page, id: state.item.id, item: state.item } };
    page = await pages.of(frame);
  }
}

/** For keys that name no element: they are meant for where the agent last saw the focus. */
export async function focusAsSeen(pages: Pages): Promise<Target | undefined> {
  const { view } = pages;
  const { target } = await focused(pages);
  const moved = view.input.othersGaveInput
    ? await pages.inEvery((page) => page.call('focusMovedFor', view.agent.id))
    : [];
  if (!moved.includes(true)) return target;
  throw new Refusal(
    say`The user or another agent has moved the focus${target && say` to ${nameOf(target)}`}, so no key was sent. Give the ref or selector of the element that you mean.`,
  );
}

/** Waits until a user could work with the element, and brings it into view. */
export async function untilWorkable(pages: Pages, target: Target, id: number, mustBeWritable: boolean): Promise<void> {
  const { page } = target;
  await whenUsable(target, async (): Promise<Blocked | object> => {
    const obstacle = await page.call('checkField', id, mustBeWritable);
    if (obstacle) return { obstacle, page };
    if (!page.frame.parent) return {};
    if (!(await page.isShown())) return { obstacle: { reason: 'hidden' }, page };
    const spot = await aimAt(pages, { ...target, id }, {});
    return 'obstacle' in spot && spot.page !== page ? spot : {};
  });
  const { animator } = pages.view.input;
  if (!animator) return;
  const { x, y, width, height } = await page.boxInTab(await page.call('box', id));
  // The drawn pointer goes to the field's far corner, where it will not hide the text.
  await animator.moveTo({ x: x + width * 0.85, y: y + height * 0.7 });
}

export async function takeFocus(target: Target, id = target.id): Promise<void> {
  const { page } = target;
  if (!(await page.call('focus', id))) {
    throw new Refusal(
      say`${nameOf(target)} does not take the focus, so no key was sent. Click it first, then leave the element out.`,
    );
  }
  // The browser learns a moment later that another process has the focus.
  if (page.view.spansProcesses) await page.call('nextFrame');
}
