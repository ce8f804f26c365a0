// Joins the listings of a tab's frames into one snapshot, and fits it into a reply.
import { TabwireError } from '../../../protocol/errors.ts';
import type { ListingOptions } from '../../content/page/read/snapshot.ts';
import type { Line, Point } from '../../shared/page-model.ts';
import { isPdf } from '../cdp/frames.ts';
import type { Snapshot, SnapshotLine } from '../model/elements.ts';
import { snapshotLine } from '../render/page.ts';
import { roomFor } from '../render/write.ts';
import type { Page } from './page.ts';
import type { Pages } from './pages.ts';
import { discoverListeners } from './pointer-listeners.ts';

/** Offsets are scaled up a little, so that paging by `maxChars` repeats a line rather than skips one. */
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

interface ListedLine {
  listing: Listing;
  index: number;
  size: number;
  missing?: SnapshotLine['missing'];
}

export interface SnapshotOptions extends Omit<ListingOptions, 'budget' | 'agentId'> {
  maxChars: number;
  offset?: number;
}

async function originOf(page: Page): Promise<Point> {
  let point = { x: 0, y: 0 };
  for (let owner = await page.owner(); owner; owner = await owner.page.owner())
    point = await owner.page.call('toOuter', owner.id, point);
  return point;
}

async function gather(pages: Pages, page: Page, options: ListingOptions, indent: number): Promise<ListedLine[]> {
  let outline = await page.call('outlineOrUnsearched', options);
  if (outline === 'unsearched') {
    await discoverListeners(page, 'document');
    outline = await page.call('outline', options);
  }
  const origin = options.boxes ? await originOf(page) : { x: 0, y: 0 };
  const listing = { page, indent, origin, lines: new Map(outline.lines?.entries()), scroll: outline.scroll };
  const groups = outline.sizes.map((size, index): ListedLine[] => [{ listing, index, size }]);
  const addFrame = async ({ index, id, depth }: (typeof outline.frames)[number]) => {
    const frame = await page.frameIn(id);
    const reachable = frame && page.view.reachesFrame(frame);
    if (reachable && isPdf(frame)) {
      groups[index] = [
        { listing, index, size: outline.sizes[index] ?? 0, missing: 'a PDF; use read_page or screenshot' },
      ];
      return;
    }
    const inner = { ...options, within: undefined };
    const entries = reachable
      ? await pages.inChild(frame, (child) => gather(pages, child, inner, indent + depth + 1))
      : undefined;
    const missing = entries ? undefined : frame && !reachable ? 'out of reach' : 'not loaded, or not answering';
    groups[index] =
      options.find && !entries?.length
        ? []
        : [{ listing, index, size: outline.sizes[index] ?? 0, missing }, ...(entries ?? [])];
  };
  await Promise.all(outline.frames.map(addFrame));
  return groups.flat();
}

/** The order in which lines get room: those in view, then what follows their longest run, then what precedes it. */
async function inViewFirst(entries: ListedLine[]): Promise<number[]> {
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

async function fetchLines(entries: ListedLine[]): Promise<void> {
  const missing = entries.filter(({ listing, index }) => !listing.lines.has(index));
  for (const [listing, wanted] of Map.groupBy(missing, (entry) => entry.listing)) {
    const lines = await listing.page.call(
      'listedLines',
      wanted.map(({ index }) => index),
    );
    for (const [order, line] of lines.entries()) listing.lines.set(wanted[order]?.index ?? -1, line);
  }
}

function shownLine({ listing, index, missing }: ListedLine): SnapshotLine {
  const line = listing.lines.get(index) ?? { depth: 0, parts: [] };
  const indent = Math.min(listing.indent + line.depth, MAX_INDENT);
  return { ...listing.page.showLine(line, listing.origin), indent, missing };
}

/** Shows entries in the given order until the budget is used up. */
async function fill(entries: ListedLine[], order: number[], budget: number): Promise<Map<number, SnapshotLine>> {
  const candidates: [number, ListedLine][] = [];
  let estimate = 0;
  for (const position of order) {
    const entry = entries[position];
    if (!entry || estimate > budget) break;
    candidates.push([position, entry]);
    estimate += entry.size;
  }
  await fetchLines(candidates.map(([, entry]) => entry));
  const shown = new Map<number, SnapshotLine>();
  const fits = roomFor(budget);
  for (const [position, entry] of candidates) {
    const line = shownLine(entry);
    const gap = shown.has(position - 1) || shown.has(position + 1) ? 0 : GAP_CHARS;
    if (!fits(snapshotLine(line), gap) && shown.size > 0) break;
    shown.set(position, line);
  }
  return shown;
}

export async function takeSnapshot(pages: Pages, page: Page, options: SnapshotOptions): Promise<Snapshot> {
  const { maxChars, offset, ...listingOptions } = options;
  const entries = await gather(pages, page, { ...listingOptions, agentId: page.view.agent.id, budget: maxChars }, 0);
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
  let shown = linear || total <= maxChars ? await fill(entries, all.slice(from), maxChars) : undefined;
  if (!shown || (!linear && shown.size < entries.length))
    shown = await fill(entries, await inViewFirst(entries), maxChars);

  const lines: Snapshot['lines'] = [];
  let next = 0;
  for (const position of [...[...shown.keys()].sort((a, b) => a - b), entries.length]) {
    if (position > next) lines.push({ cut: position - next, offset: starts[next] ?? 0 });
    const line = shown.get(position);
    if (line) lines.push(line);
    next = position + 1;
  }
  return { lines, scroll: entries[0]?.listing.scroll };
}
