// Joins the listings of a tab's frames into one snapshot, and fits it into a reply.
import { TabwireError } from '../../../protocol/errors.ts';
import type { ListingOptions } from '../../content/page/listing.ts';
import type { Line, Point } from '../../shared/page-model.ts';
import { counted } from '../../shared/text.ts';
import { formatLine } from '../reply/elements.ts';
import { reachesFrame } from '../tab/frames.ts';
import { discoverListeners } from './listeners.ts';
import { inChildFrame, type Page } from './page.ts';

/** Offsets count a little generously, so that paging by `maxChars` repeats a line rather than skips one. */
const OFFSET_FACTOR = 1.25;
const GAP_CHARS = 70;
const MAX_INDENT = 12;

interface Listing {
  page: Page;
  indent: number;
  /** Where the frame's viewport lies in the tab's. */
  origin: Point;
  lines: Map<number, Line>;
  scroll?: string;
}

interface Entry {
  listing: Listing;
  index: number;
  size: number;
  /** Why the content of this frame element is missing. */
  remark?: string;
}

export interface SnapshotOptions extends Omit<ListingOptions, 'budget'> {
  maxChars: number;
  offset?: number;
}

async function originOf(page: Page): Promise<Point> {
  let point = { x: 0, y: 0 };
  for (let owner = await page.owner(); owner; owner = await owner.page.owner())
    point = await owner.page.call('toOuter', owner.id, point);
  return point;
}

async function gather(page: Page, options: ListingOptions, indent: number): Promise<Entry[]> {
  await discoverListeners(page, 'document');
  const outline = await page.call('outline', options);
  const origin = options.boxes ? await originOf(page) : { x: 0, y: 0 };
  const listing = { page, indent, origin, lines: new Map(outline.lines?.entries()), scroll: outline.scroll };
  const groups = outline.sizes.map((size, index): Entry[] => [{ listing, index, size }]);
  const { tab } = page;
  const addFrame = async ({ index, id, depth }: (typeof outline.frames)[number]) => {
    const frame = await page.frameIn(id);
    const reachable = frame && reachesFrame(tab.scope, frame);
    const inner = { ...options, within: undefined };
    const entries = reachable
      ? await inChildFrame(tab, frame, (child) => gather(child, inner, indent + depth + 1))
      : undefined;
    const remark = entries ? undefined : frame && !reachable ? '(out of reach)' : '(not loaded, or not answering)';
    groups[index] =
      options.find && !entries?.length
        ? []
        : [{ listing, index, size: outline.sizes[index] ?? 0, remark }, ...(entries ?? [])];
  };
  await Promise.all(outline.frames.map(addFrame));
  return groups.flat();
}

/** The positions to show first: what is in view, then what follows its longest stretch, then what precedes it. */
async function inViewFirst(entries: Entry[]): Promise<number[]> {
  const inView = new Map<Listing, Set<number>>();
  for (const listing of new Set(entries.map((entry) => entry.listing))) {
    const { page } = listing;
    const owner = inView.size > 0 ? await page.owner() : undefined;
    const frameInView = !owner || (await owner.page.call('isInView', owner.id));
    inView.set(listing, new Set(frameInView ? await page.call('listedInView') : []));
  }
  const visible = entries.flatMap(({ listing, index }, position) => (inView.get(listing)?.has(index) ? position : []));
  let [best, run] = [{ end: 0, length: 0 }, 0];
  for (const [order, position] of visible.entries()) {
    run = visible[order - 1] === position - 1 ? run + 1 : 1;
    if (run > best.length) best = { end: position, length: run };
  }
  const all = [...entries.keys()];
  return [...new Set([...visible, ...all.slice(best.end), ...all.slice(0, best.end).reverse()])];
}

async function fetchLines(entries: Entry[]): Promise<void> {
  const missing = entries.filter(({ listing, index }) => !listing.lines.has(index));
  for (const [listing, wanted] of Map.groupBy(missing, (entry) => entry.listing)) {
    const lines = await listing.page.call(
      'listedLines',
      wanted.map(({ index }) => index),
    );
    for (const [order, line] of lines.entries()) listing.lines.set(wanted[order]?.index ?? -1, line);
  }
}

function entryText(agentId: string, { listing, index, remark }: Entry): string {
  const line = listing.lines.get(index);
  if (!line) return '';
  const indent = ' '.repeat(Math.min(listing.indent + line.depth, MAX_INDENT));
  return `${indent}${formatLine(agentId, listing.page, line, listing.origin)}${remark ? ` ${remark}` : ''}`;
}

/** Renders entries in the given order until the room is used up. */
async function fill(agentId: string, entries: Entry[], order: number[], room: number): Promise<Map<number, string>> {
  const candidates: [number, Entry][] = [];
  let estimate = 0;
  for (const position of order) {
    const entry = entries[position];
    if (!entry || estimate > room) break;
    candidates.push([position, entry]);
    estimate += entry.size;
  }
  await fetchLines(candidates.map(([, entry]) => entry));
  const texts = new Map<number, string>();
  let used = 0;
  for (const [position, entry] of candidates) {
    const text = entryText(agentId, entry);
    used += text.length + 3 + (texts.has(position - 1) || texts.has(position + 1) ? 0 : GAP_CHARS);
    if (used > room && texts.size > 0) break;
    texts.set(position, text);
  }
  return texts;
}

/** The lines of a snapshot, and how far its page is scrolled. */
export async function takeSnapshot(
  agentId: string,
  page: Page,
  options: SnapshotOptions,
): Promise<{ lines: string[]; scroll?: string }> {
  const { maxChars, offset, ...listingOptions } = options;
  const entries = await gather(page, { ...listingOptions, budget: maxChars }, 0);
  let total = 0;
  const starts = entries.map(({ size }) => {
    total += size;
    return Math.round((total - size) * OFFSET_FACTOR);
  });
  const end = Math.round(total * OFFSET_FACTOR);
  if (offset && offset >= end) throw new TabwireError(`The snapshot ends at offset ${end}. Give a smaller offset.`);
  const all = [...entries.keys()];
  const from = offset ? starts.findLastIndex((start) => start <= offset) : 0;
  const linear = offset !== undefined || !!options.find;
  let texts = linear || total <= maxChars ? await fill(agentId, entries, all.slice(from), maxChars) : undefined;
  if (!texts || (!linear && texts.size < entries.length))
    texts = await fill(agentId, entries, await inViewFirst(entries), maxChars);

  const lines: string[] = [];
  let next = 0;
  for (const position of [...[...texts.keys()].sort((a, b) => a - b), entries.length]) {
    if (position > next)
      lines.push(`… ${counted(position - next, 'line')} cut; see them with offset: ${starts[next]}, or use find`);
    if (position < entries.length) lines.push(texts.get(position) ?? '');
    next = position + 1;
  }
  return { lines, scroll: entries[0]?.listing.scroll };
}
