// Reads the page's style sheets, and keeps what was learned of each until it gains or loses a rule.

const PSEUDO_ELEMENT = /::[\w-]+(?:\([^)]*\))?/g;
export const CLASS_OR_ATTRIBUTE = /\.(?:[\w\P{ASCII}-]|\\[\da-f]{1,6} ?|\\.)+|\[(?:"(?:[^"\\]|\\.)*"|[^\]])+\]/gu;

export interface StyleRule {
  style: CSSStyleDeclaration;
  media: string[];
  /** With the selectors of the rules around it written out. */
  selector(): string;
}

export function sheetsOf(root: Node | null): CSSStyleSheet[] {
  if (!(root instanceof Document || root instanceof ShadowRoot)) return [];
  return [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => !sheet.disabled);
}

/** A selector for the elements that have the pseudo-elements. */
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

/** Makes a reader of sheets. It gives undefined for one that cannot be read. */
export function cachedPerSheet<T>(compute: (rules: StyleRule[]) => T): (sheet: CSSStyleSheet) => T | undefined {
  const computed = new WeakMap<StyleRule[], T>();
  return (sheet) => {
    const rules = rulesOf(sheet);
    if (rules && !computed.has(rules)) computed.set(rules, compute(rules));
    return rules && computed.get(rules);
  };
}

/** `.name` for a class, and `[name` for an attribute. */
export const keyOf = (simple: string): string => (simple[0] === '.' ? simple : (/^\[[\w-]+/.exec(simple)?.[0] ?? ''));

/** A sheet's rules by each class and attribute that they mention. */
export const rulesByKey = cachedPerSheet((rules) => {
  const index = new Map<string, StyleRule[]>();
  for (const rule of rules)
    for (const key of new Set(rule.selector().match(CLASS_OR_ATTRIBUTE)?.map(keyOf)))
      if (!index.get(key)?.push(rule)) index.set(key, [rule]);
  return index;
});
