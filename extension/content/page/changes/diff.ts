// Compares a page's lines at two moments.
import type { Change } from '../../../shared/page-model.ts';
import type { PageLine } from '../read/lines.ts';

export interface LineChange {
  sign: Change['sign'];
  line: PageLine;
  /** The line before it changed. */
  was?: PageLine;
  /** What a moved line now follows. */
  after?: PageLine;
}

export interface Difference {
  changes: LineChange[];
  /** Lines that read exactly as before, but whose elements were replaced. */
  redrawn: PageLine[];
  /** The range of lines whose order has changed. Empty if only a few have moved, which are then among `changes`. */
  order: PageLine[];
}

const MAX_MOVED = 4;
const SHORT_STRETCH = 8;

/** Pairs off lines with equal keys, in order. Returns the pairs by new line and removes them from both sets. */
function pairUp<Key>(
  removed: Set<PageLine>,
  added: Set<PageLine>,
  keyOf: (line: PageLine) => Key,
  fits = (_old: PageLine, _new: PageLine) => true,
): Map<PageLine, PageLine> {
  const pairs = new Map<PageLine, PageLine>();
  if (removed.size === 0 || added.size === 0) return pairs;
  const waiting = Map.groupBy(removed, keyOf);
  for (const line of added) {
    const candidates = waiting.get(keyOf(line)) ?? [];
    const index = candidates.findIndex((old) => fits(old, line));
    const [old] = index < 0 ? [] : candidates.splice(index, 1);
    if (!old) continue;
    pairs.set(line, old);
    removed.delete(old);
    added.delete(line);
  }
  return pairs;
}

function sameElements(a: PageLine, b: PageLine): boolean {
  const others = b.controls;
  return a.controls.every((control, index) => control.element === others[index]?.element);
}

/** Both lists without their common beginning and end. */
function middles(before: PageLine[], after: PageLine[], same: (a?: PageLine, b?: PageLine) => boolean) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && same(before[head], after[head])) head++;
  while (tail < shorter - head && same(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  return [before.slice(head, before.length - tail), after.slice(head, after.length - tail)] as const;
}

/** The fewest lines that must have moved: those outside a longest increasing subsequence of the old positions. */
function displaced(lines: PageLine[], oldPlace: (line: PageLine) => number): PageLine[] {
  interface Link {
    line: PageLine;
    previous?: Link;
  }
  const ends: Link[] = [];
  for (const line of lines) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (oldPlace((ends[middle] as Link).line) < oldPlace(line)) low = middle + 1;
      else high = middle;
    }
    ends[low] = { line, previous: ends[low - 1] };
  }
  const stayed = new Set<PageLine>();
  for (let link = ends.at(-1); link; link = link.previous) stayed.add(link.line);
  return lines.filter((line) => !stayed.has(line));
}

/** For each line that is only a number, the line before it, which is its label. Numbers in a run have no label. */
function contextsOf(lines: PageLine[], wanted: Set<PageLine>): Map<PageLine, string> {
  const contexts = new Map<PageLine, string>();
  for (const [index, line] of lines.entries()) {
    if (!wanted.has(line) || !/^[^\p{L}]+$/u.test(line.text) || !line.isNumeric) continue;
    const [previous, next] = [lines[index - 1], lines[index + 1]];
    if (previous && !previous.isNumeric && !next?.isNumeric) contexts.set(line, previous.fingerprint);
  }
  return contexts;
}

const lastCompared = new WeakMap<PageLine[], { before: WeakRef<PageLine[]>; difference: Difference }>();

/** The last result is cached, since the report and the export of tests ask for the same difference. */
export function diffLines(before: PageLine[], after: PageLine[]): Difference {
  const known = lastCompared.get(after);
  if (known?.before.deref() === before) return known.difference;
  const difference = compare(before, after);
  lastCompared.set(after, { before: new WeakRef(before), difference });
  return difference;
}

