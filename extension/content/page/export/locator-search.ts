// Finds a Playwright locator that leads to one element and to no other, as the page stands now.
import type { LocatorLink, SpecLocator, SpecQuery } from '../../../shared/export/model.ts';
import { isRootElement, tagOf, unclobbered } from '../dom/tree.ts';
import { findsOnly, matches, type SearchRoot } from './matching.ts';
import { ariaRole, domAncestors, isInAriaTree, isVisibleToPlaywright } from './playwright-aria.ts';
import { cssQueries, itemLinks, type LocatorOptions, userFacingQueries } from './queries.ts';

const ANCESTORS = 14;
/** Each try searches the whole page, so their number is limited. */
const TRIES = 40;
const NAMEABLE_CONTAINERS =
  /^(?:\w*dialog|region|form|group|navigation|tabpanel|table|grid|list|listbox|menu|toolbar|radiogroup|tree|article)$/;
/** A page has few elements with these roles, so the role alone may find one. */
const RARE_ROLES =
  /^(?:\w*dialog|alert|status|log|main|navigation|banner|contentinfo|complementary|search|searchbox|menu|menubar|listbox|table|grid|tree|tablist|tabpanel|tooltip|progressbar)$/;

const once = <T>(make: () => Iterable<T>): (() => T[]) => {
  let made: T[] | undefined;
  return () => (made ??= [...make()]);
};

const isByIdOrAttribute = (query: SpecQuery): boolean => query.by === 'css' && /^#|=/.test(query.value);

function roleQueries(element: Element, only?: RegExp): SpecQuery[] {
  const role = ariaRole(element);
  return role && (!only || only.test(role)) && isInAriaTree(element) ? [{ by: 'role', role }] : [];
}

function isOneOfSeveral(element: Element): boolean {
  const { previousElementSibling, nextElementSibling, classList } = unclobbered(element);
  const isAlike = (other: Element | null) =>
    other && tagOf(other) === tagOf(element) && unclobbered(other).classList[0] === classList[0];
  return (
    /^(?:row|listitem|article)$/.test(ariaRole(element) ?? '') ||
    [previousElementSibling, nextElementSibling].some(isAlike)
  );
}

/** How the row or card around a step's target was located. Assertions inside it try the same way first. */
const itemsActedIn = new WeakMap<Element, LocatorLink>();

class LocatorSearch {
  readonly #element: Element;
  readonly #options: LocatorOptions;
  readonly #ancestors: Element[];
  readonly #userFacing = once(() => userFacingQueries(this.#element, this.#options));
  readonly #css = once(() => cssQueries(this.#element, this.#options));
  readonly #anchors = new Map<Element, LocatorLink | undefined>();
  #tries = TRIES;

  constructor(element: Element, options: LocatorOptions) {
    this.#element = element;
    this.#options = options;
    this.#ancestors = [...domAncestors(element).drop(1).take(ANCESTORS)].filter((outer) => !isRootElement(outer));
  }

  /** Tries the kinds of locator in turn, from the most readable to the least. */
  unique(): SpecLocator | undefined {
    const element = this.#element;
    const kinds = () => [...roleQueries(element), ...this.#css()];
    const named = () => this.#css().filter(isByIdOrAttribute);
    return (
      this.#anywhere(this.#userFacing()) ??
      this.#anywhere(roleQueries(element, RARE_ROLES)) ??
      this.#scoped(this.#userFacing()) ??
      this.#anywhere(named()) ??
      this.#asItem() ??
      this.#scoped(kinds()) ??
      this.#anywhere(kinds())
    );
  }

  noteItems(): void {
    for (const [outer, link] of this.#anchors) if (link?.hasText || link?.has) itemsActedIn.set(outer, link);
  }

  /** The last resort: by its index among its matches, within the nearest ancestor that can be located. */
  byIndex(): SpecLocator {
    const element = this.#element;
    const byTag: SpecQuery = { by: 'css', value: CSS.escape(tagOf(element)) };
    this.#tries = TRIES / 2;
    const around = this.#ancestors.find((outer) => this.#anchor(outer));
    const anchor = around && this.#anchor(around);
    for (const query of [...this.#userFacing(), ...roleQueries(element), ...this.#css(), byTag]) {
      const link: LocatorLink = {
        query,
        visible: (query.by !== 'role' && isVisibleToPlaywright(element)) || undefined,
      };
      const nth = [...matches(around ?? document, link)].indexOf(element);
      if (nth >= 0) return [...(anchor ? [anchor] : []), { ...link, nth }];
    }
    return [{ query: byTag }];
  }

  #linkIn(scope: SearchRoot, links: Iterable<LocatorLink>, element: Element): LocatorLink | undefined {
    for (const link of links) {
      if (scope === document && this.#tries-- <= 0) return undefined;
      const needsNoFilter = link.query.by === 'role' || !isVisibleToPlaywright(element);
      const narrow: LocatorLink = needsNoFilter ? link : { ...link, visible: true };
      if (!findsOnly(scope, narrow, element)) continue;
      return narrow === link || findsOnly(scope, link, element) ? link : narrow;
    }
    return undefined;
  }

  #anywhere(queries: SpecQuery[]): SpecLocator | undefined {
    const link = this.#linkIn(document, asLinks(queries), this.#element);
    return link && [link];
  }

  /** Two links: an ancestor that can be located, and the element within it. */
  #scoped(queries: SpecQuery[]): SpecLocator | undefined {
    for (const outer of this.#ancestors) {
      const link = this.#linkIn(outer, asLinks(queries), this.#element);
      if (!link) return undefined;
      const anchor = this.#anchor(outer);
      if (anchor) return [anchor, link];
    }
    return undefined;
  }

  #asItem(): SpecLocator | undefined {
    const link = this.#linkIn(document, this.#itemLinks(this.#element), this.#element);
    return link && [link];
  }

