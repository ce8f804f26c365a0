// Finds where the lines of a file have moved to in an edit, so that logpoints and old stacks still fit.

/** Fewer equal lines in a row than this may be chance. */
const MIN_RUN = 3;

function uniqueLines(lines: string[]): Map<string, number | undefined> {
  const places = new Map<string, number | undefined>();
  for (const [index, line] of lines.entries()) places.set(line, places.has(line) ? undefined : index);
  return places;
}

/**
 * For each line of `before`, where it is in `after`, if that is certain: it lies in a run of equal lines
 * around one that each text has only once.
 */
export function followLines(before: string[], after: string[]): (number | undefined)[] {
  const [old, fresh] = [uniqueLines(before), uniqueLines(after)];
  const places = new Array<number | undefined>(before.length).fill(undefined);
  for (let index = 0; index < before.length; index++) {
    const line = before[index] ?? '';
    const anchor = old.get(line) === undefined ? undefined : fresh.get(line);
    if (anchor === undefined) continue;
    const shift = anchor - index;
    const fits = (at: number) => at in before && places[at] === undefined && before[at] === after[at + shift];
    let [from, to] = [index, index + 1];
    while (fits(from - 1)) from--;
    while (fits(to)) to++;
    if (to - from < MIN_RUN) continue;
    for (let at = from; at < to; at++) places[at] = at + shift;
    index = to - 1;
  }
  return places;
}
