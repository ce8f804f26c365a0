// The DOM as it is drawn: through shadow roots, closed ones too, and slots.

const SHADOW_HOSTS = new Set(
  'article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span'.split(' '),
);

/** A form's fields shadow its properties: `<input name=id>` replaces `form.id`. So these go through the prototypes. */
const getter = <T>(prototype: object, name: string): ((node: Node) => T) => {
  const get = Object.getOwnPropertyDescriptor(prototype, name)?.get as (this: Node) => T;
  return (node) => get.call(node);
};
export const tagOf = getter<string>(Element.prototype, 'localName');
const firstChildOf = getter<Node | null>(Node.prototype, 'firstChild');
const nextSiblingOf = getter<Node | null>(Node.prototype, 'nextSibling');
const parentOf = getter<Node | null>(Node.prototype, 'parentNode');

/** The element with its own properties and methods in reach, even if it is such a form. Only for reading those. */
export function unclobbered<T extends Element>(element: T): T {
  if (!(element instanceof HTMLFormElement)) return element;
  return new Proxy<T>(element, {
    get(form, key) {
      const value: unknown = Reflect.get(HTMLFormElement.prototype, key, form);
      return typeof value === 'function' ? value.bind(form) : value;
    },
  });
}

/**
 * Frames of one origin share this world's object for a node, and it has the prototypes of the frame that touched it
 * first. Where that was another, no `instanceof` would hold, so a node of this document is given ours.
 */
function adoptPrototype(node: unknown): void {
  if (node instanceof Node || typeof node !== 'object' || !node) return;
  if ((node as Node).ownerDocument !== document) return;
  const kind: unknown = Reflect.get(globalThis, Object.getPrototypeOf(node)[Symbol.toStringTag]);
  if (typeof kind === 'function') Object.setPrototypeOf(node, kind.prototype);
}

export function isElement(node: unknown): node is Element {
  if (node instanceof Element) return true;
  adoptPrototype(node);
  return node instanceof Element;
}

/** Asking for a closed root is slow, and a built-in element that has children hardly gets one later. */
const withoutRoot = new WeakSet<Element>();
/** Missing in frames that take no content script. */
const closedRootOf = globalThis.chrome?.dom?.openOrClosedShadowRoot;

export function shadowOf(element: Element): ShadowRoot | null {
  const tag = tagOf(element);
  const isBuiltIn = SHADOW_HOSTS.has(tag);
  if (!isBuiltIn && !tag.includes('-')) return null;
  const open = element.shadowRoot;
  if (open || withoutRoot.has(element)) return open;
  const closed = (element instanceof HTMLElement && closedRootOf?.(element)) || null;
  if (!closed && isBuiltIn && firstChildOf(element)) withoutRoot.add(element);
  return closed;
}

export function childNodesOf(parent: Node): Node[] {
  const nodes: Node[] = [];
  for (let node = firstChildOf(parent); node; node = nextSiblingOf(node)) {
    adoptPrototype(node);
    nodes.push(node);
  }
  return nodes;
}

export function flatChildren(element: Element, shadow = shadowOf(element)): Node[] {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : childNodesOf(shadow ?? element);
}

export function flatParent(node: Node): Element | null {
  const parent = parentOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!isElement(parent)) return null;
  const slots = shadowOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The element itself, then each that is drawn around it. */
export function* selfAndAncestors(element: Element | null): Generator<Element> {
  for (let current = element; current; current = flatParent(current)) yield current;
}

export function closest(element: Element | null, selector: string): Element | undefined {
  return selfAndAncestors(element).find((candidate) => unclobbered(candidate).matches(selector));
}

export function encloses(outer: Element, inner: Element | null): boolean {
  return selfAndAncestors(inner).some((candidate) => candidate === outer);
}

/** `root` and every shadow root below it. */
export function* rootsIn(root: Document | ShadowRoot | Element): Generator<Document | ShadowRoot | Element> {
  yield root;
  for (const element of [
    ...(isElement(root) ? [root] : []),
    ...(isElement(root) ? unclobbered(root) : root).querySelectorAll('*'),
  ]) {
    const shadow = shadowOf(element);
    if (shadow) yield* rootsIn(shadow);
  }
}

export function queryDeep(selector: string, root: Document | Element = document): Element[] {
  return [...rootsIn(root)].flatMap((scope) => [
    ...(isElement(scope) ? unclobbered(scope) : scope).querySelectorAll(selector),
  ]);
}

export function elementAt(x: number, y: number): Element | null {
  let hit = document.elementFromPoint(x, y);
  for (let shadow = hit && shadowOf(hit); shadow; shadow = hit && shadowOf(hit)) {
    const root = shadow;
    // Over slotted text, elementFromPoint answers with the host.
    const inner = root.elementsFromPoint(x, y).find((element) => element.getRootNode() === root);
    if (!inner) break;
    hit = inner;
  }
  return hit;
}

export function focusedElement(): Element | null {
  let focused = document.activeElement;
  for (;;) {
    const inner = focused && shadowOf(focused)?.activeElement;
    if (!inner) return focused === document.body && !document.body?.isContentEditable ? null : focused;
    focused = inner;
  }
}

const FRAME_TAGS = new Set(['iframe', 'frame', 'object', 'embed']);

export function isFrameElement(element: Element | null): boolean {
  return !!element && FRAME_TAGS.has(tagOf(element));
}

/** After `document.open()` a document has no element at all, and reads as an empty one. */
export function rootElement(): Element {
  return document.documentElement ?? document.createElement('html');
}

export function pageRoot(): Element {
  return document.body ?? rootElement();
}

export function isRootElement(element: Element): boolean {
  return element === document.documentElement || element === document.body;
}
