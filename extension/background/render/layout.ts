// How the findings of an audit of layout are written.
import type { LayoutFault, LayoutFindings } from '../../shared/layout-faults.ts';
import type { Item } from '../../shared/page-model.ts';
import { block, joined, type Phrase, say } from '../../shared/phrase.ts';

type NameItem = (item: Item) => Phrase;

/** One fault, as it is where it is worst. */
export interface FaultAtWidths {
  line: Phrase;
  /** Runs of the widths that were tried. */
  ranges: [from: number, to: number][];
}

const NONE = 'nothing overflows, is cut off or is covered';
const PARTIAL = 'of part of this very large page';

export function faultLine(fault: LayoutFault, name: NameItem, upTo = false): Phrase {
  const { kind, subject, by, side = 'right', others, alsoCovered = [], isInvisible } = fault;
  const amount = say`${upTo && 'up to '}${fault.amount}`;
  const what = {
    overflows: say`overflows the viewport by ${amount} px at the ${side}`,
    'cut off': say`is cut off by ${amount} px at the ${side}${by && say`, by ${name(by)}`}`,
    shortened: say`is shortened with an ellipsis by ${amount} px`,
    covered: say`is ${amount}% covered by ${by && name(by)}${isInvisible && ', which is invisible'}`,
  }[kind];
  const more = others - alsoCovered.length;
  const rest = joined(' and ', joined(', ', ...alsoCovered.map(name)), more > 0 && say`${more} more`);
  return say`${name(subject)} ${what}${rest && say`, and so ${others === 1 ? 'is' : 'are'} ${rest}`}`;
}

export function layoutSection(found: LayoutFindings, name: NameItem, isFrame: boolean): Phrase {
  const { width, pageWidth, faults, unlisted, isPartial } = found;
  const heading = joined(
    ', ',
    say`layout ${isFrame && 'of a frame '}at a width of ${width} px`,
    !!pageWidth && say`where the page is ${pageWidth} px wide`,
    isPartial && PARTIAL,
  );
  const lines = [...faults.map((fault) => faultLine(fault, name)), unlisted > 0 && say`… ${unlisted} smaller ones`];
  return block(say`${heading}:`, lines) ?? (!isFrame && say`${heading}: ${NONE}`);
}

export function widthsSection(tried: number[], faults: FaultAtWidths[], unlisted: number, isPartial: boolean): Phrase {
  const span = ([from, to]: [number, number]) => (from === to ? say`${from}` : say`${from} to ${to}`);
  const all = span([Math.min(...tried), Math.max(...tried)]);
  const heading = say`layout at ${tried.length} widths from ${all} px${isPartial && say`, ${PARTIAL}`}`;
  const lines = faults.map(({ line, ranges }) => say`at ${joined(' and ', ...ranges.map(span))} px: ${line}`);
  return block(say`${heading}:`, [...lines, unlisted > 0 && say`… ${unlisted} more`]) ?? say`${heading}: ${NONE}`;
}
