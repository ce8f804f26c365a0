// Names and hints for elements that have no accessible name, such as icon buttons.

import { squeeze } from '../../../shared/text.ts';
import { rulesByKey, sheetsOf } from '../dom/style-sheets.ts';
import { cachedPerTask } from '../dom/timing.ts';
import { selfAndAncestors, unclobbered } from '../dom/tree.ts';
import { isOutOfFlow, isRendered } from '../dom/visibility.ts';
import { contentName, labelsOf } from './accessible-names.ts';
import { withoutInvisibleChars } from './visible-text.ts';

const MAX_HINT_CHARS = 70;
/** An element with more text than this is a pane, not an icon with a hidden label. */
const MAX_HIDDEN_CHARS = 500;
const INTERACTIVE = 'a,button,input,select,textarea,li,[role=menuitem],[role=option],[role=dialog]';
/** An id that a library made up: a UUID, a counter, or one of React's. */
const GENERATED_ID = /[\da-f]{8}-[\da-f]{4}|\d{3}-\d+$|[:«]r\w+[:»]|_r_\w+_/;
const PLACEHOLDERS = ['placeholder', 'aria-placeholder', 'data-placeholder'];
/** Tooltip libraries each have an attribute of their own: data-bs-original-title, data-tooltip-content, matTooltip. */
const TOOLTIP = /(?:title|tip|tippy(?=-content))(?:-content|-text)?$/;

function tooltipOf(element: Element): string {
  const found = [...unclobbered(element).attributes].find(
    ({ name, value }) => TOOLTIP.test(name) && value.trim() && value !== 'true',
  );
  return found?.value ?? '';
}

/** Component libraries keep a hidden native field beside their own control, only so that forms submit it. */
export function isHiddenNativeField(element: Element): boolean {
  return (
    unclobbered(element).ariaHidden === 'true' &&
    unclobbered(element).matches(':is(select,input,textarea)[tabindex="-1"]')
  );
}

/** The label of the hidden native field that this one replaces, or a label just before it that has no control. */
function nearbyLabel(field: Element): string {
  for (const outer of selfAndAncestors(field).take(4)) {
    const before = unclobbered(outer).previousElementSibling;
    if (before instanceof HTMLLabelElement && !before.control) return contentName(before);
    const native = [before, unclobbered(outer).nextElementSibling].find(
      (each) =>
        each && unclobbered(each).matches('select,input,textarea') && (isHiddenNativeField(each) || !isRendered(each)),
    );
    const [label] = native ? labelsOf(native) : [];
    if (label) return contentName(label);
    if (before) break;
  }
  return '';
}

/** The text of a hidden tooltip beside an icon, or of the element that its `aria-describedby` names. */
function tooltipBeside(element: Element): string {
  const isTooltip = (other: Element) =>
    (other.role === 'tooltip' || isOutOfFlow(getComputedStyle(other))) &&
    !other.matches(INTERACTIVE) &&
    !other.querySelector(INTERACTIVE);
  const holders = selfAndAncestors(element)
    .take(3)
    .map((outer) => [outer, unclobbered(outer).parentElement] as const);
  const [outer, holder] = holders.find(([, parent]) => parent?.childElementCount !== 1) ?? [];
  const beside = holder?.childElementCount === 2 ? [...holder.children].find((child) => child !== outer) : undefined;
  const tooltip =
    unclobbered(element).ariaDescribedByElements?.[0] ?? (beside && isTooltip(beside) ? beside : undefined);
  const text = tooltip && tooltip.textContent.length < MAX_HIDDEN_CHARS ? contentName(tooltip, true) : '';
  // A badge with a count is placed like a tooltip, so the text must have letters.
  return /\p{L}{2}/u.test(text) && text.length <= MAX_HINT_CHARS ? text : '';
}

/** Component libraries often put a field's label on the box around it and its icon. */
function wrapperLabel(element: Element): string {
  const box = element instanceof HTMLInputElement ? element.parentElement : null;
  if (!box?.matches(':is(span,div)[aria-label]:not([role])') || box.textContent.trim()) return '';
  return box.querySelectorAll('input,button,a').length === 1 ? (box.ariaLabel ?? '') : '';
}

/** A name from the element's tooltip or placeholder, or else from its icon or its surroundings. */
export function fallbackName(element: Element, isField = false): string {
  const safe = unclobbered(element);
  const fromIcon = () => {
    const icon = safe.querySelector('[title],[aria-label],[alt],svg > title');
    if (!icon || safe.textContent.trim() !== icon.textContent.trim()) return '';
    if (icon.localName === 'title') return icon.textContent;
    return isRendered(icon) ? icon.ariaLabel || icon.getAttribute('alt') || tooltipOf(icon) : '';
  };
  const { parentElement } = safe;
  const name =
    safe.getAttribute('title') ||
    PLACEHOLDERS.map((attribute) => safe.getAttribute(attribute)).find(Boolean) ||
    tooltipOf(element) ||
    (isField ? nearbyLabel(element) : fromIcon()) ||
    wrapperLabel(element) ||
    (parentElement && unclobbered(parentElement).childElementCount === 1 ? tooltipOf(parentElement) : '') ||
    (isField || safe.textContent.trim() ? '' : tooltipBeside(element));
  return squeeze(withoutInvisibleChars(name));
}

const attributeOf = (element: Element, name: string): string => unclobbered(element).getAttribute(name)?.trim() ?? '';

const asSelector = (classes: string[]): string =>
  classes
    .slice(0, 2)
    .map((name) => `.${name}`)
    .join('');

