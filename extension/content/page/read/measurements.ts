// Measures the viewport and single elements, for screenshots and for `inspect`.

import type { Box, Item, ViewMetrics } from '../../../shared/page-model.ts';
import { clip } from '../../../shared/text.ts';
import { boxOf, toOuter } from '../dom/geometry.ts';
import { elementOf } from '../dom/ids.ts';
import { isStructureRole } from '../dom/roles.ts';
import { pageScroller } from '../dom/scrollers.ts';
import { longhandsOf, scratchStyle } from '../dom/style-sheets.ts';
import { isShown } from '../dom/visibility.ts';
import { toItem } from './items.ts';
import { reader } from './watcher.ts';

const MAX_LABELS = 1000;

export function viewMetrics(onDesktop = false): ViewMetrics {
  const { offsetLeft = 0, offsetTop = 0, scale = 1, width = innerWidth, height = innerHeight } = visualViewport ?? {};
  // A screenshot includes the scroll bars, which the visual viewport leaves out. Zooming out makes them wider.
  const size =
    scale === 1 && (onDesktop || innerWidth - width < 30)
      ? { width: innerWidth, height: innerHeight }
      : { width, height };
  const { scrollWidth, scrollHeight } = pageScroller();
  return {
    visible: { x: offsetLeft, y: offsetTop, ...size },
    scrollX,
    scrollY,
    pageWidth: scrollWidth,
    pageHeight: Math.max(scrollHeight, innerHeight),
  };
}

export function boxToOuter(frameId: number, { x, y, width, height }: Box): Box {
  const corners = [0, 1, 2, 3].map((corner) =>
    toOuter(elementOf(frameId), { x: x + width * (corner % 2), y: y + height * (corner >> 1) }),
  );
  const [xs, ys] = [corners.map((corner) => corner.x), corners.map((corner) => corner.y)];
  return {
    x: Math.min(...xs),
    y: Math.min(...ys),
    width: Math.max(...xs) - Math.min(...xs),
    height: Math.max(...ys) - Math.min(...ys),
  };
}

/** The controls in an area, by default the viewport, with their boxes. */
export function controlsIn(
  area: Box = { x: 0, y: 0, width: innerWidth, height: innerHeight },
): (Item & { box: Box })[] {
  const controls = reader.lines().flatMap((line) => line.controls);
  return controls
    .filter(({ role }) => !isStructureRole(role))
    .map((control) => ({ control, box: boxOf(control.element) }))
    .filter(({ box }) => box.width > 0 && box.y + box.height > area.y && box.y < area.y + area.height)
    .slice(0, MAX_LABELS)
    .map(({ control, box }) => ({ ...toItem(control), box }));
}

export function layoutOf(id: number): { tag: string; box: Box; facts: string[] } {
  const element = elementOf(id);
  const style = getComputedStyle(element);
  const attributes = [...element.attributes].filter(({ name }) => name !== 'value').slice(0, 12);
  const unusual = {
    position: 'static',
    'z-index': 'auto',
    margin: '0px',
    'border-width': '0px',
    padding: '0px',
    overflow: 'visible',
    opacity: '1',
    visibility: 'visible',
  };
  const facts = Object.entries(unusual).flatMap(([name, usual]) =>
    style.getPropertyValue(name) === usual ? [] : `${name} ${style.getPropertyValue(name)}`,
  );
  return {
    tag: `<${[element.localName, ...attributes.map(({ name, value }) => `${name}="${clip(value, 200).replaceAll('"', '&quot;')}"`)].join(' ')}>`,
    box: boxOf(element),
    facts: [...(isShown(element) ? [] : ['hidden']), `display ${style.display}`, ...facts],
  };
}

export function computedStyles(id: number, names: string[]): { value: string; longhands: string[] }[] {
  const computed = getComputedStyle(elementOf(id));
  return names.map((name) => ({ value: computed.getPropertyValue(name), longhands: longhandsOf(name, computed) }));
}

/** What each declaration sets on this element, and its value as the browser writes it. */
export function parseDeclarations(
  id: number,
  declarations: [name: string, value: string][],
): { longhands: string[]; parsed: string }[] {
  const computed = getComputedStyle(elementOf(id));
  const style = scratchStyle();
  return declarations.map(([name, value]) => {
    style.cssText = `${name}: ${value}`;
    return { longhands: longhandsOf(name, computed), parsed: style.getPropertyValue(name) };
  });
}
