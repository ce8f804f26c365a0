// Walks the flat tree: the DOM as it is rendered, through slots and shadow roots, closed ones too.

const SHADOW_HOSTS = new Set(
  'article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span'.split(' '),
);

/** Reads a property through its prototype, which DOM clobbering cannot replace (see `unclobbered`). */
const getter = <T>(prototype: object, name: string): ((node: Node) => T) => {
  const get = Object.getOwnPropertyDescriptor(prototype, name)?.get as (this: Node) => T;
  return (node) => get.call(node);
};
export const tagOf = getter<string>(Element.prototype, 'localName');
const firstChildOf = getter<Node | null>(Node.prototype, 'firstChild');
const nextSiblingOf = getter<Node | null>(Node.prototype, 'nextSibling');
const parentOf = getter<Node | null>(Node.prototype, 'parentNode');

/**
 * Guards against DOM clobbering: in a form with `<input name=id>`, `form.id` is that input. For a form this gives a
 * proxy with the real properties and methods. Use it only to reach those, since the proxy is not the node.
 */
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
 * Frames of one origin share one JavaScript object for a node, with the prototype of the frame that touched it first.
 * If that was another frame, `instanceof` fails here, so a node of this document is given this frame's prototype.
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

/**
 * Elements found to have no shadow root. Asking is slow, and a built-in element with children seldom gets one later.
 */
const withoutRoot = new WeakSet<Element>();
/** Missing in frames where Chrome runs no content script. */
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

/** The element itself, then its ancestors in the flat tree. */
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
    // Over slotted text, `elementFromPoint` would answer with the host.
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

/** After `document.open()` a document has no root element, so an empty one stands in. */
export function rootElement(): Element {
  return document.documentElement ?? document.createElement('html');
}

export function pageRoot(): Element {
  return document.body ?? rootElement();
}

export function isRootElement(element: Element): boolean {
  return element === document.documentElement || element === document.body;
}
