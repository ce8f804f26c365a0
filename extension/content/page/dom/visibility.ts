// Whether a person can see an element. Every test here is built on those of content/visible.ts.
//
//   isVisible   The cheap test, which asks only the styles. Nearly every element passes it.
//   isDrawn     Also true of a transparent element, and of `display: contents` around something that has a box.
//   isShown     Drawn, and not hidden by the layout either. It walks the ancestors, and decides what agents can act on.
//
// Playwright means something else by "visible" and "hidden". Those two variants are in export/playwright-aria.ts.
import { isInView, isRendered, isVisible, isVisibleOrTransparent } from '../../visible.ts';
import { rectsOf } from './geometry.ts';
import { hasEditContext } from './roles.ts';
import { isBeyondScrolling, PANEL_PX } from './scrollers.ts';
import { flatChildren, isElement, isRootElement, selfAndAncestors, unclobbered } from './tree.ts';

export { isInView, isRendered, isVisible, isVisibleOrTransparent };

/** A collapsed panel may still be as high as its borders. */
const BORDERS_PX = 4;
/** Text for screen readers is clipped to a box of this size at most. */
const DOT_PX = 2;
export const ICON_PX = 40;
const LIVE = '[aria-live],[role=status],[role=alert],[role=log]';

export function isDrawn(element: Element): boolean {
  if (isVisibleOrTransparent(element)) return true;
  return getComputedStyle(element).display === 'contents' && rectsOf(element).length > 0;
}

export function isShown(element: Element): boolean {
  return !whyNotShown(element);
}

/** Undefined if a person can see the element, or can scroll to it. Its opacity does not count. */
export function whyNotShown(element: Element): 'hidden' | HiddenByLayout | undefined {
  if (!isDrawn(element)) return 'hidden';
  return selfAndAncestors(element)
    .map((outer) => hiddenByLayout(outer, getComputedStyle(outer)))
    .find(Boolean);
}

/** Its children may have boxes: an element with `display: contents` has none itself, but hides nothing. */
export function mayRenderChildren(element: Element, style: CSSStyleDeclaration): boolean {
  return isRendered(element) || style.display === 'contents';
}

/**
 * Why an element fails `isVisible`. Nothing shows inside one that is `gone`, while the children of an `invisible` one
 * may set `visibility: visible`. One that is `transparent` still takes input. It is `none` for `display: contents`.
 */
export function hiddenByStyle(element: Element): 'none' | 'gone' | 'invisible' | 'transparent' {
  const style = getComputedStyle(element);
  if (!mayRenderChildren(element, style)) return 'gone';
  if (style.visibility !== 'visible') return 'invisible';
  if (style.opacity !== '0') return 'none';
  // Component libraries keep a transparent native field beside their own control, only so that forms submit it.
  if (element.ariaHidden === 'true') return 'gone';
  return style.pointerEvents === 'none' && !(element instanceof HTMLInputElement) ? 'gone' : 'transparent';
}

export type HiddenByLayout = 'collapsed' | 'for screen readers' | 'beyond scrolling';

