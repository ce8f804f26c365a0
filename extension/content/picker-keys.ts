// Moves the picker with the keyboard. The page's own tab order would skip disabled controls and plain text.

import { flatChildren, isElement, isFrameElement, pageRoot, tagOf } from './page/dom/tree.ts';
import { isVisible } from './visible.ts';

const CONTROLS = 'a[href],button,input,select,textarea,summary,[tabindex],[contenteditable],[role=button],[role=link]';
const PICTURES = new Set(['img', 'svg', 'canvas', 'video']);

const isControl = (element: Element): boolean => isFrameElement(element) || element.matches(CONTROLS);

function* stopsIn(element: Element, pickedWhole: string): Generator<Element> {
  const children = flatChildren(element);
  const hasText = children.some((node) => node.nodeType === Node.TEXT_NODE && node.textContent?.trim());
  if (isControl(element) || hasText || PICTURES.has(tagOf(element))) yield element;
  if (element.matches(pickedWhole) || PICTURES.has(tagOf(element))) return;
  for (const child of children) if (isElement(child)) yield* stopsIn(child, pickedWhole);
}

function canBeOutlined(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && isVisible(element);
}

/**
 * Tab moves between controls, and the arrows between all visible things. Undefined past either end. It does not enter
 * elements that match `pickedWhole`.
 */
export function stepFrom(
  from: Element | undefined,
  { key, shiftKey }: KeyboardEvent,
  pickedWhole: string,
): Element | undefined {
  const stops = [...stopsIn(document.querySelector('dialog:modal') ?? pageRoot(), pickedWhole)];
  if (key === 'Tab' ? shiftKey : key === 'ArrowUp' || key === 'ArrowLeft') stops.reverse();
  return stops
    .slice(from ? stops.indexOf(from) + 1 : 0)
    .find((element) => (key !== 'Tab' || isControl(element)) && canBeOutlined(element));
}
