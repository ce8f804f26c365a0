// Decides what one element contributes to the snapshot, given what its children contribute.

import { clip, squeeze } from '../../../shared/text.ts';
import { rectsOf } from '../dom/geometry.ts';
import {
  ALL_CONTAINERS,
  CELLS,
  CONTAINERS,
  FIELDS,
  GRIDS,
  isControlRole,
  isEditingHost,
  MESSAGE_ROLES,
  NAMED_BY_CONTENT,
  roleOf,
} from '../dom/roles.ts';
import { unclobbered } from '../dom/tree.ts';
import { isShown, isVisible } from '../dom/visibility.ts';
import { contentName, controlOfLabel, givenName } from './accessible-names.ts';
import { isRowOfList, pointerRole } from './clickable.ts';
import { optionsOf, shownValue } from './control-state.ts';
import { asEditor, isEditorSurface, noteField, textNodesIn } from './editors.ts';
import {
  addState,
  contentLines,
  type ElementContext,
  isDecoration,
  isText,
  linesOf,
  MAX_NAME_CHARS,
  makeControl,
  withChildren,
} from './element-context.ts';
import { fallbackName, hintFor, isHiddenNativeField } from './hints.ts';
import { BREAK, type Control, type Flow, MAX_LINE_CHARS, PageLine } from './lines.ts';
import { hasSimilarSibling, ICONS, iconStatus, isVisibleIcon, statusIconIn, statusOf } from './status-icons.ts';
import { cellEnds, row, withWholeRows } from './table-rows.ts';
import { isCodeToken, keepsSpaces, withoutInvisibleChars } from './visible-text.ts';

/** The length of a name whose whole text follows on lines of its own. */
const SHORT_NAME_CHARS = 60;
/** A narrower canvas is a ruler, a scroll bar or an icon. */
const MIN_CANVAS_PX = 32;

const ITEM_ROLES = new Set(['clickable', 'draggable', 'listitem', 'treeitem', 'option', 'menuitem', 'tab']);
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

const indented = (lines: PageLine[], deeper: number): PageLine[] =>
  lines.map((line) => new PageLine(line.depth + deeper, line.pieces, line.owner, line.transparent));

/** One line for an item and the only control in it, when both have the same name. A real control is preferred. */
function mergeWithInner(item: Control, inner: Control): Control {
  if (inner.role === 'clickable') return item;
  const states = item.states === inner.states ? item.states : [item.states, inner.states].filter(Boolean).join(' ');
  return { ...inner, states: states || undefined };
}

/** A button, link, heading or the like. Its text is its name, and text that the name leaves out is shown as well. */
function namedControl(
  context: ElementContext,
  role: string,
  lines = contentLines(context, role !== 'heading'),
  title = '',
): Flow {
  const { element, style } = context;
  const shown = plainText(lines);
  const simple = !unclobbered(element).firstElementChild && shown;
  const name =
    givenName(element, context.dependsOn) || title || simple || contentName(element) || fallbackName(element);
  const nested = lines.filter((line) => !isDecoration(line));
  if (Math.max(name.length, shown.length) > MAX_NAME_CHARS) {
    return withChildren(context, makeControl(context, role, clip(name, SHORT_NAME_CHARS)), lines);
  }
  const head = makeControl(context, role, name);
  const isItem =
    ITEM_ROLES.has(role) || (role === 'link' && !!unclobbered(element).firstElementChild && style.display !== 'inline');
  if (isItem && name) addState(head, statusOf(context));
  const extraText =
    name === shown ? [] : lines.filter((line) => isText(line) && !letters(name).includes(letters(plainText([line]))));
  const [only] = nested.length === 1 && extraText.length === 0 ? (nested[0]?.controls ?? []) : [];
  if (
    only &&
    name &&
    only.name === name &&
    (ITEM_ROLES.has(role) || role === 'button') &&
    /^(?:button|link|clickable)$/.test(only.role)
  )
    return [mergeWithInner(head, only)];
  if (nested.length > 0) {
    return withChildren(
      context,
      head,
      lines.filter((line) => nested.includes(line) || extraText.includes(line)),
    );
  }
  if (extraText.length > 0 || (!name && shown)) head.text = name ? plainText(extraText) : shown;
  return [head];
}

/** Whether a rich text editor shows only a placeholder: text that is not editable and has `pointer-events: none`. */
function isEmptyEditor(element: Element): boolean {
  const isContent = ({ data, parentElement }: Text) =>
    withoutInvisibleChars(data).trim() &&
    (parentElement?.isContentEditable || getComputedStyle(parentElement ?? element).pointerEvents !== 'none');
  return isEditingHost(element) && !textNodesIn(element).some(isContent);
}

