// Reads the page's style sheets, and keeps what was learned of each until it gains or loses a rule.

const PSEUDO_ELEMENT = /::[\w-]+(?:\([^)]*\))?/g;

export interface Rule {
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

function collect(into: Rule[], list: CSSRuleList, media: string[], outer?: () => string): Rule[] {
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

/** Makes a reader of sheets. It gives undefined for a sheet of another origin, which cannot be read. */
export function sheetReader<T>(learn: (rules: Rule[]) => T): (sheet: CSSStyleSheet) => T | undefined {
  const known = new WeakMap<CSSStyleSheet, { length: number; learned: T }>();
  return (sheet) => {
    try {
      const { length } = sheet.cssRules;
      if (known.get(sheet)?.length !== length)
        known.set(sheet, { length, learned: learn(collect([], sheet.cssRules, [])) });
      return known.get(sheet)?.learned;
    } catch {
      return undefined;
    }
  };
}
