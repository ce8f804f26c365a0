// The reader's model of a page. Each element gives a flow (a run of text, controls and line breaks), and flows are
// folded into the lines of a snapshot.
import type { Item, Line, Part } from '../../../shared/page-model.ts';
import { squeeze } from '../../../shared/text.ts';
import { indentAfter, KEPT_NEWLINE, spacedLines, unindented } from './visible-text.ts';

/**
 * An element with a role and a name: mostly a control, but also a heading or a container. It becomes an `Item`, with an
 * id, when it is sent to the worker.
 */
export interface Control extends Omit<Item, 'id'> {
  element: Element;
}

/** Text, a control, or null between the cells of a row. */
export type Piece = string | Control | null;

const MAX_NUMERIC_CHARS = 24;
const NUMERIC = /^[^\p{L}\p{N}]{0,3}\p{N}[^\p{L}]*(?:\p{L}{1,7}[^\p{L}]*){0,2}$/u;

/** A line of a snapshot, with its live elements. It becomes a `Line` when it is sent to the worker. */
export class PageLine {
  readonly depth: number;
  readonly pieces: Piece[];
  /** The element that the line stands for, or the block that holds its text. */
  readonly owner: Element;
  /** An estimate of its length in a reply, never too high. */
  readonly size: number;
  /** Its text is in the page but cannot be seen. */
  readonly transparent: boolean;
  #fingerprint: string | undefined;

  constructor(depth: number, pieces: Piece[], owner: Element, transparent = false) {
    this.transparent = transparent;
    this.depth = depth;
    this.pieces = pieces;
    this.owner = owner;
    this.size = pieces.reduce((sum, piece) => sum + sizeOf(piece), 3);
  }

  get controls(): Control[] {
    return this.pieces.filter(isControl);
  }

  /** Equal for lines that read the same. */
  get fingerprint(): string {
    this.#fingerprint ??= JSON.stringify(this.transparent ? [this.pieces] : this.pieces, (key, value: unknown) =>
      key === 'element' ? undefined : value,
    );
    return this.#fingerprint;
  }

  get text(): string {
    return textOf(this.pieces);
  }

  /** A short text that begins with a number, such as a count, a price or a size. It means little without its label. */
  get isNumeric(): boolean {
    const [piece] = this.pieces;
    return (
      this.pieces.length === 1 && typeof piece === 'string' && piece.length <= MAX_NUMERIC_CHARS && NUMERIC.test(piece)
    );
  }

  get isRow(): boolean {
    return this.pieces.includes(null);
  }

  /** Equal for lines whose text differs only in its numbers. */
  get digitless(): string {
    return this.text.replace(/\d+/g, '0');
  }

  toLine(convert: (control: Control) => Item): Line {
    const parts = this.pieces.map((piece): Part => (isControl(piece) ? convert(piece) : piece));
    return { depth: this.depth, parts, transparent: this.transparent || undefined };
  }
}

export const BREAK = Symbol('line break');
export type Flow = (Piece | PageLine | typeof BREAK)[];

/** Longer text is split, so that paging can stop inside it. */
export const MAX_LINE_CHARS = 2000;

export function isControl(entry: Flow[number] | undefined): entry is Control {
  return typeof entry === 'object' && entry !== null && !(entry instanceof PageLine);
}

function sizeOf(piece: Piece): number {
  if (piece === null) return 3;
  if (typeof piece === 'string') return piece.length;
  const { role, name, text = '', value = '', states = '' } = piece;
  return 6 + role.length + name.length + text.length + value.length + states.length;
}

/** Secret values are left out, since they would otherwise get into names and could be searched for. */
function textOf(pieces: Piece[]): string {
  const words = pieces.flatMap((piece) =>
    isControl(piece) ? [piece.name, piece.text, !piece.secret && piece.value] : piece,
  );
  return words.filter(Boolean).join(' ');
}

function* splitLong(text: string): Generator<string> {
  if (!text) yield text;
  for (let start = 0; start < text.length; ) {
    const part = text.slice(start, start + MAX_LINE_CHARS);
    const space = start + part.length < text.length ? part.lastIndexOf(' ') : -1;
    yield space > 0 ? part.slice(0, space) : part;
    start += space > 0 ? space + 1 : part.length;
  }
}

/** Keeps only the controls of a flow, and adds a state to each. */
export function withState(flow: Flow, state: string): Control[] {
  return flow
    .flatMap((entry) => (entry instanceof PageLine ? entry.controls : isControl(entry) ? entry : []))
    .map((control) => ({ ...control, states: [control.states, state].filter(Boolean).join(' ') }));
}

/** What pages put between links in a row, as in `Home | About`. */
export const SEPARATORS = /[|·•]/g;

/** Each run of text, and each control, becomes a line. */
export function foldIntoLines(flow: Flow, depth: number, owner: Element, transparent = false): PageLine[] {
  const lines: PageLine[] = [];
  let run = '';
  let midLine = false;
  const endRun = () => {
    if (midLine && run.length < 8 && !run.replace(SEPARATORS, '').trim()) run = '';
    if (!run) return;
    // What follows a control on its line is not indented.
    for (const line of spacedLines(midLine ? unindented(run) : run)) {
      for (const text of splitLong(line)) lines.push(new PageLine(depth, [text], owner, transparent));
    }
    run = '';
  };
  for (const entry of flow) {
    if (typeof entry === 'string') {
      run += entry;
      continue;
    }
    // A link at the start of a line of code keeps that line's indentation.
    const indent = run && (!midLine || run.includes(KEPT_NEWLINE)) ? indentAfter(run) : 0;
    endRun();
    midLine = isControl(entry);
    if (entry instanceof PageLine) lines.push(entry);
    else if (isControl(entry)) lines.push(new PageLine(depth + indent, [entry], entry.element));
  }
  endRun();
  return lines;
}

/** Lines joined into one run of pieces, as in a table cell. */
export function joinLines(lines: PageLine[]): Piece[] {
  const pieces: Piece[] = [];
  const piecesOf = ({ pieces, transparent, owner, text }: PageLine): Piece[] =>
    transparent ? [{ element: owner, role: 'text', name: squeeze(text), states: 'transparent' }] : pieces;
  for (const piece of lines.flatMap(piecesOf)) {
    const last = pieces.at(-1);
    if (typeof piece === 'string' && typeof last === 'string')
      pieces[pieces.length - 1] = `${last} ${piece.trimStart()}`.trimEnd();
    else pieces.push(piece);
  }
  return pieces;
}
