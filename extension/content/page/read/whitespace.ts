// White space that the page shows travels as marks, so that it outlasts the tidying of all other white space.

const MARKS: Record<string, string> = { ' ': '\uFDD3', '\u00a0': '\uFDD3', '\n': '\uFDD4', '\t': '\uFDD5' };
const RESTORED: Record<string, string> = { '\uFDD3': ' ', '\uFDD4': '\n', '\uFDD5': '\t' };
export const KEPT_NEWLINE = '\uFDD4';

/** Soft hyphens, zero-width spaces and direction marks. Joiners stay: they shape emoji and some scripts. */
export const INVISIBLE = '[\\u00ad\\u200b\\u200e\\u200f\\u202a-\\u202e\\u2060\\u2066-\\u2069\\ufeff]';
const EVERY_INVISIBLE = new RegExp(INVISIBLE, 'g');

/** In prose a lone no-break space only holds two words together. Several indent, also from spans of their own. */
const INDENTING_SPACES = /\u00a0(?= ?\u00a0)|(?<=\u00a0 ?)\u00a0|(?<=\u00a0 ?\u00a0) /g;

export function withoutInvisibleChars(text: string): string {
  return text.replace(EVERY_INVISIBLE, '');
}

export function keepSpacing(text: string, spaces: RegExp): string {
  return text.replace(spaces, (space) => MARKS[space] ?? space);
}

export function restoreSpacing(text: string): string {
  return text.replace(/[\uFDD3-\uFDD5]/g, (mark) => RESTORED[mark] ?? '');
}

export function unindented(run: string): string {
  return run.replace(/^[ \u00a0\uFDD3]+/, '');
}

/** How far what follows this run is indented, if it begins a line. */
export function indentAfter(run: string): number {
  return /(?:^|\uFDD4)([\uFDD3\uFDD5]+)$/.exec(run.slice(-80))?.[1]?.length ?? 0;
}

/** The lines of a run of text, with their indentation, and with no blank ones at either end. */
export function spacedLines(run: string): string[] {
  if (/^[^\s\uFDD3-\uFDD5]+(?: [^\s\uFDD3-\uFDD5]+){0,50}$/.test(run)) return [run];
  const lines = keepSpacing(run, INDENTING_SPACES)
    .split(KEPT_NEWLINE)
    .map((line) => restoreSpacing(line.replace(/\s+/g, ' ').trim()).trimEnd());
  return lines.slice(Math.max(0, lines.findIndex(Boolean)), lines.findLastIndex(Boolean) + 1);
}
