// The page's half of a script's locator methods, such as `innerText` and `fill`, with Playwright's meaning.
// biome-ignore-all lint/performance/useDomNodeTextContent: scripts ask for innerText by name.
import { messageOf } from '../../../../protocol/errors.ts';
import type { Expectation, Read } from '../../../../protocol/script-steps.ts';
import type { Item, Point } from '../../../shared/page-model.ts';
import { bare } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { WAIT } from '../../../shared/waiting/numbers.ts';
import { elementOf, idOf } from '../dom/ids.ts';
import { pause } from '../dom/timing.ts';
import { unclobbered } from '../dom/tree.ts';
import { describe } from '../read/items.ts';
import { findSecrets, isSecretValue } from '../read/secrets.ts';
import { reader } from '../read/watcher.ts';
import { type EngineQuery, engine, queryAll } from './query.ts';

const LISTED_MATCHES = 5;

/** What an action needs to know of its element. */
export interface Located {
  item: Item;
  /** The control that it is, or is the label of. */
  controlId: number;
  isVisible: boolean;
  isFocusable: boolean;
  isPassword: boolean;
  /** Playwright counts a position from inside the border. */
  border: Point;
}

/** Playwright's engine throws plain errors for an element of the wrong kind. They are refusals, not faults of ours. */
function refusingOnError<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(bare(messageOf(error), { max: 300 }));
  }
}

const hasState = (element: Element, state: string): boolean => engine().elementState(element, state, true).matches;
const controlOf = (element: Element): Element => engine().retarget(element, 'follow-label') ?? element;

function described(elements: Element[]): Item[] {
  if (elements.length > 0) reader.lines(false);
  return elements.map(describe);
}

function innerTextOf(element: Element): string {
  if (!(element instanceof HTMLElement)) throw new Error('Node is not an HTMLElement');
  return unclobbered(element).innerText;
}

function inputValueOf(element: Element): string {
  const control = controlOf(element);
  if (!control.matches('input,textarea,select'))
    throw new Error('Node is not an <input>, <textarea> or <select> element');
  return (control as HTMLInputElement).value;
}

const OF_ALL = {
  count: (elements: Element[]) => elements.length,
  allInnerTexts: (elements: Element[]) => elements.map((element) => (element as HTMLElement).innerText),
  allTextContents: (elements: Element[]) => elements.map(({ textContent }) => textContent ?? ''),
  elementHandles: described,
  ids: (elements: Element[]) => elements.map(idOf),
};

const OF_ONE = {
  innerText: innerTextOf,
  innerHTML: (element: Element) => element.innerHTML,
  textContent: (element: Element) => element.textContent,
  inputValue: inputValueOf,
  getAttribute: (element: Element, name: string) => unclobbered(element).getAttribute(name),
  ariaSnapshot: (element: Element) => engine().ariaSnapshot(element, { mode: 'default' }),
  boundingBox(element: Element) {
    const { x, y, width, height } = unclobbered(element).getBoundingClientRect();
    return unclobbered(element).getClientRects().length > 0 ? { x, y, width, height } : null;
  },
  elementHandle: (element: Element) => described([element])[0],
  isVisible: (element: Element) => hasState(element, 'visible'),
  isHidden: (element: Element) => hasState(element, 'hidden'),
  isEnabled: (element: Element) => hasState(element, 'enabled'),
  isDisabled: (element: Element) => hasState(element, 'disabled'),
  isEditable: (element: Element) => hasState(element, 'editable'),
  isChecked: (element: Element) => hasState(element, 'checked'),
  located(element: Element): Located {
    const control = controlOf(element) as HTMLInputElement;
    return {
      item: described([element])[0] as Item,
      controlId: idOf(control),
      isVisible: hasState(element, 'visible'),
      isFocusable: control.tabIndex >= 0 || control.hasAttribute('tabindex') || control.isContentEditable,
      isPassword: control.type === 'password',
      border: { x: element.clientLeft, y: element.clientTop },
    };
  },
};

export type ElementRead = Read | 'ids' | 'located';

