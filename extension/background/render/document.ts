// How `read_page` pages through a long text. All of it is masked first, so that no offset can split a secret.
import { own, type PageText, type Phrase, say } from '../../shared/phrase.ts';
import { lengthWithin, tokenBudget } from './token-count.ts';
import type { Mask } from './write.ts';

const NOTE_CHARS = 100;

export interface DocumentText {
  pieces: PageText[];
  /** About how many characters follow that were not read. */
  unread: number;
}

/** How much of the text fits, given that each of its lines will be indented. */
function fitting(text: string, maxChars: number, budget: number): number {
  let [length, cost] = [0, 0];
  const limit = lengthWithin(text.slice(0, maxChars), tokenBudget(budget));
  for (; length < limit && cost < budget; length++) cost += text[length] === '\n' ? 3 : 1;
  return (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length;
}

export function documentPart(
  heading: Phrase,
  { pieces, unread }: DocumentText,
  mask: Mask,
  { offset, maxChars, budget }: { offset: number; maxChars: number; budget: number },
): { sections: Phrase[]; total: number } {
  const text = mask(pieces).join('');
  const total = text.length + unread;
  const rest = text.slice(offset);
  const length = fitting(rest, maxChars, budget - NOTE_CHARS);
  const end = offset + length;
  const sections = [
    say`${heading}\n${own(rest.slice(0, length))}`,
    end < total && say`… ${unread > 0 && 'about '}${total - end} more characters; go on with offset: ${end}`,
  ];
  return { sections, total };
}
