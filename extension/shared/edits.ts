// What a page tells the worker of an edit's effect.
import type { LayoutFault } from './layout-faults.ts';
import type { Item } from './page-model.ts';

/** How a document looked. The worker keeps it, since it must outlast a reload. */
export interface Baseline {
  /** In JSON, which only the page script reads. */
  appearance: string;
  /** The paths of its linked style sheets. */
  sheets: string[];
}

export interface StyleChange {
  property: string;
  from: string;
  to: string;
  /** It is a style of text, and all the text in the element has its own. */
  reachesNoText?: boolean;
}

/** Elements that have something in common, and the outermost of them that can be seen. */
export interface ElementGroup {
  count: number;
  first: Item;
  /** Such as `span.tag::after`. */
  selector: string;
  /** None of them can be seen now. */
  isHidden: boolean;
}

export interface Restyled extends ElementGroup {
  changes: StyleChange[];
}

/** A declaration that the style sheets did not have before, and the first thing that keeps it from showing. */
export type NewDeclaration = { selector: string; name: string; value: string } & (
  | { obstacle: 'condition'; condition: string }
  | { obstacle: 'state'; state: string }
  | { obstacle: 'no match' | 'hidden' }
  /** No simple obstacle, so only the cascade can tell why. */
  | {
      obstacle?: undefined;
      id: number;
      pseudo?: string;
      longhands: string[];
      /** If it had changed this element, that would have been seen. */
      isCompared: boolean;
      /** False for a property such as `cursor`. */
      isInPicture: boolean;
      container?: string;
    }
);

export interface EditEffect {
  restyled: Restyled[];
  /** How many more elements have changes of their own. */
  unlisted: number;
  inherited: number;
  moved: number;
  added: ElementGroup[];
  reworded: ElementGroup[];
  removed: number;
  faults: LayoutFault[];
  /** Those that have begun to scroll sideways, and by how many px. */
  scrollers: (ElementGroup & { hiddenWidth: number })[];
  /** What is drawn on these is not compared. */
  canvas?: ElementGroup;
  /** Those that seem to have changed nothing. */
  declarations: NewDeclaration[];
  hasNewDeclarations: boolean;
  /** The properties of deleted declarations whose effect the baseline cannot show. */
  removedUncompared: string[];
  /** The names of running animations whose keyframes have changed. */
  animations: string[];
  /** The addresses of pictures and fonts whose files have changed. */
  pictures: string[];
  /** The same for the document, its scripts and its style sheets. */
  sources: string[];
  /** Something was left out that changes by itself, or that input had changed. */
  hasOtherChanges: boolean;
  heightChanged: boolean;
  isPartial: boolean;
}