function field(context: ElementContext, role: string, element = context.element): Flow {
  const head = makeControl(
    context,
    role,
    givenName(element, context.dependsOn) || fallbackName(element, true),
    element,
  );
  context.watchValue(element);
  noteField(element);
  Object.assign(head, shownValue(element));
  if (element instanceof HTMLSelectElement) return [Object.assign(head, optionsOf(element))];
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (!head.value && element.placeholder && !head.name.includes(element.placeholder)) head.text = element.placeholder;
    if (element.matches(':user-invalid')) head.text = element.validationMessage;
    return [head];
  }
  const lines = contentLines(context, true);
  const text = lines.map((line) => line.text).join(role === 'textbox' ? '\n' : ' ');
  if (!lines.every(isText) || text.length > MAX_LINE_CHARS) return withChildren(context, head, lines);
  if (text && text.length < MAX_PLACEHOLDER_CHARS && isEmptyEditor(element))
    head.text = text === head.name ? undefined : text;
  else head.value ??= text || undefined;
  return [head];
}

function container(context: ElementContext, role: string, name: string): Flow {
  const head = makeControl(context, role, name);
  if (context.scrolled) addState(head, context.scrolled);
  const lines = GRIDS.has(role) ? withWholeRows(contentLines(context)) : contentLines(context);
  // An empty container is left out, unless it is a named dialog or takes clicks, like a closed menu with only an icon.
  if (lines.length === 0) {
    const usable = context.isInteractive && rectsOf(context.element).length > 0;
    if (!usable) return name && role.endsWith('dialog') ? [head] : [BREAK];
    head.name ||= clip(fallbackName(context.element), MAX_NAME_CHARS);
    if (!head.name) head.hint = hintFor(context.element) || undefined;
    return [head];
  }
  if (role === 'toolbar' && lines.length === 1 && !head.states) return indented(lines, -1);
  const repeatsName = lines[0] && isText(lines[0]) && lines[0].text === name;
  return withChildren(context, head, repeatsName ? lines.slice(1) : lines);
}

function message(context: ElementContext, role: string): Flow {
  const lines = contentLines(context, false);
  if (lines.length === 0) return [BREAK];
  if (role === 'heading' || lines.every(isText)) return namedControl(context, role, lines);
  return withChildren(context, makeControl(context, role, givenName(context.element, context.dependsOn)), lines);
}

/** A label's text is left out, since it is its control's name. For a hidden checkbox, the label shows the control. */
function label(context: ElementContext, target: HTMLElement, roleOfField: string): Flow {
  context.dependsOn(target);
  const lines = linesOf(context, context.content(context.depth, true), context.depth);
  if (isHiddenNativeField(target)) return lines;
  const shown = isShown(target);
  if (!shown && !['checkbox', 'radio', 'switch', 'file'].includes(roleOfField)) return lines;
  const name = letters(clip(givenName(target), MAX_NAME_CHARS));
  const rest = lines.filter((line) => !isText(line) || !name.includes(letters(line.text)));
  return shown ? [BREAK, ...rest] : [...field(context, roleOfField, target), ...rest];
}

/** An element whose role does not earn it a line. It gets one only if it can be clicked, dragged or scrolled. */
function wrapper(context: ElementContext): Flow {
  const { element, style, depth } = context;
  if (context.scrolled) return container(context, 'scroller', givenName(element, context.dependsOn));
  const flow = context.content(depth);
  // It wraps some cells of a row, whose separators must be passed up to the row.
  if (flow.includes(null)) return flow;
  if (isEditorSurface(element)) return asEditor(element, linesOf(context, flow, depth), depth);
  const role = pointerRole(context, () => linesOf(context, flow, depth));
  if (role) {
    const inner = indented(linesOf(context, flow, depth), 1);
    // A row is named by its first text only. Later columns, such as an age, keep changing, which would void its ref.
    const title = isRowOfList(context) ? inner.find((line) => letters(line.text))?.text.trim() : '';
    return namedControl(context, role === 'clickable' && CELLS.has(context.role) ? context.role : role, inner, title);
  }
  const { display } = style;
  const inline = display === 'contents' || display === 'inline' || isCodeToken(element, style);
  if (context.transparent && !inline) return [BREAK, ...linesOf(context, flow, depth)];
  if (display.startsWith('inline-'))
    return keepsSpaces(style) && display === 'inline-block' ? flow : [' ', ...flow, ' '];
  if (inline) return flow;
  const lines = linesOf(context, flow, depth);
  if (lines.length === 0) return [BREAK];
  // A list item that takes no clicks gets a line of its own only if its icon or colour shows a status.
  const mayBeItem =
    lines.length <= MAX_ITEM_LINES && !context.inControl && /^(?:listitem)?$/.test(context.role) && lines.every(isText);
  if (!mayBeItem || !statusOf(context) || !hasSimilarSibling(element) || keepsSpaces(style)) return lines;
  return namedControl(context, 'listitem', indented(lines, 1));
}

