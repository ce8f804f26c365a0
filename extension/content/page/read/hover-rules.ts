// What the style sheets would do to an element if the pointer were on it, or on the row around it.

import { cachedPerSheet, type StyleRule, sheetsOf } from '../dom/style-sheets.ts';
import { cachedPerTask, unclobbered } from '../dom/tree.ts';

const HOVER = /(?<!\\|:not\():hover\b/g;

/** Makes a test for the elements that a rule for `:hover`, of those that `applies` picks, would style. */
function styledOnHover(applies: (style: CSSStyleDeclaration) => boolean): (element: Element) => boolean {
  const hovered = ({ style, selector }: StyleRule) =>
    applies(style)
      ? selector()
          .split(/,(?![^(]*\))/)
          .filter((part) => part.match(HOVER))
      : [];
  const selectorsOf = cachedPerSheet((rules) =>
    rules.flatMap(hovered).map((part) => `:is(${part.replace(HOVER, ':is(*)')})`),
  );
  const selectorIn = cachedPerTask((root: Node) =>
    sheetsOf(root)
      .flatMap((sheet) => selectorsOf(sheet) ?? [])
      .join(),
  );
  return (element) => {
    const selector = selectorIn(unclobbered(element).getRootNode());
    return !!selector && unclobbered(element).matches(selector);
  };
}

/** The days of a date picker, whose clicks the picker as a whole listens to. */
export const hasPointerCursorOnHover = styledOnHover(({ cursor }) => cursor === 'pointer');

/** A row's actions, which wait far outside the window so that screen readers have them. */
export const movesInOnHover = styledOnHover(
  ({ position, left }) => position === 'static' || /^(?:auto|0px)$/.test(left),
);
