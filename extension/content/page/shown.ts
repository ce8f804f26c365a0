// Tells the tracker how much an action has shown so far. Only this world reads the page as a person sees it.
import { SHOWN_EVENTS, type Shown } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import type { PageLine } from './flow.ts';
import { selfChangingTest } from './self-changing.ts';
import { keepWatching, reader } from './watcher.ts';

let before: { lines: PageLine[] } | undefined;
let judged: { lines: PageLine[]; shown: Shown } | undefined;

/** What a field holds is the input, not its outcome. */
const charsIn = (lines: PageLine[]): number =>
  lines.reduce((sum, line) => sum + (line.controls[0]?.value === undefined ? line.size : 1), 0);

function notIn(others: PageLine[], lines: PageLine[]): PageLine[] {
  const wordings = new Set(others.map(({ wording }) => wording));
  return lines.filter(({ wording }) => !wordings.has(wording));
}

/** A count or a position that has changed is an outcome, however short. A clock is none. */
function hasRecount(gone: PageLine[], come: PageLine[]): boolean {
  const isSelfChanging = selfChangingTest();
  const isOf = (line: PageLine, old: PageLine) => line.text !== old.text && line.digitless === old.digitless;
  return come.some((line) => charsIn([line]) > 1 && gone.some((old) => isOf(line, old)) && !isSelfChanging(line));
}

function judge(old: PageLine[], lines: PageLine[]): Shown {
  const [was, now] = [new Set(old), new Set(lines)];
  const [left, arrived] = [[...was.difference(now)], [...now.difference(was)]];
  const [gone, come] = [notIn(arrived, left), notIn(left, arrived)];
  const chars = Math.max(charsIn(gone), charsIn(come));
  return chars > WAIT.noteChars || hasRecount(gone, come) ? 'content' : chars > 0 ? 'note' : 'nothing';
}

function answer(event: Event): void {
  keepWatching();
  const lines = reader.lines(false);
  if (!before || lines === before.lines) return;
  if (judged?.lines !== lines) judged = { lines, shown: judge(before.lines, lines) };
  if (judged.shown !== 'nothing' && event.type === SHOWN_EVENTS[judged.shown]) event.preventDefault();
}

export function beginShowing(): void {
  [before, judged] = [{ lines: reader.lines(false) }, undefined];
  for (const type of Object.values(SHOWN_EVENTS)) addEventListener(type, answer);
}

export function endShowing(): void {
  [before, judged] = [undefined, undefined];
  for (const type of Object.values(SHOWN_EVENTS)) removeEventListener(type, answer);
}
