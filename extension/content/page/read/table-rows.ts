// A row of a table or grid is one line, with each value in its own column.
import { clip } from '../../../shared/text.ts';
import { CELLS, roleOf } from '../dom/roles.ts';
import { isRowOfList } from './clickable.ts';
import { isDraggable } from './control-state.ts';
import { addState, type ElementContext, linesOf, makeControl } from './element-context.ts';
import { BREAK, type Flow, isControl, joinLines, MAX_LINE_CHARS, PageLine, type Piece } from './lines.ts';
import { wholeRows } from './screen-order.ts';
import { statusOf } from './status-icons.ts';

const MAX_SPAN = 50;

/** The separators that end a cell: one for each column that it spans. */
export function cellEnds(cell: Element): null[] {
  const span = cell instanceof HTMLTableCellElement ? cell.colSpan : Number(cell.ariaColSpan);
  return span > 1 ? Array<null>(Math.min(Math.floor(span), MAX_SPAN)).fill(null) : [null];
}

function columnsOf(row: Element | null | undefined): number {
  let count = 0;
  for (let cell = row instanceof HTMLTableRowElement && row.firstElementChild; cell; cell = cell.nextElementSibling)
    count += cell instanceof HTMLTableCellElement ? cell.colSpan : 0;
  return count;
}

/** The columns of this row that are taken by the `rowspan` of cells in earlier rows. */
function spannedFromAbove(row: Element): number[] {
  const full = row instanceof HTMLTableRowElement ? columnsOf(row.parentElement?.firstElementChild) : 0;
  // No span reaches into a row that has all its cells, so counting can start at the nearest such row.
  const above: HTMLTableRowElement[] = [];
  for (let at = row; columnsOf(at) < full; ) {
    const before = at.previousElementSibling;
    if (!(before instanceof HTMLTableRowElement) || above.unshift(before) > MAX_SPAN) return [];
    at = before;
  }
  const reach: number[] = [];
  for (const [index, { cells }] of above.entries()) {
    let column = 0;
    for (const { colSpan, rowSpan } of cells) {
      while ((reach[column] ?? 0) > index) column++;
      for (let span = 0; span < colSpan; span++) reach[column++] = index + rowSpan;
    }
  }
  return [...reach.keys()].filter((column) => (reach[column] ?? 0) > above.length);
}

/** A row's name: its first text or link. Fields are passed over, since typing in one would rename the row. */
function titleOf(lines: PageLine[]): string {
  const isTitle = ({ text, controls }: PageLine) =>
    controls[0]?.role === 'link'
      ? /\p{L}/u.test(text)
      : /[\p{L}\p{N}]/u.test(text) && controls.every(({ role }) => CELLS.has(role));
  return lines.find(isTitle)?.text.trim() ?? lines.flatMap(({ controls }) => controls)[0]?.name ?? '';
}

export function row(context: ElementContext): Flow {
  const { element, depth } = context;
  const cells: Flow[] = [[]];
  for (const entry of context.content(depth)) entry === null ? cells.push([]) : cells.at(-1)?.push(entry);
  for (const column of spannedFromAbove(element)) cells.splice(column, 0, []);
  const cellLines = cells.map((cell) => linesOf(context, cell, depth));
  if (cellLines.at(-1)?.length === 0) cellLines.pop();
  // A heading across the whole table needs no empty cells after it.
  if (element.childElementCount === 1 && cellLines.slice(1).every((cell) => cell.length === 0)) cellLines.splice(1);
  const lines = cellLines.flat();
  // A table used for layout has whole sections in its cells.
  const size = lines.reduce((sum, line) => sum + line.size, 0);
  const holdsSection = lines.some(
    (line) => line.isRow || /^(?:iframe|region|form)$/.test(line.controls[0]?.role ?? ''),
  );
  if (lines.length === 0 || size > MAX_LINE_CHARS || holdsSection) return [BREAK, ...lines];
  const pieces: Piece[] = cellLines.flatMap((cell, index) =>
    index > 0 ? [null, ...joinLines(cell)] : joinLines(cell),
  );
  const usable = context.isInteractive || isDraggable(element) || isRowOfList(context);
  const status = statusOf(context, false);
  if (!context.inert && (usable || status || element.ariaSelected === 'true' || element.ariaExpanded)) {
    const head = makeControl(context, 'row', clip(titleOf(lines), 30));
    addState(head, status);
    pieces.unshift(head, null);
  }
  return [new PageLine(depth, pieces, element)];
}

const hasHandle = ({ pieces: [first] }: PageLine): boolean => isControl(first) && first.role === 'row';

/** Joins the lines of rows that are drawn in parts, and puts the rows in order. Other lines keep their places. */
export function withWholeRows(lines: PageLine[]): PageLine[] {
  const byOwner = Map.groupBy(lines, (line) => line.owner);
  const parts = [...byOwner].flatMap(([owner, own]) =>
    own.length === 1 && owner.hasAttribute('role') && roleOf(owner) === 'row' ? owner : [],
  );
  if (parts.length < 2) return lines;
  const joined = wholeRows(parts).map((owners) => {
    const [first, ...rest] = owners.flatMap((owner) => byOwner.get(owner) ?? []);
    if (!first || rest.length === 0) return first;
    const pieces = rest.flatMap((line) => [null, ...line.pieces.slice(hasHandle(line) ? 2 : 0)]);
    return new PageLine(first.depth, [...first.pieces, ...pieces], first.owner);
  });
  const [isPart, next] = [new Set(parts), joined.values()];
  return lines.flatMap((line) => (isPart.has(line.owner) ? (next.next().value ?? []) : line));
}
