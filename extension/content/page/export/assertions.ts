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
import { isStableClass, type LocatorOptions, textsIn, variants, wordingOf } from './queries.ts';

export interface Assertion extends Outcome {
  /** Whose text it is about, if any. */
  element?: Element;
}

const HOLDERS = 5;
const MAX_COUNT = 20;
const MAX_HOLDER = { children: 100, chars: 5000 };
/** Classes that follow the pointer and the focus, or pass by themselves. */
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

/** The reader joins and spaces text as it is drawn. Playwright takes it as it is in the DOM. */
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
): Assertion | undefined {
  const assertedText = text.source;
  for (const holder of domAncestors(element).take(levels)) {
    if (isRootElement(holder) || unclobbered(holder).childElementCount > MAX_HOLDER.children) break;
    const all = normalize(textOf(holder));
    if (all.length > MAX_HOLDER.chars) break;
    // It would have held before, too.
    if (!text.isPattern && all.toLowerCase().split(text.text.toLowerCase()).length !== 2) break;
    const locator = locateByName(holder, { ...options, assertedText });
    if (locator)
      return { locator, claim: { is: isWhole(text) && all === assertedText ? 'text' : 'containing', text }, element };
  }
  return undefined;
}

/** That a text shows. `before` is what stood in its place. */
export function textShows(
  owner: Element,
  shown: string,
  options: LocatorOptions,
  before?: string,
): Assertion | undefined {
  const found = inDom(owner, shown);
  if (!found || !isOutsideClosedRoots(found.element)) return undefined;
  const { element } = found;
  const text = steady(found.text, options.entered, textOf(element));
  const heldBefore = (wording: TextMatch) => before !== undefined && fits(wording, before);
  if (!text || (!isWhole(text) && (heldBefore(text) || !hasLetters(text.text, 3)))) return undefined;
  const message = domAncestors(element)
    .take(3)
    .find((outer) => /^(?:alert|status)$/.test(ariaRole(outer) ?? ''));
  const byRole: LocatorLink | undefined = message && { query: { by: 'role', role: `${ariaRole(message)}` } };
  if (message && byRole && findsOnly(document, byRole, message)) {
    const is = isWhole(text) && normalize(textOf(message)) === text.text ? 'text' : 'containing';
    if (is === 'text' || !heldBefore(text)) return { locator: [byRole], claim: { is, text }, element };
  }
  // In which row it stands is a part of the outcome.
  const inRow = before !== undefined && !heldBefore(text) && !!element.closest('tr,[role=row]');
  const ofRow = inRow ? containerHasText(element, text, options, HOLDERS) : undefined;
  if (ofRow) return ofRow;
  const wordings = variants(text).filter((each) => !heldBefore(each));
  // Otherwise `1 item` would pass for `11 items`.
  if (/^\d|\d$/.test(text.text)) wordings.reverse();
  for (const wording of hasLetters(text.text, 2) ? wordings : []) {
    const hop: LocatorLink = { ...byText(wording), visible: true };
    if (!findsOnly(document, hop, element)) continue;
    const isOnly = findsOnly(document, byText(wording), element);
    return { locator: [isOnly ? byText(wording) : hop], claim: { is: 'visible' }, element };
  }
  const held = inRow ? undefined : containerHasText(element, text, options, HOLDERS);
  if (held && (held.claim.is === 'text' || !heldBefore(text))) return held;
  const wording = wordings.find(({ exact }) => exact) ?? wordings[0];
  const hop = wording && { ...byText(wording), visible: true as const };
  const all = hop ? [...matches(document, hop).take(MAX_COUNT)] : [];
  if (!hop || !all.includes(element) || all.length === MAX_COUNT || (all.length > 1 && !isWhole(text)))
    return undefined;
  return { locator: [hop], claim: all.length > 1 ? { is: 'count', count: all.length } : { is: 'visible' }, element };
}

/** That a control is there, if it can be told by its name. */
export function controlShows({ element }: Control, options: LocatorOptions, before?: string): Assertion | undefined {
  const locator =
    isOutsideClosedRoots(element) && isVisibleToPlaywright(element) ? locateByName(element, options) : undefined;
  const query = locator?.at(-1)?.query;
  const name = query && ('text' in query ? query.text : query.by === 'role' ? query.name : undefined);
  const isDialog = query?.by === 'role' && query.role.endsWith('dialog');
  if (!locator || !(name || isDialog) || (name && before !== undefined && fits(name, before))) return undefined;
  return { locator, claim: { is: 'visible' }, element: isDialog ? undefined : element };
}