/** `value` is missing for a read of one element, unless exactly one matches. */
export function readElements(query: EngineQuery, read: ElementRead, name = ''): { count: number; value?: unknown } {
  const elements = queryAll(query);
  const [first, second] = elements;
  // The script's reply masks a value only if the worker has been told that it is a secret.
  if (/^(?:inputValue|getAttribute|innerHTML|ariaSnapshot)$/.test(read)) noteSecrets(first);
  const value = refusingOnError(() =>
    read in OF_ALL
      ? OF_ALL[read as keyof typeof OF_ALL](elements)
      : first && !second
        ? OF_ONE[read as keyof typeof OF_ONE](first, name)
        : undefined,
  );
  return { count: elements.length, value };
}

/** `findSecrets` does not enter shadow roots, so the element itself is checked too. */
function noteSecrets(element: Element | undefined): void {
  findSecrets();
  if (element) isSecretValue(controlOf(element), '');
}

/** The first few matches, each with a selector that finds only it. */
export function tellApart(query: EngineQuery): { item: Item; selector: string }[] {
  const elements = queryAll(query).slice(0, LISTED_MATCHES);
  return described(elements).map((item, index) => ({
    item,
    selector: engine().generateSelectorSimple(elements[index] as Element),
  }));
}

/** `matches` is missing if the expectation is about one element, and none or several were found. */
export async function expectOf(
  query: EngineQuery,
  expectation: Expectation,
  isOfAll: boolean,
  isFrameShown: boolean,
): Promise<{ count: number; matches?: boolean; received?: unknown }> {
  const elements = queryAll(query);
  const { length: count } = elements;
  if (!isOfAll && count !== 1) return { count };
  if (expectation.expression.startsWith('to.have.value')) noteSecrets(elements[0]);
  const checking = engine().expect(elements[0], expectation, elements, isFrameShown);
  const { matches, received } = await checking.catch((error: unknown) =>
    refusingOnError(() => {
      throw error;
    }),
  );
  return { count, matches, received: received?.value };
}

/** Actions do not wait for a colour to fade, but a script that reads styles wants the final ones. */
export async function untilTransitionsEnd(): Promise<void> {
  const running = document.getAnimations().filter((animation) => animation instanceof CSSTransition);
  if (running.length > 0)
    await Promise.race([Promise.allSettled(running.map(({ finished }) => finished)), pause(WAIT.likely)]);
}

export function documentPart(part: 'title' | 'html'): string {
  findSecrets();
  return part === 'title' ? document.title : engine().documentContent(false);
}

export function stateOf(
  id: number,
  state: 'checked' | 'enabled' | 'editable',
): { matches: boolean; isRadio?: boolean } {
  return refusingOnError(() => engine().elementState(elementOf(id), state, true));
}

/** Selects the field's text, and returns whether the new text must still be typed. A date is set at once. */
export function beginFill(id: number, text: string): boolean {
  const element = elementOf(id);
  const control = controlOf(element) as HTMLInputElement;
  const isWhole = /^(?:date|time|datetime-local|month|week)$/.test(control.type);
  if (
    isWhole &&
    text &&
    !Object.assign(document.createElement('input'), { type: control.type, value: text.trim() }).value
  )
    throw new Refusal(bare('Malformed value'));
  return refusingOnError(() => engine().fill(element, text)) === 'needsinput';
}

/** Gives the chosen values and labels. If an option is missing or disabled, it gives only the labels on offer. */
export function chooseByPlaywright(id: number, choices: object[]): { values?: string[]; labels: string[] } {
  const element = elementOf(id);
  const values = refusingOnError(() => engine().selectOptions(element, choices));
  const { options, selectedOptions } = controlOf(element) as HTMLSelectElement;
  const labelsOf = (list: Iterable<HTMLOptionElement>) => [...list].map(({ label }) => label);
  return Array.isArray(values)
    ? { values, labels: labelsOf(selectedOptions) }
    : { labels: labelsOf(options).slice(0, 30) };
}

export function callOnElement(
  id: number,
  method: 'focus' | 'focusToType' | 'blur' | 'selectText' | 'scrollIntoViewIfNeeded',
): void {
  const element = elementOf(id);
  if (method === 'scrollIntoViewIfNeeded') Reflect.get(Element.prototype, method).call(element, true);
  else if (method === 'blur') engine().blurNode(element);
  else if (method === 'selectText') engine().selectText(element);
  else engine().focusNode(method === 'focus' ? element : controlOf(element), method === 'focusToType');
}

export function dispatchOn(id: number, type: string, init: object): void {
  refusingOnError(() => engine().dispatchEvent(elementOf(id), type, init));
}
