// Which of two rows' differences can be seen, and the short way to write each.
import type { StyleChange } from '../../../shared/edits.ts';
import { BETWEEN_SIDES, FOUR_SIDED, PROPERTIES, SIDES } from './properties.ts';

const LONG_VALUE = 50;
/** These are `currentcolor` by default. */
const FOLLOWS_COLOR = /^(?:border-color|outline|text-decoration-color|fill|stroke)$/;
/** Properties that show nothing while another has a certain value, such as the colour of a border without width. */
const DRAWN_ONLY_WITH: Record<string, [property: string, nothing: RegExp]> = {
  'border-color': ['border-width', /^0px$/],
  'border-style': ['border-width', /^0px$/],
  inset: ['position', /^static$/],
  outline: ['outline', /\bnone\b/],
  'text-decoration-color': ['text-decoration-line', /^none$/],
};

const valueIn = (row: string[], property: string): string => row[PROPERTIES.indexOf(property)] ?? '';

/** A pseudo-element that is not there has no row. */
export function visibleChanges(before: string[] | undefined, after: string[] | undefined): StyleChange[] {
  if (!before || !after) {
    const [from = 'none', to = 'none'] = [before, after].map((row) => row && valueIn(row, 'content'));
    return [{ property: 'content', from, to }];
  }
  const changes = PROPERTIES.map((property, index) => ({
    property,
    from: before[index] ?? '',
    to: after[index] ?? '',
  }));
  if (changes[0] && [before[0], after[0]].includes('none')) return before[0] === after[0] ? [] : [changes[0]];
  return changes.filter(({ property, from, to }) => {
    if (from === to) return false;
    if (FOLLOWS_COLOR.test(property) && from.replaceAll(valueIn(before, 'color'), valueIn(after, 'color')) === to)
      return false;
    const [needed, nothing] = DRAWN_ONLY_WITH[property] ?? [];
    return !needed || ![before, after].every((row) => nothing?.test(valueIn(row, needed)));
  });
}

/** Whether a change is only its parent's, inherited. A size in `em` changes in proportion. */
export function isInherited(change: StyleChange, parents: StyleChange): boolean {
  const ratio = ({ from, to }: StyleChange) => Number.parseFloat(to) / Number.parseFloat(from);
  const isSame = change.from === parents.from && change.to === parents.to;
  return isSame || (change.property === 'font-size' && Math.abs(ratio(change) - ratio(parents)) < 0.001);
}

function tidied(value: string): string {
  const hex = (channel: string) => Number(channel).toString(16).padStart(2, '0');
  return value
    .replace(/rgba\(0, 0, 0, 0\) 0px 0px 0px 0px, /g, '')
    .replace(/rgba\(\d+, \d+, \d+, 0\)/g, 'transparent')
    .replace(/rgb\((\d+), (\d+), (\d+)\)/g, (_, ...channels: string[]) => `#${channels.slice(0, 3).map(hex).join('')}`)
    .replace(/(\.\d\d)\d+(?=px|%)/g, '$1');
}

function shorthand([top, right, bottom, left]: string[]): string {
  if (left !== right) return [top, right, bottom, left].join(' ');
  return (top !== bottom ? [top, right, bottom] : top !== right ? [top, right] : [top]).join(' ');
}

/** Of two long values, such as gradients, the start that they share is left out. */
export function shortened(change: StyleChange): StyleChange {
  const [from, to] = [tidied(change.from), tidied(change.to)];
  if (FOUR_SIDED.has(change.property)) {
    const [old, now] = [from.split(BETWEEN_SIDES), to.split(BETWEEN_SIDES)];
    const [side = 0, other] = [0, 1, 2, 3].filter((index) => old[index] !== now[index]);
    if (other !== undefined) return { ...change, from: shorthand(old), to: shorthand(now) };
    const property = `${change.property}-${SIDES[side]}`.replace('inset-', '');
    return { property, from: old[side] ?? '', to: now[side] ?? '' };
  }
  if (Math.max(from.length, to.length) <= LONG_VALUE) return { ...change, from, to };
  const [old, now] = [from.split(', '), to.split(', ')];
  const shared = Math.min(
    now.length - 1,
    Math.max(
      0,
      old.findIndex((part, index) => part !== now[index]),
    ),
  );
  const rest = (parts: string[]) => [...(shared > 0 ? ['…'] : []), ...parts.slice(shared)].join(', ');
  return { ...change, from: rest(old), to: rest(now) };
}
