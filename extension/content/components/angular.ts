// Reads Angular's components through the `ng` global of its development build.
import { bySymbol, type Component, entriesOf, type FrameworkView, hasProperties, MAX_COMPONENTS } from './model.ts';

interface AngularDefinition {
  debugInfo?: { className: string; filePath?: string; lineNumber?: number };
  /** By public name: the field's, alone or first in a list. */
  inputs?: Record<string, string | [string, ...unknown[]]>;
  outputs?: Record<string, string>;
}

/** What a dev build puts on `window`. */
interface AngularTools {
  getComponent(element: Element): object | null;
  getOwningComponent(of: object): object | null;
  getListeners(element: Element): { name: string; callback: unknown }[];
}

/** A signal or a form control stands for its value. */
function unwrapped(value: unknown): unknown {
  if (typeof value === 'function' && bySymbol(value, 'SIGNAL')) return value();
  return hasProperties(value) && 'valueChanges' in value ? value.value : value;
}

function componentOf(instance: object): Component {
  const { debugInfo, inputs = {}, outputs = {} }: AngularDefinition = Reflect.get(instance.constructor, 'ɵcmp') ?? {};
  const inputNames = Object.values(inputs).map((input) => [input].flat()[0]);
  const fields = entriesOf(instance, unwrapped).filter(
    ([name]) => !name.startsWith('__ng') && !Object.values(outputs).includes(name),
  );
  return {
    name: debugInfo?.className ?? instance.constructor.name.replace(/^_/, ''),
    file: debugInfo?.filePath,
    line: debugInfo?.lineNumber,
    props: fields.filter(([name]) => inputNames.includes(name)),
    state: fields.filter(([name, value]) => !inputNames.includes(name) && typeof value !== 'function'),
  };
}

export function fromAngular(element: Element): FrameworkView | undefined {
  const ng: Partial<AngularTools> | undefined = Reflect.get(window, 'ng');
  const components: Component[] = [];
  let instance = ng?.getComponent?.(element) ?? ng?.getOwningComponent?.(element);
  for (; instance && components.length < MAX_COMPONENTS; instance = ng?.getOwningComponent?.(instance))
    components.push(componentOf(instance));
  if (components.length === 0) return undefined;
  const listeners = ng?.getListeners?.(element) ?? [];
  const handlers = listeners.map(({ name, callback }) => ({ name: `(${name})`, functions: [callback] }));
  return { framework: 'Angular', components, handlers };
}
