// Runs in the page's world: finds the React or Vue components around an element, as their dev builds record them.

export interface Component {
  name: string;
  /** Where the framework names the file itself. */
  file?: string;
  /** Else, the stack of the place where this component rendered the element, or the component below it. */
  stack?: string;
}

export interface Found {
  framework: string;
  /** Innermost first. */
  components: Component[];
  /** Such as `onClick`. React listens at the root and calls these itself. */
  handlers: string[];
}

interface Named {
  name?: string;
  displayName?: string;
  __name?: string;
  __file?: string;
  render?: Named;
  type?: Named;
}

interface Fiber {
  type?: Named | string;
  name?: string;
  return?: Fiber;
  memoizedProps?: Record<string, unknown>;
  _debugOwner?: Fiber;
  _debugStack?: Error;
  _debugSource?: { fileName: string; lineNumber: number };
}

interface VueInstance {
  type?: Named;
  $options?: Named;
  parent?: VueInstance;
  $parent?: VueInstance;
}

const MAX_COMPONENTS = 8;

function nameOf(type: Named | string | undefined): string {
  if (!type || typeof type === 'string') return '';
  return type.displayName || type.name || type.__name || nameOf(type.render ?? type.type);
}

function fromReact(start: Fiber): Found {
  const components: Component[] = [];
  for (let fiber = start; fiber._debugOwner && components.length < MAX_COMPONENTS; fiber = fiber._debugOwner) {
    const { _debugOwner: owner, _debugSource: source, _debugStack: trace } = fiber;
    components.push({
      name: nameOf(owner.type) || owner.name || 'Anonymous',
      file: source && `${source.fileName}:${source.lineNumber}`,
      stack: trace?.stack,
    });
  }
  // A production build keeps no owners, only parents.
  for (
    let fiber = components.length === 0 ? start.return : undefined;
    fiber && components.length < 3;
    fiber = fiber.return
  ) {
    if (nameOf(fiber.type)) components.push({ name: nameOf(fiber.type) });
  }
  const handlers = Object.entries(start.memoizedProps ?? {}).filter(
    ([name, value]) => /^on[A-Z]/.test(name) && typeof value === 'function',
  );
  return { framework: 'React', components, handlers: handlers.map(([name]) => name) };
}

function fromVue(start: VueInstance): Found {
  const components: Component[] = [];
  for (
    let instance: VueInstance | undefined = start;
    instance && components.length < MAX_COMPONENTS;
    instance = instance.parent ?? instance.$parent
  ) {
    const options = instance.type ?? instance.$options ?? {};
    components.push({
      name: options.name || options.__name || /([^/\\]+)\.vue$/.exec(options.__file ?? '')?.[1] || 'Anonymous',
      file: options.__file,
    });
  }
  return { framework: 'Vue', components, handlers: [] };
}

export default function findComponents(element: Element): Found | undefined {
  for (let node: Element | null = element; node; node = node.parentElement) {
    const own = node as unknown as Record<string, unknown>;
    const fiberKey = Object.keys(node).find((key) => key.startsWith('__reactFiber$'));
    if (fiberKey) return fromReact(own[fiberKey] as Fiber);
    const instance = own.__vueParentComponent ?? own.__vue__;
    if (instance) return fromVue(instance as VueInstance);
  }
  return undefined;
}
