// How a snapshot and a page's changes are written.
import { block, count, joined, own, type Phrase, say } from '../../shared/phrase.ts';
import type { FrameChanges, PageReport, ShownChange, Snapshot, SnapshotLine } from '../model/elements.ts';
import { itemPhrase, linePhrase } from './elements.ts';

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

function changeLine({ sign, line }: ShownChange): Phrase {
  return say`${sign === '>' ? 'moved:' : sign} ${linePhrase(line)}`;
}

function causedLines(frame: FrameChanges | Snapshot): Phrase[] {
  if ('lines' in frame) return snapshotLines(frame).map((line) => say`+ ${line}`);
  const { changes, omitted, cameAndWent, redrawn, focus } = frame;
  return [
    ...changes.map(changeLine),
    omitted > 0 && say`… ${count(omitted, 'more change')}; see snapshot`,
    ...cameAndWent.map((line) => say`came and went: ${linePhrase(line)}`),
    redrawn > 0 && say`${count(redrawn, 'line')} redrawn with the same text and new elements`,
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

export function pageSection(page: PageReport): Phrase {
  if (page.kind === 'changes') return changesSection(page.frames);
  if (page.kind === 'not arrived') return say`the next document has not arrived yet; use wait_for`;
  if (page.kind === 'file')
    return say`the tab shows a ${page.type}; ${page.type === 'PDF' && 'read its text with read_page, or '}see it with screenshot`;
  if (page.kind === 'unreadable') return say`the page cannot be shown: ${page.why}`;
  const { scroll } = page.snapshot;
  return block(say`page${scroll && say`, ${own(scroll)}`}:`, snapshotLines(page.snapshot)) ?? say`the page is empty`;
}
