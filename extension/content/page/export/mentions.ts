// Searches the lines of a crowded page, in blocks whose joined text is kept for as long as their lines stay.
import type { PageLine } from '../flow.ts';
import { reader } from '../watcher.ts';

const BLOCK_LINES = 64;

interface Block {
  lines: PageLine[];
  text: string;
}

/** By first line. */
const blocks = new WeakMap<PageLine, Block>();

function blockAt(lines: PageLine[], start: number): Block {
  const first = lines[start] as PageLine;
  const known = blocks.get(first);
  if (known?.lines.every((line, index) => lines[start + index] === line)) return known;
  const own = [first];
  let text = '';
  // It ends where a block that is known begins, so that a new line does not shift all after it.
  for (
    let next = lines[start + 1];
    next && own.length < BLOCK_LINES && !blocks.has(next);
    next = lines[start + own.length]
  )
    own.push(next);
  for (const { pieces } of own)
    for (const piece of pieces)
      if (piece) text += typeof piece === 'string' ? `${piece}\n` : `${piece.name}\n${piece.text ?? ''}\n`;
  const made = { lines: own, text };
  blocks.set(first, made);
  return made;
}

/** The elements that the lines with this pattern stand for. */
export function* mentioning(pattern: RegExp): Generator<Element, void> {
  const all = reader.lines(false);
  const anywhere = new RegExp(pattern, `${pattern.flags}m`);
  for (let start = 0; start < all.length; ) {
    const { lines, text } = blockAt(all, start);
    start += lines.length;
    if (!anywhere.test(text)) continue;
    for (const { pieces, owner } of lines) {
      for (const piece of pieces) {
        if (typeof piece === 'string') {
          if (pattern.test(piece)) yield owner;
        } else if (piece && (pattern.test(piece.name) || pattern.test(piece.text ?? ''))) yield piece.element;
      }
    }
  }
}
