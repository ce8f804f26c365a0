// Finds the elements that Playwright would match for one link of a locator. Matches are lazy, since the first two
// usually settle whether a locator is unique.
import type { LocatorLink, SpecQuery, TextMatch } from '../../../shared/export/model.ts';
import { escapePattern, normalize } from '../../../shared/export/steady-text.ts';
import { unclobbered } from '../dom/tree.ts';
import { openShadowRoots } from '../read/watcher.ts';
import {
  ariaName,
  domAncestors,
  isInAriaTree,
  isVisibleToPlaywright,
  labelTexts,
  selectorOfRole,
} from './playwright-aria.ts';

export type SearchRoot = Document | Element;

const LABELLED = 'input,select,textarea,button,output,meter,progress,[aria-label],[aria-labelledby]';
/** Elements that may get their name from something other than their text. */
const NAMED_OTHERWISE = 'input,select,textarea,fieldset,slot,[id],[alt],[title],[aria-label],[aria-labelledby]';
const NEVER_TEXT = 'script,style,noscript,template';

/** A pattern that finds the text whatever its white space in the DOM. */
function finder({ text, isPattern }: TextMatch): RegExp {
  return isPattern ? new RegExp(text) : new RegExp(escapePattern(text).replaceAll(' ', '\\s+'), 'i');
}

function tester(match: TextMatch): (text: string) => boolean {
  const pattern = finder(match);
  return match.exact ? (text) => normalize(text) === match.text : (text) => pattern.test(text);
}

export const fits = (match: TextMatch, text: string): boolean => tester(match)(text);

function* rootsOf(scope: SearchRoot): Generator<Element | ShadowRoot> {
  yield scope instanceof Document ? document.documentElement : unclobbered(scope);
  for (const root of openShadowRoots())
    if (scope === document || domAncestors(root.host).some((outer) => outer === scope)) yield root;
}

function* select(scope: SearchRoot, css: string): Generator<Element, void> {
  for (const root of rootsOf(scope)) {
    // `querySelector` is much faster than `querySelectorAll`, and the first match often ends the search.
    const first = root.querySelector(css);
    if (!first) continue;
    yield first;
    yield* root.querySelectorAll(css).values().drop(1);
  }
}

/** The innermost elements with the text, which are those that `getByText` finds. */
function* innermost(
  parent: Element | ShadowRoot,
  pattern: RegExp,
  test: (text: string) => boolean,
): Generator<Element, void> {
  for (let child = parent.firstElementChild; child; child = unclobbered(child).nextElementSibling) {
    if (child !== document.head) yield* innermostFrom(child, pattern, test);
  }
}

function* innermostFrom(element: Element, pattern: RegExp, test: (text: string) => boolean): Generator<Element, void> {
  const safe = unclobbered(element);
  const text = safe === document.body ? undefined : safe.textContent;
  if ((text !== undefined && !pattern.test(text)) || safe.matches(NEVER_TEXT)) return;
  let isInner = false;
  for (const inner of innermost(safe, pattern, test)) {
    isInner = true;
    yield inner;
  }
  const scripts = () => [...safe.querySelectorAll(NEVER_TEXT)].some((script) => pattern.test(script.textContent));
  const isOwn =
    text === undefined ? [...safe.childNodes].some((node) => node instanceof Text && test(node.data)) : test(text);
  if (!isInner && isOwn && (text === undefined || !scripts())) yield element;
}

function* withText(scope: SearchRoot, match: TextMatch): Generator<Element, void> {
  const [pattern, test] = [finder(match), tester(match)];
  for (const root of rootsOf(scope)) yield* innermost(root, pattern, test);
  if (scope instanceof Element && innermostFrom(scope, pattern, test).next().value === scope) yield scope;
  for (const button of select(scope, 'input:is([type=submit],[type=button],[type=reset])'))
    if (test((button as HTMLInputElement).value)) yield button;
}

function withRole(scope: SearchRoot, role: string, name: TextMatch | undefined): IteratorObject<Element, void> {
  const all = select(scope, selectorOfRole(role));
  if (!name) return all;
  const test = tester(name);
  const [word = ''] = name.isPattern ? [] : name.text.toLowerCase().split(' ');
  // Computing a name needs styles, which is slow, so most elements are first ruled out by their text.
  const mayFit = (element: Element) => {
    const safe = unclobbered(element);
    const label = safe.hasAttribute('aria-labelledby') ? null : safe.ariaLabel;
    if (label?.trim()) return test(label);
    if (safe.textContent.toLowerCase().includes(word)) return true;
    return safe.matches(NAMED_OTHERWISE) || !!safe.querySelector(NAMED_OTHERWISE);
  };
  return all.filter((element) => mayFit(element) && test(ariaName(element, role)));
}

function queried(scope: SearchRoot, query: SpecQuery): IteratorObject<Element, void> {
  switch (query.by) {
    case 'role':
      return withRole(scope, query.role, query.name);
    case 'text':
      return withText(scope, query.text);
    case 'label': {
      const test = tester(query.text);
      return select(scope, LABELLED).filter((element) => labelTexts(element).some(test));
    }
    case 'placeholder':
    case 'title': {
      const test = tester(query.text);
      return select(scope, `[${query.by}]`).filter((element) => test(element.getAttribute(query.by) ?? ''));
    }
    case 'test id':
      return select(scope, `[data-testid="${CSS.escape(query.value)}"]`);
    case 'css':
      return select(scope, query.value);
  }
}

/** Ignores the link's `nth`. */
export function matches(
  scope: SearchRoot,
  { query, hasText, has, visible }: LocatorLink,
): IteratorObject<Element, void> {
  let found = queried(scope, query);
  // The filters on text come first, since they rule out most elements and are cheaper than those that need styles.
  const held = hasText ?? has;
  const pattern = held && finder(held);
  if (pattern) found = found.filter((element) => pattern.test(unclobbered(element).textContent));
  if (has) found = found.filter((element) => !withText(element, has).next().done);
  if (query.by === 'role') found = found.filter(isInAriaTree);
  return visible ? found.filter(isVisibleToPlaywright) : found;
}

export function findsOnly(scope: SearchRoot, link: LocatorLink, element: Element): boolean {
  const found = matches(scope, link);
  return found.next().value === element && !!found.next().done;
}
