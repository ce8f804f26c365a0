// What the worker and the scripts of both worlds agree on when they look for listeners.

export type ListenerScope = 'document' | 'new elements';

const POINTER_EVENTS = /^(?:click|dblclick|contextmenu|(?:mouse|pointer)(?:down|up|enter|over)|dragover|drop)$/;

/** A framework listens for everything on its root, on behalf of the elements inside. */
export function reactsToPointer(types: string[]): boolean {
  return types.some((type) => POINTER_EVENTS.test(type)) && !types.includes('compositionupdate');
}

export function listenerEvents(documentKey: string): Record<'begin' | 'part' | 'found', string> {
  const name = `tabwire-${documentKey}`;
  return { begin: `${name}-begin`, part: `${name}-part`, found: `${name}-found` };
}

/** In the same order in every world. */
export function elementsIn(part: Element | ShadowRoot): Element[] {
  if (part instanceof ShadowRoot) return [...part.querySelectorAll('*')];
  return [part, ...Element.prototype.querySelectorAll.call(part, '*')];
}
