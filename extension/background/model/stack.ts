// Positions in scripts, from the debugger's stacks and from the text of an error's.
import type { Protocol } from 'devtools-protocol';

const KEPT_FRAMES = 15;
const STACK_LINE = /^\s+at (?:async )?(?:(.*?) \()?(\S+?):(\d+):(\d+)\)?$/;

/** Lines and columns count from 0. */
export interface Position {
  url: string;
  line: number;
  column: number;
  name?: string;
}

/** A position in the developer's own files, where a source map leads there. Lines and columns count from 1. */
export interface Place {
  path: string;
  line: number;
  /** Given only in unmapped code, where a line may be the whole file. */
  column?: number;
  name?: string;
  isLibrary: boolean;
}

/** The first place in the developer's own code, or failing that the first of all. */
export function bestPlace(stack: Place[]): Place | undefined {
  return stack.find(({ isLibrary }) => !isLibrary) ?? stack[0];
}

function isPagesOwn({ url }: Position): boolean {
  return !!url && !/^(?:chrome-extension:|tabwire-[\w-]+\.js$|<anonymous>)/.test(url);
}

export function positionsOf(stack: Protocol.Runtime.StackTrace | undefined): Position[] {
  return (stack?.callFrames ?? [])
    .map(({ url, lineNumber, columnNumber, functionName }) => ({
      url,
      line: lineNumber,
      column: columnNumber,
      name: functionName,
    }))
    .filter(isPagesOwn)
    .slice(0, KEPT_FRAMES);
}

export function parseStack(text: string): Position[] {
  const positions = text.split('\n').flatMap((row) => {
    const [, name, url, line, column] = STACK_LINE.exec(row) ?? [];
    return url ? { url, line: Number(line) - 1, column: Number(column) - 1, name } : [];
  });
  return positions.filter(isPagesOwn).slice(0, KEPT_FRAMES);
}
