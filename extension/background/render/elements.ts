// How elements and lines of a page are written.
import { type Box, LEFT_OUT } from '../../shared/page-model.ts';
import { bare, fromSite, joined, own, type Phrase, quoted, say } from '../../shared/phrase.ts';
import type { Label, ShownItem, ShownLine } from '../model/elements.ts';

/**
 * Page text that could be mistaken for an element, a cell border, a change or a note of ours. It is written in quotes.
 */
const LOOKS_LIKE_STRUCTURE = /\be\d+ [a-z-]+|^\s*(?:tab \d|r\d+ [A-Z]|[+~>-] |[…"])|(?:^| )\|(?: |$)|^[a-z ]+:$/;

export function labelPhrase({ role, name }: Label): Phrase {
  return name ? say`${own(role)} ${quoted(name)}` : own(role);
}

export function valuePhrase({ value = '', secret }: Pick<ShownItem, 'value' | 'secret'>): Phrase {
  return quoted(value, { form: secret ? 'secret' : 'prose' });
}

export function boxPhrase({ x, y, width, height }: Box): Phrase {
  return say`@${Math.round(x)},${Math.round(y)} ${Math.round(width)}x${Math.round(height)}`;
}

function hintPhrase(hint: string): Phrase {
  return /^[#.][\w#.:-]+$/.test(hint) ? { ...bare(hint), style: 'word' } : say`(${quoted(hint)})`;
}

export function itemPhrase(item: ShownItem): Phrase {
  const { ref, hint, text, value, states, options = [], moreOptions, box, site } = item;
  const choices = joined(', ', ...options.map((option) => quoted(option)));
  const words = joined(
    ' ',
    ref,
    labelPhrase(item),
    hint && hintPhrase(hint),
    value !== undefined && say`= ${valuePhrase(item)}`,
    item.part && say`(${item.part.unit}s ${item.part.from} to ${item.part.to} of ${item.part.of})`,
    own(states),
    text && say`shows ${quoted(text)}`,
    choices && say`options ${choices}${!!moreOptions && say` and ${moreOptions} more`}`,
    box && boxPhrase(box),
    item.role === 'canvas' && !!states && say`(drawn: see it with screenshot, click it by x and y)`,
  );
  return fromSite(site, words);
}

export function linePhrase({ parts, box, site, transparent, folded }: ShownLine): Phrase {
  const [holder] = parts;
  if (folded && holder && typeof holder === 'object')
    return say`… ${folded} more like these; a snapshot of ${holder.ref} lists them`;
  const words = parts.map((part) => {
    if (part === LEFT_OUT && parts.length > 1) return own(LEFT_OUT);
    if (typeof part === 'string') return LOOKS_LIKE_STRUCTURE.test(part) ? quoted(part) : bare(part);
    return part ? itemPhrase(part) : say`|`;
  });
  return fromSite(site, joined(' ', transparent && say`(transparent)`, ...words, box && boxPhrase(box)));
}
