// Elements and lines of a page, once they have the refs by which an agent names them.
import type { Box, Change, Item, Line, VisualChange } from '../../shared/page-model.ts';
import type { Phrase } from '../../shared/phrase.ts';

export type RefName = `e${number}`;
export type Label = Pick<Item, 'role' | 'name' | 'hint'>;

export interface ShownItem extends Omit<Item, 'id'> {
  /** Missing for an element that went before any agent was told of it. */
  ref?: RefName;
  /** The origin of its frame. */
  site: string;
}

export interface ShownLine extends Pick<Line, 'transparent' | 'folded'> {
  parts: (string | ShownItem | null)[];
  box?: Box;
  site: string;
}

export interface SnapshotLine extends ShownLine {
  indent: number;
  /** Why the content of this frame element is missing. */
  missing?: 'out of reach' | 'not loaded, or not answering' | 'a PDF; use read_page or screenshot';
}

/** Stands for lines that did not fit. */
export interface SnapshotGap {
  cut: number;
  offset: number;
}

export interface Snapshot {
  lines: (SnapshotLine | SnapshotGap)[];
  scroll?: string;
}

export interface ShownChange {
  sign: Change['sign'];
  line: ShownLine;
  after?: ShownLine;
  alike?: number;
}

export interface ShownVisualChange extends Omit<VisualChange, 'item'> {
  item?: ShownItem;
  site: string;
}

export interface FrameChanges {
  changes: ShownChange[];
  omitted: number;
  cameAndWent: ShownLine[];
  redrawn: ShownLine[];
  redrawnCount: number;
  order: ShownLine[];
  orderCount: number;
  visualChanges: ShownVisualChange[];
  visualChangeCount: number;
  focus?: ShownItem;
  selfChanging: ShownChange[];
  selfChangingCount: number;
}

/** What a reply says of the page. A frame that is new comes as a snapshot among the changes. */
export type PageReport =
  | { kind: 'snapshot'; snapshot: Snapshot }
  | { kind: 'changes'; frames: (FrameChanges | Snapshot)[] }
  | { kind: 'not arrived' }
  | { kind: 'file'; type: 'PDF' | 'picture' }
  | { kind: 'unreadable'; why: Phrase };
