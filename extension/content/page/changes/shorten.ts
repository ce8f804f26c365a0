// Makes a list of changes short and readable without losing a fact.
import { type Change, type Item, LEFT_OUT } from '../../../shared/page-model.ts';
import { clipCounting } from '../../../shared/text.ts';
import { CELLS } from '../dom/roles.ts';
import { closest, encloses, selfAndAncestors } from '../dom/tree.ts';
import { toItem, toLine } from '../read/items.ts';
import { type Control, isControl, PageLine, type Piece } from '../read/lines.ts';
import type { LineChange } from './diff.ts';

/** A run of up to `whole` similar changes is listed in full. Of a longer one, the first `listed` are. */
const RUNS = { removals: { whole: 6, listed: 4 }, alike: { whole: 6, listed: 3 } };
const LONG_ROW_CHARS = 150;
const SHORT_CELL_CHARS = 40;
/** When one of these is removed, its content is not listed. An unnamed dialog is known only by its text, so that is. */
const HOLDERS = /dialog$|^(?:menu|listbox|tooltip|toolbar)$/;

/** Equal for similar changes: removals, additions of the same line, or the same change of state on different lines. */
function runKey({ sign, line, was }: LineChange): unknown {
  if (sign === '-') return sign;
  if (sign === '+') return line.fingerprint;
  if (sign === '>' || was?.text !== line.text) return line;
  return [was, line].map(({ controls }) => controls.map(({ role, states }) => `${role} ${states}`)).join('>');
}

/** What is kept of an unchanged cell: a short text, or a column header's name without its buttons. */
function summaryOf(text: string, controls: Control[]): Piece[] {
  const isOnlyText = controls.every(({ role }) => CELLS.has(role) || role === 'link' || role === 'clickable');
  const summary = controls[0]?.role === 'columnheader' ? controls[0].name : isOnlyText && text;
  return [summary && summary.length <= SHORT_CELL_CHARS ? summary : LEFT_OUT];
}

/** Shortens a long row. Its first cell and what is new since `was` stay in full, and other cells are summarized. */
function abridged(line: PageLine, was: PageLine): PageLine {
  if (!line.isRow || line.size < LONG_ROW_CHARS) return line;
  const isSame = (a: Control, b: Control) =>
    a.element === b.element && a.name === b.name && a.value === b.value && a.states === b.states && a.text === b.text;
  const isKnown = (piece: Piece) =>
    isControl(piece) ? was.controls.some((old) => isSame(old, piece)) : was.pieces.includes(piece);
  const cells: Piece[][] = [[]];
  for (const piece of line.pieces) piece === null ? cells.push([]) : cells.at(-1)?.push(piece);
  const shortened = cells.map((cell, index): Piece[] => {
    const { text, controls, size } = new PageLine(0, cell, line.owner);
    if (cell.length === 0 || (index === 0 && size < LONG_ROW_CHARS)) return cell;
    if (cell.every(isKnown)) return summaryOf(text, controls);
    if (controls.length === 0) return cell;
    return cell.flatMap((piece, at) =>
      !isKnown(piece) ? piece : at > 0 && isKnown(cell[at - 1] ?? null) ? [] : LEFT_OUT,
    );
  });
  return new PageLine(
    line.depth,
    shortened.flatMap((cell, index) => (index > 0 ? [null, ...cell] : cell)),
    line.owner,
  );
}

/** `lines` are all the page's lines now. `fullValues` has the former values that were too long for their lines. */
export function toChange(change: LineChange, lines: PageLine[], fullValues?: Map<Element, string>): Change {
  const { sign, line, was, after } = change;
  const known = sign === '-' ? line : was;
  const shown = (known ? abridged(line, known) : line).toLine((control) => {
    const { element, secret, value } = control;
    const old = was?.controls.find((other) => other.element === element)?.value;
    if (secret || !value || !old) return toItem(control);
    const full = fullValues?.get(element);
    const part = full ? changedPart(full, (element as HTMLTextAreaElement).value) : changedPart(old, value);
    return { ...toItem(control), ...part };
  });
  const label = was && valueLabelOf(line, lines);
  if (label) shown.parts = [`${label}: ${line.text}`];
  return { sign, line: shown, after: after && toLine(after) };
}

function withoutHeldLines(removals: LineChange[]): LineChange[] {
  let holder: PageLine | undefined;
  return removals.filter(({ line }) => {
    if (holder && line.depth > holder.depth) return false;
    const { role = '', name } = line.controls[0] ?? {};
    holder = HOLDERS.test(role) && (name || !role.endsWith('dialog')) ? line : undefined;
    return true;
  });
}

