// Tells the tracker how much an action has shown so far. Only this world reads the page as a person sees it.
import { SHOWN_EVENTS } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import type { PageLine } from './flow.ts';
import { keepWatching, reader } from './watcher.ts';

let before: { lines: PageLine[] } | undefined;
let counted: { lines: PageLine[]; chars: number } | undefined;

/** The text that came or went, whichever is more. What a field holds is the input, not its outcome. */
function changedChars(): number {
  keepWatching();
  const lines = reader.lines(false);
  if (!before || lines === before.lines) return 0;
  if (counted?.lines === lines) return counted.chars;
  const [old, now] = [new Set(before.lines), new Set(lines)];
  const [gone, come] = [[...old.difference(now)], [...now.difference(old)]];
  const charsIn = (some: PageLine[], others: PageLine[]) => {
    const unchanged = new Set(others.map(({ wording }) => wording));
    const changed = some.filter(({ wording }) => !unchanged.has(wording));
    return changed.reduce((sum, line) => sum + (line.controls[0]?.value === undefined ? line.size : 1), 0);
  };
  counted = { lines, chars: Math.max(charsIn(gone, come), charsIn(come, gone)) };
  return counted.chars;
}

function answer(event: Event): void {
  if (changedChars() > (event.type === SHOWN_EVENTS.content ? WAIT.noteChars : 0)) event.preventDefault();
}

export function beginShowing(): void {
  [before, counted] = [{ lines: reader.lines(false) }, undefined];
  for (const type of Object.values(SHOWN_EVENTS)) addEventListener(type, answer);
}

export function endShowing(): void {
  [before, counted] = [undefined, undefined];
  for (const type of Object.values(SHOWN_EVENTS)) removeEventListener(type, answer);
}
