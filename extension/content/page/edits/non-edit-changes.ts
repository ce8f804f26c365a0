// What makes an element look different without an edit: scripts, animations, the pointer and the focus.
import { changedProperties } from '../changes/restyling.ts';
import { changesByItself } from '../changes/self-changing.ts';
import { cachedPerSheet, type StyleRule, sheetsOf, withoutPseudoElements } from '../dom/style-sheets.ts';
import type { Walk } from '../dom/timing.ts';
import { isElement, unclobbered } from '../dom/tree.ts';
import { type ElementRecord, hash } from './appearance.ts';
import { comparedAs } from './properties.ts';

/** The pseudo-classes that input turns on and off. */
export const STATE =
  /(?<!\\):(?:hover|active|focus(?:-visible|-within)?|checked|target|(?:user-)?(?:in)?valid|placeholder-shown|autofill)(?![\w-])/g;
/** Stands among the attributes for an element's own text. */
export const TEXT = '#text';
/** The same for whether a box is ticked, which no attribute follows. */
const CHECKED = '#checked';
/** The attributes of a control that shows and hides other elements. */
export const TOGGLE_ATTRIBUTE = /^(?:#checked|open|aria-(?:expanded|checked|selected|pressed))$/;
/** Selectors that depend on a sibling or a descendant. */
const NEARBY = / [+~] |:has\(/;

/** One render may come in several batches of mutations. */
const RENDER_MS = 300;

interface ScriptHistory {
  /** By attribute, the period between two baselines in which it last changed. */
  attributes: Map<string, number>;
  firstStyle?: string;
}

const histories = new WeakMap<Element, ScriptHistory>();
/** Counts the baselines, and so numbers the periods between them. */
let period = 0;
const periodsWithEdit = new Set<number>();
let firstChangedAt = new WeakMap<Element, number>();
/** Those that have changed in more than one render since the last edit. */
const changedTwice = new WeakSet<Element>();

export function noteBaseline(): void {
  period++;
}

/** What an edit changed is no script's doing, even where saves follow each other at a clock's pace. */
export function noteEdit(): void {
  periodsWithEdit.add(period++);
  firstChangedAt = new WeakMap();
}

/** `changesByItself`, without the elements that only quick saves have changed at a steady pace. */
export function isTicking(element: Element): boolean {
  return changedTwice.has(element) && changesByItself(element);
}

export function noteScripted(records: MutationRecord[]): void {
  const now = performance.now();
  for (const { type, target, attributeName, oldValue, removedNodes } of records) {
    const element = type === 'characterData' ? target.parentNode : target;
    const isText = type === 'characterData' || removedNodes[0] instanceof Text;
    if (!isElement(element) || (attributeName && unclobbered(element).getAttribute(attributeName) === oldValue))
      continue;
    const firstAt = firstChangedAt.get(element) ?? now;
    firstChangedAt.set(element, firstAt);
    if (now - firstAt > RENDER_MS) changedTwice.add(element);
    if (!attributeName && !isText) continue;
    const history: ScriptHistory = histories.get(element) ?? { attributes: new Map() };
    histories.set(element, history);
    history.attributes.set(attributeName ?? TEXT, period);
    if (attributeName === 'style') history.firstStyle ??= oldValue ?? '';
  }
}

export const attributeHash = (element: Element, name: string): number =>
  hash(`${name === CHECKED ? (element as HTMLInputElement).checked : unclobbered(element).getAttribute(name)}`);

export function inlineProperties(element: Element): string[] {
  return [...new Set([...((unclobbered(element) as HTMLElement).style ?? [])].flatMap(comparedAs))];
}

/** What the page's scripts or input have set on the element, and a reload would undo. */
export function scriptedParts(element: Element): Pick<ElementRecord, 'scripted' | 'scriptedStyles'> | undefined {
  const history = histories.get(element);
  const wasToggled = element instanceof HTMLInputElement && element.checked !== element.defaultChecked;
  if (!history && !wasToggled) return undefined;
  // Text that was set only once may well be the source's.
  const isScripted = ([name, at]: [string, number]) =>
    changedTwice.has(element) || (name !== TEXT && !periodsWithEdit.has(at));
  const names = [...(history?.attributes ?? [])].filter(isScripted).map(([name]) => name);
  if (wasToggled) names.push(CHECKED);
  const styles = names.includes('style') ? changedProperties(element, history?.firstStyle ?? null) : undefined;
  const others = names.filter((name) => name !== 'style');
  return {
    scripted: Object.fromEntries(others.map((name) => [name, attributeHash(element, name)])),
    scriptedStyles: styles && [...new Set(styles.flatMap(comparedAs))],
  };
}

export function noteAnimated(animations: Animation[], nodes: Map<Element, ElementRecord>): void {
  for (const { effect } of animations) {
    const node = effect instanceof KeyframeEffect && effect.target && nodes.get(effect.target);
    if (!node) continue;
    const names = (effect as KeyframeEffect).getKeyframes().flatMap((frame) => Object.keys(frame));
    const properties = names.flatMap((name) => comparedAs(name.replace(/[A-Z]/g, '-$&').toLowerCase()));
    node.animated = [...new Set([...(node.animated ?? []), ...properties])];
  }
}

/** Empty for a selector that only a style sheet takes. */
export function matchesOf(root: Document | ShadowRoot, selector: string): Element[] {
  try {
    const [, ofHost] = /^:host(?:\((.*)\))?$/.exec(selector) ?? [];
    if (root instanceof ShadowRoot && (selector === ':host' || ofHost))
      return root.host.matches(ofHost ?? '*') ? [root.host] : [];
    return [...root.querySelectorAll(selector)];
  } catch {
    return [];
  }
}

const stateRulesOf = cachedPerSheet((rules): StyleRule[] =>
  rules.filter((rule) => rule.selector().match(STATE) || NEARBY.test(rule.selector())),
);

/** Notes for each element which rules for a state, or for a neighbour, match it now. */
export function* noteStates(roots: (Document | ShadowRoot)[], nodes: Map<Element, ElementRecord>): Walk<void> {
  for (const root of roots) {
    for (const { selector, style } of sheetsOf(root).flatMap((sheet) => stateRulesOf(sheet) ?? [])) {
      yield;
      const matched = matchesOf(root, withoutPseudoElements(selector())).flatMap((each) => nodes.get(each) ?? []);
      const properties = matched.length > 0 ? [...style].flatMap(comparedAs) : [];
      const kind = selector().match(STATE) ? 'state' : 'nearby';
      for (const node of matched) {
        const { rules = 0, properties: others = [] } = node[kind] ?? {};
        // A sum, since scripts insert rules in whatever order components render.
        node[kind] = { rules: rules + hash(selector()), properties: [...new Set([...others, ...properties])] };
      }
    }
  }
}
