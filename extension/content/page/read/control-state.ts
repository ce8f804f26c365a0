// The value of a control, and the states that matter for using it, such as `checked` or `disabled`.
import type { Item } from '../../../shared/page-model.ts';
import { clip, clipCounting, squeeze } from '../../../shared/text.ts';
import { unclobbered } from '../dom/tree.ts';
import { contentName } from './accessible-names.ts';
import { selectedByClass } from './hints.ts';
import { isSecretValue } from './secrets.ts';

const MAX_VALUE_CHARS = 2000;
const LISTED_OPTIONS = 12;
const SELECTABLE = /^(?:link|button|clickable|cell|gridcell|row|tab|option|menuitem|treeitem)$/;
const HAS_ARIA_SELECTION = '[aria-selected],[aria-checked],[aria-pressed],[aria-current],[aria-expanded]';
const VALUELESS = new Set(['checkbox', 'radio', 'button', 'submit', 'reset', 'image']);

/** A select that is styled by `appearance: base-select` may have options that are only a picture. */
export function optionLabel(option: HTMLOptionElement): string {
  const pictured = () => option.firstElementChild && (contentName(option, true) || option.title || option.value);
  return squeeze(option.label || option.ariaLabel || pictured() || '');
}

/** A field's whole value, even if it is long or secret. */
export function rawValue(element: Element): string | undefined {
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return [...(element.files ?? [])].map((file) => file.name).join(', ');
    return VALUELESS.has(element.type) ? undefined : element.value;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(optionLabel).join(', ');
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  return element.ariaValueText ?? element.ariaValueNow ?? undefined;
}

export function shownValue(element: Element, value = rawValue(element)): Pick<Item, 'value' | 'secret'> {
  return value ? { value: clipCounting(value, MAX_VALUE_CHARS), secret: isSecretValue(element, value) } : {};
}

export function optionsOf(select: HTMLSelectElement): Pick<Item, 'options' | 'moreOptions'> {
  const labels = [...select.options].filter((option) => !option.hidden).map((option) => clip(optionLabel(option), 80));
  return { options: labels.slice(0, LISTED_OPTIONS), moreOptions: Math.max(0, labels.length - LISTED_OPTIONS) };
}

function checkedState(element: Element): string | false {
  const native = element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio');
  const state = native ? (element.indeterminate ? 'mixed' : String(element.checked)) : element.ariaChecked;
  return state === 'mixed' ? 'mixed' : state === 'true' && 'checked';
}

function expandedState(element: Element): string | false {
  const details = element.localName === 'summary' && element.parentElement;
  const state = details ? String(details.hasAttribute('open')) : element.ariaExpanded;
  return state === 'true' ? 'expanded' : state === 'false' && 'collapsed';
}

const isSet = (value: string | null): boolean => !!value && value !== 'false';

export function isDraggable(element: Element): boolean {
  return unclobbered(element).getAttribute('draggable') === 'true';
}

function rangeOf(element: Element): string {
  const native = element instanceof HTMLInputElement;
  const limit = (given: string | null, usual: number) => (given && Number.isFinite(+given) ? +given : usual);
  const [min, max] = native ? [element.min, element.max] : [element.ariaValueMin, element.ariaValueMax];
  const step = native ? limit(element.step, 1) : 1;
  return `range ${limit(min, 0)} to ${limit(max, 100)}${step === 1 ? '' : ` step ${step}`}`;
}

function opensSubmenu(item: Element): boolean {
  return isSet(item.ariaHasPopup) || !!item.querySelector('[role=menu]');
}

export function statesOf(shown: Element, role: string, insideDisabled: boolean): string[] {
  const element = unclobbered(shown);
  const level = role === 'heading' && Number(element.ariaLevel ?? element.localName[1]);
  const input = element instanceof HTMLInputElement;
  // Most elements have no attribute that could give them a state.
  const plain = !input && !element.hasAttributes() && element.localName !== 'summary';
  const states = [level && `level=${level}`, (insideDisabled || element.matches(':disabled')) && 'disabled'];
  if (!plain) {
    states.push(
      checkedState(element),
      expandedState(element),
      element.ariaSelected === 'true' && 'selected',
      element.ariaPressed === 'true' && 'pressed',
      isSet(element.ariaCurrent) && 'current',
      SELECTABLE.test(role) && !element.matches(HAS_ARIA_SELECTION) && (selectedByClass(shown) ?? false),
      (isSet(element.ariaInvalid) || (input && element.matches(':user-invalid'))) && 'invalid',
      (element.hasAttribute('required') || element.ariaRequired === 'true') && 'required',
      (element.hasAttribute('readonly') || element.ariaReadOnly === 'true') && 'readonly',
      role === 'slider' && rangeOf(element),
      role === 'menuitem' && opensSubmenu(element) && 'submenu',
      role !== 'draggable' && role !== 'link' && role !== 'img' && isDraggable(shown) && 'draggable',
      element.ariaBusy === 'true' && 'busy',
      /^(?:a|de)scending$/.test(element.ariaSort ?? '') && `${element.ariaSort}`,
    );
  }
  return states.filter((state): state is string => !!state);
}

/** Changes whenever the field's value or state does. A MutationObserver sees neither. */
export function fieldFingerprint(element: Element): string {
  const invalid = element.matches(':user-invalid');
  return `${rawValue(element)}|${element instanceof HTMLInputElement && checkedState(element)}|${invalid}`;
}
