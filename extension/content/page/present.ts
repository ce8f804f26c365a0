// Decides what one element contributes to the snapshot, given what its children contribute.
import { clip } from '../../shared/text.ts';
import {
  BREAK,
  type Control,
  type Flow,
  foldIntoLines,
  isControl,
  joinLines,
  MAX_LINE_CHARS,
  PageLine,
  type Piece,
  TRANSPARENT_MARK,
} from './flow.ts';
import { contentName, givenName, hintFor, lastResortName } from './names.ts';
import { CELLS, CONTAINERS, FIELDS, MESSAGES, NAMED_BY_CONTENT, NAMED_CONTAINERS, roleOf } from './roles.ts';
import { isScroller, scrollPosition } from './scrollers.ts';
import { optionsOf, shownValue, statesOf } from './states.ts';
import { isRootElement, isShown, rectsOf } from './visibility.ts';

const MAX_NAME_CHARS = 200;
/** Where the whole text follows on lines of its own, the name only has to identify. */
const SHORT_NAME_CHARS = 60;
const MAX_CLICKABLE_LINES = 12;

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
  /** Reads the children. */
  content(depth: number, inControl?: boolean): Flow;
  /** Has this element read again when `source` changes. */
  uses(source: Element): void;
  /** Has this element read again when the field's value changes. */
  follows(field: Element): void;
}

function control(subject: Subject, role: string, name: string, element = subject.element): Control {
  const states = statesOf(element, role, subject.disabled);
  // Styled checkboxes and file buttons are transparent by design.
  if (subject.transparent && !(element instanceof HTMLInputElement)) states.push('transparent');
  const made: Control = { element, role, name: clip(name, MAX_NAME_CHARS) };
  if (states.length > 0) made.states = states.join(' ');
  if (!name && !CONTAINERS.has(role) && !MESSAGES.has(role)) made.hint = hintFor(element) || undefined;
  return made;
}

function addState(target: Control, state: string): void {
  if (state) target.states = target.states ? `${target.states} ${state}` : state;
}

function linesOf(subject: Subject, flow: Flow, depth: number): PageLine[] {
  return foldIntoLines(flow, depth, subject.element, subject.transparent ? TRANSPARENT_MARK : '');
}

function contentLines(subject: Subject, inControl?: boolean): PageLine[] {
  const depth = subject.depth + 1;
  return linesOf(subject, subject.content(depth, inControl), depth);
}

function withChildren(subject: Subject, head: Control, children: PageLine[]): Flow {
  return children.length > 0 ? [new PageLine(subject.depth, [head], subject.element), ...children] : [head];
}

const isText = (line: PageLine): boolean => line.pieces.every((piece) => !isControl(piece));
const isDecoration = (line: PageLine): boolean =>
  line.controls.every(({ role }) => role === 'img' || role === 'heading');
const plainText = (lines: PageLine[]): string =>
  lines
    .filter(isText)
    .map((line) => line.text.replace(TRANSPARENT_MARK, ''))
    .join(' ');
const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** A button, link or heading: its text is its name, unless that would lose something. */
function named(subject: Subject, role: string, lines = contentLines(subject, role !== 'heading')): Flow {
  const { element } = subject;
  const shown = plainText(lines);
  const simple = !element.firstElementChild && shown;
  const name = givenName(element, subject.uses) || simple || contentName(element) || lastResortName(element);
  const nested = lines.filter((line) => !isDecoration(line));
  if (Math.max(name.length, shown.length) > MAX_NAME_CHARS) {
    return withChildren(subject, control(subject, role, clip(name, SHORT_NAME_CHARS)), lines);
  }
  const head = control(subject, role, name);
  const unsaid =
    name === shown ? [] : lines.filter((line) => isText(line) && !letters(name).includes(letters(plainText([line]))));
  if (nested.length > 0) {
    return withChildren(
      subject,
      head,
      lines.filter((line) => nested.includes(line) || unsaid.includes(line)),
    );
  }
  if (unsaid.length > 0 || (!name && shown)) head.text = name ? plainText(unsaid) : shown;
  return [head];
}

function field(subject: Subject, role: string, element = subject.element): Flow {
  const head = control(subject, role, givenName(element, subject.uses) || lastResortName(element), element);
  subject.follows(element);
  Object.assign(head, shownValue(element));
  if (element instanceof HTMLSelectElement) return [Object.assign(head, optionsOf(element))];
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (!head.value && element.placeholder && !head.name.includes(element.placeholder)) head.text = element.placeholder;
    if (element.matches(':user-invalid')) head.text = element.validationMessage;
    return [head];
  }
  const lines = contentLines(subject, true);
  const text = lines.map((line) => line.text).join(role === 'textbox' ? '\n' : ' ');
  if (!lines.every(isText) || text.length > MAX_LINE_CHARS) return withChildren(subject, head, lines);
  head.value ??= text || undefined;
  return [head];
}

function container(subject: Subject, role: string, name: string): Flow {
  const head = control(subject, role, name);
  if (isScroller(subject.element, subject.style)) addState(head, scrollPosition(subject.element));
  const lines = contentLines(subject);
  const repeatsName = lines[0] && isText(lines[0]) && lines[0].text === name;
  return lines.length > 0 || name ? withChildren(subject, head, repeatsName ? lines.slice(1) : lines) : [BREAK];
}

