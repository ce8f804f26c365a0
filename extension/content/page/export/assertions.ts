// Turns one change of the page into an assertion for an exported test. Each assertion is true of the page now.
import type { ElementState, LocatorLink, Outcome, TextMatch } from '../../../shared/export/model.ts';
import { hasLetters, isWhole, literal, normalize, steady } from '../../../shared/export/steady-text.ts';
import { isRootElement, queryDeep, unclobbered } from '../dom/tree.ts';
import { surfaceOf } from '../read/editors.ts';
import type { Control } from '../read/lines.ts';
import { findLines, includesText } from '../read/snapshot.ts';
import { reader } from '../read/watcher.ts';
import { isOutsideClosedRoots, locate, locateByName } from './locator-search.ts';
import { findsOnly, fits, matches } from './matching.ts';
import { ariaRole, domAncestors, isKnownRole, isVisibleToPlaywright } from './playwright-aria.ts';
import { isStableClass, type LocatorOptions, textMatchOf, textsIn, variants } from './queries.ts';

export interface PageAssertion extends Outcome {
  /** The element whose text is asserted, if any. */
  element?: Element;
}

const HOLDERS = 5;
const MAX_COUNT = 20;
const MAX_HOLDER = { children: 100, chars: 5000 };
/** Classes that follow the pointer or the focus, or that go away by themselves. */
const TRANSIENT_CLASS =
  /hover|focus|ripple|press|dirty|pristine|touched|valid|anim|transition|loading|drag|enter|leav/i;
const CAN_BE_CHECKED =
  'input:is([type=checkbox],[type=radio]),[aria-checked]:is([role$=checkbox],[role$=radio],[role=switch])';
const CAN_BE_DISABLED = 'button,input,select,textarea,[role=button],[role^=menuitem],[role=tab]';
const ARIA_STATES: Record<string, string> = {
  expanded: 'aria-expanded',
  collapsed: 'aria-expanded',
  selected: 'aria-selected',
  pressed: 'aria-pressed',
  current: 'aria-current',
  invalid: 'aria-invalid',
  ascending: 'aria-sort',
  descending: 'aria-sort',
};

const textOf = (element: Element): string => unclobbered(element).textContent;
const byText = (text: TextMatch): LocatorLink => ({ query: { by: 'text', text } });

/** Finds shown text in the DOM. The reader joins and spaces text as it is drawn, while Playwright takes it as it is. */
function inDom(owner: Element, shown: string): { element: Element; text: string } | undefined {
  const holderOf = (text: string, exact?: true) =>
    matches(owner, { ...byText({ source: text, text, exact }), visible: true }).find(Boolean);
  const whole = normalize(shown);
  const element = holderOf(whole, true) ?? holderOf(whole);
  if (element) return { element, text: whole };
  const runs = [...textsIn(owner).map(normalize)].filter((run) => whole.includes(run));
  const [text] = runs.sort((a, b) => b.length - a.length);
  const part = text && holderOf(text);
  return part ? { element: part, text } : undefined;
}

function containerHasText(
  element: Element,
  text: TextMatch,
  options: LocatorOptions,
  levels: number,
): PageAssertion | undefined {
  const assertedText = text.source;
  for (const holder of domAncestors(element).take(levels)) {
    if (isRootElement(holder) || unclobbered(holder).childElementCount > MAX_HOLDER.children) break;
    const all = normalize(textOf(holder));
    if (all.length > MAX_HOLDER.chars) break;
    // If the holder has the text twice, the assertion may have been true before the action too.
    if (!text.isPattern && all.toLowerCase().split(text.text.toLowerCase()).length !== 2) break;
    const locator = locateByName(holder, { ...options, assertedText });
    if (locator)
      return { locator, claim: { is: isWhole(text) && all === assertedText ? 'text' : 'containing', text }, element };
  }
  return undefined;
}

