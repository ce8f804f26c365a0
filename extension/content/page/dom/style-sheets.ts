// Reads the page's style sheets. What is computed from a sheet is cached until it gains or loses a rule.

const PSEUDO_ELEMENT = /::[\w-]+(?:\([^)]*\))?/g;
export const CLASS_OR_ATTRIBUTE = /\.(?:[\w\P{ASCII}-]|\\[\da-f]{1,6} ?|\\.)+|\[(?:"(?:[^"\\]|\\.)*"|[^\]])+\]/gu;

export interface StyleRule {
  style: CSSStyleDeclaration;
  media: string[];
  /** The full selector, with `&` replaced by the selectors of the enclosing rules. */
  selector(): string;
}

export function sheetsOf(root: Node | null): CSSStyleSheet[] {
  if (!(root instanceof Document || root instanceof ShadowRoot)) return [];
  return [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => !sheet.disabled);
}

/** Turns a selector for pseudo-elements into one for the elements that have them. */
export function withoutPseudoElements(selector: string): string {
  return selector.replace(PSEUDO_ELEMENT, ':is(*)');
}

function collect(into: StyleRule[], list: CSSRuleList, media: string[], outer?: () => string): StyleRule[] {
  for (const rule of list) {
    let selector = outer;
    if (rule instanceof CSSStyleRule) {
      selector = () => (outer ? rule.selectorText.replaceAll('&', `:is(${outer()})`) : rule.selectorText);
      into.push({ selector, style: rule.style, media });
    } else if (rule instanceof CSSNestedDeclarations && outer) into.push({ selector: outer, style: rule.style, media });
    const inner = rule instanceof CSSImportRule ? rule.styleSheet?.cssRules : (rule as CSSGroupingRule).cssRules;
    if (inner?.length)
      collect(into, inner, rule instanceof CSSMediaRule ? [...media, rule.conditionText] : media, selector);
  }
  return into;
}

const collected = new WeakMap<CSSStyleSheet, { length: number; rules: StyleRule[] }>();

/** Undefined for a sheet of another origin, which cannot be read. */
function rulesOf(sheet: CSSStyleSheet): StyleRule[] | undefined {
  try {
    const { length } = sheet.cssRules;
    if (collected.get(sheet)?.length !== length)
      collected.set(sheet, { length, rules: collect([], sheet.cssRules, []) });
    return collected.get(sheet)?.rules;
  } catch {
    return undefined;
  }
}

/** Caches a function of a sheet's rules. The result is undefined for a sheet that cannot be read. */
export function cachedPerSheet<T>(compute: (rules: StyleRule[]) => T): (sheet: CSSStyleSheet) => T | undefined {
  const computed = new WeakMap<StyleRule[], T>();
  return (sheet) => {
    const rules = rulesOf(sheet);
    if (rules && !computed.has(rules)) computed.set(rules, compute(rules));
    return rules && computed.get(rules);
  };
}

/** The key in `rulesByKey` for a simple selector: `.name` for a class, and `[name` for an attribute. */
export const keyOf = (simple: string): string => (simple[0] === '.' ? simple : (/^\[[\w-]+/.exec(simple)?.[0] ?? ''));

/** A sheet's rules by each class and attribute that they mention. */
export const rulesByKey = cachedPerSheet((rules) => {
  const index = new Map<string, StyleRule[]>();
  for (const rule of rules)
    for (const key of new Set(rule.selector().match(CLASS_OR_ATTRIBUTE)?.map(keyOf)))
      if (!index.get(key)?.push(rule)) index.set(key, [rule]);
  return index;
});

// The rest works out which physical properties a shorthand or a logical property sets.

export type WritingMode = Pick<CSSStyleDeclaration, 'writingMode' | 'direction'>;
type Axis = 'inline' | 'block';
type End = 'start' | 'end';

const expanded = new Map<string, string[]>();

/** A style object to parse CSS with. In an SVG or XML document, `createElement` would give an element without one. */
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

/** In horizontal writing, `margin-block` gives `margin-top` and `margin-bottom`. */
export function longhandsOf(
  name: string,
  flow: WritingMode = { writingMode: 'horizontal-tb', direction: 'ltr' },
): string[] {
  return expand(name).map((longhand) => physical(longhand, flow));
}
