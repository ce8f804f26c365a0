// The one test of whether an element is visible, for every script in a page. It has three levels of strictness.
// Variants that also consider the layout are built on it in page/dom/visibility.ts.
import { builtIn } from '../shared/inert.ts';

/** The browser's own method, since a page's script or a form field of that name may have replaced an element's. */
const checkVisibility = builtIn(Element.prototype, 'checkVisibility');

const WITH_VISIBILITY: CheckVisibilityOptions = { visibilityProperty: true };
const WITH_OPACITY: CheckVisibilityOptions = { ...WITH_VISIBILITY, opacityProperty: true };

type MaybeElement = Element | null | undefined;

/** It has a box: it is not inside `display: none` or a closed `<details>`, and is not `display: contents`. */
export function isRendered(element: MaybeElement): boolean {
  return !!checkVisibility(element);
}

/** Rendered, and not `visibility: hidden`. A transparent element still takes clicks and keys. */
export function isVisibleOrTransparent(element: MaybeElement): boolean {
  return !!checkVisibility(element, WITH_VISIBILITY);
}

/** Rendered, not `visibility: hidden`, and not inside `opacity: 0`. */
export function isVisible(element: MaybeElement): boolean {
  return !!checkVisibility(element, WITH_OPACITY);
}

/** Whether some of a box lies in the viewport. */
export function isInView(
  { top, bottom, left, right }: DOMRect,
  view: Pick<Window, 'innerWidth' | 'innerHeight'> = window,
): boolean {
  return bottom > 0 && right > 0 && top < view.innerHeight && left < view.innerWidth;
}
