// Wraps the browser's functions in the page's world, and takes the wrappers off again.
import { ownProperty } from '../../shared/inert.ts';

type Callable = (...args: never[]) => unknown;
/** Runs in place of the original function, which `call` calls. */
export type Wrapper<Self> = (call: (args: unknown[]) => unknown, args: unknown[], self: Self) => unknown;

const { apply, construct, defineProperty } = Reflect;
const undo: (() => void)[] = [];
let active = true;

export const isPatched = (): boolean => active;

/**
 * It works on property descriptors, so a getter that the page has put in a method's place neither runs nor is replaced.
 */
function wrap<Self>(
  owner: object | undefined,
  name: PropertyKey,
  part: 'value' | 'set',
  wrapper: Wrapper<Self>,
  trap: 'apply' | 'construct' = 'apply',
): void {
  const original: unknown = owner && ownProperty(owner, name)?.[part];
  if (!owner || typeof original !== 'function') return;
  const handler = {
    __proto__: null,
    ...(trap === 'apply'
      ? {
          apply: (target: Callable, self: Self, args: unknown[]) =>
            active ? wrapper((given) => apply(target, self, given), args, self) : apply(target, self, args),
        }
      : {
          construct: (target: Callable, args: unknown[], made: Callable) =>
            (active
              ? wrapper((given) => construct(target, given, made), args, made as Self)
              : construct(target, args, made)) as object,
        }),
  };
  const proxy = new Proxy(original as Callable, handler);
  const put = (value: unknown) => defineProperty(owner, name, { __proto__: null, [part]: value } as PropertyDescriptor);
  // If the page has replaced the wrapper since, its function stays.
  if (put(proxy)) undo.push(() => ownProperty(owner, name)?.[part] === proxy && put(original));
}

/** Wraps a method in a proxy, which keeps its name and length as they were. */
export function patch<Self extends object>(owner: Self | undefined, name: keyof Self, wrapper: Wrapper<Self>): void {
  wrap(owner, name, 'value', wrapper);
}

export function patchConstructor(name: keyof typeof globalThis, wrapper: Wrapper<unknown>): void {
  wrap(window, name, 'value', wrapper, 'construct');
}

export function patchSetter(owner: object, name: string, wrapper: Wrapper<unknown>): void {
  wrap(owner, name, 'set', wrapper);
}

/** A page may hold on to a proxy, which from now on only passes calls through. */
export function unpatchAll(): void {
  active = false;
  for (const restore of undo) restore();
}
