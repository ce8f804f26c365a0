// What the style sheets would do to an element if the pointer were on it, or on the row around it.

import { type Rule, sheetReader, sheetsOf } from '../dom/style-sheets.ts';
import { perTask, unshadowed } from '../dom/tree.ts';

const HOVER = /(?<!\\|:not\():hover\b/g;

/** Makes a test for the elements that a rule for `:hover`, of those that `applies` picks, would style. */
function styledOnHover(applies: (style: CSSStyleDeclaration) => boolean): (element: Element) => boolean {
  const hovered = ({ style, selector }: Rule) =>
    applies(style)
      ? selector()
          .split(/,(?![^(]*\))/)
          .filter((part) => part.match(HOVER))
      : [];
  const selectorsOf = sheetReader((rules) =>
    rules.flatMap(hovered).map((part) => `:is(${part.replace(HOVER, ':is(*)')})`),
  );
  const selectorIn = perTask((root: Node) =>
    sheetsOf(root)
      .flatMap((sheet) => selectorsOf(sheet) ?? [])
      .join(),
  );
  return (element) => {
    const selector = selectorIn(unshadowed(element).getRootNode());
    return !!selector && unshadowed(element).matches(selector);
  };
}

/** The days of a date picker, whose clicks the picker as a whole listens to. */
export const pointsOnHover = styledOnHover(({ cursor }) => cursor === 'pointer');

/** A row's actions, which wait far outside the window so that screen readers have them. */
export const comesOnHover = styledOnHover(({ position, left }) => position === 'static' || /^(?:auto|0px)$/.test(left));
