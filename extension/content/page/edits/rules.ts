// Finds the declarations that an edit has added, and what keeps each from showing.
import type { NewDeclaration } from '../../../shared/edits.ts';
import { idOf } from '../dom/ids.ts';
import {
  CLASS_OR_ATTRIBUTE,
  cachedPerSheet,
  longhandsOf,
  type StyleRule,
  sheetsOf,
  withoutPseudoElements,
} from '../dom/style-sheets.ts';
import type { Walk } from '../dom/timing.ts';
import { shadowOf } from '../dom/tree.ts';
import { isDrawn } from '../dom/visibility.ts';
import { type Appearance, hash } from './appearance.ts';
import { matchesOf, STATE } from './non-edit-changes.ts';
import { comparedAs, NOT_IN_A_PICTURE } from './properties.ts';

type StyleRoot = Document | ShadowRoot;

export interface SheetDeclaration {
  rule: StyleRule;
  name: string;
  /** Shadow roots may share a sheet. */
  roots: StyleRoot[];
}

/** By a hash of selector and conditions, and then by a hash of each declaration. */
export type Declarations = Map<number, Map<number, SheetDeclaration>>;

interface RuleHashes {
  selector: number;
  declarations: { key: number; name: string }[];
}

/** In the browser's own writing of a rule, a declaration ends at the first semicolon outside quotes. */
const DECLARATION = /([^\s:;]+): (?:"(?:[^"\\]|\\.)*"|[^;"])*/g;

const ACROSS_SHADOW = /::(part|slotted)\(([^()]*)\)[^,]*$/;

const rulesOf = cachedPerSheet((rules) => rules);
const hashed = new WeakMap<StyleRule, RuleHashes>();

/** Innermost first. */
function* enclosingRules({ style }: StyleRule): Generator<CSSRule> {
  for (let outer = style.parentRule?.parentRule; outer; outer = outer.parentRule) yield outer;
}

/** A declaration's key leaves out the names in its selector, so that it is known again under a new class name. */
function hashesOf(rule: StyleRule): RuleHashes {
  const known = hashed.get(rule);
  if (known) return known;
  const conditions = [...enclosingRules(rule)].map((outer) =>
    outer instanceof CSSConditionRule ? outer.conditionText : '',
  );
  const shape = hash(`${conditions}${rule.selector().replace(CLASS_OR_ATTRIBUTE, '.')}`);
  const written = [...rule.style.cssText.matchAll(DECLARATION)];
  const declarations = written.map(([text, name = '']) => ({ key: hash(text, shape), name }));
  const found = { selector: hash(rule.selector(), shape), declarations };
  hashed.set(rule, found);
  return found;
}

export function* listDeclarations(roots: StyleRoot[]): Walk<Declarations> {
  const all: Declarations = new Map();
  const uses = roots.flatMap((root) => sheetsOf(root).map((sheet) => ({ root, sheet })));
  for (const [sheet, its] of Map.groupBy(uses, (use) => use.sheet)) {
    const users = its.map(({ root }) => root);
    for (const rule of rulesOf(sheet) ?? []) {
      yield;
      const { selector, declarations } = hashesOf(rule);
      const ofSelector = all.get(selector) ?? new Map<number, SheetDeclaration>();
      all.set(selector, ofSelector);
      for (const { key, name } of declarations) {
        const others = ofSelector.get(key)?.roots ?? users;
        ofSelector.set(key, { rule, name, roots: others === users ? users : [...new Set([...others, ...users])] });
      }
    }
  }
  return all;
}

/**
 * Whether a styling library, such as Emotion, has inserted the rule. A file's text is put into its `<style>` whole,
 * while those add a text node for each rule, or none at all.
 */
function isGenerated({ style }: StyleRule): boolean {
  const ownerNode = style.parentRule?.parentStyleSheet?.ownerNode;
  return ownerNode instanceof HTMLStyleElement && (ownerNode.childNodes.length !== 1 || !ownerNode.textContent);
}

/** Rules that a styling library inserts come and go with its components, so they are not counted. */
export function uncomparedIn(declarations: Declarations): Appearance['uncompared'] {
  const isInFile = ({ rule }: SheetDeclaration) => !isGenerated(rule);
  const byName = Map.groupBy(
    declarations.values().flatMap((each) => each.values()),
    ({ name }) => name,
  );
  const uncompared = byName.entries().filter(([name]) => comparedAs(name).length === 0 && !NOT_IN_A_PICTURE.test(name));
  return Object.fromEntries(uncompared.map(([name, all]) => [name, all.filter(isInFile).length]));
}

export function removedUncompared({ uncompared: before }: Appearance, { uncompared: after }: Appearance): string[] {
  return Object.keys(before).filter((name) => (after[name] ?? 0) < (before[name] ?? 0));
}

/**
 * Scripts insert rules as components render: one at a time or, after a reload, a `<style>` for each component.
 * Such rules are an edit's only if an element that was there before has taken their class.
 * `reclassed`: the classes of the elements whose classes have changed, as selectors.
 */
