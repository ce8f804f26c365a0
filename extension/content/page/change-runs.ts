// Makes a list of changes short without losing a fact.
import type { Change } from '../../shared/page-model.ts';
import type { LineChange } from './diff.ts';
import { changedPart } from './excerpt.ts';
import { toItem, toLine } from './items.ts';

const LISTED_REMOVALS = 8;
const LISTED_ALIKE = 3;
const MIN_RUN = 7;

/** Equal for changes of which one tells all: the same line again, or the same states on lines that read as before. */
function likeness({ sign, line, was }: LineChange): unknown {
  if (sign === '-') return sign;
  if (sign === '+') return line.wording;
  if (sign === '>' || was?.text !== line.text) return line;
  return [was, line].map(({ controls }) => controls.map(({ role, states }) => `${role} ${states}`)).join('>');
}

/** `fullValues` has the values from before that were too long for their lines. */
export function toChange({ sign, line, was, after }: LineChange, fullValues?: Map<Element, string>): Change {
  const shown = line.toLine((control) => {
    const { element, secret, value } = control;
    const old = was?.controls.find((other) => other.element === element)?.value;
    if (secret || !value || !old) return toItem(control);
    const full = fullValues?.get(element);
    const part = full ? changedPart(full, (element as HTMLTextAreaElement).value) : changedPart(old, value);
    return { ...toItem(control), ...part };
  });
  return { sign, line: shown, after: after && toLine(after) };
}

/** The changes that are worth a line, each with how many like it follow. */
export function foldRuns(changes: LineChange[]): { change: LineChange; alike: number }[] {
  const runs: LineChange[][] = [];
  let last: unknown;
  for (const change of changes) {
    const key = likeness(change);
    if (key === last) runs.at(-1)?.push(change);
    else runs.push([change]);
    last = key;
  }
  return runs.flatMap((run) => {
    const kept = run[0]?.sign === '-' ? LISTED_REMOVALS : run.length < MIN_RUN ? run.length : LISTED_ALIKE;
    return run.slice(0, kept).map((change, index) => ({ change, alike: index === kept - 1 ? run.length - kept : 0 }));
  });
}
