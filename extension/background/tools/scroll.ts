import { TabwireError } from '../../../protocol/errors.ts';
import { own, quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Action } from '../actions/action.ts';
import { aimAt, blockedError, spotFor } from '../actions/aiming.ts';
import { move, sendMouse } from '../actions/pointer.ts';
import { settle } from '../actions/settle.ts';
import type { Page } from '../page/page.ts';
import type { Pages } from '../page/pages.ts';
import { findTarget, stepTarget, type Target } from '../page/target.ts';
import { actionTool } from './tool.ts';

const SEARCH_MS = 15_000;
const MORE_ROWS_MS = 2000;

interface Scrolling {
  page: Page;
  scroller: number;
}

/** Brings the text into view if a frame in the page has it, such as a lazy one that has loaded on the way. */
async function seekInFrames(pages: Pages, outer: Page, text: string): Promise<Scrolling | undefined> {
  const seekIn = async (page: Page) => {
    const owner = (await page.call('isPresent', undefined, text)) && (await page.isShown()) && (await page.owner());
    if (!owner) return undefined;
    await owner.page.call('scrollIntoView', owner.id, 'center');
    const { id: scroller } = await page.call('scrollerFor', undefined, true);
    return (await page.call('seekText', scroller, text, 'down')) === 'found' ? { page, scroller } : undefined;
  };
  for (const frame of pages.view.frames.filter(({ parent }) => parent === outer.frame)) {
    const found = await pages.inChild(frame, seekIn);
    if (found) return found;
  }
  return undefined;
}

/**
 * Searches down from here, then up from the top, where a chat loads older messages, and down again through what
 * was skipped. At either end of an endless list it waits for more rows.
 */
async function seek(pages: Pages, { page, scroller }: Scrolling, text: string): Promise<Scrolling> {
  const sought = quoted(text, { max: 100 });
  const deadline = performance.now() + SEARCH_MS;
  const start = { mark: page.view.journal.mark(), documents: page.view.loading.documents, activity: new Map() };
  for (const direction of ['down', 'up', 'down'] as const) {
    if (direction === 'up') await page.call('scrollToTop', scroller);
    for (let endedAt: string | undefined; ; ) {
      const found = await page.call('seekText', scroller, text, direction);
      if (found === 'found') return { page, scroller };
      const reached = await page.call('positionOf', scroller);
      if (performance.now() > deadline)
        throw new Refusal(
          say`${sought} did not show in ${SEARCH_MS / 1000} s of scrolling (${own(reached)}). Call again to go on from here.`,
        );
      if (found === 'more') continue;
      await settle(pages, start, { maxMs: MORE_ROWS_MS });
      const inFrame = await seekInFrames(pages, page, text);
      if (inFrame) return inFrame;
      const position = await page.call('positionOf', scroller);
      if (position === endedAt && position === reached) break;
      endedAt = position;
    }
  }
  throw new Refusal(
    say`Scrolled from top to bottom, and ${sought} is not there. If it is in a list of its own, give that list as the element.`,
  );
}

async function intoView(action: Action, target: Target): Promise<undefined> {
  const [sought] = await Promise.all([stepTarget(target), action.begin()]);
  await target.page.call('scrollIntoView', target.id, 'center');
  const spot = await aimAt(action.pages, target, { mayBeCovered: true });
  if ('obstacle' in spot) throw blockedError(target, spot);
  action.record({ kind: 'scroll', target: sought, to: 'view' });
}

export const scroll = actionTool<'scroll'>({ doing: 'scrolling' }, async (action, args) => {
  const { pages, view } = action;
  const { dx = 0, dy = 0, untilText } = args;
  const target = await findTarget(pages, args, true);
  if (!untilText && !dx && !dy) {
    if (!target)
      throw new TabwireError('Say how to scroll: give dy or dx, untilText, or an element to bring into view.');
    return intoView(action, target);
  }
  const frame = target?.item.role === 'iframe' ? await target.page.frameIn(target.id) : undefined;
  const page = frame || !target ? await pages.of(frame) : target.page;
  const scroller = await page.call('scrollerFor', frame ? undefined : target?.id, true);
  const [given, place] = await Promise.all([target && stepTarget(target), page.specTargetOf({ id: scroller.id })]);
  const act = { kind: 'scroll', target: given, scroller: place } as const;
  if (untilText) {
    await action.begin();
    const found = await seek(pages, { page, scroller: scroller.id }, untilText);
    action.record({ ...act, to: 'text', until: { text: untilText, top: await page.call('scrollTopOf', scroller.id) } });
    return {
      // A virtual list may give the row another element as it settles.
      async readBack() {
        const line = await found.page.call('lineWithText', found.scroller, untilText);
        return line && { kind: 'found', line: found.page.showLine(line) };
      },
    };
  }
  // Maps, canvases and code editors scroll by listening to the wheel.
  const spot = target && !frame && scroller.isOutside ? await spotFor(pages, target, undefined, {}) : undefined;
  await action.begin();
  action.record({ ...act, by: { x: dx, y: dy }, scroller: spot ? undefined : place });
  if (spot) {
    await sendMouse(view, move(spot.point), { type: 'mouseWheel', ...spot.point, deltaX: dx, deltaY: dy });
    await page.call('nextFrame');
  } else await page.call('scrollBy', scroller.id, dx, dy);
  return {
    async readBack() {
      const position = await page.call('positionOf', scroller.id);
      if (position !== scroller.position) return { kind: 'scrolled', position };
      return spot ? undefined : { kind: 'not scrolled', position };
    },
  };
});
