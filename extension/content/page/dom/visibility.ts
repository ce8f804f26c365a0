// The one answer to whether a person can see an element.
import { isInView, rectsOf } from './geometry.ts';
import { hasEditContext } from './roles.ts';
import { isBeyondScrolling, PANEL_PX } from './scrollers.ts';
import { flatChildren, isElement, isRootElement, selfAndAncestors, unclobbered } from './tree.ts';

const STRICTLY: CheckVisibilityOptions = { visibilityProperty: true, opacityProperty: true };

const BORDERS_PX = 4;
const DOT_PX = 2;
export const ICON_PX = 40;
const LIVE = '[aria-live],[role=status],[role=alert],[role=log]';

/** The cheap test that nearly every element passes. */
export function isVisible(element: Element): boolean {
  return unclobbered(element).checkVisibility(STRICTLY);
}

export function isOutOfFlow({ position }: CSSStyleDeclaration): boolean {
  return position === 'fixed' || position === 'absolute';
}

/** Only such an element, or one that clips, can be tucked away. */
export function isPositioned(style: CSSStyleDeclaration): boolean {
  const { position } = style;
  return position === 'relative' ? style.inset !== '0px' : position === 'fixed' || position === 'absolute';
}

/** It has no text, and a size that a person can see. */
function isIcon(element: Element | null): boolean {
  if (!element || element.textContent.trim() || unclobbered(element).matches('input,button,br')) return false;
  const { width, height } = unclobbered(element).getBoundingClientRect();
  return Math.min(width, height) > BORDERS_PX && Math.max(width, height) <= ICON_PX;
}

/** Hidden text that says what an icon shows, such as "Failed" beside a cross, and so stands for something visible. */
function isIconCaption(element: Element): boolean {
  const own = unclobbered(element);
  const { parentElement: parent } = own;
  // What has an id is there to describe another element.
  if (!parent || isRootElement(parent) || own.matches(`[id],[aria-hidden=true],${LIVE},h1,h2,h3,h4,h5,h6,a,button`))
    return false;
  if (isIcon(own.previousElementSibling) || isIcon(own.nextElementSibling)) return true;
  return (
    parent.childElementCount === 1 && parent.textContent.trim() === own.textContent.trim() && !parent.matches(LIVE)
  );
}

/** For an element that is clipped to a dot. A styled tick, a file button or an editor keeps its real field so. */
function isOnlyForScreenReaders(element: Element): boolean {
  const own = unclobbered(element);
  const FIELD = 'input,textarea,select,[contenteditable]';
  // A table is all that can be read of the chart beside it.
  return !own.matches(`${FIELD},table`) && !own.querySelector(`${FIELD},table`) && !isIconCaption(element);
}

export type HiddenByLayout = 'folded' | 'for screen readers' | 'out of reach';

/** How an element that is drawn is kept from view all the same, and all in it too. */
export function hiddenByLayout(element: Element, style: CSSStyleDeclaration): HiddenByLayout | undefined {
  const clips = style.overflow !== 'visible';
  if ((!clips && !isPositioned(style)) || isRootElement(element)) return undefined;
  const own = unclobbered(element);
  const box = own.getBoundingClientRect();
  if ((hasAreaInView(box) && box.height < PANEL_PX) || hasEditContext(element)) return undefined;
  const { position, display } = style;
  // A custom select may keep the focus in an input that it has nudged out of sight.
  if (display === 'contents' || (position === 'relative' && own.matches('input[role=combobox]'))) return undefined;
  // Folded up to its border.
  if (box.height > 0 && box.height <= BORDERS_PX && own.clientHeight === 0 && display !== 'inline') box.height = 0;
  if (box.width === 0 || box.height === 0) {
    const scaledAway = own instanceof HTMLElement && own.offsetWidth > 0 && own.offsetHeight > BORDERS_PX;
    const clipped = (box.height === 0 ? style.overflowY : style.overflowX) !== 'visible' && display !== 'inline';
    return scaledAway || (clipped && !hasUnclippedChild(element, position)) ? 'folded' : undefined;
  }
  const isDot = Math.max(box.width, box.height) <= DOT_PX && (clips || style.clip !== 'auto');
  if (isDot && isOnlyForScreenReaders(element)) return 'for screen readers';
  if (!isPositioned(style) || element instanceof SVGElement || !isBeyondScrolling(element, style, box))
    return undefined;
  // A closed drawer may leave its handle in view.
  const sticksOut = (part: DOMRect) =>
    hasAreaInView(part) &&
    (part.left < box.left || part.right > box.right || part.top < box.top || part.bottom > box.bottom);
  return [...own.children].some((child) => sticksOut(unclobbered(child).getBoundingClientRect()))
    ? undefined
    : 'out of reach';
}

function hasAreaInView(box: DOMRect): boolean {
  return box.width > 0 && box.height > BORDERS_PX && isInView(box);
}

/** Fixed children, and absolute ones of a static parent, are drawn although the parent clips. */
function hasUnclippedChild(element: Element, position: string): boolean {
  const escapes = position === 'static' ? ['fixed', 'absolute'] : ['fixed'];
  return flatChildren(element).some((child) => isElement(child) && escapes.includes(getComputedStyle(child).position));
}

/** Laid out and not `visibility: hidden`, whatever its opacity and wherever it lies. */
export function isDrawn(element: Element): boolean {
  if (unclobbered(element).checkVisibility({ visibilityProperty: true })) return true;
  return getComputedStyle(element).display === 'contents' && rectsOf(element).length > 0;
}

/** Why a person cannot see an element, whatever its opacity. Undefined if they can, or can scroll to it. */
export function whyNotShown(element: Element): 'hidden' | HiddenByLayout | undefined {
  if (!isDrawn(element)) return 'hidden';
  return selfAndAncestors(element)
    .map((outer) => hiddenByLayout(outer, getComputedStyle(outer)))
    .find(Boolean);
}

export function isShown(element: Element): boolean {
  return !whyNotShown(element);
}

/** How an element that failed the cheap test is hidden: wholly, or in a way that its children may overrule. */
export function hiddenByStyle(element: Element): 'none' | 'gone' | 'invisible' | 'transparent' {
  const style = getComputedStyle(element);
  if (style.display !== 'contents' && !unclobbered(element).checkVisibility()) return 'gone';
  if (style.visibility !== 'visible') return 'invisible';
  if (style.opacity !== '0') return 'none';
  // Component libraries keep a native twin of their controls for forms, and hide it from everyone.
  if (element.ariaHidden === 'true') return 'gone';
  return style.pointerEvents === 'none' && !(element instanceof HTMLInputElement) ? 'gone' : 'transparent';
}