function stateClaim(element: Element, state: string, isSet: boolean): ElementState | undefined {
  // The reader also takes a state from a class or from what is around, and Playwright does not.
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
): Assertion | undefined {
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

export function valueShows({ element, role, secret }: Control, options: LocatorOptions): Assertion | undefined {
  // A select that the page draws itself shows its choice as text.
  const choice =
    role === 'combobox' && !element.matches('input,select,textarea') && wordingOf(textOf(element), options);
  if (choice && isOutsideClosedRoots(element)) return containerHasText(element, choice, options, 1);
  if (secret || !holdsItsValue(element)) return undefined;
  const { value } = element as HTMLInputElement;
  const text = value ? wordingOf(value, options) : { source: '', text: '' };
  if (text?.text !== value) return undefined;
  return { locator: locate(element, options), claim: { is: 'value', text } };
}

/** For a value that will differ next time, like the date from a calendar: that it has the day that was clicked. */
export function valuePicked(
  { element, secret, value }: Control,
  before: string | undefined,
  picked: Element | undefined,
  options: LocatorOptions,
): Assertion | undefined {
  if (secret || !value || !holdsItsValue(element)) return undefined;
  const number = /^\s*0?(\d{1,4})\s*$/.exec(picked ? textOf(picked) : '')?.[1];
  const text: TextMatch = { source: value, text: `(?<!\\d)0?${number}(?!\\d)`, isPattern: true };
  const isTelling = number && fits(text, (element as HTMLInputElement).value) && !fits(text, before ?? '');
  if (!isTelling && before) return undefined;
  return { locator: locate(element, options), claim: isTelling ? { is: 'value', text } : { is: 'filled' } };
}

/** That what read so, or the control that was called so, is nowhere to be seen. */
export function isGone(piece: string | Control, options: LocatorOptions): Assertion | undefined {
  const role = typeof piece === 'string' || !isKnownRole(piece.role) ? undefined : piece.role;
  const said = typeof piece === 'string' ? piece : piece.name;
  const wording = wordingOf(said, options);
  const asItWas = wording && !isWhole(wording) ? variants(literal(wording.source)) : [];
  const hops: LocatorLink[] = role?.endsWith('dialog') ? [{ query: { by: 'role', role } }] : [];
  for (const text of wording && hasLetters(wording.text, 2) ? [...variants(wording), ...asItWas] : [])
    hops.push(
      role && !/^(?:alert|status|row)$/.test(role) ? { query: { by: 'role', role, name: text } } : byText(text),
    );
  for (const hop of hops) {
    const all = [...matches(document, hop).take(MAX_COUNT)];
    if (all.length === MAX_COUNT || all.some(isVisibleToPlaywright)) continue;
    return { locator: [all.length === 0 ? hop : { ...hop, visible: true }], claim: { is: 'gone' } };
  }
  return undefined;
}

/** That the step's target, or what holds it, has won or lost a class. */
export function classChanged(element: Element, before: string[], options: LocatorOptions): Assertion | undefined {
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

/** That this row or item now stands where it does. */
export function hasPosition(owner: Element, options: LocatorOptions): Assertion | undefined {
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
    .flatMap((text) => variants(wordingOf(text, options), false));
  const text = texts.find((each) => hasLetters(each.text) && !others.some((other) => fits(each, other)));
  const list = text && item.parentElement && isOutsideClosedRoots(item) && locateByName(item.parentElement, options);
  // A grid that places its rows by CSS has them in the DOM in any order.
  if (!text || !list || getComputedStyle(item).position === 'absolute') return undefined;
  const role = ariaRole(item);
  const byRole: LocatorLink | undefined = role ? { query: { by: 'role', role } } : undefined;
  const nth = siblings.indexOf(item);
  const isNth = byRole && item.parentElement && matches(item.parentElement, byRole).drop(nth).next().value === item;
  const hop: LocatorLink = isNth ? byRole : { query: { by: 'css', value: ':scope > *' } };
  return { locator: [...list, { ...hop, nth }], claim: { is: 'containing', text } };
}

// What a wait or a search by scrolling found, as something that a test can wait for in turn.

function firstOf(hop: LocatorLink): Assertion | undefined {
  const [first, second] = matches(document, hop).take(2);
  const isSole = first && !second && isVisibleToPlaywright(first);
  if (!isSole && matches(document, { ...hop, visible: true }).next().done) return undefined;
  return { locator: [isSole ? hop : { ...hop, visible: true, nth: 0 }], claim: { is: 'visible' } };
}

function find(
  selector: string | undefined,
  sought: string | undefined,
  options: LocatorOptions,
): Assertion | undefined {
  const text = sought === undefined ? undefined : literal(normalize(sought));
  const direct = selector
    ? firstOf({ query: { by: 'css', value: selector }, hasText: text })
    : text && firstOf({ query: { by: 'text', text } });
  if (direct || !sought) return direct;
  // It is a control's name or value, or is spaced otherwise in the DOM.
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
