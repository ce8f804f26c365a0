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
 * `whole` inputs, such as dates, have no caret and take their value at once. A `rich` field holds its own text;
 * an `editor` and a `terminal` draw theirs apart from the element that takes the keys.
 */
export type FieldKind = 'line' | 'lines' | 'rich' | 'whole' | 'editor' | 'terminal';

export interface Field {
  id: number;
  kind: FieldKind;
  value: string;
  /** It may answer a key by closing a bracket, indenting or completing a word. */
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
/** An editor may leave out the lines of a longer text that are far from its caret. */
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
  // An editor may have other fields open, such as one to search it.
  const hidden = hiddenInputsIn(element);
  const isInEditor = (field: Element) => hidden.some((input) => encloses(surfaceOf(input) ?? input, field));
  const shown = queryDeep('input,textarea,[contenteditable]', element).filter(
    (field) => kindOf(field) && isShown(field) && !isInEditor(field),
  );
  if (hidden.length + shown.length > 0 || isControlRole(roleOf(element))) return [...hidden, ...shown];
  const behind = hiddenInputBehind(element);
  return behind ? [behind] : [];
}

/** The field that an element is, lies in, labels or wraps. */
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

/** For a frame that stands for a field: its body, or the only field in it. */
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

/** Brings a field into view. A placeholder or icon laid over it is part of the field; a dialog is not. */
export function checkField(id: number, mustBeWritable: boolean): Obstacle | undefined {
  const element = elementOf(id);
  if (isDisabled(element)) return { reason: 'disabled' };
  if (mustBeWritable && element.matches('[readonly],[aria-readonly="true"]')) return { reason: 'read-only' };
  const found = aim(id, {});
  if ('point' in found) return undefined;
  // Skip links and the switches for screen readers lie where only the keyboard leads.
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

/** What the field holds, if that is not `expected`, or with `anywhere` does not include it. */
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

/** True if an editor that draws its text in the page does not show this. One that paints it cannot be judged. */
export function editorLacks(id: number, text: string): boolean {
  const input = findElement(id);
  if (!input || contentOf(input).includes(text)) return false;
  const surface = surfaceOf(input) ?? input;
  const isPainted = !surface.textContent?.trim() && (surface.matches('canvas') || !!surface.querySelector('canvas'));
  return !isPainted && !showsEndOf(surface, text);
}

/**
 * Chrome lays a text area out again for each line of inserted text, but only once for markup, which it takes as the
 * same text. False if the focus is not in a text area among these.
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
