// What every walker of visible text agrees on: which children are shown, in which order, and with what spacing.
import { ofDevServers } from '../../../shared/dev-servers.ts';
import { flatChildren, isElement, shadowOf, tagOf, unclobbered } from '../dom/tree.ts';
import { noteShownText } from './labelled-secrets.ts';
import { withoutStackNoise } from './overlay-text.ts';
import { inScreenOrder } from './screen-order.ts';
import { keepSpacing, withoutInvisibleChars } from './whitespace.ts';

const NEVER_DRAWN = new Set('script style template noscript link meta title defs desc'.split(' '));

export const DEV_TOOLBARS = ofDevServers('furniture').join();

/** A script can be given elements and be shown: that is where Next.js keeps its overlay from React. */
export function isNeverRendered(element: Element): boolean {
  return NEVER_DRAWN.has(tagOf(element)) && !(element instanceof HTMLScriptElement && element.firstElementChild);
}

export function showsOwnText(element: Element, style: CSSStyleDeclaration): boolean {
  if (element instanceof HTMLDetailsElement && !element.open) return false;
  return style.visibility === 'visible' && style.contentVisibility !== 'hidden';
}

/** Its visible text nodes and the elements that may be visible, in screen order. */
export function shownChildren(
  element: Element,
  style: CSSStyleDeclaration,
  shadow = shadowOf(element),
  onPlaced?: () => void,
): (Element | Text)[] {
  let ownText: boolean | undefined;
  const mayHoldToolbar = !!shadow || element instanceof HTMLBodyElement;
  const nodes = flatChildren(element, shadow).filter((node): node is Element | Text => {
    if (!(node instanceof Text))
      return isElement(node) && !isNeverRendered(node) && !(mayHoldToolbar && unclobbered(node).matches(DEV_TOOLBARS));
    ownText ??= showsOwnText(element, style);
    return ownText;
  });
  return inScreenOrder(nodes, style, onPlaced);
}

export function keepsSpaces(style: CSSStyleDeclaration): boolean {
  return style.whiteSpaceCollapse === 'preserve' || style.whiteSpaceCollapse === 'break-spaces';
}

const isEditable = (style: CSSStyleDeclaration): boolean =>
  style.getPropertyValue('-webkit-user-modify').startsWith('read-write');

/** Whether spacing is part of the content here, as in an editor or a terminal. */
export function isVerbatim(style: CSSStyleDeclaration): boolean {
  return keepsSpaces(style) || style.fontFamily.includes('monospace') || isEditable(style);
}

/** A text node's text, with the spacing that the page shows marked to be kept. */
export function shownText(node: Text, style: CSSStyleDeclaration): string {
  noteShownText(node);
  const text = withoutInvisibleChars(withoutStackNoise(node));
  // Single spaces between words read the same under any style.
  if (!/^ | $| {2}|[^\S ]/.test(text)) return text;
  const { whiteSpaceCollapse } = style;
  if (whiteSpaceCollapse !== 'collapse') return keepSpacing(text, keepsSpaces(style) ? /[ \u00a0\t\n]/g : /\n/g);
  return text.includes('\u00a0') && isVerbatim(style) ? keepSpacing(text, /\u00a0/g) : text;
}

/** A highlighter's span in a line of code that is a flex row, which makes a block of it. A line's number stands apart. */
export function isCodeToken(element: Element, style: CSSStyleDeclaration): boolean {
  if (tagOf(element) !== 'span' || !keepsSpaces(style) || !style.fontFamily.includes('monospace')) return false;
  if (style.padding !== '0px' || style.margin !== '0px' || /right|end/.test(style.textAlign)) return false;
  const { display, flexDirection } = getComputedStyle(element.parentElement ?? element);
  return display.endsWith('flex') && flexDirection === 'row';
}

/** Of one tag and mostly the same classes: the others mark a state, such as the active line or an odd row. */
export function areAlike(a: Element, b: Element | null | undefined): boolean {
  if (!b || tagOf(a) !== tagOf(b)) return false;
  const [ours, theirs] = [unclobbered(a).classList, unclobbered(b).classList];
  return [...ours].filter((name) => theirs.contains(name)).length * 2 >= Math.max(ours.length, theirs.length);
}

/** Whether an element without text is an empty line of the code that `line`, its sibling, belongs to. */
export function isBlankLine(element: Element, line: Element | undefined): boolean {
  if (!(element instanceof HTMLElement) || !areAlike(element, line)) return false;
  const style = getComputedStyle(element);
  return style.display === 'block' && isVerbatim(style) && unclobbered(element).offsetHeight > 0;
}