function cell(context: ElementContext, role: string): Flow {
  const { element } = context;
  const flow = element.ariaSort ? namedControl(context, role) : wrapper(context);
  // An icon such as a tick or a cross may be the cell's whole value, or stand before its text.
  const icon = flow.every((entry) => entry === BREAK || entry === ' ') && element.querySelector(ICONS);
  const isValue = icon && (icon.matches('svg,img') ? isVisible(icon) && rectsOf(icon).length > 0 : isVisibleIcon(icon));
  if (isValue) {
    const picture = makeControl(context, 'img', fallbackName(element));
    addState(picture, iconStatus(icon));
    return [picture, ...cellEnds(element)];
  }
  const statusIcon = statusIconIn(element);
  const hasIconLine = () =>
    linesOf(context, flow, 0).some(({ controls }) =>
      controls.some(({ role, states }) => role === 'img' || states?.includes('icon')),
    );
  const iconLine: Flow =
    statusIcon && !hasIconLine()
      ? [{ element: statusIcon, role: 'img', name: '', states: iconStatus(statusIcon) }]
      : [];
  return [...iconLine, ...flow, ...cellEnds(element)];
}

function canvas(context: ElementContext, name: string): Flow {
  const { element } = context;
  const box = element.getBoundingClientRect();
  const above = element.nextElementSibling;
  const aboveBox = above instanceof HTMLCanvasElement && above.getBoundingClientRect();
  const isLowerLayer = aboveBox && aboveBox.x === box.x && aboveBox.y === box.y && aboveBox.width === box.width;
  if (!name && (isLowerLayer || Math.min(box.width, box.height) < MIN_CANVAS_PX)) return wrapper(context);
  const head = makeControl(context, 'canvas', name);
  addState(head, `${Math.round(box.width)}x${Math.round(box.height)}`);
  return [head];
}

function media(context: ElementContext, role: string): Flow {
  const { element } = context;
  const name =
    givenName(element, context.dependsOn) ||
    (role === 'img' ? element.getAttribute('title') : fallbackName(element)) ||
    '';
  if (role === 'canvas') return canvas(context, name);
  if (role !== 'img') return [makeControl(context, role, name)];
  if (!name || element.ariaHidden === 'true') return wrapper(context);
  return withChildren(
    context,
    makeControl(context, role, name),
    element.localName === 'img' ? [] : contentLines(context),
  );
}

/** An inert control is shown as plain text, without a ref. */
function inertControl(context: ElementContext): Flow {
  const { value = '', secret } = shownValue(context.element);
  const isNative = context.element.matches('input,select,textarea');
  return [BREAK, ...(isNative ? [secret ? '' : value] : wrapper(context)), BREAK];
}

/** The entry point: chooses by the element's role how it is shown. */
export function flowOfElement(context: ElementContext): Flow {
  const { element, role } = context;
  if (context.inert && isControlRole(role)) return inertControl(context);
  const labelled = element instanceof HTMLLabelElement && !context.inert && controlOfLabel(element);
  if (labelled) return label(context, labelled, roleOf(labelled));
  if (!role) return wrapper(context);
  if (CELLS.has(role)) return cell(context, role);
  if (role === 'row') return row(context);
  if (FIELDS.has(role) || element instanceof HTMLInputElement || element instanceof HTMLSelectElement) {
    return field(context, role);
  }
  if (NAMED_BY_CONTENT.has(role)) return namedControl(context, role);
  if (MESSAGE_ROLES.has(role)) return message(context, role);
  if (['img', 'iframe', 'canvas', 'video', 'audio'].includes(role)) return media(context, role);
  if (!ALL_CONTAINERS.has(role) || (role === 'group' && element.ariaHidden === 'true')) return wrapper(context);
  const name = givenName(element, context.dependsOn);
  return name || CONTAINERS.has(role) ? container(context, role, name) : wrapper(context);
}
