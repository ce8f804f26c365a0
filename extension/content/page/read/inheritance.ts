// What an element is for lying where it does, and what it passes down to its children.
// That is one number, so that the reader can tell at once whether a child must be read again.
import { tagOf, unclobbered } from '../dom/tree.ts';
import { isRootElement } from '../dom/visibility.ts';
import type { ElementContext } from './element-context.ts';
import { hasPointerCursorOnHover } from './hover-rules.ts';

const DISABLED = 1;
const TRANSPARENT = 2;
export const IN_CONTROL = 4;
const POINTER = 8;
const INERT = 16;
const IN_BUTTON = 32;
export const BELOW_HOST = 64;
/** The bits above count the levels up to an element that handles clicks, as far as a list's rows lie below one. */
const HANDLER_SHIFT = 7;
const HANDLER_LEVELS = 4;

type InheritedTraits = Pick<
  ElementContext,
  'disabled' | 'transparent' | 'inControl' | 'isInteractive' | 'hasOwnListener' | 'levelsBelowHandler' | 'inert'
>;

export function inherit(
  element: Element,
  role: string,
  { cursor }: CSSStyleDeclaration,
  inherited: number,
  known: { isTransparent: boolean; listens: boolean; mayBeHost: boolean },
): { traits: InheritedTraits; passed: number } {
  const own = unclobbered(element);
  const disabled = !!(inherited & DISABLED) || element.ariaDisabled === 'true';
  const transparent = !!(inherited & TRANSPARENT) || known.isTransparent;
  const inert = !!(inherited & INERT) || own.hasAttribute('inert');
  const listens = known.listens || own.hasAttribute('onclick');
  const levelsBelowHandler = inherited >> HANDLER_SHIFT;
  const mayBeDelegated = role === 'cell' || role === 'gridcell' || levelsBelowHandler > 0;
  const pointer = /^(?:pointer|grab|move)$/.test(cursor) || (mayBeDelegated && hasPointerCursorOnHover(element));
  const handles = listens || (pointer && !(inherited & POINTER));
  const handlerLevel =
    handles && !isRootElement(element) ? 1 : levelsBelowHandler && (levelsBelowHandler + 1) % HANDLER_LEVELS;
  const passed =
    (disabled ? DISABLED : 0) |
    (transparent ? TRANSPARENT : 0) |
    (pointer ? POINTER : 0) |
    (inert ? INERT : 0) |
    (known.mayBeHost ? BELOW_HOST : inherited & BELOW_HOST) |
    (role === 'button' || role === 'link' || tagOf(element) === 'label' ? IN_BUTTON : inherited & IN_BUTTON) |
    (handlerLevel << HANDLER_SHIFT);
  const inControl = !!(inherited & IN_CONTROL);
  const isInteractive = !inert && (handles || own.getAttribute('tabindex') === '0');
  const hasOwnListener = listens && !(inherited & IN_BUTTON);
  return {
    traits: { disabled, transparent, inControl, isInteractive, hasOwnListener, levelsBelowHandler, inert },
    passed,
  };
}