  *#itemLinks(item: Element): Generator<LocatorLink> {
    const known = itemsActedIn.get(item);
    const { assertedText } = this.#options;
    if (known && !(assertedText && (known.hasText ?? known.has)?.source.includes(assertedText))) yield known;
    const byClass = () =>
      cssQueries(item, this.#options).find((query) => query.by === 'css' && !isByIdOrAttribute(query));
    const kind = roleQueries(item)[0] ?? byClass();
    if (kind && (item === this.#element || isOneOfSeveral(item)))
      yield* itemLinks(item, kind, this.#options, item === this.#element ? undefined : this.#element);
  }

  /** A locator link that finds this ancestor and nothing else. */
  #anchor(outer: Element): LocatorLink | undefined {
    if (!this.#anchors.has(outer)) this.#anchors.set(outer, this.#linkIn(document, this.#anchorLinks(outer), outer));
    return this.#anchors.get(outer);
  }

  *#anchorLinks(outer: Element): Generator<LocatorLink> {
    const options = this.#options;
    const isNamed = NAMEABLE_CONTAINERS.test(ariaRole(outer) ?? '') || unclobbered(outer).hasAttribute('data-testid');
    if (isNamed)
      yield* asLinks(userFacingQueries(outer, options).filter(({ by }) => by === 'role' || by === 'test id'));
    yield* asLinks(roleQueries(outer, RARE_ROLES));
    const markup = [...cssQueries(outer, options)];
    if (isOneOfSeveral(outer)) yield* this.#itemLinks(outer);
    yield* asLinks(markup.filter(isByIdOrAttribute));
    // A class is not used for an item of a list, since the next run may have a second item with that class.
    const isSection = unclobbered(outer).matches('form,header,footer,nav,aside,thead,tbody,tfoot,ul,ol');
    if (isSection || (!isOneOfSeveral(outer) && !ariaRole(outer)))
      yield* asLinks(
        markup.filter((query) => !isByIdOrAttribute(query)).slice(isSection ? -1 : 0, isSection ? undefined : 1),
      );
  }
}

function* asLinks(queries: Iterable<SpecQuery>): Generator<LocatorLink> {
  for (const query of queries) yield { query };
}

/** Playwright cannot look into a closed shadow root. */
export function isOutsideClosedRoots(element: Element): boolean {
  return !domAncestors(element).some(
    ({ parentNode }) => parentNode instanceof ShadowRoot && parentNode.mode === 'closed',
  );
}

const rootLocator = (element: Element): SpecLocator => [{ query: { by: 'css', value: tagOf(element) } }];

/** Undefined if only an index would find the element. */
export function locateByName(element: Element, options: LocatorOptions): SpecLocator | undefined {
  return isRootElement(element) ? rootLocator(element) : new LocatorSearch(element, options).unique();
}

export function locate(element: Element, options: LocatorOptions): SpecLocator {
  if (isRootElement(element)) return rootLocator(element);
  for (const search of [
    new LocatorSearch(element, options),
    new LocatorSearch(element, { ...options, allowsUnstableText: true }),
  ]) {
    const locator = search.unique();
    search.noteItems();
    if (locator) return locator;
  }
  return new LocatorSearch(element, options).byIndex();
}
