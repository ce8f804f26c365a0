// How elements and lines of a page are written.
import type { Box, Item, Line, Point } from '../../shared/page-model.ts';
import { quote } from '../../shared/text.ts';
import type { Page } from '../page/page.ts';
import { existingRef, type Label, tell } from '../page/refs.ts';

/** Page text that could be taken for an element, a cell border, a change or a note of ours. */
const LOOKS_LIKE_STRUCTURE = /\be\d+ [a-z-]+|^(?:tab \d|r\d+ [A-Z]|[+~>-] |[…"])|(?:^| )\|(?: |$)|^[a-z ]+:$/;

export function formatLabel({ role, name }: Label): string {
  return name ? `${role} ${quote(name)}` : role;
}

function formatBox({ x, y, width, height }: Box, origin: Point = { x: 0, y: 0 }): string {
  return `@${Math.round(x + origin.x)},${Math.round(y + origin.y)} ${Math.round(width)}x${Math.round(height)}`;
}

function itemText(ref: string | undefined, item: Item, origin?: Point): string {
  const { hint, text, value, states, options, moreOptions, box } = item;
  return [
    ref,
    formatLabel(item),
    hint && (/^[#.][\w#.:-]+$/.test(hint) ? hint : `(${quote(hint)})`),
    value !== undefined && `= ${quote(value)}`,
    states,
    text && `shows ${quote(text)}`,
    options?.length && `options ${options.map(quote).join(', ')}${moreOptions ? ` and ${moreOptions} more` : ''}`,
    box && formatBox(box, origin),
  ]
    .filter(Boolean)
    .join(' ');
}

/** Writing an element tells the agent what its ref stands for. */
export function formatItem(agentId: string, page: Page, item: Item, origin?: Point): string {
  return itemText(tell(agentId, page, item), item, origin);
}

function lineText({ parts, box }: Line, write: (item: Item) => string, origin?: Point): string {
  const words = parts.map((part) => {
    if (typeof part === 'string') return LOOKS_LIKE_STRUCTURE.test(part) ? quote(part) : part;
    return part ? write(part) : '|';
  });
  return [...words, ...(box ? [formatBox(box, origin)] : [])].join(' ');
}

export function formatLine(agentId: string, page: Page, line: Line, origin?: Point): string {
  return lineText(line, (item) => formatItem(agentId, page, item, origin), origin);
}

/** For a line that is no longer on the page, whose elements need no new refs. */
export function formatPastLine(page: Page, line: Line): string {
  return lineText(line, ({ id, role, name, hint }) => itemText(existingRef(page, id), { id, role, name, hint }));
}
