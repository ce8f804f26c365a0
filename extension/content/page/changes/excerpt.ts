// The part of a long value that changed.
import type { Item } from '../../../shared/page-model.ts';
import { clipCounting } from '../../../shared/text.ts';

const LONG_CHARS = { prose: 300, lines: 150 };
const CONTEXT_CHARS = 40;
const MAX_CHARS = 2000;

/** Undefined where the whole says it as well. It is cut between lines or words, so that masks still know a secret. */
export function changedPart(old: string, now: string): Pick<Item, 'value' | 'part'> | undefined {
  // The lines of a private key are known only by the first.
  if (now.length < LONG_CHARS[now.includes('\n') ? 'lines' : 'prose'] || now.includes('-----BEGIN')) return undefined;
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (tail < shorter - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  if (old === now) tail = 0;
  const gap = now.includes('\n') ? '\n' : ' ';
  const start = head > CONTEXT_CHARS ? now.lastIndexOf(gap, head - CONTEXT_CHARS) + 1 : 0;
  const next = now.indexOf(gap, now.length - tail + (gap === ' ' ? CONTEXT_CHARS : 1));
  const end = next < 0 ? now.length : next;
  if (end - start > now.length * 0.7) return undefined;
  const unit = gap === '\n' ? 'line' : 'character';
  const place = (index: number) => (unit === 'line' ? now.slice(0, index).split('\n').length : index);
  const from = unit === 'line' ? place(start) : start + 1;
  const part = { unit, from, to: place(end), of: place(now.length) } as const;
  return { value: clipCounting(now.slice(start, end), MAX_CHARS), part };
}
