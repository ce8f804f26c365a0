// Positions in scripts, from the debugger's stacks and from the text of an error's.
import type { Protocol } from '../tab/cdp.ts';

export const RECORDER_URL = `${location.origin}/recorder-page.js`;
const KEPT_FRAMES = 15;
export const STACK_LINE = /^\s+at (?:(.*?) \()?(\S+?):(\d+):(\d+)\)?$/;

/** Lines and columns count from 0. */
export interface Position {
  url: string;
  line: number;
  column: number;
  name?: string;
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
    return url ? { url: url.replace(/^async /, ''), line: Number(line) - 1, column: Number(column) - 1, name } : [];
  });
  return positions.filter(isPagesOwn).slice(0, KEPT_FRAMES);
}
