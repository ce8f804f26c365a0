// Compares a page's lines at two moments.
import type { Change } from '../../../shared/page-model.ts';
import type { PageLine } from '../read/lines.ts';

export interface LineChange {
  sign: Change['sign'];
  line: PageLine;
  /** How a changed line read. */
  was?: PageLine;
  /** What a moved line now follows. */
  after?: PageLine;
}

export interface Difference {
  changes: LineChange[];
  /** Lines with new elements that read exactly like one that went. */
  redrawn: PageLine[];
  /** The stretch of lines that are now in another order, unless naming a few that moved says it. */
  order: PageLine[];
}

const MAX_MOVED = 4;
const SHORT_STRETCH = 8;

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

/** Both lists without what they share at either end. */
function middles(before: PageLine[], after: PageLine[], same: (a?: PageLine, b?: PageLine) => boolean) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && same(before[head], after[head])) head++;
  while (tail < shorter - head && same(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  return [before.slice(head, before.length - tail), after.slice(head, after.length - tail)] as const;
}

/** The fewest lines that must have moved: all but a longest run whose old places rise. */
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

/** For each number that stands alone among text, the line before it. Numbers in a run are a list's items. */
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

/** The report and the outcomes for an exported test ask for the same difference. */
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
  const gone = old.difference(now);
  const come = now.difference(old);
  const reread = pairUp(
    gone,
    come,
    (line) => line.owner,
    (a, b) => a.fingerprint === b.fingerprint && sameElements(a, b),
  );
  const duplicates = [gone, come].map((lines) => Map.groupBy(lines, (line) => line.fingerprint));
  // The 2 after "Files" is not the 2 that numbered a line of code.
  const contexts = new Map([...contextsOf(allBefore, gone), ...contextsOf(allAfter, come)]);
  const replaced = pairUp(gone, come, (line) => `${contexts.get(line)}${line.fingerprint}`);
  const edited = new Map([
    ...pairUp(gone, come, (line) => line.owner),
    ...pairUp(gone, come, (line) => contexts.get(line) ?? line),
  ]);
  const isRedrawn = (line: PageLine) => !sameElements(line, replaced.get(line) ?? line);

  // Which of several equal lines a new one stands for is a guess, and so tells nothing about order.
  const isAmbiguous = (line: PageLine) =>
    replaced.has(line) && duplicates.some((all) => all.get(line.fingerprint)?.[1]);
  const formerly = (line: PageLine) => reread.get(line) ?? replaced.get(line) ?? line;
  const known = after.filter((line) => !come.has(line) && !edited.has(line) && !isAmbiguous(line));
  // Among elements that stayed, one that is drawn anew elsewhere, like a toolbar, is no reordering.
  const someStayed = known.some((line) => line.controls.length > 0 && !replaced.has(line));
  const lasting = someStayed ? known.filter((line) => !isRedrawn(line)) : known;
  const places = new Map(before.map((line, index) => [line, index]));
  const oldPlace = (line: PageLine) => places.get(formerly(line)) ?? 0;
  const inOldOrder = lasting.toSorted((a, b) => oldPlace(a) - oldPlace(b));
  const [, stretch] = middles(inOldOrder, lasting, (a, b) => a === b || a?.fingerprint === b?.fingerprint);
  const few = stretch.length > SHORT_STRETCH ? displaced(stretch, oldPlace) : [];
  const moved = new Set(few.length <= MAX_MOVED && !few.some(isRedrawn) ? few : []);

  const changes: LineChange[] = [];
  for (const line of after) {
    if (come.has(line)) changes.push({ sign: '+', line });
    else if (edited.has(line)) changes.push({ sign: '~', line, was: edited.get(line) });
    else if (moved.has(line)) changes.push({ sign: '>', line, after: allAfter[allAfter.indexOf(line) - 1] });
  }
  for (const line of gone) changes.push({ sign: '-', line });
  return { changes, redrawn: [...replaced.keys()].filter(isRedrawn), order: moved.size > 0 ? [] : stretch };
}

// Text that showed during an action and is gone at its end, such as "Saving…".

const LISTED_TRANSIENT = 6;
const MAX_COMPARED = 200;
/** So little may be part of another text by chance. */
const SHORT_TEXT_CHARS = 20;

/** Those of the lines that were `seen` on the way from `before` to `after` that a person would say have gone. */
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
    // A row that lit up under the pointer, or whose cells slid into place.
    if (line.isRow && (own.length > 0 || oldOwners.has(owner))) return true;
    // Text that grew key by key or chunk by chunk, and a counter on its way to where it stands.
    const grewInto = (other: PageLine) => other !== line && other.owner === owner && other.text.startsWith(text);
    if ([...own, ...transient.slice(-50)].some(grewInto) || own.some((other) => other.digitless === line.digitless))
      return true;
    // Its elements were made anew, or it is a control only while the pointer is on it.
    return (controls.length > 0 || text.length > SHORT_TEXT_CHARS) && arrived.includes(text);
  };
  // A counter that has gone is told by its last count.
  const gone = transient
    .filter((line) => !stayed(line))
    .filter((line, index, all) => all[index + 1]?.owner !== line.owner || all[index + 1]?.digitless !== line.digitless);
  return gone.length > LISTED_TRANSIENT ? [...gone.slice(0, 2), ...gone.slice(2 - LISTED_TRANSIENT)] : gone;
}
