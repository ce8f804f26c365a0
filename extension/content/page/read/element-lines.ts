// Decides what one element contributes to the snapshot, given what its children contribute.
import { clip, squeeze } from '../../../shared/text.ts';
import {
  CELLS,
  CONTAINERS,
  FIELDS,
  GRIDS,
  isControlRole,
  isEditingHost,
  MESSAGES,
  NAMED_BY_CONTENT,
  NAMED_CONTAINERS,
  roleOf,
} from '../dom/roles.ts';
import { unshadowed } from '../dom/tree.ts';
import { isPlainlyVisible, isShown, rectsOf } from '../dom/visibility.ts';
import { isRowOfList, pointerRole } from './clickable.ts';
import { optionsOf, shownValue } from './control-state.ts';
import { asEditor, isEditorSurface, noteField } from './editor-text.ts';
import { textNodesIn } from './editors.ts';
import {
  addState,
  contentLines,
  control,
  isDecoration,
  isText,
  linesOf,
  MAX_NAME_CHARS,
  type Subject,
  withChildren,
} from './element-context.ts';
import { hintFor, isHiddenTwin, lastResortName } from './hints.ts';
import { BREAK, type Control, type Flow, MAX_LINE_CHARS, PageLine } from './lines.ts';
import { contentName, givenName, labelledBy } from './names.ts';
import { ICONS, iconState, isAmongLike, isVisibleIcon, signalState, stateIconIn } from './status-icons.ts';
import { cellEnds, row, withWholeRows } from './table-rows.ts';
import { isTokenOfLine, keepsSpaces } from './visible-text.ts';
import { legible } from './whitespace.ts';

/** Where the whole text follows on lines of its own, the name only has to identify. */
const SHORT_NAME_CHARS = 60;
/** A narrower canvas is a ruler, a scroll bar or an icon. */
const MIN_CANVAS_PX = 32;

const ITEMS = new Set(['clickable', 'draggable', 'listitem', 'treeitem', 'option', 'menuitem', 'tab']);
const MAX_ITEM_LINES = 3;
const MAX_PLACEHOLDER_CHARS = 200;

const plainText = (lines: PageLine[]): string =>
  squeeze(
    lines
      .filter(isText)
      .map((line) => line.text)
      .join(' '),
  );
const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const linesAt = (lines: PageLine[], deeper: number): PageLine[] =>
  lines.map((line) => new PageLine(line.depth + deeper, line.pieces, line.owner, line.transparent));

/** An item and the one control of its name in it. A real control is what takes the click. */
function asOne(item: Control, inner: Control): Control {
  if (inner.role === 'clickable') return item;
  const states = item.states === inner.states ? item.states : [item.states, inner.states].filter(Boolean).join(' ');
  return { ...inner, states: states || undefined };
}

