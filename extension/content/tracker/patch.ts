import { ownProperty } from '../../shared/inert.ts';

type Callable = (...args: never[]) => unknown;
export type Around<Self> = (call: (args: unknown[]) => unknown, args: unknown[], self: Self) => unknown;

const { apply, construct, defineProperty } = Reflect;
const undo: (() => void)[] = [];
let active = true;

export const isPatched = (): boolean => active;

/** By descriptors, so that an accessor which the page has put in a method's place is left alone, and does not run. */
function wrap<Self>(
  owner: object | undefined,
  name: PropertyKey,
  part: 'value' | 'set',
  around: Around<Self>,
  trap: 'apply' | 'construct' = 'apply',
): void {
  const original: unknown = owner && ownProperty(owner, name)?.[part];
  if (!owner || typeof original !== 'function') return;
  const handler = {
    __proto__: null,
    ...(trap === 'apply'
      ? {
          apply: (target: Callable, self: Self, args: unknown[]) =>
            active ? around((given) => apply(target, self, given), args, self) : apply(target, self, args),
        }
      : {
          construct: (target: Callable, args: unknown[], made: Callable) =>
            (active
              ? around((given) => construct(target, given, made), args, made as Self)
              : construct(target, args, made)) as object,
        }),
  };
  const proxy = new Proxy(original as Callable, handler);
  const put = (value: unknown) => defineProperty(owner, name, { __proto__: null, [part]: value } as PropertyDescriptor);
  // What the page has put there since stays.
  if (put(proxy)) undo.push(() => ownProperty(owner, name)?.[part] === proxy && put(original));
}

/** Wraps a method in a proxy, which keeps its name and length as they were. */
export function patch<Self extends object>(owner: Self | undefined, name: keyof Self, around: Around<Self>): void {
  wrap(owner, name, 'value', around);
}

export function patchConstructor(name: keyof typeof globalThis, around: Around<unknown>): void {
  wrap(window, name, 'value', around, 'construct');
}

export function patchSetter(owner: object, name: string, around: Around<unknown>): void {
  wrap(owner, name, 'set', around);
}

/** A page may hold on to a proxy, which from now on only passes calls through. */
export function unpatchAll(): void {
  active = false;
  for (const restore of undo) restore();
}
