// What the reader knows about an element when it makes its lines, and the helpers that make them.
import { clip } from '../../../shared/text.ts';
import { CONTAINERS, MESSAGE_ROLES } from '../dom/roles.ts';
import { cachedPerSheet, type StyleRule, sheetsOf } from '../dom/style-sheets.ts';
import { cachedPerTask } from '../dom/timing.ts';
import { isRootElement, tagOf, unclobbered } from '../dom/tree.ts';
import { statesOf } from './control-state.ts';
import { hintFor } from './hints.ts';
import { type Control, type Flow, foldIntoLines, isControl, PageLine } from './lines.ts';

export const MAX_NAME_CHARS = 200;

export interface ElementContext {
  element: Element;
  role: string;
  style: CSSStyleDeclaration;
  depth: number;
  disabled: boolean;
  transparent: boolean;
  /** It is inside a control, such as a link or a button, so a click on it is a click on that. */
  inControl: boolean;
  /** It has a pointer listener, a pointer cursor or `tabindex="0"`. */
  isInteractive: boolean;
  /**
   * It has a listener and is not inside a button, link or label, so it may be a control of its own, like the cross on a
   * tab.
   */
  hasOwnListener: boolean;
  /** How many levels up the nearest element with a click handler is; 0 if none is near. */
  levelsBelowHandler: number;
  /** It is inside `inert`: visible, but takes no input. */
  inert: boolean;
  /** The scroll position in words, if it is a scroller. */
  scrolled: string | false;
  /** Reads the children. */
  content(depth: number, inControl?: boolean): Flow;
  /** Makes the reader read this element again when `source` changes. */
  dependsOn(source: Element): void;
  /** Makes the reader read this element again when the field's value changes. */
  watchValue(field: Element): void;
}

export function makeControl(context: ElementContext, role: string, name: string, element = context.element): Control {
  const states = statesOf(element, role, context.disabled);
  // Styled checkboxes and file buttons are transparent by design.
  if (context.transparent && !(element instanceof HTMLInputElement)) states.push('transparent');
  const made: Control = { element, role, name: clip(name, MAX_NAME_CHARS) };
  if (states.length > 0) made.states = states.join(' ');
  if (!name && !CONTAINERS.has(role) && !MESSAGE_ROLES.has(role))
    made.hint = hintFor(element, role !== 'img') || undefined;
  return made;
}

export function addState(target: Control, state: string): void {
  if (state) target.states = target.states ? `${target.states} ${state}` : state;
}

export function linesOf(context: ElementContext, flow: Flow, depth: number): PageLine[] {
  return foldIntoLines(flow, depth, context.element, context.transparent);
}

export function contentLines(context: ElementContext, inControl?: boolean): PageLine[] {
  const depth = context.depth + 1;
  return linesOf(context, context.content(depth, inControl), depth);
}

export function withChildren(context: ElementContext, head: Control, children: PageLine[]): Flow {
  return children.length > 0 ? [new PageLine(context.depth, [head], context.element), ...children] : [head];
}

export const isText = (line: PageLine): boolean => line.pieces.every((piece) => !isControl(piece));
export const isDecoration = (line: PageLine): boolean =>
  line.controls.every(({ role }) => role === 'img' || role === 'heading');

// What an element inherits from its ancestors is packed into the bits of one number, so that one comparison tells the
// reader whether a cached child is still valid.

const DISABLED = 1;
const TRANSPARENT = 2;
export const IN_CONTROL = 4;
const POINTER = 8;
const INERT = 16;
const IN_BUTTON = 32;
export const BELOW_HOST = 64;
/** The higher bits hold `levelsBelowHandler`. It counts only as far as a list's rows may lie below their listener. */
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
  const safe = unclobbered(element);
  const disabled = !!(inherited & DISABLED) || element.ariaDisabled === 'true';
  const transparent = !!(inherited & TRANSPARENT) || known.isTransparent;
  const inert = !!(inherited & INERT) || safe.hasAttribute('inert');
  const listens = known.listens || safe.hasAttribute('onclick');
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
  const isInteractive = !inert && (handles || safe.getAttribute('tabindex') === '0');
  const hasOwnListener = listens && !(inherited & IN_BUTTON);
  return {
    traits: { disabled, transparent, inControl, isInteractive, hasOwnListener, levelsBelowHandler, inert },
    passed,
  };
}

// The rest reads `:hover` rules, to learn how an element would be styled without moving the pointer there.

const HOVER = /(?<!\\|:not\():hover\b/g;

/** Makes a test of whether some `:hover` rule matches an element. `applies` picks the rules by their declarations. */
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

/** For example a day in a date picker, whose only listener is on the picker as a whole. */
const hasPointerCursorOnHover = styledOnHover(({ cursor }) => cursor === 'pointer');

/** For example a row's actions, which lie far outside the window until the row is hovered. */
export const movesInOnHover = styledOnHover(
  ({ position, left }) => position === 'static' || /^(?:auto|0px)$/.test(left),
);
