// Where elements lie in the viewport.

import type { Box, Point } from '../../../shared/page-model.ts';
import { flatChildren, isElement, selfAndAncestors, unclobbered } from './tree.ts';

export function boxOf(element: Element): Box {
  const { x, y, width, height } = unclobbered(element).getBoundingClientRect();
  return { x, y, width, height };
}

/** The element's rectangles, one for each line of wrapped text. If it has no area itself, those of its content. */
export function rectsOf(element: Element): DOMRect[] {
  const hasArea = (rect: DOMRect) => rect.width > 0 && rect.height > 0;
  const own = [...unclobbered(element).getClientRects()].filter(hasArea);
  if (own.length > 0) return own;
  return flatChildren(element).flatMap((child) => {
    if (isElement(child)) return rectsOf(child);
    const range = document.createRange();
    range.selectNode(child);
    return [...range.getClientRects()].filter(hasArea);
  });
}

// The rest converts points between a frame's viewport and that of its parent document, through any 2D transform.

/** The rotation and scale that an element's own styles apply. */
function ownTransform(element: Element): DOMMatrix {
  const { rotate, scale, transform } = getComputedStyle(element);
  const parts = [
    /^\S+deg$/.test(rotate) && `rotate(${rotate})`,
    scale !== 'none' && `scale(${scale.split(' ').slice(0, 2).join()})`,
    transform !== 'none' && transform,
  ];
  const { a, b, c, d } = new DOMMatrix(parts.filter(Boolean).join(' '));
  return new DOMMatrix([a, b, c, d, 0, 0]);
}

/** However a box is turned, its centre is the centre of its bounding rectangle, which fixes the translation. */
function frameMatrix(frame: Element): DOMMatrix {
  const linear = selfAndAncestors(frame).reduce((inner, outer) => ownTransform(outer).multiply(inner), new DOMMatrix());
  const { left, top, width, height } = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = frame as HTMLElement;
  return new DOMMatrix()
    .translate(left + width / 2, top + height / 2)
    .multiply(linear)
    .scale(frame.currentCSSZoom)
    .translate(
      clientLeft + Number.parseFloat(paddingLeft) - offsetWidth / 2,
      clientTop + Number.parseFloat(paddingTop) - offsetHeight / 2,
    );
}

export function toOuter(frame: Element, point: Point): Point {
  const { x, y } = frameMatrix(frame).transformPoint(point);
  return { x, y };
}

export function toInner(frame: Element, point: Point): Point {
  const { x, y } = frameMatrix(frame).inverse().transformPoint(point);
  return { x, y };
}
