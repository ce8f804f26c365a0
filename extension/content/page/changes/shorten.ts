// Makes a list of changes short without losing a fact.
import { type Change, LEFT_OUT } from '../../../shared/page-model.ts';
import { CELLS } from '../dom/roles.ts';
import { toItem, toLine } from '../read/items.ts';
import { type Control, isControl, PageLine, type Piece } from '../read/lines.ts';
import type { LineChange } from './diff.ts';
import { changedPart } from './excerpt.ts';
import { labelOf } from './value-labels.ts';

/** A run of changes up to `whole` long is listed, and of a longer one the first few. */
const RUNS = { removals: { whole: 6, listed: 4 }, alike: { whole: 6, listed: 3 } };
const LONG_ROW_CHARS = 150;
const SHORT_CELL_CHARS = 40;
/** What a dialog, a menu or a list held goes with it. A dialog without a name is known only by its text. */
const HOLDERS = /dialog$|^(?:menu|listbox|tooltip|toolbar)$/;

/** Equal for changes of which one tells all: the same line again, or the same states on lines that read as before. */
function runKey({ sign, line, was }: LineChange): unknown {
  if (sign === '-') return sign;
  if (sign === '+') return line.fingerprint;
  if (sign === '>' || was?.text !== line.text) return line;
  return [was, line].map(({ controls }) => controls.map(({ role, states }) => `${role} ${states}`)).join('>');
}

/** A cell's text if that is short, or the name of a heading that has buttons beside it. */
function summaryOf(text: string, controls: Control[]): Piece[] {
  const isOnlyText = controls.every(({ role }) => CELLS.has(role) || role === 'link' || role === 'clickable');
  const summary = controls[0]?.role === 'columnheader' ? controls[0].name : isOnlyText && text;
  return [summary && summary.length <= SHORT_CELL_CHARS ? summary : LEFT_OUT];
}

/** A long row with its first cell and what is new since `was` in full. Other cells keep only a short text. */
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

/** `lines` are the page's now. `fullValues` has the values from before that were too long for their lines. */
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
  const label = was && labelOf(line, lines);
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

/** A scroller whose content has only grown or shrunk is no news: the lines that came or went are. */
export function isOnlyLength({ line, was }: LineChange): boolean {
  const stable = ({ controls }: PageLine) =>
    controls[0]?.states?.replace(/ ?scrolled 0 of \d+ px| of \d+ px/g, '') ?? '';
  const hasScrolled = (each: PageLine) => each.controls[0]?.states?.includes('scrolled');
  return !!was && [line, was].some(hasScrolled) && line.text === was.text && stable(line) === stable(was);
}

/** The changes that are worth a line, each with how many like it follow. */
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
