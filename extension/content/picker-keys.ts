// Which element a key moves the picker to. The page's own focus would skip what is disabled or only text.

import { flatChildren, isElement, isFrameElement, pageRoot, tagOf } from './page/dom/tree.ts';
import { isVisible } from './visible.ts';

const CONTROLS = 'a[href],button,input,select,textarea,summary,[tabindex],[contenteditable],[role=button],[role=link]';
const PICTURES = new Set(['img', 'svg', 'canvas', 'video']);

const isControl = (element: Element): boolean => isFrameElement(element) || element.matches(CONTROLS);

function* stopsIn(element: Element, wholes: string): Generator<Element> {
  const children = flatChildren(element);
  const hasText = children.some((node) => node.nodeType === Node.TEXT_NODE && node.textContent?.trim());
  if (isControl(element) || hasText || PICTURES.has(tagOf(element))) yield element;
  if (element.matches(wholes) || PICTURES.has(tagOf(element))) return;
  for (const child of children) if (isElement(child)) yield* stopsIn(child, wholes);
}

function canBeOutlined(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && isVisible(element);
}

/** Tab goes by controls, and the arrows by all that shows. Undefined past either end. `wholes` are not entered. */
export function stepFrom(
  from: Element | undefined,
  { key, shiftKey }: KeyboardEvent,
  wholes: string,
): Element | undefined {
  const stops = [...stopsIn(document.querySelector('dialog:modal') ?? pageRoot(), wholes)];
  if (key === 'Tab' ? shiftKey : key === 'ArrowUp' || key === 'ArrowLeft') stops.reverse();
  return stops
    .slice(from ? stops.indexOf(from) + 1 : 0)
    .find((element) => (key !== 'Tab' || isControl(element)) && canBeOutlined(element));
}
