// The page's half of typing: finding the field, focusing it and reading it back.
import { TabwireError } from '../../../../protocol/errors.ts';
import type { Item, Obstacle } from '../../../shared/page-model.ts';
import { squeeze } from '../../../shared/text.ts';
import { elementOf, findElement, idOf } from '../dom/ids.ts';
import { hasEditContext, isControlRole, isEditingHost, roleOf } from '../dom/roles.ts';
import { encloses, focusedElement, isFrameElement, pageRoot, queryDeep, selfAndAncestors } from '../dom/tree.ts';
import { isShown } from '../dom/visibility.ts';
import { rawValue, shownValue } from '../read/control-state.ts';
import { hiddenInputBehind, hiddenInputsIn, isCodeEditor, isTerminal, showsEndOf, surfaceOf } from '../read/editors.ts';
import { describe } from '../read/items.ts';
import { isPasswordField } from '../read/secrets.ts';
import { reader } from '../read/watcher.ts';
import { aim, isDisabled } from './aim.ts';

/**
 * `line` is an input, `lines` a text area and `rich` a `contenteditable`. A `whole` input, such as a date, has no caret
 * and takes its value at once. An `editor` and a `terminal` take keys in one element and draw the text in another.
 */
export type FieldKind = 'line' | 'lines' | 'rich' | 'whole' | 'editor' | 'terminal';

export interface Field {
  id: number;
  kind: FieldKind;
  value: string;
  /** It is a code editor, which may answer a key by closing a bracket, indenting or completing a word. */
  isCode: boolean;
  isPassword: boolean;
}

const WHOLE_FORMATS: Record<string, string> = {
  date: '2027-03-04',
  time: '14:30',
  'datetime-local': '2027-03-04T14:30',
  month: '2027-03',
  week: '2027-W09',
  color: '#3366ff',
  range: '50',
};
/** In a longer text, an editor may not draw the lines that are far from its caret. */
const ALWAYS_DRAWN_LINES = 30;
const TEXT_TYPES = ['text', 'search', 'email', 'url', 'tel', 'password', 'number'];

function kindOf(element: Element): FieldKind | undefined {
  if (element instanceof HTMLInputElement) {
    return element.type in WHOLE_FORMATS ? 'whole' : TEXT_TYPES.includes(element.type) ? 'line' : undefined;
  }
  const surface = surfaceOf(element);
  if (surface) return isTerminal(element, surface) ? 'terminal' : 'editor';
  if (element instanceof HTMLTextAreaElement) return 'lines';
  return hasEditContext(element) ? 'editor' : isEditingHost(element) ? 'rich' : undefined;
}

function contentOf(element: Element): string {
  if (kindOf(element) !== 'rich') return rawValue(element) ?? '';
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's line breaks come from its layout
  return (element as HTMLElement).innerText.replace(/[\u200b\ufeff]/g, '').replace(/\n$/, '');
}

function fieldsFor(element: Element): Element[] {
  const own = element instanceof HTMLLabelElement ? element.control : selfAndAncestors(element).find(kindOf);
  if (own) return [own];
  // Fields inside an editor, such as its search box, do not count beside the editor's own input.
  const hidden = hiddenInputsIn(element);
  const isInEditor = (field: Element) => hidden.some((input) => encloses(surfaceOf(input) ?? input, field));
  const shown = queryDeep('input,textarea,[contenteditable]', element).filter(
    (field) => kindOf(field) && isShown(field) && !isInEditor(field),
  );
  if (hidden.length + shown.length > 0 || isControlRole(roleOf(element))) return [...hidden, ...shown];
  const behind = hiddenInputBehind(element);
  return behind ? [behind] : [];
}

/** The field that an element is, lies in, labels or wraps. Undefined unless there is exactly one. */
export function fieldFor(id: number): Field | undefined {
  const [field, other] = fieldsFor(elementOf(id));
  const kind = field && !other && kindOf(field);
  if (!kind) return undefined;
  return {
    id: idOf(field),
    kind,
    value: contentOf(field),
    isCode: kind === 'editor' || (kind === 'rich' && isCodeEditor(field)),
    isPassword: isPasswordField(field),
  };
}

/** The frame that an element is, or the only one that it wraps. */
export function frameFor(id: number): number | undefined {
  const element = elementOf(id);
  const [frame, other] = isFrameElement(element) ? [element] : queryDeep('iframe', element).filter(isShown);
  return frame && !other ? idOf(frame) : undefined;
}

/** For a frame that serves as a field, as in TinyMCE: its editable body, or the only field in it. */
export function documentField(): Item | undefined {
  const [field, other] = fieldsFor(pageRoot());
  reader.lines(false);
  return field && !other ? describe(field) : undefined;
}

