// An element as the reader hands it over to be presented, and the parts that its lines are made of.
import { clip } from '../../../shared/text.ts';
import { CONTAINERS, MESSAGES } from '../dom/roles.ts';
import { statesOf } from './control-state.ts';
import { hintFor } from './hints.ts';
import { type Control, type Flow, foldIntoLines, isControl, PageLine } from './lines.ts';

export const MAX_NAME_CHARS = 200;

export interface Subject {
  element: Element;
  role: string;
  style: CSSStyleDeclaration;
  depth: number;
  disabled: boolean;
  transparent: boolean;
  /** Inside a link or button, whose click it merely shares. */
  inControl: boolean;
  /** It has a listener, a pointer cursor or a tab stop. */
  reactive: boolean;
  /** It has a listener of its own, inside a control that may have parts: a tab or a heading, but not a button. */
  separable: boolean;
  /** How many levels up there is an element that may handle its clicks; 0 if none is near. */
  belowHandler: number;
  /** It is seen, but takes no input. */
  inert: boolean;
  /** How far, if it is a scroller. */
  scrolled: string | false;
  /** Reads the children. */
  content(depth: number, inControl?: boolean): Flow;
  /** Has this element read again when `source` changes. */
  uses(source: Element): void;
  /** Has this element read again when the field's value changes. */
  follows(field: Element): void;
}

export function control(subject: Subject, role: string, name: string, element = subject.element): Control {
  const states = statesOf(element, role, subject.disabled);
  // Styled checkboxes and file buttons are transparent by design.
  if (subject.transparent && !(element instanceof HTMLInputElement)) states.push('transparent');
  const made: Control = { element, role, name: clip(name, MAX_NAME_CHARS) };
  if (states.length > 0) made.states = states.join(' ');
  if (!name && !CONTAINERS.has(role) && !MESSAGES.has(role)) made.hint = hintFor(element, role !== 'img') || undefined;
  return made;
}

export function addState(target: Control, state: string): void {
  if (state) target.states = target.states ? `${target.states} ${state}` : state;
}

export function linesOf(subject: Subject, flow: Flow, depth: number): PageLine[] {
  return foldIntoLines(flow, depth, subject.element, subject.transparent);
}

export function contentLines(subject: Subject, inControl?: boolean): PageLine[] {
  const depth = subject.depth + 1;
  return linesOf(subject, subject.content(depth, inControl), depth);
}

export function withChildren(subject: Subject, head: Control, children: PageLine[]): Flow {
  return children.length > 0 ? [new PageLine(subject.depth, [head], subject.element), ...children] : [head];
}

export const isText = (line: PageLine): boolean => line.pieces.every((piece) => !isControl(piece));
export const isDecoration = (line: PageLine): boolean =>
  line.controls.every(({ role }) => role === 'img' || role === 'heading');
