// Reads how the document looks now.
import { ofDevServers } from '../../../shared/dev-servers.ts';
import type { LayoutFault } from '../../../shared/layout-faults.ts';
import { findFaults, viewportWidth } from '../audit/layout-faults.ts';
import { pageScroller } from '../dom/scrollers.ts';
import type { Walk } from '../dom/timing.ts';
import { runningAnimations } from '../dom/timing.ts';
import { flatChildren, isElement, rootElement, shadowOf, tagOf, unclobbered } from '../dom/tree.ts';
import { DEV_TOOLBARS } from '../read/visible-text.ts';
import { type Appearance, type ElementRecord, hash } from './appearance.ts';
import { noteAnimated, noteStates, scriptedParts } from './non-edit-changes.ts';
import { readValues } from './properties.ts';
import { type Declarations, listDeclarations, uncomparedIn } from './rules.ts';

const MAX_ELEMENTS = 8000;
const NOT_COMPARED = [
  'head,script,style,link,template,noscript,br',
  DEV_TOOLBARS,
  ...ofDevServers('overlayHost'),
  ...ofDevServers('overlayFrame'),
].join();
const PICTURE = /\.(?:svg|png|jpe?g|gif|webp|avif|woff2?|[ot]tf)$/i;
const OF_SHAPES = 'd points x y x1 y1 x2 y2 cx cy r rx ry viewBox href xlink:href stop-color'.split(' ');
const OF_OTHERS: Record<string, string[]> = {
  img: ['src', 'srcset'],
  video: ['poster'],
  input: ['placeholder'],
  textarea: ['placeholder'],
};
const LABELLED_BY_VALUE = 'input:is([type=submit],[type=button],[type=reset])';
/** These addresses are new with each load. */
const PER_LOAD_ADDRESS = /blob:[^"]+|[?&]t=\d{13}/g;

/** The appearance, with the live elements and rules behind it. */
export interface Survey {
  appearance: Appearance;
  nodes: Map<Element, ElementRecord>;
  declarations: Declarations;
  faults: LayoutFault<Element>[];
}

export const mediaNow = (): string => `${viewportWidth()} ${matchMedia('(prefers-color-scheme: dark)').matches}`;

function fileSizes(): Pick<Appearance, 'sources' | 'pictures'> {
  const entries = ['navigation', 'resource'].flatMap((type) => performance.getEntriesByType(type));
  const sizes = { sources: {}, pictures: {} };
  for (const { name, initiatorType, decodedBodySize } of entries as PerformanceResourceTiming[]) {
    const path = name.replace(/[?#].*/, '');
    const kind =
      PICTURE.test(path) && /^(?:img|css)$/.test(initiatorType)
        ? 'pictures'
        : /^(?:navigation|link|script|css)$/.test(initiatorType) && 'sources';
    if (kind && decodedBodySize > 0) Object.assign(sizes[kind], { [path]: decodedBodySize });
  }
  return sizes;
}

function keyframesOf(animations: Animation[]): Appearance['keyframes'] {
  const named = animations.filter((animation) => animation instanceof CSSAnimation).reverse();
  const hashOf = ({ effect }: Animation) => hash(JSON.stringify((effect as KeyframeEffect).getKeyframes()));
  return Object.fromEntries(named.map((animation) => [animation.animationName, hashOf(animation)]));
}

/** The attributes that change what is drawn, though no style follows them. */
function shownAttributes(element: Element): string {
  const own = unclobbered(element);
  if (own.matches(LABELLED_BY_VALUE)) return own.getAttribute('value') ?? '';
  const names = element instanceof SVGElement ? OF_SHAPES : (OF_OTHERS[tagOf(element)] ?? []);
  return names
    .map((name) => own.getAttribute(name) ?? '')
    .join('')
    .replace(PER_LOAD_ADDRESS, '');
}

class Surveyor {
  readonly nodes = new Map<Element, ElementRecord>();
  readonly roots: (Document | ShadowRoot)[] = [document];
  readonly rows: string[][] = [];
  readonly #rowNumbers = new Map<string, number>();

  *visit(element: Element): Walk<ElementRecord> {
    yield;
    const own = unclobbered(element);
    const tag = tagOf(element);
    const hashOf = (text: string | null) => (text ? hash(text) : undefined);
    const [id, classes] = [hashOf(own.getAttribute('id')), hashOf(own.getAttribute('class'))];
    const style = getComputedStyle(element);
    const isHidden = style.display === 'none';
    const styles = isHidden ? { '': this.#row(['none']) } : this.#stylesOf(element, style);
    const node: ElementRecord = { tag, id, classes, content: hash(tag), styles, ...scriptedParts(element) };
    this.nodes.set(element, node);
    if (isHidden) return Object.assign(node, { isHidden });
    // Unlike a bounding box, these stay the same when the page is scrolled or a transform is animated.
    if (own instanceof HTMLElement) {
      node.place = hash(`${own.offsetLeft} ${own.offsetTop}`);
      node.size = hash(`${own.offsetWidth} ${own.offsetHeight}`);
      const hiddenWidth = /^(?:auto|scroll)$/.test(style.overflowX) ? own.scrollWidth - own.clientWidth : 0;
      if (hiddenWidth > 1 && element !== pageScroller()) node.hiddenWidth = hiddenWidth;
    }
    const shadow = shadowOf(element);
    if (shadow) this.roots.push(shadow);
    let text = shownAttributes(element);
    const isFolded = element instanceof HTMLDetailsElement && !element.open;
    for (const child of flatChildren(element, shadow)) {
      if (child instanceof Text) text += child.data.trim();
      if (!isElement(child) || this.nodes.size >= MAX_ELEMENTS || unclobbered(child).matches(NOT_COMPARED)) continue;
      if (isFolded && tagOf(child) !== 'summary') continue;
      const inner = yield* this.visit(child);
      node.children ??= [];
      node.children.push(inner);
      node.content = hash(`${inner.content}`, node.content);
    }
    return Object.assign(node, { text: hashOf(text), content: hash(text, node.content) });
  }

  #stylesOf(element: Element, style: CSSStyleDeclaration): ElementRecord['styles'] {
    const own = unclobbered(element);
    const styles: ElementRecord['styles'] = { '': this.#row(readValues(style, own.computedStyleMap())) };
    for (const pseudo of element instanceof HTMLElement ? ['::before', '::after'] : []) {
      const its = getComputedStyle(element, pseudo);
      if (!/^(?:none|normal)$/.test(its.content) && its.display !== 'none') styles[pseudo] = this.#row(readValues(its));
    }
    if (style.display === 'list-item' && style.listStyleType !== 'none')
      styles['::marker'] = this.#row(readValues(getComputedStyle(element, '::marker')));
    if (own.hasAttribute('placeholder'))
      styles['::placeholder'] = this.#row(readValues(getComputedStyle(element, '::placeholder')));
    return styles;
  }

  #row(values: string[]): number {
    const key = values.join('\n');
    const known = this.#rowNumbers.get(key);
    if (known !== undefined) return known;
    this.#rowNumbers.set(key, this.rows.length);
    return this.rows.push(values.map((value) => value.replace(PER_LOAD_ADDRESS, ''))) - 1;
  }
}

export function* survey(): Walk<Survey> {
  const surveyor = new Surveyor();
  const { nodes, roots, rows } = surveyor;
  const setting = { media: mediaNow(), height: innerHeight, scroll: `${scrollX} ${scrollY}` };
  // One that ends during the walk has still been read halfway.
  const animations = runningAnimations(roots);
  const root = yield* surveyor.visit(rootElement());
  noteAnimated([...animations, ...runningAnimations(roots)], nodes);
  yield* noteStates(roots, nodes);
  const declarations = yield* listDeclarations(roots);
  const { faults } = yield* findFaults('without scrolling');
  for (const { kind, subject, by } of faults) {
    for (const node of [nodes.get(subject), by && nodes.get(by)])
      if (node) node.faults = [...(node.faults ?? []), kind];
  }
  const appearance: Appearance = {
    ...setting,
    pageWidth: pageScroller().scrollWidth,
    timeOrigin: performance.timeOrigin,
    root,
    rows,
    rules: Object.fromEntries(declarations.entries().map(([selector, its]) => [selector, [...its.keys()]])),
    uncompared: uncomparedIn(declarations),
    keyframes: keyframesOf(animations),
    ...fileSizes(),
    isPartial: nodes.size >= MAX_ELEMENTS,
  };
  return { appearance, nodes, declarations, faults };
}
