// The open shadow roots that the reader has met. Finding them anew would take a walk over every element.
const known = new WeakSet<ShadowRoot>();
const roots = new Set<WeakRef<ShadowRoot>>();

export function noteShadowRoot(root: ShadowRoot): void {
  if (root.mode !== 'open' || known.has(root)) return;
  known.add(root);
  roots.add(new WeakRef(root));
}

export function* openShadowRoots(): Generator<ShadowRoot> {
  for (const each of roots) {
    const root = each.deref();
    if (!root) roots.delete(each);
    else if (root.isConnected) yield root;
  }
}
