// Reads Svelte's components from the `__svelte_meta` that its development build puts on each element.
import { mayBeProxy } from '../../shared/inert.ts';
import {
  bySymbol,
  type Component,
  type EventHandler,
  entriesOf,
  type FrameworkView,
  hasProperties,
  MAX_COMPONENTS,
} from './model.ts';

/** A block or a component, at the place where it is used. */
interface SvelteUse {
  type: string;
  file: string;
  line: number;
  parent?: SvelteUse;
}

interface SvelteMeta {
  loc: { file: string; line: number; char?: number };
  parent?: SvelteUse;
}

const MAX_SEARCHED = 2000;

const metaOf = (element: Element): SvelteMeta | undefined => Reflect.get(element, '__svelte_meta');
const nameOf = (file: string): string => /([^/\\]+?)(?:\.svelte)?$/.exec(file)?.[1] ?? file;

function usesAround({ parent }: SvelteMeta): SvelteUse[] {
  const uses: SvelteUse[] = [];
  for (let use = parent; use; use = use.parent) if (use.type === 'component') uses.push(use);
  return uses;
}

/** Svelte listens at the root, and keeps the handlers on the element: in one table, or in older versions one by one. */
function handlersOf(element: Element): EventHandler[] {
  const single = entriesOf(element).flatMap(([name, value]) =>
    /^__[a-z]+$/.test(name) ? [[name.slice(2), value]] : [],
  );
  return [...entriesOf(bySymbol(element, 'events')), ...single].flatMap(([type, value]) => {
    const [handler] = [value].flat();
    return typeof handler === 'function' ? { name: `on${type}`, functions: [handler] } : [];
  });
}

/** The handlers on elements of the same instance of the component, the element's own first. */
function handlersNear(element: Element, meta: SvelteMeta): unknown[] {
  const [instance] = usesAround(meta);
  const others = [...document.querySelectorAll('*')].filter((other) => metaOf(other)?.loc.file === meta.loc.file);
  return [element, ...others.slice(0, MAX_SEARCHED)]
    .filter((other) => usesAround(metaOf(other) ?? meta)[0] === instance)
    .flatMap((other) => handlersOf(other).flatMap(({ functions }) => functions));
}

export function fromSvelte(element: Element): FrameworkView | undefined {
  const meta = metaOf(element);
  if (!meta?.loc) return undefined;
  // Before version 5, which has no `char`, lines were counted from 0 and in the preprocessed file.
  const innermost = { file: meta.loc.file, line: meta.loc.char === undefined ? meta.loc.line : undefined };
  const components = [innermost, ...usesAround(meta)]
    .slice(0, MAX_COMPONENTS)
    .map(({ file, line }): Component => ({ name: nameOf(file), file, line }));
  const closures = { of: `${components[0]?.name}`.replace(/\W/g, '_'), functions: handlersNear(element, meta) };
  return { framework: 'Svelte', components, handlers: handlersOf(element), closures };
}

/** Takes the variables of a component's function: its props, and a signal for each piece of state. */
export function svelteValues(variables: [string, unknown][]): Pick<Component, 'props' | 'state'> {
  // A derived one is worked out only when it is read, and so may be out of date.
  const isSource = (value: unknown) => hasProperties(value) && 'v' in value && 'reactions' in value && !('fn' in value);
  return {
    props: entriesOf(variables.find(([name]) => name === '$$props')?.[1]).filter(([name]) => !name.startsWith('$$')),
    state: variables.flatMap(([name, value]): [string, unknown][] => {
      if (isSource(value)) return [[name, (value as { v: unknown }).v]];
      return !name.startsWith('$$') && hasProperties(value) && mayBeProxy(value) ? [[name, value]] : [];
    }),
  };
}
