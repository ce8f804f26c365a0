// Places in a script, from the stacks of the sandbox.
import type { Stretch } from './source.ts';

export const SCRIPT_FILE = 'script';

export interface CodePosition {
  /** In the wrapped code. */
  line: number;
  column: number;
}

/** The innermost frame that is the script's own. */
export function placeIn(stack: unknown): CodePosition | undefined {
  const [, line, column] = /[ (]script:(\d+):(\d+)/.exec(`${stack}`) ?? [];
  return line ? { line: Number(line), column: Number(column) } : undefined;
}

/** The line in the code that the agent gave, without the wrapper's. */
export function lineOf(place: CodePosition | undefined): number | undefined {
  return place && Math.max(1, place.line - 1);
}

export function isBefore({ line, column }: CodePosition, [otherLine, otherColumn]: Stretch[0]): boolean {
  return line < otherLine || (line === otherLine && column < otherColumn);
}

export function liesIn(place: CodePosition | undefined, stretches: Stretch[]): boolean {
  return !!place && stretches.some(([from, to]) => !isBefore(place, from) && isBefore(place, to));
}
