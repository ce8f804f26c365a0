// Finds the declarations that an edit has brought, and what keeps each from showing.
import type { NewDeclaration } from '../../../shared/edits.ts';
import { idOf } from '../ids.ts';
import { longhandsOf } from '../longhands.ts';
import type { Walk } from '../slices.ts';
import { type Rule, sheetReader, sheetsOf, withoutPseudoElements } from '../style-sheets.ts';
import { isDrawn } from '../visibility.ts';
import { hash } from './appearance.ts';
import { matchesOf, STATE } from './by-itself.ts';

type Root = Document | ShadowRoot;

export interface Written {
  key: number;
  rule: Rule;
  name: string;
  /** Shadow roots may share a sheet. */
  roots: Root[];
}

/** In the browser's own writing of a rule, a declaration ends at the first semicolon outside quotes. */
const DECLARATION = /([^\s:;]+): (?:"(?:[^"\\]|\\.)*"|[^;"])*/g;

const rulesOf = sheetReader((rules) => rules);
const parsed = new WeakMap<Rule, { key: number; name: string }[]>();

/** The rules around it, innermost first. */
function* around({ style }: Rule): Generator<CSSRule> {
  for (let outer = style.parentRule?.parentRule; outer; outer = outer.parentRule) yield outer;
}

function declarationsOf(rule: Rule): { key: number; name: string }[] {
  const known = parsed.get(rule);
  if (known) return known;
  const conditions = [...around(rule)].map((outer) => (outer instanceof CSSConditionRule ? outer.conditionText : ''));
  const context = hash(`${conditions}${rule.selector()}`);
  const found = [...rule.style.cssText.matchAll(DECLARATION)].map(([text, name = '']) => ({
    key: hash(text, context),
    name,
  }));
  parsed.set(rule, found);
  return found;
}

export function* listDeclarations(roots: Root[]): Walk<Map<number, Written>> {
  const all = new Map<number, Written>();
  const uses = roots.flatMap((root) => sheetsOf(root).map((sheet) => ({ root, sheet })));
  for (const [sheet, its] of Map.groupBy(uses, (use) => use.sheet)) {
    const users = its.map(({ root }) => root);
    for (const rule of rulesOf(sheet) ?? []) {
      yield;
      for (const { key, name } of declarationsOf(rule)) {
        const others = all.get(key)?.roots;
        all.set(key, {
          key,
          rule,
          name,
          roots: others && others !== users ? [...new Set([...others, ...users])] : users,
        });
      }
    }
  }
  return all;
}

function failingCondition(rule: Rule): string | undefined {
  const media = [rule.style.parentRule?.parentStyleSheet?.media.mediaText, ...rule.media];
  const query = media.find((text) => text && !matchMedia(text).matches);
  const supports = around(rule).find((outer) => outer instanceof CSSSupportsRule && !CSS.supports(outer.conditionText));
  return query ? `@media ${query}` : supports && `@supports ${(supports as CSSSupportsRule).conditionText}`;
}

/** `isCompared` tells whether a change of the property on that element would have been seen. */
export function explain(
  { rule, name, roots }: Written,
  isCompared: (element: Element, name: string, pseudo?: string) => boolean,
): NewDeclaration {
  const selector = rule.selector();
  const declaration = { selector, name, value: rule.style.getPropertyValue(name) };
  const condition = failingCondition(rule);
  if (condition) return { ...declaration, obstacle: 'condition', condition };
  const matching = (text: string) => roots.flatMap((root) => matchesOf(root, withoutPseudoElements(text)));
  const matches = matching(selector);
  if (matches.length === 0) {
    const [state] = selector.match(STATE) ?? [];
    const wouldMatch = state && matching(selector.replace(STATE, ':is(*)')).length > 0;
    return wouldMatch ? { ...declaration, obstacle: 'state', state } : { ...declaration, obstacle: 'no match' };
  }
  const element = matches.find(isDrawn);
  if (!element) return { ...declaration, obstacle: 'hidden' };
  const pseudo = selector.split(', ').every((part) => part.includes('::')) ? /::[\w-]+/.exec(selector)?.[0] : undefined;
  const container = around(rule).find((outer) => outer instanceof CSSContainerRule);
  return {
    ...declaration,
    id: idOf(element),
    pseudo,
    longhands: longhandsOf(name, getComputedStyle(element)),
    isCompared: isCompared(element, name, pseudo),
    container: container && `@container ${container.conditionText}`,
  };
}
