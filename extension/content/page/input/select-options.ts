// The page's half of choosing in a <select>.
import { TabwireError } from '../../../../protocol/errors.ts';
import { joined, quoted, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { squeeze } from '../../../shared/text.ts';
import { elementOf, findElement, idOf } from '../dom/ids.ts';
import { roleOf } from '../dom/roles.ts';
import { queryDeep } from '../dom/tree.ts';
import { optionLabel } from '../read/control-state.ts';
import { isDisabled } from './aim.ts';
import { dispatchInputEvents } from './fields.ts';

const LISTED_OPTIONS = 250;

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
  const labels = options.slice(0, LISTED_OPTIONS).map((option) => quoted(optionLabel(option), { max: 80 }));
  const more = options.length > labels.length && say` and ${options.length - labels.length} more`;
  return new Refusal(say`There is no option ${quoted(value)}. Choose from: ${joined(', ', ...labels)}${more}`);
}

function optionFor(select: HTMLSelectElement, value: string): HTMLOptionElement | undefined {
  const options = [...select.options];
  return (
    options.find((option) => optionLabel(option) === squeeze(value)) ??
    options.find((candidate) => candidate.value === value) ??
    options.find((option) => optionLabel(option).toLowerCase() === squeeze(value).toLowerCase())
  );
}

/** False while the page may still be loading the options, or replacing the select. */
export function offersOptions(id: number, values: string[]): boolean {
  const element = findElement(id);
  if (!element) return false;
  const select = elementOf(selectFor(id)) as HTMLSelectElement;
  return !isDisabled(select) && values.every((value) => optionFor(select, value)?.matches(':enabled'));
}

function optionsFor(select: HTMLSelectElement, values: string[]): HTMLOptionElement[] {
  const options = [...select.options];
  if (values.length !== 1 && !select.multiple) throw new TabwireError('This select takes exactly one value.');
  const chosen = values.map((value) => {
    const option = optionFor(select, value);
    if (!option) throw noSuchOption(value, options);
    if (option.matches(':disabled')) throw new Refusal(say`The option ${quoted(value)} is disabled. Choose another.`);
    return option;
  });
  return options.filter((option) => chosen.includes(option));
}

export function optionLabels(id: number, values: string[]): string[] {
  const select = elementOf(id) as HTMLSelectElement;
  if (isDisabled(select)) throw new TabwireError('The select is disabled. Do what the page needs first.');
  return optionsFor(select, values).map(optionLabel);
}

export function chooseOptions(id: number, values: string[]): void {
  const select = elementOf(id) as HTMLSelectElement;
  const chosen = optionsFor(select, values);
  select.focus({ preventScroll: true });
  for (const option of select.options) option.selected = chosen.includes(option);
  dispatchInputEvents(id);
}
