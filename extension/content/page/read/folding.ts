// Long runs of like lines are shown by their first few and a count.
import { encloses, selfAndAncestors, unclobbered } from '../dom/tree.ts';
import { PageLine } from './lines.ts';

const SHOWN = 2;
const MIN_RUN = 12;
const MIN_TICKS = 5;
const TICKS_PER_LINE = 100;
/** With fewer, lines that differ in name or position are worth reading one by one. */
const MIN_DISTINCT_RUN = 50;

/** Stands for `count` lines. A snapshot of its owner lists them. */
export class FoldedLine extends PageLine {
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

/** A mark with no content, such as a square of a heat map or a dot of a chart. */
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

/** Line numbers and the labels of an axis go on one line, where they cost half as much. Numbers among words do not. */
export function withTicksJoined(lines: PageLine[]): PageLine[] {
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

/** A run that only `scope` holds stays whole, since that is how the agent asks for it. */
export function folded(lines: PageLine[], scope: Element | undefined, withBoxes: boolean): PageLine[] {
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
