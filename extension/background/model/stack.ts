// Positions in scripts, from the debugger's stacks and from the text of an error's.
import type { Protocol } from 'devtools-protocol';
import { isLibrary } from './project-paths.ts';

const KEPT_FRAMES = 15;
/** The app's own call may lie under dozens of a library's frames. */
const KEPT_LIBRARY_FRAMES = 80;
const STACK_LINE = /^\s+at (?:async )?(?:(.*?) \()?(\S+?):(\d+):(\d+)\)?$/;

/** Lines and columns count from 0. */
export interface ScriptPosition {
  url: string;
  line: number;
  column: number;
  name?: string;
  /** The code has been edited since, so that only its file is still right. */
  isOutdated?: boolean;
}

/** A position in the developer's own files, as far as a source map leads there. Lines and columns count from 1. */
export interface SourcePlace {
  path: string;
  /** Missing where it cannot be known. */
  line?: number;
  /** Given only in unmapped code, where a line may be the whole file. */
  column?: number;
  name?: string;
  isLibrary: boolean;
}

/** The first place in the app's own code. */
export function appPlace(stack: SourcePlace[]): SourcePlace | undefined {
  return stack.find((place) => !place.isLibrary);
}

/** The first place in the developer's own code, or failing that the first of all. */
export function bestPlace(stack: SourcePlace[]): SourcePlace | undefined {
  return appPlace(stack) ?? stack[0];
}

/** Tabwire's, or another extension's. */
export const isExtensionScript = (url: string): boolean => /^(?:chrome-extension:|tabwire-[\w-]+\.js$)/.test(url);

function isPageScript({ url }: ScriptPosition): boolean {
  return !!url && url !== '<anonymous>' && !isExtensionScript(url);
}

function kept(stack: ScriptPosition[]): ScriptPosition[] {
  const all = stack.filter(isPageScript).slice(0, KEPT_LIBRARY_FRAMES);
  const firstInApp = all.findIndex(({ url }) => !isLibrary(url));
  return all.slice(0, Math.max(0, firstInApp) + KEPT_FRAMES);
}

export function positionsOf(stack: Protocol.Runtime.StackTrace | undefined): ScriptPosition[] {
  const positions = (stack?.callFrames ?? []).map(({ url, lineNumber, columnNumber, functionName }) => ({
    url,
    line: lineNumber,
    column: columnNumber,
    name: functionName,
  }));
  return kept(positions);
}

export function parseStack(text: string): ScriptPosition[] {
  const positions = text.split('\n').flatMap((row) => {
    const [, name, url, line, column] = STACK_LINE.exec(row) ?? [];
    return url ? { url, line: Number(line) - 1, column: Number(column) - 1, name } : [];
  });
  return kept(positions);
}