export function focusState(): { item: Item; isFrame: boolean } | undefined {
  const focused = focusedElement();
  reader.lines(false);
  return focused ? { item: describe(focused), isFrame: isFrameElement(focused) } : undefined;
}

/**
 * Scrolls a field into view, and says what keeps it from taking input. A dialog over it does; its own icon does not.
 */
export function checkField(id: number, mustBeWritable: boolean): Obstacle | undefined {
  const element = elementOf(id);
  if (isDisabled(element)) return { reason: 'disabled' };
  if (mustBeWritable && element.matches('[readonly],[aria-readonly="true"]')) return { reason: 'read-only' };
  const found = aim(id, {});
  if ('point' in found) return undefined;
  // Skip links and switches for screen readers lie off screen, but take keys.
  if (found.reason === 'off screen' && !mustBeWritable && (element as HTMLElement).tabIndex >= 0) return undefined;
  const cover = found.cover && findElement(found.cover.id);
  const widget = [...selfAndAncestors(element).take(4)]
    .filter((outer) => outer.getBoundingClientRect().height < 120)
    .at(-1);
  const ownCover = cover && widget && encloses(widget, cover) && getComputedStyle(cover).position !== 'fixed';
  return ownCover || found.reason === 'ignoring the pointer' || element === focusedElement() ? undefined : found;
}

/** False if the page would not let it have the focus. */
export function focus(id: number): boolean {
  const element = elementOf(id);
  if (!encloses(element, focusedElement()) || !document.hasFocus())
    (element as HTMLElement).focus({ preventScroll: true });
  return encloses(element, focusedElement());
}

export function placeCaret(id: number, selectAll: boolean): void {
  const element = elementOf(id) as HTMLInputElement;
  if (selectAll) element.select();
  // setSelectionRange throws for email and number fields.
  else getSelection()?.modify('move', 'forward', 'documentboundary');
}

export function dispatchInputEvents(id: number): void {
  const element = elementOf(id);
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/** Typing a date key by key would depend on the browser's locale. */
export function setWholeValue(id: number, text: string): void {
  const input = elementOf(id) as HTMLInputElement;
  const trial = Object.assign(document.createElement('input'), { type: input.type, value: text.trim() });
  const valid =
    input.type === 'color'
      ? /^#[\da-f]{6}$/i.test(text.trim())
      : input.type === 'range'
        ? /^-?[\d.]+$/.test(text.trim())
        : !text || trial.value;
  if (!valid)
    throw new TabwireError(
      `This ${input.type} field does not take that text. Write it like ${WHOLE_FORMATS[input.type]}.`,
    );
  input.value = text.trim();
  dispatchInputEvents(id);
}

/** The field's value, if it differs from `expected`. With `anywhere`, the value only has to include that. */
export function differingValue(
  id: number,
  expected: string,
  anywhere: boolean,
): (Pick<Item, 'value' | 'secret'> & { lacksEnd: boolean }) | undefined {
  const element = findElement(id);
  if (!element) return undefined;
  const value = contentOf(element);
  const isLong = kindOf(element) === 'rich' && expected.split('\n').length > ALWAYS_DRAWN_LINES;
  if (isLong && isCodeEditor(element) && showsEndOf(element, expected)) return undefined;
  const bare = (text: string) => (kindOf(element) === 'rich' ? squeeze(text) : text.replace(/\r\n?/g, '\n'));
  const same = anywhere ? bare(value).includes(bare(expected)) : bare(value) === bare(expected);
  const lacksEnd = !!value && expected.startsWith(value) && (element as HTMLInputElement).maxLength !== value.length;
  return same ? undefined : { ...shownValue(element, value), lacksEnd };
}

/** Whether an editor fails to show this text. An editor on a canvas cannot be checked, and is trusted. */
export function editorLacks(id: number, text: string): boolean {
  const input = findElement(id);
  if (!input || contentOf(input).includes(text)) return false;
  const surface = surfaceOf(input) ?? input;
  const isPainted = !surface.textContent?.trim() && (surface.matches('canvas') || !!surface.querySelector('canvas'));
  return !isPainted && !showsEndOf(surface, text);
}

/**
 * Inserts many lines at once. Chrome lays a text area out again for each line of plain text, but only once for HTML.
 * Returns false unless the focus is in a text area with one of these ids.
 */
export function insertLines(ids: number[], text: string): boolean {
  const area = focusedElement();
  if (!(area instanceof HTMLTextAreaElement) || !ids.some((id) => findElement(id) === area)) return false;
  const init = { inputType: 'insertText', data: text, bubbles: true, cancelable: true, composed: true };
  if (area.dispatchEvent(new InputEvent('beforeinput', init)))
    document.execCommand(
      'insertHTML',
      false,
      Object.assign(document.createElement('div'), { textContent: text }).innerHTML,
    );
  return true;
}