export function withoutRenderedRules(
  before: Appearance['rules'],
  after: Declarations,
  reclassed: Set<string>,
  wasReloaded: boolean,
): Declarations {
  const isEdited = (rule: StyleRule) => {
    const firstClass = rule
      .selector()
      .match(CLASS_OR_ATTRIBUTE)
      ?.find((simple) => simple.startsWith('.'));
    return hashesOf(rule).selector in before || !firstClass || reclassed.has(firstClass);
  };
  const mayBeEdit = ({ rule }: SheetDeclaration) => {
    const sheet = rule.style.parentRule?.parentStyleSheet;
    if (!(sheet?.ownerNode instanceof HTMLStyleElement) || isEdited(rule)) return true;
    return !isGenerated(rule) && (!wasReloaded || !!rulesOf(sheet)?.some(isEdited));
  };
  return new Map(after.entries().filter(([, declarations]) => declarations.values().some(mayBeEdit)));
}

/**
 * CSS modules and styles made by scripts get new class names with each edit. So a rule with a new selector is
 * compared with the one most like it, among those that have gone or that share most of its declarations.
 */
export function newDeclarations(before: Appearance['rules'], after: Declarations): SheetDeclaration[] {
  const olds = Object.entries(before).map(([selector, keys]) => ({ keys, isGone: !after.has(Number(selector)) }));
  const oldKeysOf = (now: Map<number, SheetDeclaration>): number[] => {
    // A styling library writes all of a component's rules again under a new class, however few declarations they have.
    const fewest = now.values().some(({ rule }) => isGenerated(rule)) ? 1 : 2;
    let best: number[] = [];
    for (const { keys, isGone } of olds) {
      const shared = keys.filter((key) => now.has(key));
      const isCopy = shared.length >= fewest && 2 * shared.length >= now.size;
      if (shared.length > best.length && (isGone || isCopy)) best = shared;
    }
    return best;
  };
  // One line of a theme goes into the generated rule of every variant of a component, and counts once.
  const seen = new Set<number>();
  const isRepeat = (key: number, { rule }: SheetDeclaration) => {
    if (!isGenerated(rule)) return false;
    const wasSeen = seen.has(key);
    seen.add(key);
    return wasSeen;
  };
  const addedDeclarations = [...after].flatMap(([selector, now]) => {
    const former = before[selector] ?? oldKeysOf(now);
    return [...now].flatMap(([key, written]) => (former.includes(key) || isRepeat(key, written) ? [] : written));
  });
  // Where only one rule was renamed, its selector is what was edited.
  const [renamed, another] = after.entries().filter(([selector, now]) => !before[selector] && now.size > 0);
  return addedDeclarations.length === 0 && renamed && !another ? [...renamed[1].values()] : addedDeclarations;
}

function failingCondition(rule: StyleRule): string | undefined {
  const media = [rule.style.parentRule?.parentStyleSheet?.media.mediaText, ...rule.media];
  const query = media.find((text) => text && !matchMedia(text).matches);
  const supports = enclosingRules(rule).find(
    (outer) => outer instanceof CSSSupportsRule && !CSS.supports(outer.conditionText),
  );
  return query ? `@media ${query}` : supports && `@supports ${(supports as CSSSupportsRule).conditionText}`;
}

/** `::part()` and `::slotted()` stand for real elements, in a host's shadow root and in a slot. */
function styledBy(root: StyleRoot, selector: string): Element[] {
  const matches = matchesOf(root, withoutPseudoElements(selector));
  const [, kind, inner = ''] = ACROSS_SHADOW.exec(selector) ?? [];
  if (!kind) return matches;
  return matches.flatMap((element) => {
    if (kind === 'slotted')
      return element instanceof HTMLSlotElement ? element.assignedElements().filter((each) => each.matches(inner)) : [];
    const shadow = shadowOf(element);
    return shadow ? matchesOf(shadow, `[part~="${inner}"],[exportparts*="${inner}"]`) : [];
  });
}

/** `isCompared` tells whether a change of the property on that element would have been seen. */
export function explain(
  { rule, name, roots }: SheetDeclaration,
  isCompared: (element: Element, name: string, pseudo?: string) => boolean,
): NewDeclaration {
  const selector = rule.selector();
  const declaration = { selector, name, value: rule.style.getPropertyValue(name) };
  const condition = failingCondition(rule);
  if (condition) return { ...declaration, obstacle: 'condition', condition };
  const matching = (text: string) => roots.flatMap((root) => styledBy(root, text));
  const matches = matching(selector);
  if (matches.length === 0) {
    const [state] = selector.match(STATE) ?? [];
    const wouldMatch = state && matching(selector.replace(STATE, ':is(*)')).length > 0;
    return wouldMatch ? { ...declaration, obstacle: 'state', state } : { ...declaration, obstacle: 'no match' };
  }
  const element = matches.find(isDrawn);
  if (!element) return { ...declaration, obstacle: 'hidden' };
  const isPseudo = selector.split(', ').every((part) => part.includes('::')) && !ACROSS_SHADOW.test(selector);
  const pseudo = isPseudo ? /::[\w-]+/.exec(selector)?.[0] : undefined;
  const container = enclosingRules(rule).find((outer) => outer instanceof CSSContainerRule);
  return {
    ...declaration,
    id: idOf(element),
    pseudo,
    longhands: longhandsOf(name, getComputedStyle(element)),
    isCompared: isCompared(element, name, pseudo),
    isInPicture: !NOT_IN_A_PICTURE.test(name),
    container: container && `@container ${container.conditionText}`,
  };
}
