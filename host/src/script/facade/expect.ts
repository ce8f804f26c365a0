// `expect`. What is asked of a locator or a page is judged by the worker, which tries until it holds.
import type { Expectation } from '../../../../protocol/script-steps.ts';
import { type Address, addressOf } from './address.ts';
import { CallSite, type Options, sleep } from './link.ts';
import { Locator, type Text } from './locator.ts';
import { asymmetricMatchers, matchesError, VALUE_MATCHERS } from './matchers.ts';
import { allowOnly, notThere, refusingOthers } from './refusals.ts';
import { URL } from './url.ts';
import { asCode } from './values.ts';

type Flags = Options & { ignoreCase?: boolean; useInnerText?: boolean };
type Asked = Omit<Expectation, 'isNot'>;

const POLL = { timeout: 5000, intervals: [50, 100, 250, 500] };
const SHOWN_CHARS = 2000;

function texts(wanted: Text | Text[], flags: object): Asked['expectedText'] {
  return [wanted].flat().map((each) => {
    if (each instanceof RegExp) return { regexSource: each.source, regexFlags: each.flags, ...flags };
    if (typeof each === 'string') return { string: each, ...flags };
    throw new TypeError(`This matcher needs a string or a pattern, and got ${asCode(each)}.`);
  });
}

/** The opposite state, for options such as `{ visible: false }`. */
const state =
  (name: string, opposite?: string) =>
  (options: Options = {}): [Asked, Options] => {
    const { [name]: holds, ...rest } = options;
    return [{ expression: `to.be.${holds === false && opposite ? opposite : name}` }, opposite ? rest : options];
  };

const text =
  (expression: string, flags = {}, forList = `${expression}.array`) =>
  (wanted: Text | Text[], options: Flags = {}): [Asked, Options] => {
    const { ignoreCase, useInnerText } = options;
    const expectedText = texts(wanted, { ...flags, ignoreCase });
    return [{ expression: Array.isArray(wanted) ? forList : expression, expectedText, useInnerText }, options];
  };

const named =
  (expression: string) =>
  (name: string, wanted: Text, options?: Flags): [Asked, Options] => {
    const [asked, rest] = text(expression)(wanted, options);
    return [{ ...asked, expressionArg: name }, rest];
  };

const TIDIED = { normalizeWhiteSpace: true };

/** By matcher: the expectation in the form that Playwright's engine takes, and its options. */
export const LOCATOR_MATCHERS: Record<string, (...args: never[]) => [Asked, Options | undefined]> = {
  toBeAttached: state('attached', 'detached'),
  toBeDisabled: state('disabled'),
  toBeEditable: state('editable', 'readonly'),
  toBeEmpty: state('empty'),
  toBeEnabled: state('enabled', 'disabled'),
  toBeFocused: state('focused'),
  toBeHidden: state('hidden'),
  toBeVisible: state('visible', 'hidden'),
  toBeChecked: (options: Options & { checked?: boolean; indeterminate?: boolean } = {}) => [
    { expression: 'to.be.checked', expectedValue: { checked: options.checked, indeterminate: options.indeterminate } },
    options,
  ],
  toBeInViewport: (options?: Options & { ratio?: number }) => [
    { expression: 'to.be.in.viewport', expectedNumber: options?.ratio },
    options,
  ],
  toHaveCount: (expectedNumber: number, options?: Options) => [
    { expression: 'to.have.count', expectedNumber },
    options,
  ],
  toHaveText: text('to.have.text', TIDIED),
  toContainText: text('to.have.text', { ...TIDIED, matchSubstring: true }, 'to.contain.text.array'),
  toHaveClass: text('to.have.class'),
  toContainClass: text('to.contain.class'),
  toHaveId: text('to.have.id'),
  toHaveRole: text('to.have.role'),
  toHaveValue: text('to.have.value'),
  toHaveValues: text('to.have.values', {}, 'to.have.values'),
  toHaveAccessibleName: text('to.have.accessible.name', TIDIED),
  toHaveAccessibleDescription: text('to.have.accessible.description', TIDIED),
  toHaveAccessibleErrorMessage: text('to.have.accessible.error.message', TIDIED),
  toHaveCSS: named('to.have.css'),
  toHaveAttribute: (name: string, wanted?: Text | Options, options?: Flags) =>
    typeof wanted === 'string' || wanted instanceof RegExp
      ? named('to.have.attribute.value')(name, wanted, options)
      : [{ expression: 'to.have.attribute', expressionArg: name }, wanted],
};

export const PAGE_MATCHERS: typeof LOCATOR_MATCHERS = {
  toHaveTitle: text('to.have.title', TIDIED),
  toHaveURL: text('to.have.url'),
};

/** One call of `expect`, up to its matcher. */
interface Subject {
  got: unknown;
  isNot: boolean;
  message?: string;
  /** A failure is kept for the script's end. */
  isSoft?: boolean;
  via?: 'resolves' | 'rejects' | 'poll';
  polling?: Partial<typeof POLL>;
}

export const softFailures: unknown[] = [];
/** The worker judges what is asked of a page, and would not know of these. */
export let hasJudgedValue = false;

function failure({ isNot, message }: Subject, matcher: string, args: unknown[], got: unknown, site: CallSite): Error {
  const cut = (value: unknown) => asCode(value).slice(0, SHOWN_CHARS);
  const claim = `expect(…).${isNot ? 'not.' : ''}${matcher}(${args.map(cut).join(', ')}) failed. It got ${cut(got)}`;
  return site.error(message ? `${message}: ${claim}` : claim);
}

