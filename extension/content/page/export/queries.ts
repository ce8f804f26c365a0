// The queries that would match one element, best first. They may match other elements too.

import type { LocatorLink, SpecQuery, TextMatch } from '../../../shared/export/model.ts';
import {
  escapePattern,
  hasLetters,
  isSteady,
  isWhole,
  literal,
  normalize,
  steady,
} from '../../../shared/export/steady-text.ts';
import { tagOf, unclobbered } from '../dom/tree.ts';
import { isRendered } from '../dom/visibility.ts';
import { ariaName, ariaRole, extrasInName, isInAriaTree, labelTexts } from './playwright-aria.ts';

export interface LocatorOptions {
  entered: string[];
  /** The text that will be asserted of the element, which must not also be used to find it. */
  assertedText?: string;
  /** Also uses text that may differ in the next run, such as a date or an id. */
  allowsUnstableText?: boolean;
}

const MAX_TEXT_CHARS = 2000;
const TEXTS_TRIED = 4;
/** Playwright gives these a role that no reader of the test would expect, so they are found by their label. */
const BY_LABEL_ONLY =
  'input:is([type=password],[type=file],[type=color],[type=time],[type=month],[type=week],[type^=date])';
const STATE_CLASS =
  /active|hover|focus|select(?:ed|ion)|open|close|current|check|disabled|enabled|visible|hidden|show|expand|collaps|dirty|pristine|touched|valid|loading|drag|editing|animat|state|highlight|odd|even|first|last|empty|changed/i;
const GENERATED =
  /\d|^(?:css|sc|jsx|svelte|ng|radix|headlessui|react-aria)-|[a-z][A-Z]{2}|[A-Z][a-z]?[A-Z]|__[\w-]{5}$/;
const UTILITY =
  /^(?:-?[mp][trblxyse]?|[wh]|min|max|text|bg|border|flex|grid|gap|items|justify|rounded|shadow|font|d|tw|col|overflow)-|^(?:flex|grid|block|inline|relative|absolute|fixed|border|rounded|ui|container|wrapper|inner)$/;
const NAMING_ATTRIBUTE =
  /^(?:name|(?:row|col)-id|data-(?:[a-z-]+-)?(?:test|cy|qa|id|name|key|type|command|action|value|for|tab|field))$/;

const isPlainName = (name: string): boolean => /^[a-z][\w-]*$/i.test(name) && !GENERATED.test(name);
export const isStableClass = (name: string): boolean => isPlainName(name) && !UTILITY.test(name);

export function textMatchOf(
  raw: string,
  { entered, assertedText, allowsUnstableText }: LocatorOptions,
): TextMatch | undefined {
  const source = normalize(raw);
  if (!source || source.length > MAX_TEXT_CHARS) return undefined;
  if (assertedText && (source.includes(assertedText) || assertedText.includes(source))) return undefined;
  return allowsUnstableText ? literal(source) : steady(source, entered, raw);
}

/** A substring match, then an exact one. A number is only matched exactly, or `1` would find `12`. */
export function variants(match: TextMatch | undefined, mayBeExact = true): TextMatch[] {
  if (!match) return [];
  const exact: TextMatch[] = mayBeExact && isWhole(match) ? [{ ...match, exact: true }] : [];
  return exact.length > 0 && !hasLetters(match.text, 3) ? exact : [match, ...exact];
}

export function textsIn(element: Element, outside?: Element): IteratorObject<string, void> {
  return textNodesIn(element, outside).map(({ data }) => data);
}

/** The first few rendered text nodes, without those in fields or in `outside`. */
export function* textNodesIn(element: Element, outside?: Element): Generator<Text> {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(), left = 200; node && left > 0; node = walker.nextNode(), left--) {
    const { data, parentElement } = node as Text;
    if (!data.trim() || outside?.contains(node) || !parentElement) continue;
    if (isRendered(parentElement) && !parentElement.closest('textarea,select,[contenteditable]')) yield node as Text;
  }
}

