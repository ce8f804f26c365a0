// The snapshot of one frame. The worker asks for an outline first, then for the lines that fit its reply.

import { TabwireError } from '../../../../protocol/errors.ts';
import type { Item, Line, Outline } from '../../../shared/page-model.ts';
import { squeeze } from '../../../shared/text.ts';
import { NO_COLOR } from '../dom/colors.ts';
import { boxOf } from '../dom/geometry.ts';
import { elementOf, idOf } from '../dom/ids.ts';
import { pageScroller, scrollPosition } from '../dom/scrollers.ts';
import {
  encloses,
  flatChildren,
  focusedElement,
  isElement,
  isRootElement,
  selfAndAncestors,
  unclobbered,
} from '../dom/tree.ts';
import { isInView } from '../dom/visibility.ts';
import { contentName } from './accessible-names.ts';
import { hintFor } from './hints.ts';
import { describe, toItem, toLine } from './items.ts';
import { type Control, PageLine, SEPARATORS } from './lines.ts';
import { PageReader } from './reader.ts';
import { findSecrets } from './secrets.ts';
import { withoutInvisibleChars } from './visible-text.ts';
import { hasListener, reader } from './watcher.ts';

export interface ListingOptions {
  within?: number;
  find?: string;
  boxes?: boolean;
  /** The lines come with the outline if they fit in this many characters. */
  budget: number;
  /** The agent that gets the snapshot. */
  agentId?: string;
  /** The page has just been read for a report of its changes, so it need not be read again. */
  justRead?: boolean;
}

let listing: { lines: PageLine[]; options: ListingOptions; depth: number } = {
  lines: [],
  options: { budget: 0 },
  depth: 0,
};

/** Normalizes text for searching: without invisible characters, extra spaces or letter case. */
const searchForm = (text: string): string =>
  squeeze(withoutInvisibleChars(text).replace(/[\u200c\u200d]/g, ''))
    .normalize()
    .toLowerCase();

export function includesText(haystack: string, needle: string): boolean {
  return searchForm(haystack).includes(searchForm(needle));
}

function matches(line: PageLine, query: string): boolean {
  const described = ({ role, name, hint }: Control) =>
    includesText(`${role} ${name}`, query) || (!!hint && (hint === query || (!name && includesText(hint, query))));
  return includesText(line.text, query) || line.controls.some(described);
}

export function findLines(lines: PageLine[], query: string, byRoleToo = false): PageLine[] {
  const whole = lines.filter((line) => (byRoleToo ? matches(line, query) : includesText(line.text, query)));
  if (whole.length > 0) return whole;
  // Text that runs through a link is spread over several lines, so the lines are also searched as one.
  const packed = (text: string) => searchForm(text).replace(SEPARATORS, '').replaceAll(' ', '');
  const texts = lines.map((line) => packed(line.text));
  const start = texts.join('').indexOf(packed(query));
  let end = 0;
  return lines.filter((_, index) => {
    const from = end;
    end += texts[index]?.length ?? 0;
    return start >= 0 && !!packed(query) && end > start && from < start + packed(query).length;
  });
}

const isFrameLine = (line: PageLine): boolean => line.pieces.length === 1 && line.controls[0]?.role === 'iframe';

/** A lazy frame holds an empty document until it comes near the view. */
function isWaitingFrame(element: Element): boolean {
  if (!(element instanceof HTMLIFrameElement) || element.loading !== 'lazy' || !/^https?:/.test(element.src))
    return false;
  return element.contentDocument?.URL === 'about:blank';
}

