// How a tab's line, a snapshot and a page's changes are written.
import { address, bare, block, count, fromSite, joined, own, type Phrase, quoted, say } from '../../shared/phrase.ts';
import type {
  FrameChanges,
  PageReport,
  ShownChange,
  ShownLine,
  ShownVisualChange,
  Snapshot,
  SnapshotLine,
} from '../model/elements.ts';
import { originOf, type TabSummary } from '../model/tab-info.ts';
import { boxPhrase, itemPhrase, linePhrase } from './elements.ts';

export function tabLine({ id, title, url }: TabSummary, max = 1000): Phrase {
  return fromSite(
    originOf(url),
    say`tab ${id} ${quoted(title, { max: Math.min(200, max) })} ${address(url, { max, decoded: true })}`,
  );
}

const BRIEF_CHARS = 30;

export function snapshotLine(line: SnapshotLine): Phrase {
  return say`${own(' '.repeat(line.indent))}${linePhrase(line)}${line.missing && say` (${line.missing})`}`;
}

export function snapshotLines({ lines }: Snapshot): Phrase[] {
  return lines.map((line) =>
    'cut' in line
      ? say`… ${count(line.cut, 'line')} cut; see them with offset: ${line.offset}, or use find`
      : snapshotLine(line),
  );
}

function changeLine({ sign, line, after }: ShownChange): Phrase {
  if (sign !== '>') return say`${sign} ${linePhrase(line)}`;
  return say`moved: ${linePhrase(line)}, now ${after ? say`after ${briefly(after)}` : 'first'}`;
}

function changeLines(change: ShownChange): Phrase[] {
  const { sign, alike } = change;
  const more = sign === '-' ? say`${count(alike ?? 0, 'more line')} removed` : say`${alike ?? 0} more like it`;
  return [changeLine(change), !!alike && say`… ${more}`];
}

/** The start of a line that the agent has already seen, enough to recognize it. */
function briefly({ parts, site }: ShownLine): Phrase {
  const named = parts.filter((part) => (typeof part === 'string' ? part : part?.name));
  const words = (named.length > 0 ? named : parts).slice(0, 2).map((part) => {
    if (typeof part === 'string') return quoted(part, { max: BRIEF_CHARS });
    return part ? joined(' ', part.ref, part.name && quoted(part.name, { max: BRIEF_CHARS })) : undefined;
  });
  return fromSite(site, joined(' ', ...words));
}

function visualChangeLine({ kind, item, detail = '', box, length = 0, site }: ShownVisualChange): Phrase {
  const what = item ? itemPhrase(item) : say`the page`;
  const causes = bare(detail, { max: 120 });
  const words: Record<ShownVisualChange['kind'], Phrase> = {
    styled: say`~ ${what} looks different (${causes})`,
    'maybe styled': say`~ ${what} may look different (${causes})`,
    'turned dark': say`~ the page turned dark`,
    'turned light': say`~ the page turned light`,
    picture: say`~ ${what} shows another picture`,
    content: say`~ ${what} looks different (an icon or shape)`,
    rearranged: say`~ ${what} has its parts in another order`,
    placed: say`~ ${what} moved or changed size, now ${box && boxPhrase(box)}`,
    drawn: say`~ ${what} was drawn on; take a screenshot to see it`,
    'maybe drawn': say`${what} may have been drawn on; take a screenshot to see it`,
    scrolled: say`~ ${what} ${own(detail || 'scrolled')}`,
    selected: say`selected: ${item ? say`${count(length, 'character')} in ${what}` : quoted(detail, { max: 100 })}`,
    unselected: say`no text is selected any more`,
  };
  return fromSite(site, words[kind]);
}

function causedLines(frame: FrameChanges | Snapshot): Phrase[] {
  if ('lines' in frame) return snapshotLines(frame).map((line) => say`+ ${line}`);
  const { changes, omitted, cameAndWent, redrawn, order, visualChanges, focus } = frame;
  const [moreRedrawn, moreVisual] = [
    frame.redrawnCount - redrawn.length,
    frame.visualChangeCount - visualChanges.length,
  ];
  const moreInOrder = frame.orderCount > order.length && say`… ${frame.orderCount - order.length} more`;
  return [
    ...changes.flatMap(changeLines),
    omitted > 0 && say`… ${count(omitted, 'more change')}; see snapshot`,
    order.length > 0 && say`new order: ${joined(', ', ...order.map(briefly), moreInOrder)}`,
    ...visualChanges.map(visualChangeLine),
    moreVisual > 0 && say`… ${count(moreVisual, 'more change')} without text; see screenshot`,
    ...cameAndWent.map((line) => say`came and went: ${linePhrase(line)}`),
    ...redrawn.map((line) => say`redrawn: ${linePhrase(line)}`),
    moreRedrawn > 0 && say`… ${count(moreRedrawn, 'more line')} redrawn with new refs; see snapshot`,
    focus && say`focus: ${itemPhrase(focus)}`,
  ];
}

function selfChangingLines(frame: FrameChanges | Snapshot): Phrase[] {
  if ('lines' in frame) return [];
  const more = frame.selfChangingCount - frame.selfChanging.length;
  return [
    ...frame.selfChanging.map((change) => say`changing by itself: ${changeLine(change)}`),
    more > 0 && say`… ${more} more changing by themselves`,
  ];
}

function changesSection(frames: (FrameChanges | Snapshot)[]): Phrase {
  const caused = frames.map(causedLines);
  const lines = frames.flatMap((frame, index) => [...(caused[index] ?? []), ...selfChangingLines(frame)]);
  return caused.flat().some(Boolean)
    ? block(say`changes:`, lines)
    : joined('\n', 'nothing changed on the page', ...lines);
}

export function saysNothingChanged(page: PageReport): boolean {
  return page.kind === 'changes' && !page.frames.flatMap(causedLines).some(Boolean);
}

export function pageSection(page: PageReport): Phrase {
  if (page.kind === 'changes') return changesSection(page.frames);
  if (page.kind === 'not arrived') return say`the next document has not arrived yet; use wait_for`;
  if (page.kind === 'file')
    return say`the tab shows a ${page.type}; ${page.type === 'PDF' && 'read its text with read_page, or '}see it with screenshot`;
  if (page.kind === 'unreadable') return say`the page cannot be shown: ${page.why}`;
  const { scroll } = page.snapshot;
  return block(say`page${scroll && say`, ${own(scroll)}`}:`, snapshotLines(page.snapshot)) ?? say`the page is empty`;
}