/** Asserts that a text shows. `before` is the text that it replaced. */
export function textShows(
  owner: Element,
  shown: string,
  options: LocatorOptions,
  before?: string,
): PageAssertion | undefined {
  const found = inDom(owner, shown);
  if (!found || !isOutsideClosedRoots(found.element)) return undefined;
  const { element } = found;
  const text = steady(found.text, options.entered, textOf(element));
  const wasTrueBefore = (match: TextMatch) => before !== undefined && fits(match, before);
  if (!text || (!isWhole(text) && (wasTrueBefore(text) || !hasLetters(text.text, 3)))) return undefined;
  const message = domAncestors(element)
    .take(3)
    .find((outer) => /^(?:alert|status)$/.test(ariaRole(outer) ?? ''));
  const byRole: LocatorLink | undefined = message && { query: { by: 'role', role: `${ariaRole(message)}` } };
  if (message && byRole && findsOnly(document, byRole, message)) {
    const is = isWhole(text) && normalize(textOf(message)) === text.text ? 'text' : 'containing';
    if (is === 'text' || !wasTrueBefore(text)) return { locator: [byRole], claim: { is, text }, element };
  }
  // For a changed cell, the assertion should also say in which row it is.
  const inRow = before !== undefined && !wasTrueBefore(text) && !!element.closest('tr,[role=row]');
  const ofRow = inRow ? containerHasText(element, text, options, HOLDERS) : undefined;
  if (ofRow) return ofRow;
  const textMatches = variants(text).filter((each) => !wasTrueBefore(each));
  // Text that begins or ends with a digit is matched exactly first, or `1 item` would pass for `11 items`.
  if (/^\d|\d$/.test(text.text)) textMatches.reverse();
  for (const match of hasLetters(text.text, 2) ? textMatches : []) {
    const link: LocatorLink = { ...byText(match), visible: true };
    if (!findsOnly(document, link, element)) continue;
    const isOnly = findsOnly(document, byText(match), element);
    return { locator: [isOnly ? byText(match) : link], claim: { is: 'visible' }, element };
  }
  const held = inRow ? undefined : containerHasText(element, text, options, HOLDERS);
  if (held && (held.claim.is === 'text' || !wasTrueBefore(text))) return held;
  const match = textMatches.find(({ exact }) => exact) ?? textMatches[0];
  const link = match && { ...byText(match), visible: true as const };
  const all = link ? [...matches(document, link).take(MAX_COUNT)] : [];
  if (!link || !all.includes(element) || all.length === MAX_COUNT || (all.length > 1 && !isWhole(text)))
    return undefined;
  return { locator: [link], claim: all.length > 1 ? { is: 'count', count: all.length } : { is: 'visible' }, element };
}

/** Asserts that a control is visible, if it can be found by its name. */
export function controlShows(
  { element }: Control,
  options: LocatorOptions,
  before?: string,
): PageAssertion | undefined {
  const locator =
    isOutsideClosedRoots(element) && isVisibleToPlaywright(element) ? locateByName(element, options) : undefined;
  const query = locator?.at(-1)?.query;
  const name = query && ('text' in query ? query.text : query.by === 'role' ? query.name : undefined);
  const isDialog = query?.by === 'role' && query.role.endsWith('dialog');
  if (!locator || !(name || isDialog) || (name && before !== undefined && fits(name, before))) return undefined;
  return { locator, claim: { is: 'visible' }, element: isDialog ? undefined : element };
}

function stateClaim(element: Element, state: string, isSet: boolean): ElementState | undefined {
  // The reader also infers a state from a class or an ancestor. Playwright does not, so the element itself is checked.
  if (state === 'disabled' && element.matches(CAN_BE_DISABLED)) return { is: isSet ? 'disabled' : 'enabled' };
  if (state === 'checked' && element.matches(CAN_BE_CHECKED)) return { is: isSet ? 'checked' : 'unchecked' };
  const name = ARIA_STATES[state];
  const value = name && element.getAttribute(name);
  return name && value && /^[a-z]+$/.test(value) ? { is: 'attribute', name, value } : undefined;
}

export function stateChanged(
  { element, states = '' }: Control,
  before: string,
  options: LocatorOptions,
): PageAssertion | undefined {
  const [was, now] = [new Set(before.split(' ')), new Set(states.split(' '))];
  const claims = [...now.symmetricDifference(was)].map((state) => stateClaim(element, state, now.has(state)));
  const claim = claims.find(Boolean);
  return claim && isOutsideClosedRoots(element) ? { locator: locate(element, options), claim } : undefined;
}

/** An editor's hidden textarea holds only a part of what is drawn. */
const holdsItsValue = (element: Element): boolean =>
  element.matches('input:not([type=file]),textarea,select:not([multiple])') &&
  !surfaceOf(element) &&
  isOutsideClosedRoots(element);

export function valueShows({ element, role, secret }: Control, options: LocatorOptions): PageAssertion | undefined {
  // A custom select shows its choice as text.
  const choice =
    role === 'combobox' && !element.matches('input,select,textarea') && textMatchOf(textOf(element), options);
  if (choice && isOutsideClosedRoots(element)) return containerHasText(element, choice, options, 1);
  if (secret || !holdsItsValue(element)) return undefined;
  const { value } = element as HTMLInputElement;
  const text = value ? textMatchOf(value, options) : { source: '', text: '' };
  if (text?.text !== value) return undefined;
  return { locator: locate(element, options), claim: { is: 'value', text } };
}

/**
 * For a value that will differ in the next run, like a date from a calendar: asserts that it has the clicked number.
 */
export function valuePicked(
  { element, secret, value }: Control,
  before: string | undefined,
  picked: Element | undefined,
  options: LocatorOptions,
): PageAssertion | undefined {
  if (secret || !value || !holdsItsValue(element)) return undefined;
  const number = /^\s*0?(\d{1,4})\s*$/.exec(picked ? textOf(picked) : '')?.[1];
  const text: TextMatch = { source: value, text: `(?<!\\d)0?${number}(?!\\d)`, isPattern: true };
  const hasPickedNumber = number && fits(text, (element as HTMLInputElement).value) && !fits(text, before ?? '');
  if (!hasPickedNumber && before) return undefined;
  return { locator: locate(element, options), claim: hasPickedNumber ? { is: 'value', text } : { is: 'filled' } };
}

