// Tells whether a change of an element's classes or attributes can be seen, by reading the style sheets. Putting the
// old values back to compare would disturb the page, and computed styles also differ for a mere hover.

import {
  CLASS_OR_ATTRIBUTE,
  keyOf,
  rulesByKey,
  type StyleRule,
  sheetsOf,
  withoutPseudoElements,
} from '../dom/style-sheets.ts';
import { isInView, isRendered, isVisible } from '../dom/visibility.ts';

/** The former values by attribute name; null for an attribute that was absent. */
export type OldAttributes = Map<string, string | null>;

const UNSEEN_PROPERTIES =
  /^(?:-webkit-)?(?:animation|caret|contain|cursor|outline|overscroll|pointer-events|scroll-|tap-|touch-action|transition|user-|will-change|z-index)/;
const CARET_PX = 2;

let inert: Document | undefined;

/** A detached element with these attributes, against which selectors can be matched. */
function detachedWith(attributes: OldAttributes): HTMLElement {
  inert ??= document.implementation.createHTMLDocument();
  const element = inert.createElement('div');
  for (const [name, value] of attributes) {
    // A Content Security Policy would refuse `setAttribute('style')`.
    if (name === 'style') element.style.cssText = value ?? '';
    else if (value !== null && /^(?!on)[a-z][\w-]*$/.test(name)) element.setAttribute(name, value);
  }
  return element;
}

/**
 * Whether a change of this element can be seen: it is visible, in view, and not a blinking caret. With `mayBeHidden`,
 * the change may be what hid it, so its parent is asked instead.
 */
export function isChangeNoticeable(element: Element, mayBeHidden = false): boolean {
  if (!mayBeHidden && !isVisible(element)) return false;
  const parent = element.parentElement;
  if (mayBeHidden && parent && !isVisible(parent)) return false;
  const box = (isRendered(element) ? element : (parent ?? element)).getBoundingClientRect();
  const isCaret = box.width <= CARET_PX && (box.height > 0 || !isRendered(element)) && !(element instanceof SVGElement);
  return !isCaret && isInView(box);
}

export const hides = (properties: string[]): boolean =>
  properties.some((name) => name === 'display' || name === 'visibility' || name === 'opacity');

export function changedProperties(element: Element, oldStyle: string | null): string[] {
  const [was, now] = [detachedWith(new Map([['style', oldStyle]])).style, (element as HTMLElement).style];
  return [...new Set([...was, ...(now ?? [])])].filter(
    (name) => !UNSEEN_PROPERTIES.test(name) && was.getPropertyValue(name) !== now?.getPropertyValue(name),
  );
}

/** The elements that a rule has begun or ceased to match, among this element, its siblings and their descendants. */
function rematched(rule: StyleRule, element: Element, was: Element, keys: Set<string>): Element[] {
  const parent = element.parentNode;
  if (!parent) return [];
  const above = parent instanceof ShadowRoot ? ':host>' : parent instanceof Element ? ':scope>' : ':root';
  const self = `${above}:nth-child(${[...parent.children].indexOf(element) + 1})`;
  const now = withoutPseudoElements(rule.selector());
  try {
    const before = now.replace(CLASS_OR_ATTRIBUTE, (simple) => {
      if (!keys.has(keyOf(simple))) return simple;
      return was.matches(simple) ? `:is(${simple},${self})` : `${simple}:not(${self})`;
    });
    return [...new Set(parent.querySelectorAll(before)).symmetricDifference(new Set(parent.querySelectorAll(now)))];
  } catch {
    return [];
  }
}

/**
 * The changed classes (`.name`) and attributes (`[name`) that a rule turns into a visible change. It is not `certain`
 * if none was found but a sheet could not be read.
 */
export function visibleCauses(element: Element, old: OldAttributes): { causes: string[]; certain: boolean } {
  const was = detachedWith(old);
  const classes = old.has('class') ? new Set(was.classList).symmetricDifference(new Set(element.classList)) : [];
  const classKeys = [...classes].map((name) => `.${CSS.escape(name)}`);
  const keys = new Set([...classKeys, ...old.keys().map((name) => `[${name}`)]);
  keys.delete('[style');
  if (keys.size === 0) return { causes: [], certain: true };
  const sheets = sheetsOf(element.getRootNode()).map(rulesByKey);
  const shows = (rule: StyleRule) => {
    const properties = [...rule.style].filter((name) => !UNSEEN_PROPERTIES.test(name));
    if (properties.length === 0 || !rule.media.every((query) => matchMedia(query).matches)) return false;
    return rematched(rule, element, was, keys).some((styled) => isChangeNoticeable(styled, hides(properties)));
  };
  const own = sheetsOf(element.shadowRoot).map(rulesByKey);
  const stylesHost = (key: string) =>
    own.some((index) => index?.get(key)?.some(({ selector }) => selector().includes(':host(')));
  const causes = [...keys].filter(
    (key) => sheets.some((index) => index?.get(key)?.some(shows)) || (stylesHost(key) && isChangeNoticeable(element)),
  );
  if (causes.length > 0 || !sheets.includes(undefined) || !isChangeNoticeable(element))
    return { causes, certain: true };
  return { causes: classKeys, certain: false };
}
