// Reads the page into lines and keeps what it read for each element, so that reading again costs only what changed.

import { roleOf } from '../dom/roles.ts';
import { isScroller, mayScroll, scrollPosition } from '../dom/scrollers.ts';
import { flatParent, isElement, pageRoot, shadowOf, tagOf, unclobbered } from '../dom/tree.ts';
import { hiddenByLayout, hiddenByStyle, isPositioned, isVisible } from '../dom/visibility.ts';
import { flowOfChildren, withGeneratedText, withoutWrappers } from './children.ts';
import { fieldFingerprint } from './control-state.ts';
import { holdsHiddenInput } from './editors.ts';
import { BELOW_HOST, IN_CONTROL, inherit, movesInOnHover } from './element-context.ts';
import { flowOfElement } from './element-lines.ts';
import { isHiddenNativeField } from './hints.ts';
import { BREAK, type Control, type Flow, foldIntoLines, isControl, PageLine, withState } from './lines.ts';
import { forgetLabels } from './names.ts';
import { forgetGeneratedText, isVerbatim, KEPT_NEWLINE, mayHaveGeneratedWords, shownChildren } from './visible-text.ts';

/** Up to this many elements a page is cheap enough to read afresh for a snapshot, and to ask for all its CSS text. */
const SMALL_PAGE = 3000;
/** A changed class may restyle everything below it. In a larger subtree only visibility is checked again. */
const SMALL_SUBTREE = 500;
/** Reading recurses, so below this depth mere wrappers are passed through in a loop. */
const MAX_NESTING = 200;

interface CacheEntry {
  element: Element;
  parent: CacheEntry | undefined;
  children: CacheEntry[];
  /** The number of elements in its subtree. */
  count: number;
  /** How many readings lie around it. */
  nesting: number;
  depth: number;
  inherited: number;
  flow: Flow;
  visible: boolean;
  stale: false | 'self' | 'subtree';
  /** Each says whether something that raises no mutation has changed since. */
  probes?: (() => boolean)[];
}

export interface ReaderHooks {
  /** Hears of each shadow root, which an observer of the document does not see into. */
  enter?(root: ShadowRoot): void;
  listens(element: Element): boolean;
  /** Hears that the lines are up to date, and when that work began. */
  finished?(began: number): void;
  /** May put something before an element's own flow. */
  decorate?(element: Element, style: CSSStyleDeclaration): Control | undefined;
}

/** Animations and virtual lists rewrite these all the time, and nothing inside inherits them. */
const GEOMETRY = /(?<=^|;)\s*(?:top|left|right|bottom|width|height|transform|translate|opacity|z-index):[^;]*;?/g;

function onlyMoves({ target, attributeName, oldValue }: MutationRecord): boolean {
  if (attributeName !== 'style' || !isElement(target)) return false;
  const rest = (style: string | null) => (style ?? '').replace(GEOMETRY, '').trim();
  return rest(oldValue) === rest(unclobbered(target).getAttribute('style'));
}

export class PageReader {
  /** Elements read for the first time since this was last emptied, outermost ones only. */
  readonly newElements = new Set<Element>();
  readonly #hooks: ReaderHooks;
  #cache = new WeakMap<Element, CacheEntry>();
  #dependents = new WeakMap<Element, Set<Element>>();
  /** A hover may bring these in and take them away again without a mutation. */
  readonly #wereBeyondScrolling = new WeakSet<Element>();
  #root: CacheEntry | undefined;
  #lines: PageLine[] = [];
  #small = true;
  #viewport = '';

  constructor(hooks: ReaderHooks) {
    this.#hooks = hooks;
  }

  get isSmall(): boolean {
    return this.#small;
  }

