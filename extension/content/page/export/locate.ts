// Finds a Playwright locator that leads to one element and to no other, as the page stands now.
import type { LocatorLink, SpecLocator, SpecQuery } from '../../../shared/export/model.ts';
import { tagOf, unshadowed } from '../dom/tree.ts';
import { isRootElement } from '../dom/visibility.ts';
import { ariaRole, isInAriaTree, isVisible, outward } from './aria.ts';
import { findsOnly, matches, type Scope } from './matching.ts';
import { type Asking, itemHops, markupQueries, spokenQueries } from './queries.ts';

const ANCESTORS = 14;
/** Each try is a search of the page, so a locator gets only so many. */
const TRIES = 40;
const NAMED_BY_AUTHOR =
  /^(?:\w*dialog|region|form|group|navigation|tabpanel|table|grid|list|listbox|menu|toolbar|radiogroup|tree|article)$/;
/** A page has few of these, so that the role alone may say which is meant. */
const RARE =
  /^(?:\w*dialog|alert|status|log|main|navigation|banner|contentinfo|complementary|search|searchbox|menu|menubar|listbox|table|grid|tree|tablist|tabpanel|tooltip|progressbar)$/;

const once = <T>(make: () => Iterable<T>): (() => T[]) => {
  let made: T[] | undefined;
  return () => (made ??= [...make()]);
};

function roleQueries(element: Element, only?: RegExp): SpecQuery[] {
  const role = ariaRole(element);
  return role && (!only || only.test(role)) && isInAriaTree(element) ? [{ by: 'role', role }] : [];
}

function isOneOfSeveral(element: Element): boolean {
  const { previousElementSibling, nextElementSibling, classList } = unshadowed(element);
  const isAlike = (other: Element | null) =>
    other && tagOf(other) === tagOf(element) && unshadowed(other).classList[0] === classList[0];
  return (
    /^(?:row|listitem|article)$/.test(ariaRole(element) ?? '') ||
    [previousElementSibling, nextElementSibling].some(isAlike)
  );
}

/** How the row or card around a step's target was found. The same way is the first to try for what happens in it. */
const itemsActedIn = new WeakMap<Element, LocatorLink>();

class Search {
  readonly #element: Element;
  readonly #asking: Asking;
  readonly #ancestors: Element[];
  readonly #spoken = once(() => spokenQueries(this.#element, this.#asking));
  readonly #markup = once(() => markupQueries(this.#element, this.#asking));
  readonly #anchors = new Map<Element, LocatorLink | undefined>();
  #tries = TRIES;

  constructor(element: Element, asking: Asking) {
    this.#element = element;
    this.#asking = asking;
    this.#ancestors = [...outward(element).drop(1).take(ANCESTORS)].filter((outer) => !isRootElement(outer));
  }

  unique(): SpecLocator | undefined {
    const element = this.#element;
    const kinds = () => [...roleQueries(element), ...this.#markup()];
    const named = () => this.#markup().filter((query) => query.by === 'css' && /^#|=/.test(query.value));
    return (
      this.#anywhere(this.#spoken()) ??
      this.#anywhere(roleQueries(element, RARE)) ??
      this.#scoped(this.#spoken()) ??
      this.#anywhere(named()) ??
      this.#asItem() ??
      this.#scoped(kinds()) ??
      this.#anywhere(kinds())
    );
  }

  noteItems(): void {
    for (const [outer, hop] of this.#anchors) if (hop?.hasText || hop?.has) itemsActedIn.set(outer, hop);
  }

  /** By its place among its like, within the nearest thing that can be named. */
  counted(): SpecLocator {
    const element = this.#element;
    const byTag: SpecQuery = { by: 'css', value: CSS.escape(tagOf(element)) };
    this.#tries = TRIES / 2;
    const around = this.#ancestors.find((outer) => this.#anchor(outer));
    const anchor = around && this.#anchor(around);
    for (const query of [...this.#spoken(), ...roleQueries(element), ...this.#markup(), byTag]) {
      const hop: LocatorLink = { query, visible: (query.by !== 'role' && isVisible(element)) || undefined };
      const nth = [...matches(around ?? document, hop)].indexOf(element);
      if (nth >= 0) return [...(anchor ? [anchor] : []), { ...hop, nth }];
    }
    return [{ query: byTag }];
  }

  #hopIn(scope: Scope, hops: Iterable<LocatorLink>, element: Element): LocatorLink | undefined {
    for (const hop of hops) {
      if (scope === document && this.#tries-- <= 0) return undefined;
      const needsNoFilter = hop.query.by === 'role' || !isVisible(element);
      const narrow: LocatorLink = needsNoFilter ? hop : { ...hop, visible: true };
      if (!findsOnly(scope, narrow, element)) continue;
      return narrow === hop || findsOnly(scope, hop, element) ? hop : narrow;
    }
    return undefined;
  }

  #anywhere(queries: SpecQuery[]): SpecLocator | undefined {
    const hop = this.#hopIn(document, asHops(queries), this.#element);
    return hop && [hop];
  }

  #scoped(queries: SpecQuery[]): SpecLocator | undefined {
    for (const outer of this.#ancestors) {
      const hop = this.#hopIn(outer, asHops(queries), this.#element);
      if (!hop) return undefined;
      const anchor = this.#anchor(outer);
      if (anchor) return [anchor, hop];
    }
    return undefined;
  }

  #asItem(): SpecLocator | undefined {
    const hop = this.#hopIn(document, this.#itemHops(this.#element), this.#element);
    return hop && [hop];
  }

