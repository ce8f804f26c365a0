// What the page script tells the worker about a page.

/** An element as agents see it. `id` counts within one document; the worker turns it into a ref. */
export interface Item {
  id: number;
  role: string;
  name: string;
  /** The id, class or address that tells an unnamed control apart. */
  hint?: string;
  /** What it shows, where its name does not say so. */
  text?: string;
  value?: string;
  /** `value` is only this much of a long one. */
  part?: { unit: 'line' | 'character'; from: number; to: number; of: number };
  /** All of `value` is secret. */
  secret?: true;
  states?: string;
  options?: string[];
  moreOptions?: number;
  box?: Box;
}

/** How much of its text names an element that has no role. */
export const TEXT_NAME_CHARS = 80;

/** Text, an element, or null between the cells of a row. */
export type Part = string | Item | null;

/** The part that stands for what an agent knows already, in a changed row. */
export const LEFT_OUT = '…';

/** One line of a snapshot. */
export interface Line {
  depth: number;
  parts: Part[];
  /** Its text is in the page but cannot be seen. */
  transparent?: true;
  /** It stands for this many lines like the one before. Its one part is the element that holds them. */
  folded?: number;
  box?: Box;
}

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

export interface ViewMetrics {
  /** What a picture of the viewport shows. */
  visible: Box;
  scrollX: number;
  scrollY: number;
  pageWidth: number;
  pageHeight: number;
}

/** A document's lines by their sizes, from which the worker decides which to fetch. */
export interface Outline {
  /** The rough length of every line. */
  sizes: number[];
  /** The line and id of each frame element. */
  frames: { index: number; id: number; depth: number }[];
  /** Sent along if the page is small. */
  lines?: Line[];
  scroll?: string;
}

export interface Change {
  /** Added, changed, removed, or in another place. */
  sign: '+' | '~' | '-' | '>';
  line: Line;
  /** What a moved line now follows. */
  after?: Line;
  /** How many like it follow and are left out. */
  alike?: number;
}

/** A change that has no text. */
export interface VisualChange {
  kind:
    | 'styled'
    | 'maybe styled'
    | 'turned dark'
    | 'turned light'
    | 'picture'
    | 'content'
    | 'rearranged'
    | 'placed'
    | 'drawn'
    | 'maybe drawn'
    | 'scrolled'
    | 'selected'
    | 'unselected';
  /** Missing for the page as a whole. */
  item?: Item;
  /** The classes or properties, the scroll position, or the selected text. */
  detail?: string;
  box?: Box;
  /** Of a selection. */
  length?: number;
}

export interface PageChanges {
  changes: Change[];
  /** Changes past the size limit. */
  omitted: number;
  /** Changes in places that keep changing with no action. */
  selfChanging: Change[];
  selfChangingCount: number;
  cameAndWent: Line[];
  /** Lines that read as before, but whose elements were replaced. */
  redrawn: Line[];
  redrawnCount: number;
  /** Lines that are in another order, as they now come. */
  order: Line[];
  orderCount: number;
  visualChanges: VisualChange[];
  visualChangeCount: number;
  focus?: Item;
  snapshotIsShorter: boolean;
}

/** Why an element cannot take input now. */
export interface Obstacle {
  reason: 'hidden' | 'disabled' | 'covered' | 'off screen' | 'moving' | 'read-only' | 'ignoring the pointer';
  cover?: Item;
  /** The id of the row or menu around it, which may show it while the pointer is there. */
  holder?: number;
}

/** `cover` lies over the element's middle, so that the point is off to a side. */
export type Aim = { point: Point; scrolled: boolean; cover?: Item } | Obstacle;

/** Marks an agent's presses. It is the rotation of a pen, which means nothing for a mouse. */
export const AGENT_TWIST = 1;