/** `markSeen` is called if the agent gets the whole page, so that its next changes count from here. */
export function outline(options: ListingOptions, markSeen: (agentId: string) => void): Outline {
  if (reader.isSmall && !options.justRead) reader.reset();
  const source = options.boxes ? new PageReader({ listens: hasListener, decorate: shapeOrArea }) : reader;
  let lines = source.lines(!options.justRead);
  findSecrets();
  if (options.agentId && options.within === undefined && !options.find) markSeen(options.agentId);
  if (options.within !== undefined) {
    lines = source.linesOf(elementOf(options.within));
    if (lines.length === 0)
      throw new TabwireError('The element is hidden or empty. Take a snapshot of the whole page.');
  }
  if (options.find) {
    const found = new Set(findLines(lines, options.find, true));
    lines = lines.filter((line) => found.has(line) || isFrameLine(line));
  } else {
    lines = folded(lines, options.within === undefined ? undefined : elementOf(options.within), !!options.boxes);
    if (!options.boxes) lines = withTicksJoined(lines);
  }
  listing = { lines, options, depth: lines[0]?.depth ?? 0 };
  const sizes = lines.map((line) => line.size);
  const fits = sizes.reduce((sum, size) => sum + size, 0) <= options.budget;
  return {
    sizes,
    frames: lines.flatMap((line, index) =>
      isFrameLine(line) && !isWaitingFrame(line.owner)
        ? { index, id: idOf(line.owner), depth: options.find ? 0 : line.depth - listing.depth }
        : [],
    ),
    lines: fits ? listedLines([...lines.keys()]) : undefined,
    scroll: scrollPosition(pageScroller()),
  };
}

export function listedInView(): number[] {
  const view = { innerWidth, innerHeight };
  return listing.lines.flatMap((line, index) =>
    isInView(unclobbered(line.owner).getBoundingClientRect(), view) ? index : [],
  );
}

/** The innermost element that still holds the whole text. */
export function narrowTo(element: Element, text: string): Element {
  const inner = flatChildren(element).find((child) => isElement(child) && includesText(contentName(child), text));
  return isElement(inner) ? narrowTo(inner, text) : element;
}

/** Gives a ref to a line of plain text that matches a search. In a whole snapshot, text has no refs. */
export function withTextRef(line: PageLine, query: string, sent = toLine(line)): Line {
  if (line.controls.some((control) => includesText(`${control.role} ${control.name}`, query)) || isFrameLine(line))
    return sent;
  if (line.pieces.length === 1 && line.controls.length === 1) return sent;
  const item = describe(narrowTo(line.owner, query));
  return { ...sent, parts: item.name === line.text.trim() ? [item] : [item, null, ...sent.parts] };
}

export function listedLines(indexes: number[]): Line[] {
  const { lines, options, depth } = listing;
  const focused = focusedElement();
  const convert = (control: Control): Item => {
    const item = toItem(control);
    const { element, role } = control;
    const more = [
      element === focused && (element !== document.body || document.hasFocus()) && 'focused',
      isWaitingFrame(element) && 'not loaded until it is scrolled to',
      options.boxes && paintOf(element, role),
    ];
    item.states = [item.states, ...more].filter(Boolean).join(' ') || undefined;
    if (options.boxes) item.box = boxOf(control.element);
    return item;
  };
  return indexes.flatMap((index) => {
    const line = lines[index];
    if (!line) return [];
    const sent = line.toLine(convert);
    sent.depth = options.find ? 0 : Math.max(0, line.depth - depth);
    if (line instanceof FoldedLine) return { ...sent, parts: [describe(line.owner)], folded: line.count };
    if (options.boxes && line.controls.length === 0) sent.box = boxOf(line.owner);
    return options.find ? withTextRef(line, options.find, sent) : sent;
  });
}

// Folding: a long run of similar lines is shown as its first few and a count.

const SHOWN = 2;
const MIN_RUN = 12;
const MIN_TICKS = 5;
const TICKS_PER_LINE = 100;
/** A shorter run of lines that differ in name or position is listed in full. */
const MIN_DISTINCT_RUN = 50;

/** Stands for `count` lines that are left out. A snapshot of its owner lists them. */
class FoldedLine extends PageLine {
  readonly count: number;

  constructor(depth: number, holder: Element, count: number) {
    super(depth, [], holder);
    this.count = count;
  }
}

function* runsOf(
  lines: PageLine[],
  alike: (first: PageLine, line: PageLine) => boolean,
): Generator<[PageLine, ...PageLine[]]> {
  let run: [PageLine, ...PageLine[]] | undefined;
  for (const line of lines) {
    if (run?.[0].depth === line.depth && alike(run[0], line)) run.push(line);
    else {
      if (run) yield run;
      run = [line];
    }
  }
  if (run) yield run;
}

/** A shape with no content, such as a square of a heat map or a dot of a chart. */
function isEmptyShape(line: PageLine): boolean {
  const { owner, pieces } = line;
  const control = pieces.length === 1 && line.controls[0];
  if (!control || control.value || control.role === 'iframe') return false;
  return (
    owner instanceof SVGGeometryElement || (!unclobbered(owner).hasChildNodes() && !owner.matches('input,textarea,img'))
  );
}

