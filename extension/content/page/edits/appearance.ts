// How a document looks, as plain data that can be compared with a later document's.

/** Rules that match an element: one hash of their selectors, and the properties that they set. */
export interface MatchedRules {
  rules: number;
  properties: string[];
}

/** An element that is drawn, or the outermost of those that are not. Its texts are kept only as hashes. */
export interface ElementRecord {
  tag: string;
  id?: number;
  classes?: number;
  /** Of its own text, and of the attributes that say what it shows. */
  text?: number;
  /** Of all the text and tags in it. */
  content: number;
  /** By pseudo-element, its row of values. The element's own is under the empty name. */
  styles: Record<string, number>;
  isHidden?: true;
  place?: number;
  size?: number;
  /** How far it can be scrolled sideways. */
  hiddenWidth?: number;
  children?: ElementRecord[];
  /** The properties that are being animated, and those that a script has set in its style attribute. */
  animated?: string[];
  scriptedStyles?: string[];
  /** The attributes that a script has changed, with their hashes. */
  scripted?: Record<string, number>;
  /** The rules for `:hover`, `:focus` and the like. */
  state?: MatchedRules;
  /** The rules that depend on a sibling or a descendant, such as `.checked + .track`. */
  nearby?: MatchedRules;
  faults?: string[];
}

export interface Appearance {
  /** Tells a reload from a hot update. */
  timeOrigin: number;
  root: ElementRecord;
  /** Values in the order of `PROPERTIES`. Thousands of elements share a few hundred rows. */
  rows: string[][];
  /** Hashes of the style sheets' declarations, by a hash of their selector. */
  rules: Record<number, number[]>;
  /** By property, how many declarations the style sheets have of those that may show and are not compared. */
  uncompared: Record<string, number>;
  /** By name, a hash of each animation that is running. */
  keyframes: Record<string, number>;
  /** By path, the sizes of the document, its scripts and its style sheets. */
  sources: Record<string, number>;
  /** The same for pictures and fonts. */
  pictures: Record<string, number>;
  /** With another width or colour scheme, there is no telling what the edit did. */
  media: string;
  height: number;
  /** With what overflows the viewport. */
  pageWidth: number;
  scroll: string;
  isPartial: boolean;
}

/** FNV-1a. */
export function hash(text: string, seed = 0x811c9dc5): number {
  let value = seed;
  for (let index = 0; index < text.length; index++) value = Math.imul(value ^ text.charCodeAt(index), 0x01000193);
  return value >>> 0;
}
