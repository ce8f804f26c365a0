// Which elements Playwright would find for one link of a locator. Matches come lazily, since two settle most questions.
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
/** Whatever may get a name from elsewhere than its text. */
const NAMED_OTHERWISE = 'input,select,textarea,fieldset,slot,[id],[alt],[title],[aria-label],[aria-labelledby]';
const NEVER_TEXT = 'script,style,noscript,template';

/** Finds the wording in text whose white space is as the page has it. */
function finder({ text, isPattern }: TextMatch): RegExp {
  return isPattern ? new RegExp(text) : new RegExp(escapePattern(text).replaceAll(' ', '\\s+'), 'i');
}

function tester(wording: TextMatch): (text: string) => boolean {
  const pattern = finder(wording);
  return wording.exact ? (text) => normalize(text) === wording.text : (text) => pattern.test(text);
}

export const fits = (wording: TextMatch, text: string): boolean => tester(wording)(text);

function* rootsOf(scope: SearchRoot): Generator<Element | ShadowRoot> {
  yield scope instanceof Document ? document.documentElement : unclobbered(scope);
  for (const root of openShadowRoots())
    if (scope === document || domAncestors(root.host).some((outer) => outer === scope)) yield root;
}

function* select(scope: SearchRoot, css: string): Generator<Element, void> {
  for (const root of rootsOf(scope)) {
    // The first is found at once, and mostly ends the search.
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
  const own = unclobbered(element);
  const text = own === document.body ? undefined : own.textContent;
  if ((text !== undefined && !pattern.test(text)) || own.matches(NEVER_TEXT)) return;
  let isInner = false;
  for (const inner of innermost(own, pattern, test)) {
    isInner = true;
    yield inner;
  }
  const scripts = () => [...own.querySelectorAll(NEVER_TEXT)].some((script) => pattern.test(script.textContent));
  const isOwn =
    text === undefined ? [...own.childNodes].some((node) => node instanceof Text && test(node.data)) : test(text);
  if (!isInner && isOwn && (text === undefined || !scripts())) yield element;
}

function* withText(scope: SearchRoot, wording: TextMatch): Generator<Element, void> {
  const [pattern, test] = [finder(wording), tester(wording)];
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
  // Working out a name asks for styles, so most elements are ruled out by their text.
  const mayFit = (element: Element) => {
    const own = unclobbered(element);
    const label = own.hasAttribute('aria-labelledby') ? null : own.ariaLabel;
    if (label?.trim()) return test(label);
    if (own.textContent.toLowerCase().includes(word)) return true;
    return own.matches(NAMED_OTHERWISE) || !!own.querySelector(NAMED_OTHERWISE);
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

/** Without regard to `nth`. */
export function matches(
  scope: SearchRoot,
  { query, hasText, has, visible }: LocatorLink,
): IteratorObject<Element, void> {
  let found = queried(scope, query);
  // Text rules most elements out, and costs less than a look at their styles.
  const held = hasText ?? has;
  const pattern = held && finder(held);
  if (pattern) found = found.filter((element) => pattern.test(unclobbered(element).textContent));
  if (has) found = found.filter((element) => !withText(element, has).next().done);
  if (query.by === 'role') found = found.filter(isInAriaTree);
  return visible ? found.filter(isVisibleToPlaywright) : found;
}

export function findsOnly(scope: SearchRoot, hop: LocatorLink, element: Element): boolean {
  const found = matches(scope, hop);
  return found.next().value === element && !!found.next().done;
}
