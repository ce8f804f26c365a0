// How the findings of an audit of layout are written.
import type { Fault, LayoutFindings } from '../../shared/layout-faults.ts';
import type { Item } from '../../shared/page-model.ts';
import { block, joined, type Phrase, say } from '../../shared/phrase.ts';

type Name = (item: Item) => Phrase;

function faultLine({ kind, subject, by, side = 'right', amount, others }: Fault, name: Name): Phrase {
  const what = {
    overflows: say`overflows the viewport by ${amount} px at the ${side}`,
    'cut off': say`is cut off by ${amount} px at the ${side}${by && say`, by ${name(by)}`}`,
    shortened: say`is shortened with an ellipsis by ${amount} px`,
    covered: say`is ${amount}% covered by ${by && name(by)}`,
  }[kind];
  return say`${name(subject)} ${what}${others > 0 && say`, and so ${others === 1 ? 'is' : 'are'} ${others} more`}`;
}

export function layoutSection(found: LayoutFindings, name: Name, isFrame: boolean): Phrase {
  const { width, pageWidth, faults, unlisted, isPartial } = found;
  const heading = joined(
    ', ',
    say`layout ${isFrame && 'of a frame '}at a width of ${width} px`,
    pageWidth > width + 1 && say`where the page is ${pageWidth} px wide`,
    isPartial && 'of the first part of this very large page',
  );
  const lines = [...faults.map((fault) => faultLine(fault, name)), unlisted > 0 && say`… ${unlisted} smaller ones`];
  const none = say`${heading}: nothing overflows or is cut off, and nothing in view is covered`;
  return block(say`${heading}:`, lines) ?? (!isFrame && none);
}
