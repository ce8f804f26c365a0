// Which physical properties a shorthand or a logical property sets.

export type WritingMode = Pick<CSSStyleDeclaration, 'writingMode' | 'direction'>;
type Axis = 'inline' | 'block';
type End = 'start' | 'end';

const expanded = new Map<string, string[]>();

/** In an SVG or XML document, `createElement` makes an element that has no style. */
export function scratchStyle(): CSSStyleDeclaration {
  return document.createElementNS('http://www.w3.org/1999/xhtml', 'div').style;
}

function expand(name: string): string[] {
  if (name.startsWith('--')) return [name];
  if (!expanded.has(name)) {
    const style = scratchStyle();
    style.setProperty(name, 'initial');
    expanded.set(name, [...style]);
  }
  return expanded.get(name) ?? [];
}

function physical(name: string, { writingMode, direction }: WritingMode): string {
  if (name.startsWith('--') || !/inline|block|start|end/.test(name)) return name;
  const isVertical = /^(?:vertical|sideways)/.test(writingMode);
  const isAcross = (axis: Axis) => (axis === 'inline') !== isVertical;
  const side = (axis: Axis, end: End) => {
    const isReversed =
      axis === 'block' ? writingMode.endsWith('-rl') : (direction === 'rtl') !== (writingMode === 'sideways-lr');
    const isFirst = (end === 'start') !== isReversed;
    return isAcross(axis) ? (isFirst ? 'left' : 'right') : isFirst ? 'top' : 'bottom';
  };
  const corner = (_: string, block: End, inline: End) => {
    const sides = [side('block', block), side('inline', inline)];
    return `border-${(isVertical ? sides.reverse() : sides).join('-')}`;
  };
  return name
    .replace(/^border-(start|end)-(start|end)/, corner)
    .replace(/(?:inset-)?(inline|block)-(start|end)/, (_, axis: Axis, end: End) => side(axis, end))
    .replace(/(inline|block)-size/, (_, axis: Axis) => (isAcross(axis) ? 'width' : 'height'))
    .replace(/(?<=^overflow-)(?:inline|block)$/, (axis) => (isAcross(axis as Axis) ? 'x' : 'y'));
}

/** `margin-block` gives `margin-top` and `margin-bottom`, where lines run across. */
export function longhandsOf(
  name: string,
  flow: WritingMode = { writingMode: 'horizontal-tb', direction: 'ltr' },
): string[] {
  return expand(name).map((longhand) => physical(longhand, flow));
}
