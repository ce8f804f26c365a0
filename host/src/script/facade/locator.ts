// Locators. Each is only a selector, which the worker resolves anew for every step.
import * as selectors from 'playwright:locatorUtils';
import type { Read, ScriptStepName, StepArgs } from '../../../../protocol/script-steps.ts';
import {
  type Address,
  addresses,
  addressOf,
  type Files,
  filesOf,
  type PageFunction,
  pageCode,
  pageOfTab,
  pageValue,
  screenshot,
  selectorOf,
} from './address.ts';
import type { Options } from './link.ts';
import { allowOnly, refusing } from './refusals.ts';

export type Text = string | RegExp;
type Choice = string | { value?: string; label?: string; index?: number };

interface Filter {
  hasText?: Text;
  hasNotText?: Text;
  has?: Locator;
  hasNot?: Locator;
  visible?: boolean;
}

const ROLE_OPTIONS = 'name exact checked description disabled expanded includeHidden level pressed selected'.split(' ');
/** Locator methods that take only options, and return the worker's answer as it is. */
export const PLAIN_READS = [
  ...['count', 'allInnerTexts', 'allTextContents', 'innerText', 'innerHTML', 'textContent', 'inputValue'],
  ...['ariaSnapshot', 'boundingBox', 'isVisible', 'isHidden', 'isEnabled', 'isDisabled', 'isEditable', 'isChecked'],
] as Read[];
const DISPATCH = `(element, { type, init }) => void element.dispatchEvent(
  new (init.clipboardData ? ClipboardEvent : DragEvent)(type, { bubbles: true, cancelable: true, composed: true, ...init }))`;
const ENTER_FRAME = 'internal:control=enter-frame';

function filtered(selector: string, filter: Filter = {}): string {
  allowOnly('locator', filter, ['hasText', 'hasNotText', 'has', 'hasNot', 'visible']);
  const { hasText, hasNotText, has, hasNot, visible } = filter;
  const parts = [
    selector,
    hasText && `internal:has-text=${selectors.escapeForTextSelector(hasText, false)}`,
    hasNotText && `internal:has-not-text=${selectors.escapeForTextSelector(hasNotText, false)}`,
    has && `internal:has=${JSON.stringify(selectorOf(has))}`,
    hasNot && `internal:has-not=${JSON.stringify(selectorOf(hasNot))}`,
    visible !== undefined && `visible=${!!visible}`,
  ];
  return parts.filter(Boolean).join(' >> ');
}

/** `handle` is an element's selector, or the id of another value. */
export function handleOf(address: Address, handle: string): ElementHandle | JSHandle {
  return new (handle.startsWith('aria-ref=') ? ElementHandle : JSHandle)({ ...address, selector: handle });
}

/** A base class with `locator` and the `getBy…` methods. `owner` names the object in error messages. */
export function locating(owner: string) {
  return class Locating extends refusing(owner) {
    constructor(address: Address) {
      super();
      addresses.set(this, address);
    }

    locator(given: string | Locator, filter?: Filter): Locator {
      const address = addressOf(this) as Address;
      const inner = typeof given === 'string' ? given : selectorOf(given);
      const next =
        typeof given === 'string' || !(this instanceof Locator) ? inner : `internal:chain=${JSON.stringify(inner)}`;
      return new Locator({
        ...address,
        selector: filtered(address.selector ? `${address.selector} >> ${next}` : next, filter),
      });
    }

    frameLocator(selector?: string): FrameLocator {
      if (selector !== undefined) return this.locator(selector).contentFrame();
      return new FrameLocator(addressOf(this.locator('internal:control=any-frame')) as Address);
    }

    getByRole(role: string, options?: object): Locator {
      allowOnly('getByRole', options, ROLE_OPTIONS);
      return this.locator(selectors.getByRoleSelector(role, options));
    }

    getByTestId(testId: Text): Locator {
      return this.locator(selectors.getByTestIdSelector('data-testid', testId));
    }

    getByText(text: Text, options?: object): Locator {
      return this.#byText(selectors.getByTextSelector, text, options);
    }

    getByLabel(text: Text, options?: object): Locator {
      return this.#byText(selectors.getByLabelSelector, text, options);
    }

    getByPlaceholder(text: Text, options?: object): Locator {
      return this.#byText(selectors.getByPlaceholderSelector, text, options);
    }

    getByAltText(text: Text, options?: object): Locator {
      return this.#byText(selectors.getByAltTextSelector, text, options);
    }

    getByTitle(text: Text, options?: object): Locator {
      return this.#byText(selectors.getByTitleSelector, text, options);
    }

    #byText(write: typeof selectors.getByTextSelector, text: Text, options: object | undefined): Locator {
      allowOnly('A locator by text', options, ['exact']);
      if (typeof text !== 'string' && !(text instanceof RegExp))
        throw new TypeError(`A locator by text needs a string or a pattern, not ${text}.`);
      return this.locator(write(text, options));
    }
  };
}

