// Shortens a message of many lines to those that say most. Its start alone is often only general advice.
import { clip } from './text.ts';

/** A line of a diff, the marked line of a code frame, the carets under it, or a cause. */
const TELLING_LINE = /^(?:[+-] {2,}\S|\s*>\s*\d+\s*[|│]|[\s|│]*[\^~]+\s*$|\s*caused by )/i;
const FRAME = /^\s+at \S/;
const GAP = '…';
/** The most that one line may take, as a share of `max`. */
const FIRST_LINE_SHARE = 0.6;
const LINE_SHARE = 0.3;

/** At most `max` characters, with a mark for each gap. */
export function gist(text: string, max: number): string {
  if (text.length <= max) return text;
  const lines = text.split('\n');
  const indexes = [...lines.keys()];
  const telling = indexes.filter((index) => TELLING_LINE.test(lines[index] ?? ''));
  const frames = indexes.filter((index) => FRAME.test(lines[index] ?? ''));
  if (telling.length + frames.length === 0) return text.slice(0, max);
  // The line before a diff says where in the tree it is.
  const wanted = [0, ...telling, ...telling.map((index) => index - 1), ...frames, ...indexes];
  const kept = new Map<number, string>();
  let left = max;
  for (const index of wanted) {
    if (index < 0 || kept.has(index)) continue;
    const whole = (lines[index] ?? '').replace(/^([+-]?) {12,}(?=[^\s|^~])/, '$1  ');
    const line = clip(whole, Math.floor(max * (index === 0 ? FIRST_LINE_SHARE : LINE_SHARE)));
    left -= line.length + 1 + (kept.has(index - 1) ? 0 : GAP.length + 1);
    if (left < 0) break;
    kept.set(index, line);
  }
  const inOrder = [...kept].sort(([a], [b]) => a - b);
  return inOrder.map(([index, line]) => (index === 0 || kept.has(index - 1) ? line : `${GAP}\n${line}`)).join('\n');
}
