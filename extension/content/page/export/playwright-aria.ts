// Roles, names and visibility as Playwright sees them, where that differs from what the reader shows an agent.

import { normalize } from '../../../shared/export/steady-text.ts';
import { CELLS, NAMED_BY_CONTENT, ROLES } from '../dom/roles.ts';
import { unclobbered } from '../dom/tree.ts';
import { isRendered, isVisibleOrTransparent } from '../dom/visibility.ts';
import { contentName, givenName, labelsOf } from '../read/accessible-names.ts';

const ADDS_WORDS = 'input,select,textarea,[role=group],[role=menu],[alt],[title],[aria-label]';
/** In an accessible name, such a widget's value takes the place of its text. */
const STANDS_FOR_VALUE = '[role=combobox],[role=listbox],[role=slider],[role=spinbutton],[role=progressbar]';
const MAX_NAME_PARTS = 30;
const WITH_NATIVE = [...ROLES].flatMap(([role, { native }]) => (native ? { role, native } : []));
const ANY_NATIVE = WITH_NATIVE.map(({ native }) => native).join();

export const isKnownRole = (role: string): boolean => ROLES.has(role) && !ROLES.get(role)?.notInLocators;

const isNamedByContent = (role: string): boolean =>
  NAMED_BY_CONTENT.has(role) || CELLS.has(role) || role === 'heading' || role === 'tooltip';

export function selectorOfRole(role: string): string {
  const native = ROLES.get(role)?.native;
  return `[role="${role}"]${native ? `,:is(${native}):not([role])` : ''}`;
}

export function ariaRole(element: Element): string | undefined {
  const safe = unclobbered(element);
  const given = safe.getAttribute('role');
  if (given !== null) return isKnownRole(given) ? given : undefined;
  return safe.matches(ANY_NATIVE) ? WITH_NATIVE.find(({ native }) => safe.matches(native))?.role : undefined;
}

export function ariaName(element: Element, role: string): string {
  const safe = unclobbered(element);
  const name = givenName(element) || (isNamedByContent(role) && contentName(element));
  return normalize(name || safe.getAttribute('title') || safe.getAttribute('placeholder') || '');
}

/** The texts that `getByLabel` compares. Unlike a name, they include the text of any field inside the label. */
export function labelTexts(element: Element): string[] {
  const { ariaLabelledByElements: sources, ariaLabel } = unclobbered(element);
  if (!sources?.length && ariaLabel?.trim()) return [ariaLabel];
  return (sources?.length ? sources : labelsOf(element)).map((source) => source.textContent);
}

/**
 * What Playwright's name for it may have beyond ours: an icon font's `signs`, `words` such as a field's value, or
 * `anything` at all.
 */
export function extrasInName(element: Element): 'signs' | 'words' | 'anything' | undefined {
  const safe = unclobbered(element);
  if (safe.ariaLabel?.trim() && !safe.ariaLabelledByElements?.length) return undefined;
  const sources =
    safe.ariaLabelledByElements ?? (safe.matches('input,select,textarea') ? labelsOf(element) : [element]);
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

/** The element, then its ancestors. Playwright scopes a locator by the DOM, not by the flat tree. */
export function* domAncestors(element: Element | null): Generator<Element> {
  for (let current = element; current; ) {
    yield current;
    const parent: Node | null = unclobbered(current).parentNode;
    current = parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
  }
}

/** Whether `getByRole` finds it. The options of a closed select have no box, but are found. */
export function isInAriaTree(element: Element): boolean {
  const isExposed =
    isVisibleOrTransparent(element) ||
    (getComputedStyle(element).display === 'contents' && isRendered(element.parentElement)) ||
    isRendered(element.closest('select'));
  return isExposed && !domAncestors(element).some((outer) => unclobbered(outer).ariaHidden === 'true');
}

/** Playwright's "visible": unlike `isShown`, it asks for a box with an area, and ignores clipping and position. */
export function isVisibleToPlaywright(element: Element): boolean {
  if (!isVisibleOrTransparent(element)) return false;
  const { width, height } = unclobbered(element).getBoundingClientRect();
  return width > 0 && height > 0;
}
