// What tells an element apart when its author gave it no name.
import { squeeze } from '../../shared/text.ts';
import { lineage, unshadowed } from './dom.ts';
import { contentName, labelsOf } from './names.ts';
import { legible } from './spacing.ts';

const MAX_HINT_CHARS = 70;
/** An element with more text than this is a pane, not an icon with a hidden label. */
const MAX_HIDDEN_CHARS = 500;
const PLACEHOLDERS = ['placeholder', 'aria-placeholder', 'data-placeholder'];
/** Tooltip libraries each have an attribute of their own: data-bs-original-title, data-tooltip-content, matTooltip. */
const TOOLTIP = /(?:title|tip|tippy(?=-content))(?:-content|-text)?$/;

function tooltipOf(element: Element): string {
  const found = [...unshadowed(element).attributes].find(
    ({ name, value }) => TOOLTIP.test(name) && value.trim() && value !== 'true',
  );
  return found?.value ?? '';
}

/** Component libraries keep a native twin of their controls for forms, and hide it from everyone. */
export function isHiddenTwin(element: Element): boolean {
  return (
    unshadowed(element).ariaHidden === 'true' &&
    unshadowed(element).matches(':is(select,input,textarea)[tabindex="-1"]')
  );
}

/** The label of a hidden field that this one is drawn in place of, or a label before it that belongs to nothing. */
function nearbyLabel(field: Element): string {
  for (const outer of lineage(field).take(4)) {
    const before = unshadowed(outer).previousElementSibling;
    if (before instanceof HTMLLabelElement && !before.control) return contentName(before);
    const twin = [before, unshadowed(outer).nextElementSibling].find(
      (each) =>
        each && unshadowed(each).matches('select,input,textarea') && (isHiddenTwin(each) || !each.checkVisibility()),
    );
    const [label] = twin ? labelsOf(twin) : [];
    if (label) return contentName(label);
    if (before) break;
  }
  return '';
}

/** Component libraries often put a field's label on the box around it and its icon. */
function wrapperLabel(element: Element): string {
  const box = element instanceof HTMLInputElement ? element.parentElement : null;
  if (!box?.matches(':is(span,div)[aria-label]:not([role])') || box.textContent.trim()) return '';
  return box.querySelectorAll('input,button,a').length === 1 ? (box.ariaLabel ?? '') : '';
}

/** A name from its tooltip or placeholder, or failing that from its icon or what stands around it. */
export function lastResortName(element: Element, isField = false): string {
  const own = unshadowed(element);
  const fromIcon = () => {
    const icon = own.querySelector('[title],[aria-label],[alt],svg > title');
    if (!icon || own.textContent.trim() !== icon.textContent.trim()) return '';
    if (icon.localName === 'title') return icon.textContent;
    return icon.checkVisibility() ? icon.ariaLabel || icon.getAttribute('alt') || tooltipOf(icon) : '';
  };
  const { parentElement } = own;
  const name =
    own.getAttribute('title') ||
    PLACEHOLDERS.map((attribute) => own.getAttribute(attribute)).find(Boolean) ||
    tooltipOf(element) ||
    (isField ? nearbyLabel(element) : fromIcon()) ||
    wrapperLabel(element) ||
    (parentElement && unshadowed(parentElement).childElementCount === 1 ? tooltipOf(parentElement) : '');
  return squeeze(legible(name));
}

/** The sprite, file or class by which the icon of an element without text is drawn. */
function iconOf(element: Element): string {
  const own = unshadowed(element);
  const icon = own.matches('svg,img') ? element : own.querySelector('svg,img,i,[class]:empty');
  const { length } = icon ? own.textContent.trim() : '';
  if (!icon || length > MAX_HIDDEN_CHARS || (length > 0 && contentName(element))) return '';
  const source = icon.querySelector('use')?.href.baseVal ?? icon.getAttribute('src') ?? '';
  const named =
    icon.getAttribute('data-icon') ||
    icon.getAttribute('data-testid') ||
    (source.startsWith('data:')
      ? ''
      : source
          .replace(/\?[^#]*/, '')
          .split(/[#/]/)
          .at(-1));
  if (named) return named;
  // Of `svg fa fa-trash`, the compound names say which icon it is.
  const compound = [...icon.classList].filter((name) => /[-_]/.test(name));
  return compound
    .slice(0, 3)
    .map((name) => `.${name}`)
    .join('');
}

/** Tells unnamed elements apart, as a developer would. */
export function hintFor(element: Element): string {
  const own = unshadowed(element);
  const attribute = (name: string) => own.getAttribute(name)?.trim() ?? '';
  const classes = (of: Element | null) =>
    [...(of ? unshadowed(of).classList : [])]
      .slice(0, 3)
      .map((name) => `.${name}`)
      .join('');
  const href = attribute('href');
  const key =
    (attribute('id') && `#${attribute('id')}`) ||
    attribute('data-testid') ||
    attribute('name') ||
    (href === '#' ? '' : href);
  const icon = iconOf(element);
  // Beside a key, a row of classes is a library's and the same on every icon.
  const hint =
    [key, key && icon.split('.').length > 3 ? '' : icon].join(' ').trim() ||
    classes(element) ||
    classes(own.querySelector('[class]'));
  return hint.slice(0, MAX_HINT_CHARS);
}
