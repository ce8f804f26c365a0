// Works out which CSS declarations win for an element.
import type { Protocol } from '../../cdp/session.ts';

export interface Declaration {
  name: string;
  value: string;
  important: boolean;
  /** Empty for the style attribute. */
  selector: string;
  inherited: boolean;
  browserDefault: boolean;
  styleSheetId?: string;
  range?: Protocol.CSS.SourceRange;
  selectorRange?: Protocol.CSS.SourceRange;
  /** The properties that it sets. */
  longhands: string[];
  layered: boolean;
}

const INHERITED =
  /^(?:--|color$|font|line-height|letter-spacing|word-|white-space|text-(?:align|indent|transform|shadow|wrap)|visibility|cursor|direction|list-style|pointer-events|fill|stroke)/;

type Level = Pick<Protocol.CSS.InheritedStyleEntry, 'inlineStyle'> & { matchedCSSRules?: Protocol.CSS.RuleMatch[] };

function declarationsIn(
  style: Protocol.CSS.CSSStyle | undefined,
  inherited: boolean,
  match?: Protocol.CSS.RuleMatch,
): Declaration[] {
  const selector =
    match?.matchingSelectors.map((index) => match.rule.selectorList.selectors[index]?.text).join(', ') ?? '';
  const properties = style?.cssProperties ?? [];
  // After those that were written, Chrome lists their longhands again, without a position.
  const written = properties.some(({ range }) => range) ? properties.filter(({ range }) => range) : properties;
  return written
    .filter(
      ({ disabled, parsedOk, value, name }) =>
        !disabled && parsedOk !== false && value && (!inherited || INHERITED.test(name)),
    )
    .map(({ name, value, important = false, range, longhandProperties }) => ({
      name,
      value,
      important,
      selector,
      inherited,
      browserDefault: match?.rule.origin === 'user-agent',
      styleSheetId: style?.styleSheetId,
      range,
      selectorRange: match?.rule.selectorList.selectors[0]?.range,
      longhands: longhandProperties?.map((longhand) => longhand.name) ?? [name],
      layered: !!match?.rule.layers?.length,
    }));
}

/** Chrome lists rules from weakest to strongest, leaving out only what `!important` does. */
function inCascadeOrder({ matchedCSSRules = [], inlineStyle }: Level, inherited: boolean): Declaration[] {
  const all = [
    ...matchedCSSRules.flatMap((match) => declarationsIn(match.rule.style, inherited, match)),
    ...declarationsIn(inlineStyle, inherited),
  ];
  const strength = ({ important, layered, selector }: Declaration) =>
    important ? (!selector ? 3 : layered ? 2 : 1) : 0;
  return all.toSorted((a, b) => strength(a) - strength(b));
}

/** All that apply, weakest first, and for each property the one that wins. */
export function cascade(matched: Protocol.CSS.GetMatchedStylesForNodeResponse): {
  all: Declaration[];
  winners: Map<string, Declaration>;
} {
  const fromAncestors = (matched.inherited ?? []).toReversed().flatMap((level) => inCascadeOrder(level, true));
  const all = [...fromAncestors, ...inCascadeOrder(matched, false)];
  return {
    all,
    winners: new Map(all.flatMap((declaration) => declaration.longhands.map((name) => [name, declaration] as const))),
  };
}
