// What changed on the page since the agent last saw it, or a snapshot if that is shorter or the page is new.
import { SNAPSHOT_CHARS } from '../../../protocol/limits.ts';
import type { Change, PageChanges } from '../../shared/page-model.ts';
import { isPdf } from '../cdp/frames.ts';
import type { FrameChanges, PageReport, ShownChange, Snapshot } from '../model/elements.ts';
import type { Page } from './page.ts';
import type { Pages } from './pages.ts';
import { discoverListeners } from './pointer-listeners.ts';
import { type SnapshotOptions, takeSnapshot } from './snapshot.ts';
import type { Target } from './target.ts';

const NEW_FRAME_CHARS = 4000;

export interface ChangeOptions {
  budget: number;
  actedOn?: Target;
  /** The reader has just swept the pages for changes that raise no mutation. */
  swept?: boolean;
}

/** A snapshot of the whole tab, from which later changes count. */
export async function wholePage(
  pages: Pages,
  budget: number,
  options: Partial<SnapshotOptions> = {},
): Promise<PageReport> {
  const { top } = pages.view;
  if (isPdf(top)) return { kind: 'file', type: 'PDF' };
  if (/^image\/(?!svg)/.test(top.mimeType ?? '')) return { kind: 'file', type: 'picture' };
  const maxChars = Math.min(options.maxChars ?? SNAPSHOT_CHARS, budget);
  return { kind: 'snapshot', snapshot: await takeSnapshot(pages, await pages.of(), { ...options, maxChars }) };
}

function shownChanges(page: Page, found: PageChanges): FrameChanges {
  const show = ({ sign, line, after, alike }: Change): ShownChange => ({
    sign,
    alike,
    after: after && page.showLine(after),
    line: sign === '-' ? page.showPastLine(line) : page.showLine(line),
  });
  return {
    ...found,
    changes: found.changes.map(show),
    cameAndWent: found.cameAndWent.map((line) => page.showPastLine(line)),
    redrawn: found.redrawn.map((line) => page.showLine(line)),
    order: found.order.map((line) => page.showLine(line)),
    visualChanges: found.visualChanges.map((change) => ({
      ...change,
      item: change.item && page.showName(change.item),
      site: page.site,
    })),
    focus: found.focus && page.showName(found.focus),
    selfChanging: found.selfChanging.map(show),
  };
}

function isQuiet({ changes, cameAndWent, redrawn, order, visualChanges, selfChanging, focus }: PageChanges): boolean {
  return (
    [changes, cameAndWent, redrawn, order, visualChanges, selfChanging].every(({ length }) => length === 0) && !focus
  );
}

export async function pageChanges(pages: Pages, { budget, actedOn, swept }: ChangeOptions): Promise<PageReport> {
  if (isPdf(pages.view.top)) return wholePage(pages, budget);
  const agentId = pages.view.agent.id;
  const taken = await pages.inEvery(async (page) => {
    const targetId = page === actedOn?.page ? actedOn.id : undefined;
    const found = await page.call('takeChangesOrNewElements', agentId, targetId, !swept);
    if (found !== 'new elements') return { page, found };
    await discoverListeners(page, 'new elements').catch(pages.logAndIgnore);
    return { page, found: await page.call('takeChanges', agentId, targetId) };
  });
  const top = taken[0]?.found;
  if (!top || top.snapshotIsShorter) return wholePage(pages, budget, { justRead: !!top });
  const frames: (FrameChanges | Snapshot)[] = [];
  for (const { page, found } of taken) {
    if ((found && isQuiet(found)) || !(await page.isShown().catch(pages.logAndIgnore))) continue;
    frames.push(found ? shownChanges(page, found) : await takeSnapshot(pages, page, { maxChars: NEW_FRAME_CHARS }));
  }
  return { kind: 'changes', frames };
}