  /** Brings the lines up to date with the mutations noted, and with `thorough` also with what raises none. */
  lines(sweep = true): PageLine[] {
    const element = pageRoot();
    const began = performance.now();
    if (this.#viewport !== `${innerWidth}x${innerHeight}` || this.#root?.element !== element) this.reset();
    if (!this.#root) {
      this.#viewport = `${innerWidth}x${innerHeight}`;
      this.#small = document.getElementsByTagName('*').length <= SMALL_PAGE;
    } else if (sweep) this.#sweep(this.#root);
    if (!this.#root || this.#root.stale) {
      forgetLabels();
      forgetGeneratedText();
      this.#root = this.#read(element, undefined, 0, 0, false, !this.#root);
      this.#lines = foldIntoLines(this.#root.flow, 0, element);
    }
    this.#hooks.finished?.(began);
    return this.#lines;
  }

  linesOf(element: Element): PageLine[] {
    if (element === document.documentElement) return this.#lines;
    const cached = this.#current(element);
    return cached ? foldIntoLines(cached.flow, cached.depth, element) : [];
  }

  controlOf(element: Element): Control | undefined {
    const first = this.#current(element)?.flow.find((entry) => isControl(entry) || entry instanceof PageLine);
    const candidate = first instanceof PageLine ? first.pieces[0] : first;
    return isControl(candidate) && candidate.element === element ? candidate : undefined;
  }

  hasRead(element: Element): boolean {
    return this.#cache.has(element);
  }

  /** Whether it could be seen when it was last read. */
  wasVisible(element: Element): boolean {
    return !!this.#cache.get(element)?.visible;
  }

  reset(): void {
    this.#cache = new WeakMap();
    this.#dependents = new WeakMap();
    this.#root = undefined;
    this.#lines = [];
  }

  noteMutation(record: MutationRecord): void {
    const { target } = record;
    const element = isElement(target) ? target : target instanceof ShadowRoot ? target.host : flatParent(target);
    if (!element) return;
    // A moved element has other ancestors, and so perhaps another look.
    for (const node of record.addedNodes) if (isElement(node)) this.#expire(this.#cache.get(node), 'subtree');
    const restyled = record.type === 'attributes' ? !onlyMoves(record) : shadowOf(element) !== null;
    const small = (this.#cache.get(element)?.count ?? 0) <= SMALL_SUBTREE || record.attributeName === 'disabled';
    this.invalidate(element, restyled && (small || record.type !== 'attributes') ? 'subtree' : 'self');
  }

  invalidate(element: Element, extent: 'self' | 'subtree' = 'self'): void {
    let cached: CacheEntry | undefined;
    // Inside something hidden, only the hidden element's own reading, or a name drawn from there, can change.
    for (let outer: Element | null = element; outer && !cached; outer = flatParent(outer)) {
      cached = this.#cache.get(outer);
      if (!cached) this.#expireDependents(outer);
    }
    this.#expire(cached, cached?.element === element ? extent : 'self');
  }

  /** Its reading, unless that is left over from before an ancestor was hidden. */
  #current(element: Element): CacheEntry | undefined {
    const cached = this.#cache.get(element);
    let outer = cached;
    while (outer?.parent?.children.includes(outer)) outer = outer.parent;
    return outer === this.#root ? cached : undefined;
  }

  #expire(cached: CacheEntry | undefined, extent: 'self' | 'subtree'): void {
    if (!cached) return;
    const wasStale = cached.stale;
    if (wasStale !== 'subtree') cached.stale = extent;
    if (wasStale) return;
    this.#expireDependents(cached.element);
    this.#expire(cached.parent, 'self');
  }