/** How its size or position hides an element that is drawn, with all its content. Its ancestors are not asked. */
export function hiddenByLayout(element: Element, style: CSSStyleDeclaration): HiddenByLayout | undefined {
  const clips = style.overflow !== 'visible';
  if ((!clips && !isPositioned(style)) || isRootElement(element)) return undefined;
  const safe = unclobbered(element);
  const box = safe.getBoundingClientRect();
  if ((hasAreaInView(box) && box.height < PANEL_PX) || hasEditContext(element)) return undefined;
  const { position, display } = style;
  // A custom select may keep the focus in an input that it has shifted out of sight.
  if (display === 'contents' || (position === 'relative' && safe.matches('input[role=combobox]'))) return undefined;
  if (box.height > 0 && box.height <= BORDERS_PX && safe.clientHeight === 0 && display !== 'inline') box.height = 0;
  if (box.width === 0 || box.height === 0) {
    const scaledAway = safe instanceof HTMLElement && safe.offsetWidth > 0 && safe.offsetHeight > BORDERS_PX;
    const clipped = (box.height === 0 ? style.overflowY : style.overflowX) !== 'visible' && display !== 'inline';
    return scaledAway || (clipped && !hasUnclippedChild(element, position)) ? 'collapsed' : undefined;
  }
  const isDot = Math.max(box.width, box.height) <= DOT_PX && (clips || style.clip !== 'auto');
  if (isDot && isOnlyForScreenReaders(element)) return 'for screen readers';
  if (!isPositioned(style) || element instanceof SVGElement || !isBeyondScrolling(element, style, box))
    return undefined;
  // A closed drawer may leave its handle in view.
  const sticksOut = (part: DOMRect) =>
    hasAreaInView(part) &&
    (part.left < box.left || part.right > box.right || part.top < box.top || part.bottom > box.bottom);
  return [...safe.children].some((child) => sticksOut(unclobbered(child).getBoundingClientRect()))
    ? undefined
    : 'beyond scrolling';
}

/**
 * A stricter variant for the layout audit, which must not report a deliberately hidden field as cut off.
 * `hiddenByLayout` lets such a field pass, since it is the one that takes the input.
 */
export function isClippedToDot(style: CSSStyleDeclaration, box: DOMRect): boolean {
  const isDot = style.overflow !== 'visible' && style.display !== 'contents' && box.width * box.height <= DOT_PX ** 2;
  return isDot || (style.position === 'absolute' && /^rect\((?:[01]px(?:, )?){4}\)$/.test(style.clip));
}

export function isOutOfFlow({ position }: CSSStyleDeclaration): boolean {
  return position === 'fixed' || position === 'absolute';
}

/** Only such an element, or one that clips its overflow, can be hidden by layout. */
export function isPositioned(style: CSSStyleDeclaration): boolean {
  const { position } = style;
  return position === 'relative' ? style.inset !== '0px' : position === 'fixed' || position === 'absolute';
}

function hasAreaInView(box: DOMRect): boolean {
  return box.width > 0 && box.height > BORDERS_PX && isInView(box);
}

/** Fixed children, and absolute ones of a static parent, are drawn although the parent clips. */
function hasUnclippedChild(element: Element, position: string): boolean {
  const escapes = position === 'static' ? ['fixed', 'absolute'] : ['fixed'];
  return flatChildren(element).some((child) => isElement(child) && escapes.includes(getComputedStyle(child).position));
}

/** Expects an element that is clipped to a dot. Styled checkboxes and editors hide their real field in the same way. */
function isOnlyForScreenReaders(element: Element): boolean {
  const safe = unclobbered(element);
  const FIELD = 'input,textarea,select,[contenteditable]';
  // A hidden table is often the only readable form of the chart beside it.
  return !safe.matches(`${FIELD},table`) && !safe.querySelector(`${FIELD},table`) && !isIconCaption(element);
}

/** Hidden text that says what an icon shows, such as "Failed" beside a cross, and so stands for something visible. */
function isIconCaption(element: Element): boolean {
  const safe = unclobbered(element);
  const { parentElement: parent } = safe;
  // Hidden text with an id is there for `aria-describedby` or `aria-labelledby`.
  if (!parent || isRootElement(parent) || safe.matches(`[id],[aria-hidden=true],${LIVE},h1,h2,h3,h4,h5,h6,a,button`))
    return false;
  if (isIcon(safe.previousElementSibling) || isIcon(safe.nextElementSibling)) return true;
  return (
    parent.childElementCount === 1 && parent.textContent.trim() === safe.textContent.trim() && !parent.matches(LIVE)
  );
}

/** It has no text, and a size that a person can see. */
function isIcon(element: Element | null): boolean {
  if (!element || element.textContent.trim() || unclobbered(element).matches('input,button,br')) return false;
  const { width, height } = unclobbered(element).getBoundingClientRect();
  return Math.min(width, height) > BORDERS_PX && Math.max(width, height) <= ICON_PX;
}
