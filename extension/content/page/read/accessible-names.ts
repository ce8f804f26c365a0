// Accessible names. dom-accessibility-api would do, but it does not enter shadow roots,
// and it asks every field for its labels, which walks the whole document each time.

import { squeeze } from '../../../shared/text.ts';
import { flatChildren, isElement, selfAndAncestors, tagOf, unclobbered } from '../dom/tree.ts';
import { isRendered } from '../dom/visibility.ts';
import { generatedText, isNeverRendered, shownChildren, withoutInvisibleChars } from './visible-text.ts';

const MAX_TEXT_CHARS = 2000;
const LEFT_OUT_OF_NAMES = new Set(['select', 'textarea', 'input']);
const CAPTIONS: Record<string, string> = { fieldset: 'legend', table: 'caption', figure: 'figcaption', svg: 'title' };
const BUTTON_DEFAULTS: Record<string, string> = { submit: 'Submit', reset: 'Reset', button: '' };

let labelIndex = new WeakMap<Node, Map<Element | null, HTMLLabelElement[]>>();

/** Call when the DOM has changed. */
export function forgetLabels(): void {
  labelIndex = new WeakMap();
}

/** A label's control. If its `for` names an id that is used twice, as in two dialogs of one kind, the nearer field. */
export function controlOfLabel(label: HTMLLabelElement): HTMLElement | null {
  const { control, htmlFor } = label;
  if (!control || !htmlFor || label.parentElement?.contains(control)) return control;
  const selector = `#${CSS.escape(htmlFor)}`;
  if ((label.getRootNode() as ParentNode).querySelectorAll(selector).length < 2) return control;
  const nearest = selfAndAncestors(label).map((outer) => unclobbered(outer).querySelector<HTMLElement>(selector));
  return nearest.find(Boolean) ?? control;
}

export function labelsOf(element: Element): HTMLLabelElement[] {
  const root = element.getRootNode() as Document | ShadowRoot;
  let index = labelIndex.get(root);
  if (!index) {
    index = Map.groupBy(root.querySelectorAll('label'), controlOfLabel);
    labelIndex.set(root, index);
  }
  return index.get(element) ?? [];
}

function textForName(element: Element, withHidden: boolean, isTop: boolean): string {
  const safe = unclobbered(element);
  const style = getComputedStyle(element);
  let gap = '';
  if (!isTop) {
    if (LEFT_OUT_OF_NAMES.has(tagOf(element)) || safe.ariaHidden === 'true') return '';
    // A menu item is not named by its submenu.
    if (safe.role === 'group' || safe.role === 'menu') return '';
    const { display, visibility } = style;
    if (!withHidden && (display === 'none' || visibility !== 'visible')) return '';
    if ((display !== 'inline' && display !== 'contents') || tagOf(element) === 'br') gap = ' ';
    const label = safe.ariaLabel?.trim() || nativeName(element);
    if (label) return ` ${label} `;
  }
  let text = '';
  for (const child of withHidden ? flatChildren(element) : shownChildren(element, style)) {
    if (text.length > MAX_TEXT_CHARS) break;
    if (child instanceof Text) text += child.data.slice(0, MAX_TEXT_CHARS);
    else if (isElement(child) && !isNeverRendered(child)) text += textForName(child, withHidden, false);
  }
  if (!text.trim()) text += generatedText(element, '::before') + generatedText(element, '::after');
  return gap + (text || (isTop ? '' : (safe.getAttribute('title') ?? ''))) + gap;
}

/** The name that an element's content gives it. */
export function contentName(element: Element, withHidden = false): string {
  const name = squeeze(withoutInvisibleChars(textForName(element, withHidden, true)));
  // An icon's alternative text often repeats the text beside it.
  const half = name.slice(0, name.length >> 1);
  return half.length > 1 && name === `${half} ${half}` && unclobbered(element).querySelector('img,svg') ? half : name;
}

function nativeName(element: Element): string {
  const tag = tagOf(element);
  if (element instanceof HTMLInputElement && element.type in BUTTON_DEFAULTS) {
    return element.getAttribute('value') ?? BUTTON_DEFAULTS[element.type] ?? '';
  }
  if (tag === 'img' || tag === 'area' || tag === 'input') return element.getAttribute('alt') ?? '';
  const caption = Object.hasOwn(CAPTIONS, tag) && element.querySelector(`:scope > ${CAPTIONS[tag]}`);
  return caption ? contentName(caption, true) : '';
}

const LABELABLE = new Set(['input', 'select', 'textarea', 'button', 'meter', 'output', 'progress']);

/** The name from ARIA attributes, labels or `alt`. `onSource` is called with each other element that it came from. */
export function givenName(element: Element, onSource?: (source: Element) => void): string {
  const textOf = (sources: readonly Element[]) => {
    const texts = sources.map((source) => {
      onSource?.(source);
      return source.ariaLabel?.trim() || nativeName(source) || contentName(source, !isRendered(source));
    });
    return [...new Set(texts)].join(' ');
  };
  const tag = tagOf(element);
  const { ariaLabelledByElements, ariaLabel } = unclobbered(element);
  const name =
    textOf(ariaLabelledByElements ?? []).trim() ||
    ariaLabel?.trim() ||
    (LABELABLE.has(tag) || tag.includes('-') ? textOf(labelsOf(element)).trim() : '') ||
    nativeName(element);
  return name && squeeze(withoutInvisibleChars(name));
}
