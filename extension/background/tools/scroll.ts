import { TabwireError } from '../../../protocol/errors.ts';
import { clip, quote } from '../../shared/text.ts';
import { type Action, actionTool } from '../action/action.ts';
import { settle } from '../action/settle.ts';
import { aimAt, blockedError, spotFor } from '../input/aiming.ts';
import { move, sendMouse } from '../input/mouse.ts';
import { nextSequence } from '../journal/ring.ts';
import { type Page, pageOf } from '../page/page.ts';
import { findTarget, nameOf, type Target } from '../page/target.ts';
import { formatLine } from '../reply/elements.ts';

const SEARCH_MS = 15_000;

/** Searches down from here, then from the top. At the end of an endless list it waits for more rows. */
async function seek(action: Action, page: Page, scroller: number, text: string): Promise<void> {
  let [wrapped, endedAt] = [false, ''];
  for (const deadline = performance.now() + SEARCH_MS; performance.now() < deadline; ) {
    const sequence = nextSequence();
    const found = await page.call('seekText', scroller, text);
    if (found === 'found') return;
    if (found === 'more') continue;
    await settle(action.tab, { sequence, activity: new Map() }, 2000);
    const position = await page.call('positionOf', scroller);
    if (position === endedAt) {
      if (wrapped)
        throw new TabwireError(
          `Scrolled from top to bottom, and ${quote(clip(text, 100))} is not there. If it is in a list of its own, give that list as the element.`,
        );
      wrapped = true;
      await page.call('scrollToTop', scroller);
      await page.call('nextFrame');
    }
    endedAt = position;
  }
  throw new TabwireError(
    `${quote(clip(text, 100))} did not show in 15 s of scrolling (${await page.call('positionOf', scroller)}). Call again to go on from here.`,
  );
}

async function intoView(action: Action, target: Target): Promise<void> {
  await action.begin();
  await target.page.call('scrollIntoView', target.id, 'center');
  const spot = await aimAt(target, { mayBeCovered: true });
  if ('obstacle' in spot) throw blockedError(action.call, target, spot);
  action.summary = `scrolled ${nameOf(action.call, target)} into view`;
}

export const scroll = actionTool<'scroll'>(async (action, args) => {
  const { call, tab } = action;
  const { dx = 0, dy = 0, untilText } = args;
  const target = await findTarget(call, args, true);
  if (!untilText && !dx && !dy) {
    if (!target)
      throw new TabwireError('Say how to scroll: give dy or dx, untilText, or an element to bring into view.');
    return intoView(action, target);
  }
  const frame = target?.item.role === 'iframe' ? await target.page.frameIn(target.id) : undefined;
  const page = frame || !target ? await pageOf(tab, frame) : target.page;
  const scroller = await page.call('scrollerFor', frame ? undefined : target?.id, true);
  const what = target ? nameOf(call, target) : 'the page';
  if (untilText) {
    await action.begin();
    await seek(action, page, scroller.id, untilText);
    action.summary = `scrolled ${what} to the text`;
    // A virtual list may give the row another element as it settles.
    action.readBack = async () => {
      const line = await page.call('lineWithText', scroller.id, untilText);
      return line && `found:\n${formatLine(call.agent.id, page, line)}`;
    };
    return;
  }
  // Maps, canvases and code editors scroll by listening to the wheel.
  const spot = target && !frame && scroller.isOutside ? await spotFor(call, target, undefined, {}) : undefined;
  await action.begin();
  action.summary = `scrolled ${what}`;
  if (spot) {
    await sendMouse(tab, move(spot.point), { type: 'mouseWheel', ...spot.point, deltaX: dx, deltaY: dy });
    await page.call('nextFrame');
  } else await page.call('scrollBy', scroller.id, dx, dy);
  action.readBack = async () => {
    const position = await page.call('positionOf', scroller.id);
    if (position !== scroller.position) return `now ${position}`;
    return spot ? undefined : `it did not move (${position || 'there is nothing to scroll'})`;
  };
});
