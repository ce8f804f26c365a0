import { unclobbered } from '../dom/tree.ts';

/** Where elements were scrolled to before an audit moved them. */
export class ScrollPositions {
  readonly #kept = new Map<Element, { left: number; top: number }>();

  keep(elements: Iterable<Element>): void {
    for (const element of elements) {
      const { scrollLeft: left, scrollTop: top } = unclobbered(element);
      if (!this.#kept.has(element)) this.#kept.set(element, { left, top });
    }
  }

  restore(): void {
    for (const [element, { left, top }] of this.#kept) {
      const own = unclobbered(element);
      if (own.scrollLeft !== left || own.scrollTop !== top) own.scrollTo({ left, top, behavior: 'instant' });
    }
  }
}
