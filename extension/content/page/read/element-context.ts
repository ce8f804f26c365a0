// An element as the reader hands it over to be presented, and the parts that its lines are made of.
import { clip } from '../../../shared/text.ts';
import { CONTAINERS, MESSAGE_ROLES } from '../dom/roles.ts';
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
  /** Inside a link or button, whose click it merely shares. */
  inControl: boolean;
  /** It has a listener, a pointer cursor or a tab stop. */
  isInteractive: boolean;
  /** It has a listener of its own, inside a control that may have parts: a tab or a heading, but not a button. */
  hasOwnListener: boolean;
  /** How many levels up there is an element that may handle its clicks; 0 if none is near. */
  levelsBelowHandler: number;
  /** It is seen, but takes no input. */
  inert: boolean;
  /** How far, if it is a scroller. */
  scrolled: string | false;
  /** Reads the children. */
  content(depth: number, inControl?: boolean): Flow;
  /** Has this element read again when `source` changes. */
  dependsOn(source: Element): void;
  /** Has this element read again when the field's value changes. */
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