export class FrameLocator extends locating('frameLocator') {
  owner(): Locator {
    const address = addressOf(this) as Address;
    return new Locator({ ...address, selector: address.selector?.slice(0, -` >> ${ENTER_FRAME}`.length) });
  }

  nth(index: number): FrameLocator {
    return this.owner().nth(index).contentFrame();
  }

  first(): FrameLocator {
    return this.nth(0);
  }

  last(): FrameLocator {
    return this.nth(-1);
  }
}

export class Locator extends locating('locator') {
  get #address(): Address & { selector: string } {
    return addressOf(this) as Address & { selector: string };
  }

  #with(selector: string): Locator {
    return new Locator({ ...this.#address, selector });
  }

  #ask<Value = undefined, Name extends ScriptStepName = ScriptStepName>(
    method: string,
    step: Name,
    args: Partial<StepArgs<Name>>,
    options?: Options,
  ): Promise<Value> {
    const { tab, frameId, selector } = this.#address;
    return tab.ask(`locator.${method}`, step, { frameId, selector, ...args } as StepArgs<Name>, options);
  }

  #read<Value>(read: Read, options?: Options, name?: string): Promise<Value> {
    return this.#ask<Value, 'read'>(read, 'read', { read, name }, options);
  }

  #handle(ref: string): ElementHandle {
    return new ElementHandle({ tab: this.#address.tab, selector: `aria-ref=${ref}` });
  }

  filter(filter: Filter): Locator {
    return this.#with(filtered(this.#address.selector, filter));
  }

  nth(index: number): Locator {
    return this.#with(`${this.#address.selector} >> nth=${index}`);
  }

  first(): Locator {
    return this.nth(0);
  }

  last(): Locator {
    return this.nth(-1);
  }

  and(other: Locator): Locator {
    return this.#with(`${this.#address.selector} >> internal:and=${JSON.stringify(selectorOf(other))}`);
  }

  or(other: Locator): Locator {
    return this.#with(`${this.#address.selector} >> internal:or=${JSON.stringify(selectorOf(other))}`);
  }

  describe(text: string): Locator {
    return this.#with(`${this.#address.selector} >> internal:describe=${JSON.stringify(text)}`);
  }

  contentFrame(): FrameLocator {
    return new FrameLocator({ ...this.#address, selector: `${this.#address.selector} >> ${ENTER_FRAME}` });
  }

  page(): object | undefined {
    return pageOfTab.get(this.#address.tab);
  }

  override toString(): string {
    return `locator(${JSON.stringify(this.#address.selector)})`;
  }

  toJSON(): string {
    return this.toString();
  }

  static {
    const add = (name: string, value: (this: Locator, options?: Options) => unknown) =>
      Object.defineProperty(Locator.prototype, name, { value });
    for (const read of PLAIN_READS)
      add(read, function (options) {
        return this.#read(read, options);
      });
    for (const method of ['focus', 'blur', 'selectText', 'scrollIntoViewIfNeeded'] as const)
      add(method, function (options) {
        return this.#ask(method, 'onElement', { method }, options);
      });
  }

  getAttribute(name: string, options?: Options): Promise<string | null> {
    return this.#read('getAttribute', options, name);
  }

  async all(): Promise<Locator[]> {
    return Array.from({ length: await this.#read<number>('count') }, (_, index) => this.nth(index));
  }

  async elementHandle(options?: Options): Promise<ElementHandle> {
    return this.#handle(await this.#read('elementHandle', options));
  }

  async elementHandles(): Promise<ElementHandle[]> {
    return (await this.#read<string[]>('elementHandles')).map((ref) => this.#handle(ref));
  }

  waitFor(options?: Options): Promise<void> {
    return this.#ask('waitFor', 'waitFor', {}, options);
  }

  async evaluate(code: PageFunction, arg?: unknown, options?: Options): Promise<unknown> {
    return pageValue(await this.#ask<string>('evaluate', 'evaluate', pageCode(code, arg), options));
  }

  async evaluateHandle(code: PageFunction, arg?: unknown, options?: Options): Promise<object> {
    const args = { ...pageCode(code, arg), givesHandle: true };
    return handleOf(this.#address, await this.#ask<string>('evaluateHandle', 'evaluate', args, options));
  }

  async evaluateAll(code: PageFunction, arg?: unknown): Promise<unknown> {
    return pageValue(await this.#ask<string>('evaluateAll', 'evaluate', { ...pageCode(code, arg), all: true }));
  }

  screenshot(options?: Options): Promise<Uint8Array> {
    return screenshot(this.#address, options);
  }

  click(options?: Options): Promise<void> {
    return this.#ask('click', 'click', {}, options);
  }

  dblclick(options?: Options): Promise<void> {
    return this.#ask('dblclick', 'click', {}, { ...options, clickCount: 2 });
  }

  /** Under `emulate` with `mobile`, a click is a touch. */
  tap(options?: Options): Promise<void> {
    return this.#ask('tap', 'click', {}, options);
  }

  hover(options?: Options): Promise<void> {
    return this.#ask('hover', 'hover', {}, options);
  }

  setChecked(checked: boolean, options?: Options): Promise<void> {
    return this.#ask('setChecked', 'setChecked', { checked }, options);
  }

  check(options?: Options): Promise<void> {
    return this.#ask('check', 'setChecked', { checked: true }, options);
  }

  uncheck(options?: Options): Promise<void> {
    return this.#ask('uncheck', 'setChecked', { checked: false }, options);
  }

  fill(text: string, options?: Options): Promise<void> {
    return this.#ask('fill', 'fill', { text }, options);
  }

  clear(options?: Options): Promise<void> {
    return this.#ask('clear', 'fill', { text: '' }, options);
  }

  pressSequentially(text: string, options?: Options): Promise<void> {
    return this.#ask('pressSequentially', 'type', { text }, options);
  }

  type(text: string, options?: Options): Promise<void> {
    return this.#ask('type', 'type', { text }, options);
  }

  press(key: string, options?: Options): Promise<void> {
    return this.#ask('press', 'press', { key }, options);
  }

  selectOption(choices: Choice | Choice[] | null, options?: Options): Promise<string[]> {
    const values = [choices ?? []].flat().map((each) => (typeof each === 'string' ? { valueOrLabel: each } : each));
    return this.#ask('selectOption', 'selectOption', { values }, options);
  }

  setInputFiles(files: Files, options?: Options): Promise<void> {
    return this.#ask('setInputFiles', 'setInputFiles', filesOf(files), options);
  }

  dragTo(target: Locator, options?: Options): Promise<void> {
    const to = { frameId: addressOf(target)?.frameId, selector: selectorOf(target) };
    return this.#ask('dragTo', 'dragTo', { to }, options);
  }

  dispatchEvent(type: string, init: Record<string, unknown> = {}, options?: Options): Promise<void> {
    // A handle, such as a DataTransfer, exists only in the page's own world.
    if (Object.values(init).some((value) => value instanceof JSHandle))
      return this.evaluate(DISPATCH, { type, init }, options).then(() => {});
    return this.#ask('dispatchEvent', 'dispatchEvent', { type, init }, options);
  }
}

/** The older way to find elements, which pages, frames and handles share. It takes the first of several matches. */
export const byFirstMatch = {
  async $(this: Parent, selector: string): Promise<ElementHandle | null> {
    return (await this.locator(selector).first().elementHandles())[0] ?? null;
  },
  $$(this: Parent, selector: string): Promise<ElementHandle[]> {
    return this.locator(selector).elementHandles();
  },
  $eval(this: Parent, selector: string, code: PageFunction, arg?: unknown): Promise<unknown> {
    return this.locator(selector).first().evaluate(code, arg, { timeout: 1 });
  },
  $$eval(this: Parent, selector: string, code: PageFunction, arg?: unknown): Promise<unknown> {
    return this.locator(selector).evaluateAll(code, arg);
  },
  async waitForSelector(this: Parent, selector: string, { strict, ...options }: Options = {}) {
    const found = strict ? this.locator(selector) : this.locator(selector).first();
    const { tab, frameId, selector: whole } = addressOf(found) as Address & { selector: string };
    const ref = await tab.ask<string | undefined>(
      'waitForSelector',
      'waitFor',
      { frameId, selector: whole, givesHandle: true },
      options,
    );
    return ref ? new ElementHandle({ tab, selector: `aria-ref=${ref}` }) : null;
  },
};
type Parent = Pick<Locator, 'locator'>;

/** Unlike a locator it always means the same element, which it names by its ref. */
export class ElementHandle extends Locator {
  static {
    Object.assign(ElementHandle.prototype, byFirstMatch);
  }

  getProperty(name: string): Promise<object> {
    return this.evaluateHandle('(element, name) => element[name]', name);
  }

  asElement(): this {
    return this;
  }

  async dispose(): Promise<void> {}
}

/** A value that stays in the page. */
class JSHandle extends refusing('handle') {
  readonly #address: Address;

  constructor(address: Address) {
    super();
    this.#address = address;
    addresses.set(this, address);
  }

  #run(code: PageFunction, arg: unknown, givesHandle: boolean): Promise<string> {
    const { tab, frameId } = this.#address;
    const args = { frameId, ...pageCode(`([value, arg]) => (${code})(value, arg)`, [this, arg]), givesHandle };
    return tab.ask('handle.evaluate', 'evaluate', args);
  }

  async evaluate(code: PageFunction, arg?: unknown): Promise<unknown> {
    return pageValue(await this.#run(code, arg, false));
  }

  async evaluateHandle(code: PageFunction, arg?: unknown): Promise<object> {
    return handleOf(this.#address, await this.#run(code, arg, true));
  }

  getProperty(name: string): Promise<object> {
    return this.evaluateHandle('(value, name) => value[name]', name);
  }

  jsonValue(): Promise<unknown> {
    return this.evaluate('(value) => value');
  }

  asElement(): null {
    return null;
  }

  async dispose(): Promise<void> {}
}