  #expireDependents(source: Element): void {
    const dependents = this.#dependents.get(source) ?? [];
    this.#dependents.delete(source);
    for (const dependent of dependents) this.#expire(this.#cache.get(dependent), 'self');
  }

  /** Says whether the element is visible. A visible child shows that it is, and saves asking. */
  #sweep(cached: CacheEntry): boolean {
    if (cached.stale === 'subtree') return false;
    let hasVisibleChild = false;
    for (const child of cached.children) hasVisibleChild = this.#sweep(child) || hasVisibleChild;
    const visible = (hasVisibleChild && cached.visible && !cached.stale) || isVisible(cached.element);
    if (visible !== cached.visible) this.#expire(cached, 'subtree');
    else if (cached.probes?.some((changed) => changed())) this.#expire(cached, 'self');
    return visible;
  }

  #read(
    element: Element,
    parent: CacheEntry | undefined,
    depth: number,
    inherited: number,
    force: boolean,
    inNew: boolean,
  ): CacheEntry {
    let cached = this.#cache.get(element);
    const sameSetting = cached?.depth === depth && cached.inherited === inherited && cached.parent === parent;
    if (cached && sameSetting && !cached.stale && !force) return cached;
    const deep = force || cached?.stale === 'subtree';
    const isNew = !cached;
    if (isNew && !inNew) this.newElements.add(element);
    const visible = isVisible(element);
    const fresh: CacheEntry = {
      element,
      parent,
      children: [],
      count: 1,
      nesting: (parent?.nesting ?? 0) + 1,
      depth,
      inherited,
      flow: [],
      visible,
      stale: false,
      probes: undefined,
    };
    // Children that are kept point at this object.
    cached = cached ? Object.assign(cached, fresh) : fresh;
    this.#cache.set(element, cached);
    cached.flow = this.#flowOf(cached, deep, isNew);
    return cached;
  }

  #flowOf(cached: CacheEntry, deep: boolean, isNew: boolean): Flow {
    const { element, inherited } = cached;
    const probe = (changed: () => boolean) => {
      cached.probes ??= [];
      cached.probes.push(changed);
    };
    const watch = <T>(measure: () => T): T => {
      const value = measure();
      probe(() => measure() !== value);
      return value;
    };
    const hiddenAs = cached.visible ? 'none' : watch(() => hiddenByStyle(element));
    if (hiddenAs === 'gone') return [];
    const tag = tagOf(element);
    const style = getComputedStyle(element);
    if (tag === 'br') return [isVerbatim(style) ? KEPT_NEWLINE : BREAK];
    const clips = style.overflow !== 'visible';
    const hiddenBy =
      (clips || isPositioned(style) || this.#wereBeyondScrolling.has(element)) &&
      watch(() => hiddenByLayout(element, style));
    if (hiddenBy === 'beyond scrolling') this.#wereBeyondScrolling.add(element);
    const waitsForHover = hiddenBy === 'beyond scrolling' && style.position === 'relative' && movesInOnHover(element);
    if ((hiddenBy && !waitsForHover && !holdsHiddenInput(element)) || isHiddenNativeField(element)) return [];
    const scrolled = clips && mayScroll(style) && watch(() => isScroller(element, style) && scrollPosition(element));
    const shadow = shadowOf(element);
    if (shadow) this.#hooks.enter?.(shadow);
    else if (tag.includes('-')) watch(() => shadowOf(element));

    const role = roleOf(element);
    const { traits, passed } = inherit(element, role, style, inherited, {
      isTransparent: hiddenAs === 'transparent',
      listens: this.#hooks.listens(element),
      mayBeHost: !!shadow || cached.nesting >= MAX_NESTING,
    });
    const content = (depth: number, inControl = traits.inControl): Flow => {
      let placed = false;
      const nodes =
        cached.nesting < MAX_NESTING
          ? shownChildren(element, style, shadow, () => {
              placed = true;
            })
          : [...withoutWrappers(element)];
      if (placed) probe(() => shownChildren(element, style).some((node, index) => node !== nodes[index]));
      const flow = flowOfChildren(nodes, style, depth, (node) => {
        const child = this.#read(node, cached, depth, passed | (inControl ? IN_CONTROL : 0), deep, isNew);
        cached.children.push(child);
        cached.count += child.count;
        return child.flow;
      });
      const isWorthAsking =
        mayHaveGeneratedWords(element, !!shadow, !!(inherited & BELOW_HOST)) ?? (this.#small || flow.length === 0);
      return isWorthAsking ? withGeneratedText(element, style, flow) : flow;
    };
    if (hiddenAs === 'invisible') return content(cached.depth);

    // Written out, since this is made for every element.
    const flow = flowOfElement({
      element,
      role,
      style,
      depth: cached.depth,
      disabled: traits.disabled,
      transparent: traits.transparent,
      inControl: traits.inControl,
      isInteractive: traits.isInteractive,
      hasOwnListener: traits.hasOwnListener,
      levelsBelowHandler: traits.levelsBelowHandler,
      inert: traits.inert,
      scrolled,
      content,
      dependsOn: (source) =>
        this.#dependents.set(source, (this.#dependents.get(source) ?? new Set<Element>()).add(element)),
      watchValue: (field) => void watch(() => fieldFingerprint(field)),
    });
    if (waitsForHover) return withState(flow, 'on hover');
    const decoration = this.#hooks.decorate?.(element, style);
    const [first] = flow;
    const hasItem =
      (first instanceof PageLine ? first.controls[0] : (isControl(first) && first) || undefined)?.element === element;
    return decoration && !hasItem ? [decoration, ...flow] : flow;
  }
}
