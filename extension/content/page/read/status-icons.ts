// A status that only an icon or a colour shows, such as the red cross before a test that failed.
import { statusColorOf } from '../dom/colors.ts';
import { unclobbered } from '../dom/tree.ts';
import { ICON_PX, isVisible } from '../dom/visibility.ts';
import type { ElementContext } from './element-context.ts';
import { areAlike } from './visible-text.ts';

export const ICONS = 'svg,img,i,:is(span,div):empty';
const MAX_ICONS = 4;
const MIN_ICON_PX = 5;
/** Words from the names of icons. `cross`, `close` and `x` are not among them, since a grey one is a close button. */
const STATUS_ICON = /(?<![a-z])(check(?=mark|\b)|error|warning|success|failed|passed)/i;

export function isVisibleIcon(element: Element): boolean {
  const { width, height } = unclobbered(element).getBoundingClientRect();
  return Math.min(width, height) >= MIN_ICON_PX && Math.max(width, height) <= ICON_PX && isVisible(element);
}

function colorOfIcon(icon: Element): string | undefined {
  if (icon instanceof HTMLImageElement) return undefined;
  const shape =
    icon instanceof SVGElement ? (icon.querySelector('path,circle,rect,polygon,polyline,use') ?? icon) : undefined;
  const { fill, stroke, color, backgroundColor } = getComputedStyle(shape ?? icon);
  const isGlyph = () => getComputedStyle(icon, '::before').content !== 'none';
  const colors = shape ? [fill, stroke] : [backgroundColor, ...(statusColorOf(color) && isGlyph() ? [color] : [])];
  return colors.map((each) => (/^(?:none|url)/.test(each) ? undefined : statusColorOf(each))).find(Boolean);
}

/** Such as `red icon` or `check icon`; empty for an icon that shows no status. */
export function iconStatus(icon: Element): string {
  const names = ['class', 'data-icon', 'data-testid', 'src'].map((name) => icon.getAttribute(name)?.slice(0, 300));
  const [, word] = STATUS_ICON.exec([...names, icon.querySelector('use')?.href.baseVal].join(' ')) ?? [];
  const status = colorOfIcon(icon) ?? word?.toLowerCase();
  return status ? `${status} icon` : '';
}

function statusColorIn({ color, backgroundColor }: CSSStyleDeclaration): string | undefined {
  return statusColorOf(backgroundColor) ?? statusColorOf(color);
}

/** The first icon in an element that shows a status. Icons in a button or in a nested group belong to those instead. */
export function statusIconIn(element: Element): Element | undefined {
  const safe = unclobbered(element);
  if (!safe.firstElementChild || !safe.querySelector(ICONS)) return undefined;
  const isOwn = (icon: Element) => !safe.contains(icon.closest('button,[role=button],[role=group]'));
  return Iterator.from(safe.querySelectorAll(ICONS))
    .take(MAX_ICONS)
    .find((icon) => isOwn(icon) && isVisibleIcon(icon) && iconStatus(icon));
}

/** The status that an item's icon shows, or else a status colour in which it differs from its neighbour. */
export function statusOf({ element, style }: ElementContext, withIcons = true): string {
  const safe = unclobbered(element);
  const icon = withIcons && statusIconIn(element);
  if (icon) return iconStatus(icon);
  // The colour of a span, or of a draggable block in a palette, is only its design.
  const color =
    safe.localName !== 'span' && safe.hasAttributes() && !/grab|move/.test(style.cursor) && statusColorIn(style);
  if (!color) return '';
  const isOther = (other: Element | null) =>
    !!other && isSameKind(other, element) && statusColorIn(getComputedStyle(other)) !== color;
  return isOther(safe.previousElementSibling) || isOther(safe.nextElementSibling) ? `in ${color}` : '';
}

const isSameKind = (a: Element, b: Element): boolean =>
  areAlike(a, b) || (a.localName === b.localName && /^(?:li|tr)$/.test(a.localName));

/** Whether it is one of several similar items, as in a list of checks. */
export function hasSimilarSibling(element: Element): boolean {
  const { previousElementSibling: previous, nextElementSibling: next } = unclobbered(element);
  return [previous, next].some((other) => !!other && isSameKind(other, element));
}