/** Tries until `attempt` no longer throws. */
async function retry(attempt: () => unknown, site: CallSite, options: Partial<typeof POLL> = {}): Promise<void> {
  allowOnly('A repeated expect', options, ['timeout', 'intervals', 'message']);
  const { timeout = POLL.timeout, intervals = POLL.intervals } = options;
  const deadline = performance.now() + (timeout || Number.POSITIVE_INFINITY);
  site.announce();
  for (let round = 0; ; round++) {
    try {
      return void (await attempt());
    } catch (error) {
      if (performance.now() >= deadline) throw error;
    }
    await sleep(Math.min(intervals[round] ?? intervals.at(-1) ?? 0, deadline - performance.now()));
  }
}

function judgeValue(subject: Subject, matcher: string, args: unknown[], site: CallSite): unknown {
  const { got: given, via, isNot } = subject;
  hasJudgedValue = true;
  const judge = (got: unknown) => {
    const matches = via === 'rejects' && matcher.startsWith('toThrow') ? matchesError : VALUE_MATCHERS[matcher];
    if (Reflect.apply(matches as () => boolean, null, [got, ...args]) === isNot)
      throw failure(subject, matcher, args, got, site);
  };
  if (via === 'poll') return retry(async () => judge(await (given as () => unknown)()), site, subject.polling);
  if (via === 'resolves') return Promise.resolve(given).then(judge);
  if (via !== 'rejects') {
    if (given instanceof Promise) throw site.error('expect got a promise, so an await is missing.', 'TypeError');
    return judge(given);
  }
  const resolved = (value: unknown) => Promise.reject(failure(subject, `rejects.${matcher}`, args, value, site));
  return Promise.resolve(typeof given === 'function' ? given() : given).then(resolved, judge);
}

function judgeInPage(
  { got, isNot, message }: Subject,
  address: Address,
  matcher: string,
  given: unknown[],
): Promise<void> {
  const { tab, frameId, selector } = address;
  const isPath = matcher === 'toHaveURL' && typeof given[0] === 'string' && given[0].startsWith('/');
  const args = isPath ? [new URL(given[0], tab.state.url).href, ...given.slice(1)] : given;
  const ask = (got instanceof Locator ? LOCATOR_MATCHERS : PAGE_MATCHERS)[matcher];
  if (!ask) throw notThere(`expect(${got instanceof Locator ? 'locator' : 'page'})`, matcher);
  const [asked, options] = ask(...(args as never[]));
  const code = given.map(asCode).join(', ');
  const expectation = { ...asked, isNot };
  return tab.ask(`expect.${matcher}`, 'expect', { frameId, selector, matcher, code, message, expectation }, options);
}

function judge(subject: Subject, matcher: string, args: unknown[]): unknown {
  const site = new CallSite();
  const { got } = subject;
  const address = subject.via ? undefined : addressOf(got);
  const polled = (read: () => unknown, wanted: unknown, polling: unknown) =>
    judgeValue({ ...subject, got: read, via: 'poll', polling: polling as object }, 'toEqual', [wanted], site);
  const [first, second, third] = args;
  if (matcher === 'toPass') return retry(got as () => unknown, site, first as object);
  if (matcher === 'toHaveJSProperty' && got instanceof Locator)
    return polled(
      () => got.evaluate('(element, path) => path.split(".").reduce((value, key) => value?.[key], element)', first),
      second,
      third,
    );
  if (matcher === 'toHaveURL' && address && typeof first === 'function')
    return polled(() => !!first(new URL(address.tab.state.url)), true, second);
  if (Object.hasOwn(VALUE_MATCHERS, matcher)) return judgeValue(subject, matcher, args, site);
  if (address) return judgeInPage(subject, address, matcher, args);
  if (matcher in LOCATOR_MATCHERS || matcher in PAGE_MATCHERS)
    throw new TypeError(`${matcher} needs a locator or a page, and got ${asCode(got).slice(0, SHOWN_CHARS)}.`);
  throw notThere('expect(…)', matcher);
}

function softly(run: () => unknown): unknown {
  const keep = (error: unknown) => void softFailures.push(error);
  try {
    const outcome = run();
    return outcome instanceof Promise ? outcome.catch(keep) : undefined;
  } catch (error) {
    return keep(error);
  }
}

function matchersFor(subject: Subject): object {
  const get = (_: object, name: string | symbol) => {
    if (typeof name === 'symbol' || name === 'then' || name === 'toJSON') return undefined;
    if (name === 'not') return matchersFor({ ...subject, isNot: !subject.isNot });
    if (name === 'resolves' || name === 'rejects') return matchersFor({ ...subject, via: name });
    return (...args: unknown[]) =>
      subject.isSoft ? softly(() => judge(subject, name, args)) : judge(subject, name, args);
  };
  return new Proxy({}, { get });
}

type Message = string | ({ message?: string } & Partial<typeof POLL>);

const starter =
  (how: Partial<Subject>) =>
  (got: unknown, given: Message = {}) => {
    const { message, ...polling } = typeof given === 'string' ? { message: given } : given;
    return matchersFor({ got, isNot: false, message, polling, ...how });
  };

export const expect = refusingOthers(
  'expect',
  Object.assign(starter({}), {
    soft: starter({ isSoft: true }),
    poll: starter({ via: 'poll' }),
    ...asymmetricMatchers,
  }),
);
