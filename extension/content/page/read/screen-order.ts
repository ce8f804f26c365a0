// Sorts elements into screen order. Editors, grids and virtual lists position their lines by CSS, and leave them in any
// order in the DOM.
import { isElement, unclobbered } from '../dom/tree.ts';
import { isDrawn } from '../dom/visibility.ts';

/** A long list positions all its children or none, so a few samples are enough. */
const SAMPLES = 6;

function isPlaced(element: Element): boolean {
  const style = getComputedStyle(element);
  const { position } = style;
  return (
    position === 'absolute' || (position !== 'fixed' && (style.transform !== 'none' || style.translate !== 'none'))
  );
}

function isRearranged(element: Element, inGrid: boolean): boolean {
  const style = getComputedStyle(element);
  const isSet = (line: string) => line !== 'auto' && !line.startsWith('span');
  return style.order !== '0' || (inGrid && (isSet(style.gridRowStart) || isSet(style.gridColumnStart)));
}

/** The children whose place on the screen need not follow from their place in the DOM. */
function movable(children: Element[], style: CSSStyleDeclaration): Element[] {
  const { display } = style;
  if (display === 'table-row') return [];
  const inGrid = display.endsWith('grid');
  if (inGrid || display.endsWith('flex')) {
    const reversed = !inGrid && style.flexFlow.includes('reverse');
    if (reversed || children.some((child) => isRearranged(child, inGrid))) {
      // Sticky and fixed children are left in place, since they move against their siblings with every scroll.
      return children.filter((child) => !['sticky', 'fixed'].includes(getComputedStyle(child).position));
    }
  }
  const step = Math.ceil(children.length / SAMPLES);
  // The order can differ only if two children are positioned, so the first need not be checked.
  const sampled = children.some((child, index) => index > 0 && index % step === 0 && isPlaced(child));
  return sampled ? children.filter(isPlaced) : [];
}

/** Top to bottom, and in reading direction for elements that stand side by side. */
function byPosition(elements: Element[], rightToLeft: boolean): Element[] {
  const boxes = elements
    .map((element, index) => ({ element, index, box: unclobbered(element).getBoundingClientRect(), line: 0 }))
    .filter(({ box }) => box.width > 0 || box.height > 0)
    .sort((a, b) => a.box.top - b.box.top);
  let first = boxes[0];
  for (const each of boxes) {
    if (!first || each.box.top - first.box.top > Math.min(each.box.height, first.box.height) / 2) first = each;
    each.line = first.box.top;
  }
  const start = ({ left, right }: DOMRect) => Math.round(rightToLeft ? -right : left);
  return boxes
    .sort((a, b) => a.line - b.line || start(a.box) - start(b.box) || a.index - b.index)
    .map(({ element }) => element);
}

/** Sorts by a grid's ARIA indexes, which are right even while its cells are still sliding into place. */
function byIndex(elements: Element[], attribute: 'aria-colindex' | 'aria-rowindex'): Element[] | undefined {
  const indexOf = (element: Element) => Number(unclobbered(element).getAttribute(attribute));
  if (!elements.every(indexOf) || new Set(elements.map(indexOf)).size < elements.length) return undefined;
  return elements.toSorted((a, b) => indexOf(a) - indexOf(b));
}

/** `onPlaced` is called if the order was taken from positions, since those can change without a mutation. */
export function inScreenOrder<T extends Node>(nodes: T[], style: CSSStyleDeclaration, onPlaced?: () => void): T[] {
  if (nodes.length < 2) return nodes;
  const children = nodes.filter((node): node is T & Element => isElement(node));
  // In an SVG, the DOM's order is the order of the layers, and is kept.
  if (children.length < 2 || children[0] instanceof SVGGraphicsElement) return nodes;
  let sorted = byIndex(children, 'aria-colindex') ?? byIndex(children, 'aria-rowindex');
  if (!sorted) {
    const placed = movable(children, style);
    if (placed.length < 2) return nodes;
    onPlaced?.();
    sorted = byPosition(placed, style.direction === 'rtl');
  }
  const [moved, next] = [new Set<Node>(sorted), sorted.values()];
  return nodes.map((node) => (moved.has(node) ? (next.next().value as Node as T) : node));
}

/** With pinned columns, one part of a row may hold hidden copies of the cells that another part draws. */
export function isOwnCell(cell: Node): boolean {
  return !isElement(cell) || isDrawn(cell);
}

const firstShown = (cells: Iterable<Element>): Element | undefined => Iterator.from(cells).find(isOwnCell);

/**
 * A grid with pinned columns draws each row in parts, one in each of its containers.
 * Gives the parts of each row from left to right, and the rows in order if they are numbered.
 */
export function wholeRows(parts: Element[]): Element[][] {
  const numberOf = (part: Element | undefined) => Number(part?.ariaRowIndex);
  const numbered = parts.every(numberOf);
  if (!numbered && new Set(parts.map((part) => part.parentNode)).size < 2) return parts.map((part) => [part]);
  const boxOf = (part: Element) => part.getBoundingClientRect();
  const leftOf = (part: Element) => boxOf(firstShown(part.children) ?? part).left;
  const keyOf = (part: Element) => numberOf(part) || (boxOf(part).height > 0 ? `${Math.round(boxOf(part).top)}` : part);
  const rows = [...Map.groupBy(parts, keyOf).values()].flatMap((row) => {
    if (row.length === 1) return [row];
    const sorted = row.toSorted((a, b) => leftOf(a) - leftOf(b));
    const columnOf = (part: Element) => Number(firstShown(part.querySelectorAll('[aria-colindex]'))?.ariaColIndex);
    if (numbered && row.every(columnOf)) sorted.sort((a, b) => columnOf(a) - columnOf(b));
    // A sticky heading lies over a row without being a part of it.
    const apart = numbered || new Set(row.map((part) => Math.round(leftOf(part)))).size === row.length;
    return apart && new Set(row.map((part) => part.parentNode)).size === row.length
      ? [sorted]
      : row.map((part) => [part]);
  });
  return numbered ? rows.sort((a, b) => numberOf(a[0]) - numberOf(b[0])) : rows;
}