/** Lines that were not read again are the same objects, so most of a page is skipped by identity. */
function compare(allBefore: PageLine[], allAfter: PageLine[]): Difference {
  if (allBefore === allAfter) return { changes: [], redrawn: [], order: [] };
  const [before, after] = middles(allBefore, allAfter, Object.is);
  const [old, now] = [new Set(before), new Set(after)];
  const removed = old.difference(now);
  const added = now.difference(old);
  const reread = pairUp(
    removed,
    added,
    (line) => line.owner,
    (a, b) => a.fingerprint === b.fingerprint && sameElements(a, b),
  );
  const duplicates = [removed, added].map((lines) => Map.groupBy(lines, (line) => line.fingerprint));
  // Equal numbers are the same line only in the same context: the 2 after "Files" is not the line number 2.
  const contexts = new Map([...contextsOf(allBefore, removed), ...contextsOf(allAfter, added)]);
  const replaced = pairUp(removed, added, (line) => `${contexts.get(line)}${line.fingerprint}`);
  const edited = new Map([
    ...pairUp(removed, added, (line) => line.owner),
    ...pairUp(removed, added, (line) => contexts.get(line) ?? line),
  ]);
  const isRedrawn = (line: PageLine) => !sameElements(line, replaced.get(line) ?? line);

  // Among several equal lines the pairing is arbitrary, so it says nothing about order.
  const isAmbiguous = (line: PageLine) =>
    replaced.has(line) && duplicates.some((all) => all.get(line.fingerprint)?.[1]);
  const formerLine = (line: PageLine) => reread.get(line) ?? replaced.get(line) ?? line;
  const known = after.filter((line) => !added.has(line) && !edited.has(line) && !isAmbiguous(line));
  // If other elements stayed, one that is recreated elsewhere, like a floating toolbar, does not count as reordering.
  const someStayed = known.some((line) => line.controls.length > 0 && !replaced.has(line));
  const lasting = someStayed ? known.filter((line) => !isRedrawn(line)) : known;
  const places = new Map(before.map((line, index) => [line, index]));
  const oldPlace = (line: PageLine) => places.get(formerLine(line)) ?? 0;
  const inOldOrder = lasting.toSorted((a, b) => oldPlace(a) - oldPlace(b));
  const [, stretch] = middles(inOldOrder, lasting, (a, b) => a === b || a?.fingerprint === b?.fingerprint);
  const few = stretch.length > SHORT_STRETCH ? displaced(stretch, oldPlace) : [];
  const moved = new Set(few.length <= MAX_MOVED && !few.some(isRedrawn) ? few : []);

  const changes: LineChange[] = [];
  for (const line of after) {
    if (added.has(line)) changes.push({ sign: '+', line });
    else if (edited.has(line)) changes.push({ sign: '~', line, was: edited.get(line) });
    else if (moved.has(line)) changes.push({ sign: '>', line, after: allAfter[allAfter.indexOf(line) - 1] });
  }
  for (const line of removed) changes.push({ sign: '-', line });
  return { changes, redrawn: [...replaced.keys()].filter(isRedrawn), order: moved.size > 0 ? [] : stretch };
}

// Transient text: what showed during an action and is gone at its end, such as "Saving…".

const LISTED_TRANSIENT = 6;
const MAX_COMPARED = 200;
/** A shorter text may be part of another by chance. */
const SHORT_TEXT_CHARS = 20;

/** Of the lines that were `seen` between `before` and `after`, those that a person would say came and went. */
export function transientLines(seen: PageLine[], before: PageLine[], after: PageLine[]): PageLine[] {
  if (seen.length === 0) return [];
  const lasting = new Set(after);
  const transient = seen.filter((line) => line.text && !line.transparent && !lasting.has(line));
  if (transient.length === 0) return [];
  const known = new Set([...before, ...after].map((line) => line.text));
  const finals = Map.groupBy(after, (line) => line.owner);
  const [old, oldOwners] = [new Set(before), new Set(before.map((line) => line.owner))];
  const arrived = after
    .flatMap((line) => (old.has(line) ? [] : line.text))
    .slice(-MAX_COMPARED)
    .join(' ');

  const stayed = (line: PageLine): boolean => {
    const { text, owner, controls } = line;
    const own = finals.get(owner) ?? [];
    if (known.has(text) || controls.some(({ value }) => value)) return true;
    // A row that was only highlighted under the pointer, or whose cells were sliding into place.
    if (line.isRow && (own.length > 0 || oldOwners.has(owner))) return true;
    // An early state of text that was typed or streamed, or of a counter that is still there.
    const grewInto = (other: PageLine) => other !== line && other.owner === owner && other.text.startsWith(text);
    if ([...own, ...transient.slice(-50)].some(grewInto) || own.some((other) => other.digitless === line.digitless))
      return true;
    // The same text is now in other elements, or was a control only while it was hovered.
    return (controls.length > 0 || text.length > SHORT_TEXT_CHARS) && arrived.includes(text);
  };
  // Of a counter that has gone, only the last value is listed.
  const removed = transient
    .filter((line) => !stayed(line))
    .filter((line, index, all) => all[index + 1]?.owner !== line.owner || all[index + 1]?.digitless !== line.digitless);
  return removed.length > LISTED_TRANSIENT ? [...removed.slice(0, 2), ...removed.slice(2 - LISTED_TRANSIENT)] : removed;
}
