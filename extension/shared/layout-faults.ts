// What an audit of layout finds.
import type { Item } from './page-model.ts';

export type Side = 'left' | 'right' | 'top' | 'bottom';

export interface LayoutFault<Subject = Item> {
  kind: 'overflows' | 'cut off' | 'shortened' | 'covered';
  subject: Subject;
  /** What cuts or covers it, unless that is itself or the viewport. */
  by?: Subject;
  side?: Side;
  /** In px; for a covered one in per cent. */
  amount: number;
  /** How many more have the same cause. */
  others: number;
  /** The first controls among those. */
  alsoCovered?: Subject[];
  /** The cover takes clicks, and cannot be seen. */
  isInvisible?: boolean;
}

export interface LayoutFindings {
  width: number;
  /** The width of the scroll bar, which is part of `width`. */
  scrollBar: number;
  /** Set only if the page scrolls sideways. */
  pageWidth?: number;
  faults: LayoutFault[];
  unlisted: number;
  /** The page has more elements than were looked at. */
  isPartial: boolean;
}
