// What a changed value is the value of: "2" tells an agent nothing, and "Retries: 2" does.
import { closest, encloses, selfAndAncestors } from '../dom/tree.ts';
import type { PageLine } from '../read/lines.ts';

const MAX_LABEL_CHARS = 50;
/** How many elements up from a value its label may lie. */
const LEVELS = 4;

function isLabel(line: PageLine | undefined): line is PageLine {
  if (!line || line.isNumeric || line.isRow || line.text.length > MAX_LABEL_CHARS) return false;
  // "1–3" is no value of "of 30".
  return /\p{L}/u.test(line.text) && !/\d$/.test(line.text) && line.controls.every(({ role }) => role === 'heading');
}

/** The label of a line of text among all `lines`, if the line is a value. */
export function labelOf(line: PageLine, lines: PageLine[]): string | undefined {
  if (line.controls.length > 0 || line.isRow) return undefined;
  const index = lines.indexOf(line);
  const term = closest(line.owner, 'dd') && lines.slice(0, index).findLast(({ owner }) => !closest(owner, 'dd'));
  const [previous, next] = [term ?? lines[index - 1], lines[index + 1]];
  if (!term && !line.isNumeric && !previous?.text.endsWith(':')) return undefined;
  for (const group of selfAndAncestors(line.owner).take(LEVELS)) {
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
