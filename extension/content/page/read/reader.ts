// Reads the page into lines. It caches the result for each element, so that reading again costs only what changed.

import { roleOf } from '../dom/roles.ts';
import { isScroller, mayScroll, scrollPosition } from '../dom/scrollers.ts';
import { flatParent, isElement, pageRoot, shadowOf, tagOf, unclobbered } from '../dom/tree.ts';
import { hiddenByLayout, hiddenByStyle, isPositioned, isVisible } from '../dom/visibility.ts';
import { forgetLabels } from './accessible-names.ts';
import { flowOfChildren, withGeneratedText, withoutWrappers } from './children.ts';
import { fieldFingerprint } from './control-state.ts';
import { holdsHiddenInput } from './editors.ts';
import { BELOW_HOST, IN_CONTROL, inherit, movesInOnHover } from './element-context.ts';
import { flowOfElement } from './element-lines.ts';
import { isHiddenNativeField } from './hints.ts';
import { BREAK, type Control, type Flow, foldIntoLines, isControl, PageLine, withState } from './lines.ts';
import { forgetGeneratedText, isVerbatim, KEPT_NEWLINE, mayHaveGeneratedWords, shownChildren } from './visible-text.ts';

/** A page with no more elements is read afresh for each snapshot, and has all its `::before` and `::after` checked. */
const SMALL_PAGE = 3000;
/**
 * A changed class may restyle the whole subtree, which is read again if it is this small. In a larger one, only
 * visibility is checked again.
 */
const SMALL_SUBTREE = 500;
/** Reading recurses. Below this depth, mere wrappers are skipped in a loop, so that the stack cannot overflow. */
const MAX_NESTING = 200;

interface CacheEntry {
  element: Element;
  parent: CacheEntry | undefined;
  children: CacheEntry[];
  /** The number of elements in its subtree. */
  count: number;
  /** Its depth in the tree of entries. `depth` is the indentation of its lines. */
  nesting: number;
  depth: number;
  inherited: number;
  flow: Flow;
  visible: boolean;
  stale: false | 'self' | 'subtree';
  /** Checks for changes that raise no mutation, such as a field's value or a scroll position. A sweep runs them. */
  probes?: (() => boolean)[];
}

export interface ReaderHooks {
  /** Called with each shadow root, since a MutationObserver on the document does not see into those. */
  enter?(root: ShadowRoot): void;
  listens(element: Element): boolean;
  /** Called when the lines are up to date, with the time at which the work began. */
  finished?(began: number): void;
  /** May give a control to put before an element's own flow. */
  decorate?(element: Element, style: CSSStyleDeclaration): Control | undefined;
}

/** Animations and virtual lists rewrite these properties all the time, and children inherit none of them. */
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
  /** A hover may move these into view and out again without a mutation, so they are checked in every sweep. */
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

  /**
   * Brings the lines up to date with the mutations so far. With `sweep`, it also walks the whole cache in search of
   * changes that raise no mutation, such as those of a `:hover` rule or a field's value.
   */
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
    // A moved element has new ancestors, and so may be styled differently.
    for (const node of record.addedNodes) if (isElement(node)) this.#expire(this.#cache.get(node), 'subtree');
    const restyled = record.type === 'attributes' ? !onlyMoves(record) : shadowOf(element) !== null;
    const small = (this.#cache.get(element)?.count ?? 0) <= SMALL_SUBTREE || record.attributeName === 'disabled';
    this.invalidate(element, restyled && (small || record.type !== 'attributes') ? 'subtree' : 'self');
  }

  invalidate(element: Element, extent: 'self' | 'subtree' = 'self'): void {
    let cached: CacheEntry | undefined;
    // An element inside a hidden one has no entry. Only the hidden ancestor, or a name taken from there, can change.
    for (let outer: Element | null = element; outer && !cached; outer = flatParent(outer)) {
      cached = this.#cache.get(outer);
      if (!cached) this.#expireDependents(outer);
    }
    this.#expire(cached, cached?.element === element ? extent : 'self');
  }

  /** The element's entry, unless that is left over from before an ancestor was hidden. */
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

  /** Expires the entries that have changed, and returns whether the element is visible. A visible child proves that. */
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
    // The object is reused, because cached children point to it as their parent.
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

    // The traits are copied one by one, since a spread would be slow for an object that is made for every element.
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