function message(subject: Subject, role: string): Flow {
  const lines = contentLines(subject, false);
  if (lines.length === 0) return [BREAK];
  if (role === 'heading' || lines.every(isText)) return named(subject, role, lines);
  return withChildren(subject, control(subject, role, givenName(subject.element, subject.uses)), lines);
}

/** A label's text is already in its control's name. Where the control is hidden, the label stands in for it. */
function label(subject: Subject, target: HTMLElement, roleOfField: string): Flow {
  subject.uses(target);
  const lines = linesOf(subject, subject.content(subject.depth, true), subject.depth);
  const shown = isShown(target);
  if (!shown && !['checkbox', 'radio', 'switch', 'file'].includes(roleOfField)) return lines;
  const name = letters(clip(givenName(target), MAX_NAME_CHARS));
  const rest = lines.filter((line) => !isText(line) || !name.includes(letters(line.text)));
  return shown ? [BREAK, ...rest] : [...field(subject, roleOfField, target), ...rest];
}

function row(subject: Subject): Flow {
  const flow = subject.content(subject.depth);
  const cells: Flow[] = [[]];
  for (const entry of flow) entry === null ? cells.push([]) : cells.at(-1)?.push(entry);
  const cellLines = cells.map((cell) => linesOf(subject, cell, subject.depth));
  if (cellLines.at(-1)?.length === 0) cellLines.pop();
  const lines = cellLines.flat();
  // A table used for layout has whole sections in its cells.
  const size = lines.reduce((sum, line) => sum + line.size, 0);
  const holdsSection = lines.some((line) => line.pieces.includes(null) || line.controls[0]?.role === 'iframe');
  if (lines.length === 0 || size > MAX_LINE_CHARS || holdsSection) return [BREAK, ...lines];
  const pieces: Piece[] = cellLines.flatMap((cell, index) =>
    index > 0 ? [null, ...joinLines(cell)] : joinLines(cell),
  );
  const { element } = subject;
  if (subject.reactive || element.ariaSelected === 'true' || element.ariaExpanded || isDraggable(element)) {
    pieces.unshift(control(subject, 'row', clip(lines.find(isText)?.text ?? lines[0]?.text ?? '', 30)), null);
  }
  return [new PageLine(subject.depth, pieces, element)];
}

function isDraggable(element: Element): boolean {
  return element.getAttribute('draggable') === 'true';
}

/** An element with no role of note. It gets a line only if something can be done with it. */
function wrapper(subject: Subject): Flow {
  const { element, style, depth } = subject;
  if (isScroller(element, style)) return container(subject, 'scroller', givenName(element, subject.uses));
  const draggable = isDraggable(element);
  const flow = subject.content(depth);
  const inline = style.display === 'contents' || style.display === 'inline';
  if (draggable || (subject.reactive && !subject.inControl && !isRootElement(element))) {
    const lines = linesOf(subject, flow, depth);
    const size = lines.reduce((sum, line) => sum + line.size, 0);
    const hasOwnText = lines.some((line) => isDecoration(line));
    // A listener on a large area, or on a mere holder of controls, is there to catch its children's events.
    const pointed = draggable || style.cursor === 'pointer';
    const small = lines.length <= MAX_CLICKABLE_LINES && size < MAX_LINE_CHARS;
    // Focus traps keep empty tab stops around their content.
    const hasSubstance = lines.length > 0 || rectsOf(element).length > 0;
    if (small && hasSubstance && (lines.every(isDecoration) ? pointed || lines.length <= 3 : pointed && hasOwnText)) {
      const inner = lines.map((line) => new PageLine(line.depth + 1, line.pieces, line.owner));
      const role = draggable ? 'draggable' : CELLS.has(subject.role) ? subject.role : 'clickable';
      return named(subject, role, inner);
    }
  }
  if (subject.transparent && !inline) return [BREAK, ...linesOf(subject, flow, depth)];
  if (style.display.startsWith('inline-')) return [' ', ...flow, ' '];
  if (inline) return flow;
  const lines = linesOf(subject, flow, depth);
  return lines.length > 0 ? lines : [BREAK];
}

function media(subject: Subject, role: string): Flow {
  const { element } = subject;
  const name = givenName(element, subject.uses) || lastResortName(element);
  if (role !== 'img') return [control(subject, role, name)];
  if (!name) return wrapper(subject);
  return withChildren(subject, control(subject, role, name), element.localName === 'img' ? [] : contentLines(subject));
}

export function present(subject: Subject): Flow {
  const { element, role } = subject;
  if (element instanceof HTMLLabelElement && element.control) {
    return label(subject, element.control, roleOf(element.control));
  }
  if (!role) return wrapper(subject);
  if (CELLS.has(role)) return [...(element.ariaSort ? named(subject, role) : wrapper(subject)), null];
  if (role === 'row') return row(subject);
  if (FIELDS.has(role) || element instanceof HTMLInputElement || element instanceof HTMLSelectElement) {
    return field(subject, role);
  }
  if (NAMED_BY_CONTENT.has(role)) return named(subject, role);
  if (MESSAGES.has(role)) return message(subject, role);
  if (['img', 'iframe', 'canvas', 'video', 'audio'].includes(role)) return media(subject, role);
  if ((!CONTAINERS.has(role) && !NAMED_CONTAINERS.has(role)) || (role === 'group' && element.ariaHidden === 'true'))
    return wrapper(subject);
  const name = givenName(element, subject.uses);
  return name || CONTAINERS.has(role) ? container(subject, role, name) : wrapper(subject);
}
