// Colours and shapes, for a snapshot with `boxes`.
import { squeeze } from '../../../shared/text.ts';
import { isRootElement } from '../dom/visibility.ts';
import { hintFor } from './hints.ts';
import type { Control } from './lines.ts';

const CLEAR = 'rgba(0, 0, 0, 0)';

function roundness(element: Element, { borderTopLeftRadius: radius }: CSSStyleDeclaration): string {
  if (radius === '0px') return '';
  const { width, height } = element.getBoundingClientRect();
  const full = Number.parseFloat(radius) >= (radius.endsWith('%') ? 50 : Math.min(width, height) / 2);
  return full ? 'round' : '';
}

/** Such as `fill rgb(0, 0, 255) round`; empty if it paints nothing itself. `role` need not be said again. */
export function paintOf(element: Element, role: string, style = getComputedStyle(element)): string {
  if (element instanceof SVGGeometryElement) {
    const paint = style.fill === 'none' ? `stroke ${style.stroke}` : `fill ${style.fill}`;
    return `${role === element.localName ? '' : `${element.localName} `}${paint.replace(/url\(.*\)/, 'pattern')}`;
  }
  const bordered = style.borderTopWidth !== '0px' && style.borderTopColor !== CLEAR;
  const paint =
    style.backgroundColor !== CLEAR ? `fill ${style.backgroundColor}` : bordered && `border ${style.borderTopColor}`;
  return paint ? `${paint} ${roundness(element, style)}`.trim() : '';
}

/** A line for an element that is only seen, not read. */
export function shapeOrArea(element: Element, style: CSSStyleDeclaration): Control | undefined {
  const isShape = element instanceof SVGGeometryElement;
  if (!isShape && (style.backgroundColor === CLEAR || isRootElement(element))) return undefined;
  const [role, name] = isShape ? [element.localName, squeeze(element.textContent)] : ['area', ''];
  return { element, role, name, hint: hintFor(element) || undefined };
}
