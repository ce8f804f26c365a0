// Converts between a frame's viewport and that of the document around it, through any 2D transform.
import type { Point } from '../../../shared/page-model.ts';
import { selfAndAncestors } from './tree.ts';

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
