// The part of a report that shows the page: its changes, or a snapshot where that says it better.
import { ignore } from '../../../protocol/async.ts';
import { SNAPSHOT_CHARS } from '../../../protocol/limits.ts';
import type { Change, PageChanges } from '../../shared/page-model.ts';
import { counted } from '../../shared/text.ts';
import type { TabCall } from '../call.ts';
import { discoverListeners } from '../page/listeners.ts';
import { inEveryFrame, isFrameShown, type Page, pageOf } from '../page/page.ts';
import { type SnapshotOptions, takeSnapshot } from '../page/snapshot.ts';
import type { Target } from '../page/target.ts';
import { formatItem, formatLine, formatPastLine } from '../reply/elements.ts';
import { block, type Section } from '../reply/render.ts';

const NEW_FRAME_CHARS = 4000;

export interface ChangeOptions {
  actedOn?: Target;
  /** The pages have just been searched for changes that raise no mutation. */
  swept?: boolean;
  maxChars?: number;
}

/** A snapshot of the whole tab, from which later changes count. */
export async function snapshotSection(
  { agent, tab, room }: TabCall,
  options: Partial<SnapshotOptions> = {},
): Promise<Section> {
  const maxChars = Math.min(options.maxChars ?? SNAPSHOT_CHARS, room);
  const { lines, scroll } = await takeSnapshot(agent.id, await pageOf(tab), { ...options, maxChars });
  return block(scroll ? `page, ${scroll}:` : 'page:', lines) ?? 'the page is empty';
}

function changeLine(agentId: string, page: Page, { sign, line }: Change): string {
  return `${sign === '>' ? 'moved:' : sign} ${sign === '-' ? formatPastLine(page, line) : formatLine(agentId, page, line)}`;
}

function linesOf(agentId: string, page: Page, found: PageChanges): string[] {
  const { changes, omitted, restless, restlessCount, cameAndWent, redrawn, focus } = found;
  return [
    ...changes.map((change) => changeLine(agentId, page, change)),
    omitted > 0 && `… ${counted(omitted, 'more change')}; see snapshot`,
    ...cameAndWent.map((line) => `came and went: ${formatPastLine(page, line)}`),
    redrawn > 0 && `${counted(redrawn, 'line')} redrawn with the same text and new elements`,
    focus &&
      `focus: ${formatItem(agentId, page, { id: focus.id, role: focus.role, name: focus.name, hint: focus.hint })}`,
    ...restless.map((change) => `changing by itself: ${changeLine(agentId, page, change)}`),
    restlessCount > restless.length && `… ${restlessCount - restless.length} more changing by themselves`,
  ].filter((line) => typeof line === 'string');
}

async function changesIn(page: Page, actedOn: number | undefined, sweep: boolean): Promise<PageChanges | undefined> {
  const found = await page.call('takeChangesOrNewcomers', actedOn, sweep);
  if (found !== 'newcomers') return found;
  await discoverListeners(page, 'newcomers').catch(ignore);
  return page.call('takeChanges', actedOn);
}

export async function changeSections(call: TabCall, { actedOn, swept, maxChars }: ChangeOptions): Promise<Section[]> {
  const { agent, tab } = call;
  const frames = await inEveryFrame(tab, async (page) => ({
    page,
    found: await changesIn(page, page === actedOn?.page ? actedOn.id : undefined, !swept),
  }));
  const top = frames[0]?.found;
  if (!top || top.snapshotIsShorter) return [await snapshotSection(call, { maxChars })];
  const lines: string[] = [];
  let changed = false;
  for (const { page, found } of frames) {
    const quiet =
      found &&
      found.changes.length + found.cameAndWent.length + found.redrawn + found.restlessCount === 0 &&
      !found.focus;
    if (quiet || !(await isFrameShown(page).catch(() => false))) continue;
    const own = found
      ? linesOf(agent.id, page, found)
      : (await takeSnapshot(agent.id, page, { maxChars: NEW_FRAME_CHARS })).lines.map((line) => `+ ${line}`);
    changed ||= !found || own.length > Math.min(found.restlessCount, found.restless.length + 1);
    lines.push(...own);
  }
  return [changed ? block('changes:', lines) : ['nothing changed on the page', ...lines].join('\n')];
}