function fileName(address: string): string {
  if (address.startsWith('data:')) return '';
  return (
    address
      .replace(/\?[^#]*/, '')
      .split(/[#/]/)
      .at(-1) ?? ''
  );
}

/** For an element without text: the sprite, file or class that draws its icon. */
function iconOf(element: Element, hasKey = false): string {
  const safe = unclobbered(element);
  const icon = safe.matches('svg,img') ? element : safe.querySelector('svg,img,i,[class]:empty');
  const { length } = icon ? safe.textContent.trim() : '';
  if (!icon || safe.localName === 'select' || length > MAX_HIDDEN_CHARS || (length > 0 && contentName(element)))
    return '';
  // In `svg fa fa-trash`, the hyphenated class names the icon. Three or more such are a library's, and name nothing.
  const isCompound = (name: string) => /[-_]/.test(name);
  const isLibrarySet = [...icon.classList].filter(isCompound).length > 2;
  return (
    icon.getAttribute('data-icon') ||
    icon.getAttribute('data-testid') ||
    fileName(icon.querySelector('use')?.href.baseVal ?? icon.getAttribute('src') ?? '') ||
    (hasKey && isLibrarySet ? '' : asSelector(meaningfulClasses(icon).filter(isCompound)))
  );
}

/** Tells apart choices that show only a picture or a colour, by their value or their background. */
function choiceOf(element: Element): string {
  const safe = unclobbered(element);
  if (safe.matches('input[type=radio],input[type=checkbox]'))
    return (
      labelsOf(element)
        .map((label) => iconOf(label))
        .find(Boolean) || attributeOf(element, 'value')
    );
  const value = attributeOf(element, 'data-value');
  const painted = [element, safe.firstElementChild].find((each) => each?.matches('[style*=background]'));
  if (value || !painted || safe.textContent.trim()) return value;
  const { backgroundImage, backgroundColor } = getComputedStyle(painted);
  const [, address] = /^url\("(.*?)"/.exec(backgroundImage) ?? [];
  return address ? fileName(address) : backgroundColor.startsWith('rgba') ? '' : backgroundColor;
}

/** Tells unnamed elements apart as a developer would: by id, test id, name, address, icon or class. */
export function hintFor(element: Element, isChoice = false): string {
  const safe = unclobbered(element);
  const attribute = (name: string) => attributeOf(element, name);
  const [id, href] = [attribute('id'), attribute('href')];
  const key =
    (id && !GENERATED_ID.test(id) && `#${id}`) ||
    attribute('data-testid') ||
    attribute('name') ||
    (href === '#' ? '' : href);
  const inner = safe.querySelector('[class]');
  const hint =
    [key, iconOf(element, !!key) || (isChoice ? choiceOf(element) : '')].join(' ').trim() ||
    asSelector(meaningfulClasses(element)) ||
    asSelector(inner ? meaningfulClasses(inner) : []);
  return hint.slice(0, MAX_HINT_CHARS);
}

// The rest tells classes that say what an element is from utility classes, such as `shrink-0` and `md:gap-2`.

const MAX_UTILITY_PROPERTIES = 3;
/** A Tailwind variant or arbitrary value, a step of a scale such as `gap-2`, or a hash from a CSS-in-JS library. */
const GENERATED_CLASS = /[:[\]/!]|^(?:group|peer)$|-\d+(?:\.\d)?$|^(?:css|sc|jsx|svelte|ng)-|^(?=.*\d)\w{5,}$/;
/** Utility classes whose names abbreviate their properties, such as `mt-auto`. */
const SHORTHAND = /^(?:-?(?:[mp][xytrblse]?|[whdz]|bg|text|size)-|rounded|hidden$|truncate$)/;
const DRAWS_PICTURE = /(?:^|; )(?:content|(?:-webkit-)?mask[\w-]*):|url\(|: ["']/;

/** The declarations of the rules whose selector is just this class. */
function declarationsOf(name: string): string {
  const key = `.${CSS.escape(name)}`;
  const rules = sheetsOf(document).flatMap((sheet) => rulesByKey(sheet)?.get(key) ?? []);
  const isOwn = (selector: string) =>
    selector.split(', ').some((part) => part.replace(/::?(?:before|after)$/, '') === key);
  return rules.flatMap(({ selector, style }) => (isOwn(selector()) ? style.cssText : [])).join(' ');
}

const isUtility = cachedPerTask((name: string): boolean => {
  const declarations = declarationsOf(name);
  if (DRAWS_PICTURE.test(declarations)) return false;
  if (GENERATED_CLASS.test(name)) return true;
  const properties = declarations.split(';').filter((each) => /^\s*[a-z]/.test(each));
  if (!declarations || properties.length > MAX_UTILITY_PROPERTIES) return false;
  // A utility repeats its declaration in its name, as `.flex { display: flex }` does, and `.delete { color: red }` does
  // not.
  const words = name.split('-');
  if (words.length > 3) return false;
  return SHORTHAND.test(name) || words.some((word) => word.length > 2 && declarations.includes(word));
});

/** An element's classes without the utilities. Of `icon icon-trash`, only the longer is kept. */
export function meaningfulClasses(element: Element): string[] {
  const names = [...unclobbered(element).classList].filter((name) => !isUtility(name));
  return names.filter((name) => !names.some((other) => other.startsWith(`${name}-`)));
}

const SELECTED_CLASS = /(?:^|\s)((?:(?!not-|non-)\w[\w-]*[-_])?(active|selected|checked)|current)(?=\s|$)/;

/** Gives a state such as `active` for a tab or a day that only its class marks as selected. */
export function selectedByClass(element: Element): string | undefined {
  const [, name = '', word = name] = SELECTED_CLASS.exec(unclobbered(element).getAttribute('class') ?? '') ?? [];
  return name && !/^(?:bg|text|border)-/.test(name) ? word : undefined;
}
