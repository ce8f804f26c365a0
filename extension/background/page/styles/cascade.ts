// Works out which CSS declarations win for an element.
import type { Protocol } from '../../cdp/session.ts';

export interface Declaration {
  name: string;
  value: string;
  important: boolean;
  /** The full selector, with those of the enclosing rules written out. Empty for the style attribute. */
  selector: string;
  /** Such as `@media (width >= 48rem)`, outermost first. */
  conditions: string[];
  inherited: boolean;
  browserDefault: boolean;
  styleSheetId?: string;
  range?: Protocol.CSS.SourceRange;
  selectorRange?: Protocol.CSS.SourceRange;
  /** Its layer's full name; empty outside layers. */
  layer: string;
}

const INHERITED =
  /^(?:--|color$|font|line-height|letter-spacing|word-|white-space|text-(?:align|indent|transform|shadow|wrap)|visibility|cursor|direction|list-style|pointer-events|fill|stroke)/;
const NESTING = /(?<!\\)&/g;

type ElementRules = Pick<Protocol.CSS.InheritedStyleEntry, 'inlineStyle'> & {
  matchedCSSRules?: Protocol.CSS.RuleMatch[];
};

/** Declarations directly inside a nested `@media` have no selector of their own. */
function selectorOf({ rule, matchingSelectors }: Protocol.CSS.RuleMatch): string {
  const own = matchingSelectors.map((index) => rule.selectorList.selectors[index]?.text).join(', ');
  return (rule.nestingSelectors ?? []).reduce((inner, outer) => {
    if (!inner) return outer;
    const parent = /(?<!\\),/.test(outer) ? `:is(${outer})` : outer;
    return inner.match(NESTING) ? inner.replace(NESTING, () => parent) : `${parent} ${inner}`;
  }, own);
}

function conditionsOf({ media = [], containerQueries = [] }: Protocol.CSS.CSSRule): string[] {
  return [
    ...media.filter(({ text }) => !/^(?:all|screen|)$/.test(text)).map(({ text }) => `@media ${text}`),
    ...containerQueries.map(({ text }) => `@container ${text}`),
  ].reverse();
}

function declarationsIn(
  style: Protocol.CSS.CSSStyle | undefined,
  inherited: boolean,
  match?: Protocol.CSS.RuleMatch,
): Declaration[] {
  const properties = style?.cssProperties ?? [];
  // After the declarations as written, Chrome lists their longhands again, without a position.
  const written = properties.filter(({ range }) => range);
  // Without a sheet's text, the longhands of a shorthand with `var()` are empty, and only the shorthand has the value.
  const shorthands = (style?.shorthandEntries ?? []).filter(({ value }) => value.includes('var('));
  const given: Protocol.CSS.CSSProperty[] = written.length > 0 ? written : [...shorthands, ...properties];
  return given
    .filter(
      ({ disabled, parsedOk, value, name }) =>
        !disabled && parsedOk !== false && value && (!inherited || INHERITED.test(name)),
    )
    .map(({ name, value, important = false, range }) => ({
      name,
      value,
      important,
      selector: match ? selectorOf(match) : '',
      conditions: match ? conditionsOf(match.rule) : [],
      inherited,
      browserDefault: match?.rule.origin === 'user-agent',
      styleSheetId: style?.styleSheetId,
      range,
      selectorRange: match?.rule.selectorList.selectors[0]?.range,
      layer: match?.rule.layers?.map(({ text, range: at }) => text || `line ${at?.startLine}`).join('.') ?? '',
    }));
}

/** Chrome lists rules from weakest to strongest, but ignores `!important`, which also reverses the order of layers. */
function inCascadeOrder({ matchedCSSRules = [], inlineStyle }: ElementRules, inherited: boolean): Declaration[] {
  const all = [
    ...matchedCSSRules.flatMap((match) => declarationsIn(match.rule.style, inherited, match)),
    ...declarationsIn(inlineStyle, inherited),
  ];
  const layers = [...new Set([...all.map(({ layer }) => layer).filter(Boolean), ''])].reverse();
  const strength = ({ important, layer, selector, browserDefault }: Declaration) => {
    if (!important) return -1;
    return browserDefault ? layers.length + 1 : selector ? layers.indexOf(layer) : layers.length;
  };
  return all.toSorted((a, b) => strength(a) - strength(b));
}

/** All that apply to the element or to one of its pseudo-elements, weakest first. */
export function cascade(matched: Protocol.CSS.GetMatchedStylesForNodeResponse, pseudo?: string): Declaration[] {
  const fromAncestors = (matched.inherited ?? []).toReversed().flatMap((level) => inCascadeOrder(level, true));
  if (!pseudo) return [...fromAncestors, ...inCascadeOrder(matched, false)];
  const matchedCSSRules = matched.pseudoElements?.find(({ pseudoType }) => `::${pseudoType}` === pseudo)?.matches;
  return inCascadeOrder({ matchedCSSRules }, false);
}
