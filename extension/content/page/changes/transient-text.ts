// Text that showed during an action and is gone at its end, such as "Saving…".
import type { PageLine } from '../read/lines.ts';

const LISTED = 6;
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
  return gone.length > LISTED ? [...gone.slice(0, 2), ...gone.slice(2 - LISTED)] : gone;
}
