// Accessible names. dom-accessibility-api would do, but it does not enter shadow roots,
// and it asks every field for its labels, which walks the whole document each time.
import { squeeze } from '../../shared/text.ts';
import { drawnChildren, isElement, tagOf } from './dom.ts';

const MAX_TEXT_CHARS = 2000;
const UNSPOKEN = new Set(['script', 'style', 'noscript', 'template', 'select', 'textarea', 'input', 'desc']);
const CAPTIONS: Record<string, string> = { fieldset: 'legend', table: 'caption', figure: 'figcaption', svg: 'title' };
const BUTTON_DEFAULTS: Record<string, string> = { submit: 'Submit', reset: 'Reset', button: '' };

let labelIndex = new WeakMap<Node, Map<Element | null, HTMLLabelElement[]>>();

/** Call when the DOM has changed. */
export function forgetLabels(): void {
  labelIndex = new WeakMap();
}

export function labelsOf(element: Element): HTMLLabelElement[] {
  const root = element.getRootNode() as Document | ShadowRoot;
  let index = labelIndex.get(root);
  if (!index) {
    index = Map.groupBy(root.querySelectorAll('label'), (label) => label.control);
    labelIndex.set(root, index);
  }
  return index.get(element) ?? [];
}

/** The text that CSS draws before or after an element. Icon fonts' private characters are not text. */
export function generatedText(element: Element, pseudo: '::before' | '::after'): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.startsWith('"') || style.display === 'none' || style.visibility !== 'visible') return '';
  const strings = (content.split('" / "')[0] ?? '').match(/(?<=^"|" ")(?:[^"\\]|\\.)*/g) ?? [];
  const text = strings.join('').replace(/\\a /g, ' ').replace(/\\(.)/g, '$1');
  return style.opacity === '0' ? '' : text.replace(/\p{Co}/gu, '');
}

function spoken(element: Element, withHidden: boolean, isTop: boolean): string {
  let gap = '';
  if (!isTop) {
    if (UNSPOKEN.has(tagOf(element)) || element.ariaHidden === 'true') return '';
    // A menu item is not named by its submenu.
    if (element.role === 'group' || element.role === 'menu') return '';
    const { display, visibility } = getComputedStyle(element);
    if (!withHidden && (display === 'none' || visibility !== 'visible')) return '';
    if ((display !== 'inline' && display !== 'contents') || tagOf(element) === 'br') gap = ' ';
    const label = element.ariaLabel?.trim() || nativeName(element);
    if (label) return ` ${label} `;
  }
  let text = '';
  for (const child of drawnChildren(element)) {
    if (text.length > MAX_TEXT_CHARS) break;
    if (child instanceof Text) text += child.data.slice(0, MAX_TEXT_CHARS);
    else if (isElement(child)) text += spoken(child, withHidden, false);
  }
  if (!text.trim()) text += generatedText(element, '::before') + generatedText(element, '::after');
  return gap + (text || (isTop ? '' : (element.getAttribute('title') ?? ''))) + gap;
}

/** What an element's content says. */
export function contentName(element: Element, withHidden = false): string {
  return squeeze(spoken(element, withHidden, true));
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

/** The name that the author gave, apart from content. `uses` hears of each other element that it came from. */
export function givenName(element: Element, uses?: (source: Element) => void): string {
  const textOf = (sources: readonly Element[]) =>
    sources
      .map((source) => {
        uses?.(source);
        return source.ariaLabel?.trim() || nativeName(source) || contentName(source, !source.checkVisibility());
      })
      .join(' ');
  const tag = tagOf(element);
  return squeeze(
    textOf(element.ariaLabelledByElements ?? []).trim() ||
      element.ariaLabel?.trim() ||
      (LABELABLE.has(tag) || tag.includes('-') ? textOf(labelsOf(element)).trim() : '') ||
      nativeName(element),
  );
}

export function lastResortName(element: Element): string {
  const attributes = ['title', 'placeholder', 'aria-placeholder', 'data-placeholder'];
  return squeeze(attributes.map((name) => element.getAttribute(name)).find(Boolean) ?? '');
}

/** Tells unnamed elements apart, as a developer would. */
export function hintFor(element: Element): string {
  const attribute = (name: string, of = element) => of.getAttribute(name)?.trim() ?? '';
  const classes = (of: Element) => [...of.classList].slice(0, 3).map((name) => `.${name}`);
  const icon = element.querySelector('[class]');
  const hint =
    (attribute('id') && `#${attribute('id')}`) ||
    attribute('data-testid') ||
    attribute('name') ||
    attribute('href') ||
    [classes(element).join(''), icon ? classes(icon).join('') : ''].join(' ').trim();
  return hint.slice(0, 70);
}