function kindOf(line: PageLine): string {
  const [control] = line.controls;
  if (!isEmptyShape(line) || !control) return line.fingerprint;
  return `${control.role} ${line.owner.localName} ${line.owner.classList[0]} ${control.states}`;
}

const isTick = ({ pieces, transparent }: PageLine): boolean =>
  pieces.length === 1 && typeof pieces[0] === 'string' && !transparent && /^[\p{L}\p{N}]{1,4}$/u.test(pieces[0]);

/**
 * Joins a run of very short lines, such as line numbers or the ticks of an axis, into one that costs half the tokens.
 */
function withTicksJoined(lines: PageLine[]): PageLine[] {
  const result: PageLine[] = [];
  for (const run of runsOf(
    lines,
    (first, line) => isTick(first) && isTick(line) && first.isNumeric === line.isNumeric,
  )) {
    const [first] = run;
    if (run.length < MIN_TICKS) result.push(...run);
    else {
      for (let start = 0; start < run.length; start += TICKS_PER_LINE) {
        const some = run.slice(start, start + TICKS_PER_LINE);
        result.push(new PageLine(first.depth, [some.map(({ text }) => text).join(' ')], (some[0] ?? first).owner));
      }
    }
  }
  return result;
}

/** A run directly in `scope` is not folded, since a snapshot of that element is how the agent asks to see all of it. */
function folded(lines: PageLine[], scope: Element | undefined, withBoxes: boolean): PageLine[] {
  const result: PageLine[] = [];
  const alike = (first: PageLine, line: PageLine) =>
    (line.size === first.size || isEmptyShape(line)) && kindOf(line) === kindOf(first);
  for (const run of runsOf(lines, alike)) {
    const [first] = run;
    const same = run.length >= MIN_RUN && !withBoxes && run.every((line) => line.text === first.text);
    const last = run.at(-1)?.owner ?? null;
    const foldable = (same || run.length >= MIN_DISTINCT_RUN) && first.controls[0]?.role !== 'iframe';
    const holder = foldable && selfAndAncestors(first.owner).find((outer) => encloses(outer, last));
    if (!holder || holder === scope) for (const line of run) result.push(line);
    else result.push(...run.slice(0, SHOWN), new FoldedLine(first.depth, holder, run.length - SHOWN));
  }
  return result;
}

// The rest describes colours and shapes, for a snapshot with `boxes`.

function roundness(element: Element, { borderTopLeftRadius: radius }: CSSStyleDeclaration): string {
  if (radius === '0px') return '';
  const { width, height } = element.getBoundingClientRect();
  const full = Number.parseFloat(radius) >= (radius.endsWith('%') ? 50 : Math.min(width, height) / 2);
  return full ? 'round' : '';
}

/**
 * Such as `fill rgb(0, 0, 255) round`; empty if it paints nothing itself. A shape's tag is added unless it is `role`.
 */
function paintOf(element: Element, role: string, style = getComputedStyle(element)): string {
  if (element instanceof SVGGeometryElement) {
    const paint = style.fill === 'none' ? `stroke ${style.stroke}` : `fill ${style.fill}`;
    return `${role === element.localName ? '' : `${element.localName} `}${paint.replace(/url\(.*\)/, 'pattern')}`;
  }
  const bordered = style.borderTopWidth !== '0px' && style.borderTopColor !== NO_COLOR;
  const paint =
    style.backgroundColor !== NO_COLOR ? `fill ${style.backgroundColor}` : bordered && `border ${style.borderTopColor}`;
  return paint ? `${paint} ${roundness(element, style)}`.trim() : '';
}

/** A line for an SVG shape or a coloured area, which a plain snapshot leaves out. */
function shapeOrArea(element: Element, style: CSSStyleDeclaration): Control | undefined {
  const isShape = element instanceof SVGGeometryElement;
  if (!isShape && (style.backgroundColor === NO_COLOR || isRootElement(element))) return undefined;
  const [role, name] = isShape ? [element.localName, squeeze(element.textContent)] : ['area', ''];
  return { element, role, name, hint: hintFor(element) || undefined };
}