/** A button, link or heading: its text is its name, unless that would lose something. */
function named(subject: Subject, role: string, lines = contentLines(subject, role !== 'heading'), title = ''): Flow {
  const { element, style } = subject;
  const shown = plainText(lines);
  const simple = !unshadowed(element).firstElementChild && shown;
  const name = givenName(element, subject.uses) || title || simple || contentName(element) || lastResortName(element);
  const nested = lines.filter((line) => !isDecoration(line));
  if (Math.max(name.length, shown.length) > MAX_NAME_CHARS) {
    return withChildren(subject, control(subject, role, clip(name, SHORT_NAME_CHARS)), lines);
  }
  const head = control(subject, role, name);
  const isItem =
    ITEMS.has(role) || (role === 'link' && !!unshadowed(element).firstElementChild && style.display !== 'inline');
  if (isItem && name) addState(head, signalState(subject));
  const unsaid =
    name === shown ? [] : lines.filter((line) => isText(line) && !letters(name).includes(letters(plainText([line]))));
  const [only] = nested.length === 1 && unsaid.length === 0 ? (nested[0]?.controls ?? []) : [];
  if (
    only &&
    name &&
    only.name === name &&
    (ITEMS.has(role) || role === 'button') &&
    /^(?:button|link|clickable)$/.test(only.role)
  )
    return [asOne(head, only)];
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

/** What shows in it is a placeholder: drawn by CSS, or in an element that lets clicks through. */
function isEmptyEditor(element: Element): boolean {
  const isContent = ({ data, parentElement }: Text) =>
    legible(data).trim() &&
    (parentElement?.isContentEditable || getComputedStyle(parentElement ?? element).pointerEvents !== 'none');
  return isEditingHost(element) && !textNodesIn(element).some(isContent);
}

function field(subject: Subject, role: string, element = subject.element): Flow {
  const head = control(subject, role, givenName(element, subject.uses) || lastResortName(element, true), element);
  subject.follows(element);
  noteField(element);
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
  if (text && text.length < MAX_PLACEHOLDER_CHARS && isEmptyEditor(element))
    head.text = text === head.name ? undefined : text;
  else head.value ??= text || undefined;
  return [head];
}

function container(subject: Subject, role: string, name: string): Flow {
  const head = control(subject, role, name);
  if (subject.scrolled) addState(head, subject.scrolled);
  const lines = GRIDS.has(role) ? withWholeRows(contentLines(subject)) : contentLines(subject);
  // A closed menu may show only an icon. Any other empty container tells nothing.
  if (lines.length === 0) {
    const usable = subject.reactive && rectsOf(subject.element).length > 0;
    if (!usable) return name && role.endsWith('dialog') ? [head] : [BREAK];
    head.name ||= clip(lastResortName(subject.element), MAX_NAME_CHARS);
    if (!head.name) head.hint = hintFor(subject.element) || undefined;
    return [head];
  }
  if (role === 'toolbar' && lines.length === 1 && !head.states) return linesAt(lines, -1);
  const repeatsName = lines[0] && isText(lines[0]) && lines[0].text === name;
  return withChildren(subject, head, repeatsName ? lines.slice(1) : lines);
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
  if (isHiddenTwin(target)) return lines;
  const shown = isShown(target);
  if (!shown && !['checkbox', 'radio', 'switch', 'file'].includes(roleOfField)) return lines;
  const name = letters(clip(givenName(target), MAX_NAME_CHARS));
  const rest = lines.filter((line) => !isText(line) || !name.includes(letters(line.text)));
  return shown ? [BREAK, ...rest] : [...field(subject, roleOfField, target), ...rest];
}

/** An element with no role of note. It gets a line only if something can be done with it. */
function wrapper(subject: Subject): Flow {
  const { element, style, depth } = subject;
  if (subject.scrolled) return container(subject, 'scroller', givenName(element, subject.uses));
  const flow = subject.content(depth);
  // It holds some of a row's cells, whose borders must reach the row.
  if (flow.includes(null)) return flow;
  if (isEditorSurface(element)) return asEditor(element, linesOf(subject, flow, depth), depth);
  const role = pointerRole(subject, () => linesOf(subject, flow, depth));
  if (role) {
    const inner = linesAt(linesOf(subject, flow, depth), 1);
    // A row's later columns, such as its age, change by themselves, and a ref holds only while its name does.
    const title = isRowOfList(subject) ? inner.find((line) => letters(line.text))?.text.trim() : '';
    return named(subject, role === 'clickable' && CELLS.has(subject.role) ? subject.role : role, inner, title);
  }
  const { display } = style;
  const inline = display === 'contents' || display === 'inline' || isTokenOfLine(element, style);
  if (subject.transparent && !inline) return [BREAK, ...linesOf(subject, flow, depth)];
  if (display.startsWith('inline-'))
    return keepsSpaces(style) && display === 'inline-block' ? flow : [' ', ...flow, ' '];
  if (inline) return flow;
  const lines = linesOf(subject, flow, depth);
  if (lines.length === 0) return [BREAK];
  // An item that takes no click needs a line of its own only to tell its icon or colour.
  const mayBeItem =
    lines.length <= MAX_ITEM_LINES && !subject.inControl && /^(?:listitem)?$/.test(subject.role) && lines.every(isText);
  if (!mayBeItem || !signalState(subject) || !isAmongLike(element) || keepsSpaces(style)) return lines;
  return named(subject, 'listitem', linesAt(lines, 1));
}

function cell(subject: Subject, role: string): Flow {
  const { element } = subject;
  const flow = element.ariaSort ? named(subject, role) : wrapper(subject);
  // A tick or a cross may be all of a cell's value, or stand before its text.
  const icon = flow.every((entry) => entry === BREAK || entry === ' ') && element.querySelector(ICONS);
  const isValue =
    icon && (icon.matches('svg,img') ? isPlainlyVisible(icon) && rectsOf(icon).length > 0 : isVisibleIcon(icon));
  if (isValue) {
    const picture = control(subject, 'img', lastResortName(element));
    addState(picture, iconState(icon));
    return [picture, ...cellEnds(element)];
  }
  const signal = stateIconIn(element);
  const isTold = () =>
    linesOf(subject, flow, 0).some(({ controls }) =>
      controls.some(({ role, states }) => role === 'img' || states?.includes('icon')),
    );
  const told: Flow = signal && !isTold() ? [{ element: signal, role: 'img', name: '', states: iconState(signal) }] : [];
  return [...told, ...flow, ...cellEnds(element)];
}

function canvas(subject: Subject, name: string): Flow {
  const { element } = subject;
  const box = element.getBoundingClientRect();
  const above = element.nextElementSibling;
  const aboveBox = above instanceof HTMLCanvasElement && above.getBoundingClientRect();
  const isLowerLayer = aboveBox && aboveBox.x === box.x && aboveBox.y === box.y && aboveBox.width === box.width;
  if (!name && (isLowerLayer || Math.min(box.width, box.height) < MIN_CANVAS_PX)) return wrapper(subject);
  const head = control(subject, 'canvas', name);
  addState(head, `${Math.round(box.width)}x${Math.round(box.height)}`);
  return [head];
}

function media(subject: Subject, role: string): Flow {
  const { element } = subject;
  const name =
    givenName(element, subject.uses) ||
    (role === 'img' ? element.getAttribute('title') : lastResortName(element)) ||
    '';
  if (role === 'canvas') return canvas(subject, name);
  if (role !== 'img') return [control(subject, role, name)];
  if (!name || element.ariaHidden === 'true') return wrapper(subject);
  return withChildren(subject, control(subject, role, name), element.localName === 'img' ? [] : contentLines(subject));
}

/** What a control that takes no input still shows. */
function inertControl(subject: Subject): Flow {
  const { value = '', secret } = shownValue(subject.element);
  const isNative = subject.element.matches('input,select,textarea');
  return [BREAK, ...(isNative ? [secret ? '' : value] : wrapper(subject)), BREAK];
}

export function present(subject: Subject): Flow {
  const { element, role } = subject;
  if (subject.inert && isControlRole(role)) return inertControl(subject);
  const labelled = element instanceof HTMLLabelElement && !subject.inert && labelledBy(element);
  if (labelled) return label(subject, labelled, roleOf(labelled));
  if (!role) return wrapper(subject);
  if (CELLS.has(role)) return cell(subject, role);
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
