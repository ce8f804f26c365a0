// The page's half of typing and choosing: finding the field, focusing it and reading it back.
import { TabwireError } from '../../../protocol/errors.ts';
import type { Item, Obstacle } from '../../shared/page-model.ts';
import { joined, quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { squeeze } from '../../shared/text.ts';
import { aim, isDisabled } from './aim.ts';
import { encloses, focusedElement, isFrameElement, lineage, queryDeep } from './dom.ts';
import { elementOf, findElement, idOf } from './ids.ts';
import { describe } from './items.ts';
import { isEditingHost, roleOf } from './roles.ts';
import { isPasswordField } from './secrets.ts';
import { rawValue, shownValue } from './states.ts';
import { isShown } from './visibility.ts';
import { reader } from './watcher.ts';

/** `whole` inputs, such as dates, have no caret and take their value at once. */
export type FieldKind = 'line' | 'lines' | 'rich' | 'whole';

export interface Field {
  id: number;
  kind: FieldKind;
  value: string;
  /** Takes one character, like a box of a one-time code. */
  single: boolean;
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
const LISTED_OPTIONS = 250;
const TEXT_TYPES = ['text', 'search', 'email', 'url', 'tel', 'password', 'number'];

function kindOf(element: Element): FieldKind | undefined {
  if (element instanceof HTMLInputElement) {
    return element.type in WHOLE_FORMATS ? 'whole' : TEXT_TYPES.includes(element.type) ? 'line' : undefined;
  }
  if (element instanceof HTMLTextAreaElement) return 'lines';
  return isEditingHost(element) || ('editContext' in element && element.editContext) ? 'rich' : undefined;
}

function contentOf(element: Element): string {
  if (kindOf(element) !== 'rich') return rawValue(element) ?? '';
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's line breaks come from its layout
  return (element as HTMLElement).innerText.replace(/[\u200b\ufeff]/g, '').replace(/\n$/, '');
}

/** The field that an element is, lies in, labels or wraps. */
export function fieldFor(id: number): Field | undefined {
  const element = elementOf(id);
  const own = element instanceof HTMLLabelElement ? element.control : lineage(element).find(kindOf);
  const inner = own
    ? [own]
    : queryDeep('input,textarea,[contenteditable]', element).filter((field) => kindOf(field) && isShown(field));
  const [field] = inner;
  const kind = field && inner.length === 1 && kindOf(field);
  if (!kind) return undefined;
  return {
    id: idOf(field),
    kind,
    value: contentOf(field),
    single: field.getAttribute('maxlength') === '1',
    isPassword: isPasswordField(field),
  };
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
  const cover = found.cover && findElement(found.cover.id);
  const widget = [...lineage(element).take(4)].filter((outer) => outer.getBoundingClientRect().height < 120).at(-1);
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

export function announceInput(id: number): void {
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
  announceInput(id);
}

/** What the field holds, if that is not `expected`, or with `anywhere` does not include it. */
export function differingValue(
  id: number,
  expected: string,
  anywhere: boolean,
): Pick<Item, 'value' | 'secret'> | undefined {
  const element = findElement(id);
  if (!element) return undefined;
  const value = contentOf(element);
  const bare = (text: string) => (kindOf(element) === 'rich' ? squeeze(text) : text.replace(/\r\n?/g, '\n'));
  const same = anywhere ? bare(value).includes(bare(expected)) : bare(value) === bare(expected);
  return same ? undefined : shownValue(element, value);
}

/** The native select that an element is, labels or wraps. */
export function selectFor(id: number): number {
  const element = elementOf(id);
  const found =
    element instanceof HTMLLabelElement
      ? element.control
      : (element.closest('select') ?? queryDeep('select', element)[0]);
  if (found instanceof HTMLSelectElement) return idOf(found);
  throw new TabwireError(
    `This ${roleOf(element) || 'element'} is not a <select>. Click it to open its list, then click the option.`,
  );
}

function noSuchOption(value: string, options: HTMLOptionElement[]): Refusal {
  const labels = options.slice(0, LISTED_OPTIONS).map(({ label }) => quoted(label, { max: 80 }));
  const more = options.length > labels.length && say` and ${options.length - labels.length} more`;
  return new Refusal(say`There is no option ${quoted(value)}. Choose from: ${joined(', ', ...labels)}${more}`);
}

function optionsFor(select: HTMLSelectElement, values: string[]): HTMLOptionElement[] {
  const options = [...select.options];
  if (values.length !== 1 && !select.multiple) throw new TabwireError('This select takes exactly one value.');
  const chosen = values.map((value) => {
    const option =
      options.find(({ label }) => squeeze(label) === squeeze(value)) ??
      options.find((candidate) => candidate.value === value) ??
      options.find(({ label }) => squeeze(label).toLowerCase() === squeeze(value).toLowerCase());
    if (!option) throw noSuchOption(value, options);
    if (option.matches(':disabled')) throw new Refusal(say`The option ${quoted(value)} is disabled. Choose another.`);
    return option;
  });
  return options.filter((option) => chosen.includes(option));
}

export function optionLabels(id: number, values: string[]): string[] {
  const select = elementOf(id) as HTMLSelectElement;
  if (isDisabled(select)) throw new TabwireError('The select is disabled. Do what the page needs first.');
  return optionsFor(select, values).map(({ label }) => label);
}

export function chooseOptions(id: number, values: string[]): void {
  const select = elementOf(id) as HTMLSelectElement;
  const chosen = optionsFor(select, values);
  select.focus({ preventScroll: true });
  for (const option of select.options) option.selected = chosen.includes(option);
  announceInput(id);
}
