// Reads a page's values, in the page's own world, without running any code of the page's: no getter, trap or hook.

const { apply, defineProperty, getOwnPropertyDescriptor, getPrototypeOf, setPrototypeOf } = Reflect;
const sourceOf = Function.prototype.toString;
/** The page may have replaced the global `Error`. */
const NativeError = getPrototypeOf(TypeError) as ErrorConstructor;
const { captureStackTrace } = NativeError as unknown as { captureStackTrace(holder: object): void };

export const isObject = (value: unknown): value is object =>
  (typeof value === 'object' && value !== null) || typeof value === 'function';

/** Only for an object that is no proxy. What the page has put on `Object.prototype` does not show through. */
export function ownProperty(object: object, key: PropertyKey): PropertyDescriptor | undefined {
  const found = getOwnPropertyDescriptor(object, key);
  if (found) setPrototypeOf(found, null);
  return found;
}

/** Whether the first look at a stack would call the page's `Error.prepareStackTrace`. */
export function hasStackHook(): boolean {
  const hook = ownProperty(NativeError, 'prepareStackTrace');
  return !!(hook?.get ?? hook?.value);
}

/** Runs `work` with a setting of `Error` changed. Undefined if the page has locked it. */
function withSetting<T>(key: string, value: unknown, work: () => T): T | undefined {
  const before = ownProperty(NativeError, key);
  if (!before || !defineProperty(NativeError, key, { __proto__: null, value } as PropertyDescriptor)) return undefined;
  try {
    return work();
  } finally {
    defineProperty(NativeError, key, before);
  }
}

export interface CapturedStack {
  stack?: string;
}

/** The stack from the caller on. It is costly only once `readStack` writes it out. */
export function captureStack(frames?: number): CapturedStack {
  const trace = { __proto__: null } as CapturedStack;
  if (frames) withSetting('stackTraceLimit', frames, () => captureStackTrace(trace));
  else captureStackTrace(trace);
  return trace;
}

export function readStack(trace: CapturedStack): string {
  const read = () => trace.stack;
  return (hasStackHook() ? withSetting('prepareStackTrace', undefined, read) : read()) ?? '';
}

const probes = {
  probe(): CapturedStack {
    const trace = { __proto__: null } as CapturedStack;
    captureStackTrace(trace);
    return trace;
  },
};

/** The language hides whether an object is a proxy, but V8 says so in the stack of a method that is called on it. */
function frameOn(receiver: object): string {
  const call = (): CapturedStack => apply(probes.probe, receiver, []);
  return readStack(withSetting('stackTraceLimit', 1, call) ?? call());
}

const PROXY_FRAME = /^.*\n +at Proxy\.probe /;
const ordinary = new WeakSet<object>();
let probeWorks = false;

/** If stacks cannot be read or do not tell, every object counts as a possible proxy. */
export function mayBeProxy(object: object): boolean {
  if (ordinary.has(object)) return false;
  probeWorks ||= PROXY_FRAME.test(frameOn(new Proxy({}, {})));
  const frame = probeWorks ? frameOn(object) : '';
  if (!frame.includes('probe ') || PROXY_FRAME.test(frame)) return true;
  ordinary.add(object);
  return false;
}

/** The object and its prototypes, as far as the first proxy. */
export function chainOf(object: object): object[] {
  const chain: object[] = [];
  for (let link: object | null = object; link && !mayBeProxy(link); link = getPrototypeOf(link))
    chain[chain.length] = link;
  return chain;
}

/** A bound function and a proxy also call themselves native, but have no name there. */
export function isNative(callable: unknown): callable is (...args: unknown[]) => unknown {
  return (
    typeof callable === 'function' &&
    /^function [\w .[\]]+\(\) \{ \[native code\] \}$/.test(apply(sourceOf, callable, []))
  );
}

/** The property that reading `key` would find. */
export function propertyOf(object: object, key: PropertyKey): PropertyDescriptor | undefined {
  for (let link: object | null = object; link && !mayBeProxy(link); link = getPrototypeOf(link)) {
    const found = ownProperty(link, key);
    if (found) return found;
  }
  return undefined;
}

/** What `value[key]` gives, or undefined if code of the page's would be asked. */
export function peek(value: unknown, key: PropertyKey): unknown {
  const found = isObject(value) ? propertyOf(value, key) : undefined;
  if (!found?.get) return found?.value;
  return isNative(found.get) ? attempt(found.get, value, []) : undefined;
}

function attempt(native: (...args: unknown[]) => unknown, self: unknown, args: unknown[]): unknown {
  try {
    return apply(native, self, args);
  } catch {
    return undefined;
  }
}

/**
 * The browser's own getter or method, whatever a subclass or an instance puts in its place.
 * It gives undefined for a value of another kind, and if the page had replaced it on the prototype.
 */
export function builtIn<Owner extends object, Key extends keyof Owner>(
  prototype: Owner | undefined,
  key: Key,
): Owner[Key] extends (...args: infer Args) => infer Result
  ? (self: unknown, ...args: Args) => Result | undefined
  : (self: unknown) => Owner[Key] | undefined;
export function builtIn(prototype: object | undefined, key: PropertyKey) {
  const found = prototype && ownProperty(prototype, key);
  const native: unknown = found?.get ?? found?.value;
  return isNative(native) ? (self: unknown, ...args: unknown[]) => attempt(native, self, args) : () => undefined;
}
