// Where keys go.
import { TabwireError } from '../../../protocol/errors.ts';
import type { TabCall } from '../call.ts';
import { isFrameShown, type Page, pageOf } from '../page/page.ts';
import { nameOf, type Target } from '../page/target.ts';
import type { Tab } from '../tab/tab.ts';
import { aimAt, type Blocked, whenUsable } from './aiming.ts';

/** The innermost document with the focus, and its focused element. A frame that is out of reach refuses keys. */
export async function focused(tab: Tab): Promise<{ page: Page; target?: Target }> {
  for (let page = await pageOf(tab); ; ) {
    const state = await page.call('focusState');
    const frame = state?.isFrame ? await page.frameIn(state.item.id) : undefined;
    if (!frame) return { page, target: state && { page, id: state.item.id, item: state.item } };
    page = await pageOf(tab, frame);
  }
}

/** Waits until a user could work with the element, and brings it into view. */
export async function untilWorkable(call: TabCall, target: Target, id: number, mustBeWritable: boolean): Promise<void> {
  const { page } = target;
  await whenUsable(call, target, async (): Promise<Blocked | object> => {
    const obstacle = await page.call('checkField', id, mustBeWritable);
    if (obstacle) return { obstacle, page };
    if (!page.frame.parent) return {};
    return (await isFrameShown(page))
      ? aimAt({ ...target, id }, {}).then((spot) => ('obstacle' in spot && spot.page !== page ? spot : {}))
      : { obstacle: { reason: 'hidden' }, page };
  });
}

export async function takeFocus(call: TabCall, target: Target, id = target.id): Promise<void> {
  const { page } = target;
  if (!(await page.call('focus', id))) {
    throw new TabwireError(
      `${nameOf(call, target)} does not take the focus, so no key was sent. Click it first, then leave the element out.`,
    );
  }
  // The browser learns a moment later that another process has the focus.
  if (call.tab.connection.frameSessions.length > 1) await page.call('nextFrame');
}