/** Whether a scroller's line changed only in its scroll range. The added or removed lines already say that. */
export function isOnlyScrollRange({ line, was }: LineChange): boolean {
  const stable = ({ controls }: PageLine) =>
    controls[0]?.states?.replace(/ ?scrolled 0 of \d+ px| of \d+ px/g, '') ?? '';
  const hasScrolled = (each: PageLine) => each.controls[0]?.states?.includes('scrolled');
  return !!was && [line, was].some(hasScrolled) && line.text === was.text && stable(line) === stable(was);
}

/** The changes to list, each with the number of similar ones that are left out after it. */
export function foldRuns(changes: LineChange[]): { change: LineChange; alike: number }[] {
  const runs: LineChange[][] = [];
  let last: unknown;
  for (const change of changes) {
    const key = runKey(change);
    if (key === last) runs.at(-1)?.push(change);
    else runs.push([change]);
    last = key;
  }
  return runs.flatMap((run) => {
    const areRemovals = run[0]?.sign === '-';
    const { whole, listed } = areRemovals ? RUNS.removals : RUNS.alike;
    const relevant = areRemovals ? withoutHeldLines(run) : run;
    const kept = relevant.length <= whole ? relevant : relevant.slice(0, listed);
    return kept.map((change, index) => ({ change, alike: index === kept.length - 1 ? run.length - kept.length : 0 }));
  });
}

// Excerpts of long values.

const LONG_VALUE_CHARS = { prose: 300, lines: 150 };
const CONTEXT_CHARS = 40;
const MAX_EXCERPT_CHARS = 2000;

/**
 * The changed part of a long value, or undefined if that is most of it. It is cut only between lines or words, so that
 * a secret stays whole and can be masked.
 */
function changedPart(old: string, now: string): Pick<Item, 'value' | 'part'> | undefined {
  // A private key is never cut, since masking recognizes it only by its first line.
  if (now.length < LONG_VALUE_CHARS[now.includes('\n') ? 'lines' : 'prose'] || now.includes('-----BEGIN'))
    return undefined;
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (tail < shorter - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  if (old === now) tail = 0;
  const gap = now.includes('\n') ? '\n' : ' ';
  const start = head > CONTEXT_CHARS ? now.lastIndexOf(gap, head - CONTEXT_CHARS) + 1 : 0;
  const next = now.indexOf(gap, now.length - tail + (gap === ' ' ? CONTEXT_CHARS : 1));
  const end = next < 0 ? now.length : next;
  if (end - start > now.length * 0.7) return undefined;
  const unit = gap === '\n' ? 'line' : 'character';
  const place = (index: number) => (unit === 'line' ? now.slice(0, index).split('\n').length : index);
  const from = unit === 'line' ? place(start) : start + 1;
  const part = { unit, from, to: place(end), of: place(now.length) } as const;
  return { value: clipCounting(now.slice(start, end), MAX_EXCERPT_CHARS), part };
}

// Labels for changed values: "2" tells an agent nothing, and "Retries: 2" does.

const MAX_LABEL_CHARS = 50;
/** How many elements up from a value its label may lie. */
const LABEL_LEVELS = 4;

function isLabel(line: PageLine | undefined): line is PageLine {
  if (!line || line.isNumeric || line.isRow || line.text.length > MAX_LABEL_CHARS) return false;
  // Text that ends in a digit is no label: "of 30" is not the label of "1–3".
  return /\p{L}/u.test(line.text) && !/\d$/.test(line.text) && line.controls.every(({ role }) => role === 'heading');
}

/** If the line is a value, finds its label among all `lines`. */
function valueLabelOf(line: PageLine, lines: PageLine[]): string | undefined {
  if (line.controls.length > 0 || line.isRow) return undefined;
  const index = lines.indexOf(line);
  const term = closest(line.owner, 'dd') && lines.slice(0, index).findLast(({ owner }) => !closest(owner, 'dd'));
  const [previous, next] = [term ?? lines[index - 1], lines[index + 1]];
  if (!term && !line.isNumeric && !previous?.text.endsWith(':')) return undefined;
  for (const group of selfAndAncestors(line.owner).take(LABEL_LEVELS)) {
    const isInGroup = (other: PageLine | undefined) => !!other && encloses(group, other.owner);
    if (!isInGroup(previous) && !isInGroup(next)) continue;
    let first = index;
    while (isInGroup(lines[first - 1])) first--;
    // A group that begins with a number, such as a row of tiles, has each label after its value.
    const label = !term && lines[first]?.isNumeric ? next : previous;
    return isLabel(label) && isInGroup(label) ? label.text.replace(/\s*:$/, '') : undefined;
  }
  return undefined;
}