function* names(element: Element, role: string, options: LocatorOptions): Generator<TextMatch> {
  const name = ariaName(element, role);
  const extras = name ? extrasInName(element) : undefined;
  if (extras === 'anything') return;
  const first = extras && normalize(textsIn(element).next().value ?? '');
  // A count in a badge, as in "Inbox (3)", is left out of the name.
  const part = first && name.includes(first) ? first : name.replace(/(?<=\p{L}{3}) \(?\d+\)?$/u, '');
  const isPart = part !== name && (role !== 'heading' || extras) && !options.entered.includes(name);
  if (isPart) yield* variants(textMatchOf(part, options), false).map((each) => ({ ...each, source: name }));
  if (isPart && extras) return;
  const whole = textMatchOf(name, options);
  yield* variants(whole, !extras);
  if (extras === 'signs' && whole && isWhole(whole))
    yield { source: name, text: `^\\W*${escapePattern(name)}\\W*$`, isPattern: true };
}

/** Queries by what a person sees or hears: role, label, placeholder, text and title, and also the test id. */
export function* userFacingQueries(element: Element, options: LocatorOptions): Generator<SpecQuery> {
  const safe = unclobbered(element);
  const role = ariaRole(element);
  const having = (by: 'label' | 'placeholder' | 'text' | 'title', text: string | null | undefined) =>
    variants(textMatchOf(text ?? '', options)).map((each): SpecQuery => ({ by, text: each }));
  if (role && !safe.matches(BY_LABEL_ONLY) && isInAriaTree(element))
    for (const name of names(element, role, options)) yield { by: 'role', role, name };
  const [label] = labelTexts(element);
  // The text of a label around a select includes all its options.
  const held = safe.matches('select,textarea') && label?.includes(safe.textContent) ? safe.textContent : '';
  yield* having('label', held ? label?.split(held)[0] : label);
  yield* having('placeholder', safe.getAttribute('placeholder'));
  const testId = safe.getAttribute('data-testid');
  if (testId && (options.allowsUnstableText || isSteady(testId))) yield { by: 'test id', value: testId };
  const isField = safe.matches('input,select,textarea,[contenteditable]');
  if (!isField && safe.childElementCount < 4 && !safe.querySelector('* * * *:not(svg *)'))
    yield* having('text', safe.textContent);
  yield* having('title', safe.getAttribute('title'));
}

const attribute = (name: string, value: string): string => `[${name}="${value.replace(/["\\]/g, '\\$&')}"]`;

/** Queries by the markup: id, naming attributes, classes and tag. */
export function* cssQueries(
  element: Element,
  { allowsUnstableText, assertedText }: LocatorOptions,
): Generator<SpecQuery> {
  const safe = unclobbered(element);
  const tag = CSS.escape(tagOf(element));
  const css = (value: string): SpecQuery => ({ by: 'css', value });
  const id = safe.getAttribute('id') ?? '';
  if (isPlainName(id) || (allowsUnstableText && /^[a-z-_]+\d{1,4}$/i.test(id))) yield css(`#${id}`);
  for (const { name, value } of safe.attributes) {
    const isNaming = NAMING_ATTRIBUTE.test(name) || (name === 'href' && /^[/#][\w/-]+$/.test(value));
    if (isNaming && /^[ -~]{1,50}$/.test(value) && isSteady(value) && (allowsUnstableText || !/\d/.test(value)))
      yield css((name.startsWith('data-') || name.endsWith('-id') ? '' : tag) + attribute(name, value));
  }
  const classes = [...safe.classList].filter(
    (name) => isStableClass(name) && !STATE_CLASS.test(name) && name !== assertedText,
  );
  // The longest name is most often the one that says what it is.
  for (const name of classes.sort((a, b) => b.length - a.length).slice(0, 2)) yield css(`.${name}`);
  if (element instanceof HTMLInputElement && safe.hasAttribute('type'))
    yield css(tag + attribute('type', element.type));
  else if (tag !== 'div' && tag !== 'span' && tag !== 'g') yield css(tag);
}

/** Links that find one row or card among similar ones, by a text inside it. */
export function* itemLinks(
  item: Element,
  kind: SpecQuery,
  options: LocatorOptions,
  target?: Element,
): Generator<LocatorLink> {
  const textMatches = [...textsIn(item, target).take(3 * TEXTS_TRIED)].flatMap(
    (text) => textMatchOf(text, options) ?? [],
  );
  const rank = ({ text }: TextMatch) => (options.entered.includes(text) ? 0 : hasLetters(text, 2) ? 1 : 2);
  for (const match of textMatches.sort((a, b) => rank(a) - rank(b)).slice(0, TEXTS_TRIED)) {
    for (const each of variants(match)) yield each.exact ? { query: kind, has: each } : { query: kind, hasText: each };
  }
}
