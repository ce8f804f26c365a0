import type { Change } from '../../shared/page-model.ts';
import type { PageLine } from './flow.ts';

export interface LineChange {
  sign: Change['sign'];
  line: PageLine;
}

export interface Difference {
  changes: LineChange[];
  /** New lines that read exactly like one that went. */
  redrawn: PageLine[];
}

/** Pairs off lines with equal keys, in order. Returns the pairs by new line and removes them from both sets. */
function pairUp<Key>(
  gone: Set<PageLine>,
  come: Set<PageLine>,
  keyOf: (line: PageLine) => Key,
  fits = (_old: PageLine, _new: PageLine) => true,
): Map<PageLine, PageLine> {
  const pairs = new Map<PageLine, PageLine>();
  if (gone.size === 0 || come.size === 0) return pairs;
  const waiting = Map.groupBy(gone, keyOf);
  for (const line of come) {
    const candidates = waiting.get(keyOf(line)) ?? [];
    const index = candidates.findIndex((old) => fits(old, line));
    const [old] = index < 0 ? [] : candidates.splice(index, 1);
    if (!old) continue;
    pairs.set(line, old);
    gone.delete(old);
    come.delete(line);
  }
  return pairs;
}

function sameElements(a: PageLine, b: PageLine): boolean {
  const others = b.controls;
  return a.controls.every((control, index) => control.element === others[index]?.element);
}

/** The stretch of surviving lines that now reads in another order. */
function reordered(before: PageLine[], after: PageLine[]): Set<PageLine> {
  const differs = (line: PageLine, index: number) => line !== before[index] && line.wording !== before[index]?.wording;
  const first = after.findIndex(differs);
  return new Set(first < 0 ? [] : after.slice(first, after.findLastIndex(differs) + 1));
}

/** Lines that were not read again are the same objects, so most of a page is skipped by identity. */
export function diffLines(before: PageLine[], after: PageLine[]): Difference {
  if (before === after) return { changes: [], redrawn: [] };
  const [old, now] = [new Set(before), new Set(after)];
  const gone = old.difference(now);
  const come = now.difference(old);
  pairUp(
    gone,
    come,
    (line) => line.owner,
    (a, b) => a.wording === b.wording && sameElements(a, b),
  );
  const replaced = pairUp(gone, come, (line) => line.wording);
  const edited = pairUp(gone, come, (line) => line.owner);
  const editedOld = new Set(edited.values());
  const moved = reordered(
    before.filter((line) => !gone.has(line) && !editedOld.has(line)),
    after.filter((line) => !come.has(line) && !edited.has(line)),
  );
  const changes: LineChange[] = [];
  for (const line of after) {
    const sign = come.has(line) ? '+' : edited.has(line) ? '~' : moved.has(line) && '>';
    if (sign) changes.push({ sign, line });
  }
  for (const line of gone) changes.push({ sign: '-', line });
  const redrawn = [...replaced].filter(([line, was]) => !moved.has(line) && !sameElements(line, was));
  return { changes, redrawn: redrawn.map(([line]) => line) };
}
