type Callable = (...args: never[]) => unknown;
export type Around<Self> = (call: (args: unknown[]) => unknown, args: unknown[], self: Self) => unknown;

const { apply } = Reflect;
const undo: (() => void)[] = [];
let active = true;

/** Wraps a method in a proxy, which keeps its name, length and source text as they were. */
export function patch<Self extends object>(owner: Self | undefined, name: keyof Self, around: Around<Self>): void {
  const original = owner?.[name];
  if (!owner || typeof original !== 'function') return;
  const proxy = new Proxy(original as Callable, {
    apply: (target, self, args) =>
      active ? around((given) => apply(target, self, given), args, self) : apply(target, self, args),
  }) as Self[keyof Self];
  if (!Reflect.set(owner, name, proxy)) return;
  undo.push(() => {
    if (owner[name] === proxy) owner[name] = original;
  });
}

export function patchSetter(owner: object, name: string, around: Around<unknown>): void {
  const original = Object.getOwnPropertyDescriptor(owner, name);
  if (!original) return;
  const wrapped = { ...original };
  patch(wrapped, 'set', around);
  if (Reflect.defineProperty(owner, name, wrapped)) undo.push(() => Reflect.defineProperty(owner, name, original));
}

/** A page may hold on to a proxy, which from now on only passes calls through. */
export function unpatchAll(): void {
  active = false;
  for (const restore of undo) restore();
}
