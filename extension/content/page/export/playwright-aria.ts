// Roles, names and visibility as Playwright sees them, where that differs from what the reader shows an agent.
import { normalize } from '../../../shared/export/steady-text.ts';
import { unclobbered } from '../dom/tree.ts';
import { contentName, givenName, labelsOf } from '../read/names.ts';

const inputs = (...types: string[]) => `input:is(${types.map((type) => `[type=${type}]`).join()})`;
const NOT_TEXT = inputs(...'button submit reset image file checkbox radio range number search hidden'.split(' '));

const NATIVE: Record<string, string> = {
  button: `button,${inputs('button', 'submit', 'reset', 'image', 'file')}`,
  link: 'a[href],area[href]',
  checkbox: inputs('checkbox'),
  radio: inputs('radio'),
  slider: inputs('range'),
  spinbutton: inputs('number'),
  combobox: 'input[list],select:not([multiple],[size])',
  listbox: 'select:is([multiple],[size])',
  searchbox: `${inputs('search')}:not([list])`,
  textbox: `textarea,input:not([list],${NOT_TEXT})`,
  option: 'option',
  heading: 'h1,h2,h3,h4,h5,h6',
  img: 'img:not([alt=""]),svg',
  dialog: 'dialog',
  status: 'output',
  progressbar: 'progress',
  main: 'main',
  navigation: 'nav',
  complementary: 'aside',
  article: 'article',
  form: 'form:is([aria-label],[aria-labelledby])',
  region: 'section:is([aria-label],[aria-labelledby])',
  group: 'fieldset,details,optgroup',
  list: 'ul,ol,menu',
  listitem: 'li',
  table: 'table',
  row: 'table:not([role=presentation],[role=none]) tr',
  columnheader: 'thead th',
  cell: 'table:not([role]) td',
};
const ONLY_GIVEN =
  'alert alertdialog banner contentinfo grid gridcell log menu menubar menuitem menuitemcheckbox menuitemradio radiogroup rowheader search switch tab tablist tabpanel toolbar tooltip tree treegrid treeitem';
const ROLES = new Set([...Object.keys(NATIVE), ...ONLY_GIVEN.split(' ')]);
const FROM_CONTENT =
  /^(?:button|link|checkbox|radio|switch|tab|option|menuitem\w*|treeitem|heading|tooltip|\w*cell|\w+header)$/;
const ADDS_WORDS = 'input,select,textarea,[role=group],[role=menu],[alt],[title],[aria-label]';
/** In a name, what such a widget holds takes the place of its text. */
const STANDS_FOR_VALUE = '[role=combobox],[role=listbox],[role=slider],[role=spinbutton],[role=progressbar]';
const MAX_NAME_PARTS = 30;
const ANY_NATIVE = Object.values(NATIVE).join();

export const isKnownRole = (role: string): boolean => ROLES.has(role);

export function selectorOfRole(role: string): string {
  return `[role="${role}"]${NATIVE[role] ? `,:is(${NATIVE[role]}):not([role])` : ''}`;
}

export function ariaRole(element: Element): string | undefined {
  const own = unclobbered(element);
  const given = own.getAttribute('role');
  if (given !== null) return ROLES.has(given) ? given : undefined;
  return own.matches(ANY_NATIVE) ? Object.entries(NATIVE).find(([, css]) => own.matches(css))?.[0] : undefined;
}

export function ariaName(element: Element, role: string): string {
  const own = unclobbered(element);
  const name = givenName(element) || (FROM_CONTENT.test(role) && contentName(element));
  return normalize(name || own.getAttribute('title') || own.getAttribute('placeholder') || '');
}

/** What `getByLabel` compares: unlike a name, it takes in the text of whatever a label holds. */
export function labelTexts(element: Element): string[] {
  const { ariaLabelledByElements: sources, ariaLabel } = unclobbered(element);
  if (!sources?.length && ariaLabel?.trim()) return [ariaLabel];
  return (sources?.length ? sources : labelsOf(element)).map((source) => source.textContent);
}

/** What Playwright's name for it may have beyond ours: an icon font's character, or words such as a field's value. */
export function extrasInName(element: Element): 'signs' | 'words' | 'anything' | undefined {
  const own = unclobbered(element);
  if (own.ariaLabel?.trim() && !own.ariaLabelledByElements?.length) return undefined;
  const sources = own.ariaLabelledByElements ?? (own.matches('input,select,textarea') ? labelsOf(element) : [element]);
  const parts = sources.flatMap((source) => [source, ...unclobbered(source).querySelectorAll('*')]);
  if (parts.some((part) => part !== element && part.matches(STANDS_FOR_VALUE))) return 'anything';
  if (parts.length > MAX_NAME_PARTS || parts.some((part) => part !== element && part.matches(ADDS_WORDS)))
    return 'words';
  const generated = parts
    .filter((part) => !part.closest('[aria-hidden=true]'))
    .flatMap((part) => ['::before', '::after'].map((pseudo) => getComputedStyle(part, pseudo).content))
    .filter((content) => /^"[^"]/.test(content));
  return generated.length === 0 ? undefined : generated.some((content) => /\w/.test(content)) ? 'words' : 'signs';
}

/** The element, then its ancestors in the DOM, by which Playwright scopes a locator. */
export function* domAncestors(element: Element | null): Generator<Element> {
  for (let current = element; current; ) {
    yield current;
    const parent: Node | null = unclobbered(current).parentNode;
    current = parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
  }
}

export function isInAriaTree(element: Element): boolean {
  const isDrawn =
    unclobbered(element).checkVisibility({ visibilityProperty: true }) ||
    (getComputedStyle(element).display === 'contents' && !!element.parentElement?.checkVisibility()) ||
    !!element.closest('select')?.checkVisibility();
  return isDrawn && !domAncestors(element).some((outer) => unclobbered(outer).ariaHidden === 'true');
}

/** Opacity and clipping do not count. */
export function isVisibleToPlaywright(element: Element): boolean {
  const own = unclobbered(element);
  if (!own.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height } = own.getBoundingClientRect();
  return width > 0 && height > 0;
}