  *#itemHops(item: Element): Generator<LocatorLink> {
    const known = itemsActedIn.get(item);
    const { without } = this.#asking;
    if (known && !(without && (known.hasText ?? known.has)?.source.includes(without))) yield known;
    const byClass = () =>
      markupQueries(item, this.#asking).find((query) => query.by === 'css' && !/^#|=/.test(query.value));
    const kind = roleQueries(item)[0] ?? byClass();
    if (kind && (item === this.#element || isOneOfSeveral(item)))
      yield* itemHops(item, kind, this.#asking, item === this.#element ? undefined : this.#element);
  }

  /** What finds an ancestor by itself. */
  #anchor(outer: Element): LocatorLink | undefined {
    if (!this.#anchors.has(outer)) this.#anchors.set(outer, this.#hopIn(document, this.#anchorHops(outer), outer));
    return this.#anchors.get(outer);
  }

  *#anchorHops(outer: Element): Generator<LocatorLink> {
    const asking = this.#asking;
    const isNamed = NAMED_BY_AUTHOR.test(ariaRole(outer) ?? '') || unshadowed(outer).hasAttribute('data-testid');
    if (isNamed) yield* asHops(spokenQueries(outer, asking).filter(({ by }) => by === 'role' || by === 'test id'));
    yield* asHops(roleQueries(outer, RARE));
    const markup = [...markupQueries(outer, asking)];
    const isName = (query: SpecQuery) => query.by === 'css' && /^#|=/.test(query.value);
    if (isOneOfSeveral(outer)) yield* this.#itemHops(outer);
    yield* asHops(markup.filter(isName));
    // A class is no proof against a second row, which the next run may have.
    const isSection = unshadowed(outer).matches('form,header,footer,nav,aside,thead,tbody,tfoot,ul,ol');
    if (isSection || (!isOneOfSeveral(outer) && !ariaRole(outer)))
      yield* asHops(markup.filter((query) => !isName(query)).slice(isSection ? -1 : 0, isSection ? undefined : 1));
  }
}

function* asHops(queries: Iterable<SpecQuery>): Generator<LocatorLink> {
  for (const query of queries) yield { query };
}

/** Playwright cannot look into a closed shadow root. */
export function isInReach(element: Element): boolean {
  return !outward(element).some(({ parentNode }) => parentNode instanceof ShadowRoot && parentNode.mode === 'closed');
}

const rootLocator = (element: Element): SpecLocator => [{ query: { by: 'css', value: tagOf(element) } }];

/** Undefined where only counting would find it. */
export function locateByName(element: Element, asking: Asking): SpecLocator | undefined {
  return isRootElement(element) ? rootLocator(element) : new Search(element, asking).unique();
}

export function locate(element: Element, asking: Asking): SpecLocator {
  if (isRootElement(element)) return rootLocator(element);
  for (const search of [new Search(element, asking), new Search(element, { ...asking, asItIs: true })]) {
    const locator = search.unique();
    search.noteItems();
    if (locator) return locator;
  }
  return new Search(element, asking).counted();
}