/** Asserts that a text, or a control with this name, is no longer visible. */
export function isGone(piece: string | Control, options: LocatorOptions): PageAssertion | undefined {
  const role = typeof piece === 'string' || !isKnownRole(piece.role) ? undefined : piece.role;
  const former = typeof piece === 'string' ? piece : piece.name;
  const match = textMatchOf(former, options);
  const asItWas = match && !isWhole(match) ? variants(literal(match.source)) : [];
  const links: LocatorLink[] = role?.endsWith('dialog') ? [{ query: { by: 'role', role } }] : [];
  for (const text of match && hasLetters(match.text, 2) ? [...variants(match), ...asItWas] : [])
    links.push(
      role && !/^(?:alert|status|row)$/.test(role) ? { query: { by: 'role', role, name: text } } : byText(text),
    );
  for (const link of links) {
    const all = [...matches(document, link).take(MAX_COUNT)];
    if (all.length === MAX_COUNT || all.some(isVisibleToPlaywright)) continue;
    return { locator: [all.length === 0 ? link : { ...link, visible: true }], claim: { is: 'gone' } };
  }
  return undefined;
}

/** Asserts that the step's target, or an element around it, has gained or lost a class. */
export function classChanged(element: Element, before: string[], options: LocatorOptions): PageAssertion | undefined {
  const now = new Set(unclobbered(element).classList);
  const name = [...now.symmetricDifference(new Set(before))].find(
    (each) => isStableClass(each) && !TRANSIENT_CLASS.test(each),
  );
  const locator =
    name &&
    element.isConnected &&
    isOutsideClosedRoots(element) &&
    locateByName(element, { ...options, assertedText: name });
  return locator ? { locator, claim: { is: 'class', name, has: now.has(name) } } : undefined;
}

/** Asserts that a row or an item is at its present position in its list. */
export function hasPosition(owner: Element, options: LocatorOptions): PageAssertion | undefined {
  const item =
    domAncestors(owner)
      .take(4)
      .find((outer) => /^(?:row|listitem)$/.test(ariaRole(outer) ?? '')) ?? owner;
  const siblings = [...(item.parentElement?.children ?? [])];
  const others = siblings
    .filter((other) => other !== item)
    .slice(0, 50)
    .map(textOf);
  const texts = textsIn(item)
    .take(8)
    .flatMap((text) => variants(textMatchOf(text, options), false));
  const text = texts.find((each) => hasLetters(each.text) && !others.some((other) => fits(each, other)));
  const list = text && item.parentElement && isOutsideClosedRoots(item) && locateByName(item.parentElement, options);
  // In a grid that positions its rows by CSS, the order of the DOM says nothing.
  if (!text || !list || getComputedStyle(item).position === 'absolute') return undefined;
  const role = ariaRole(item);
  const byRole: LocatorLink | undefined = role ? { query: { by: 'role', role } } : undefined;
  const nth = siblings.indexOf(item);
  const isNth = byRole && item.parentElement && matches(item.parentElement, byRole).drop(nth).next().value === item;
  const link: LocatorLink = isNth ? byRole : { query: { by: 'css', value: ':scope > *' } };
  return { locator: [...list, { ...link, nth }], claim: { is: 'containing', text } };
}

// The rest turns what `wait_for` or a search by scrolling found into an assertion.

function firstOf(link: LocatorLink): PageAssertion | undefined {
  const [first, second] = matches(document, link).take(2);
  const isSole = first && !second && isVisibleToPlaywright(first);
  if (!isSole && matches(document, { ...link, visible: true }).next().done) return undefined;
  return { locator: [isSole ? link : { ...link, visible: true, nth: 0 }], claim: { is: 'visible' } };
}

function find(
  selector: string | undefined,
  sought: string | undefined,
  options: LocatorOptions,
): PageAssertion | undefined {
  const text = sought === undefined ? undefined : literal(normalize(sought));
  const direct = selector
    ? firstOf({ query: { by: 'css', value: selector }, hasText: text })
    : text && firstOf({ query: { by: 'text', text } });
  if (direct || !sought) return direct;
  // The text was not found as it is, so it is a control's name or value, or is spaced differently in the DOM.
  const lines = selector ? queryDeep(selector).flatMap((element) => reader.linesOf(element)) : reader.lines(false);
  const [line] = findLines(lines, sought);
  const named = line?.controls.find(({ name }) => includesText(name, sought));
  const holding = line?.controls.find(({ value }) => value && includesText(value, sought));
  return (
    (named && controlShows(named, options)) ??
    (holding && valueShows(holding, options)) ??
    (line && textShows(line.owner, line.text, options))
  );
}

export function whatWasFound(...given: Parameters<typeof find>): Outcome | undefined {
  const found = find(...given);
  return found && { locator: found.locator, claim: found.claim };
}
