// What the reader of each framework returns, and their helpers. They run in the page's world, and read what a
// development build keeps on its elements.
import { describeValue } from '../../shared/describe-value.ts';

export type Properties = Record<string, unknown>;
export type RawValues = [name: string, value: unknown][];

export interface Component {
  name: string;
  /** Set if the framework itself knows them. */
  file?: string;
  line?: number;
  /** Otherwise, the stack from which this component rendered the element, or the next component inside it. */
  stack?: string;
  /** Its function. */
  definition?: unknown;
  props?: RawValues;
  state?: RawValues;
}

export interface EventHandler {
  /** Such as `onClick`. */
  name: string;
  /** The element's handler, then the props of that name on its components, to which a library may pass the event. */
  functions: unknown[];
}

export interface FrameworkView {
  framework: 'React' | 'Vue' | 'Svelte' | 'Angular';
  /** Innermost first. */
  components: Component[];
  handlers: EventHandler[];
  /**
   * For a framework that keeps state in closures, which only the debugger can read: functions that may close over it.
   */
  closures?: { of: string; functions: unknown[] };
}

export const MAX_COMPONENTS = 12;
const MAX_VALUES = 40;
/** More than is shown, so that a secret is masked before it is cut. */
const VALUE_CHARS = 1000;

export const hasProperties = (value: unknown): value is Properties => typeof value === 'object' && value !== null;

/** The value of the own property whose key is a symbol with this description. */
export function bySymbol(object: object, description: string): unknown {
  const key = Object.getOwnPropertySymbols(object).find((symbol) => symbol.description === description);
  return key && Reflect.get(object, key);
}

/** A getter that throws costs only its own entry. */
export function entriesOf(fields: unknown, read: (value: unknown) => unknown = (value) => value): RawValues {
  return Object.keys(hasProperties(fields) ? fields : {}).flatMap((name): RawValues => {
    try {
      return [[name, read((fields as Properties)[name])]];
    } catch {
      return [];
    }
  });
}

/** For frameworks whose handlers are props, named like `onClick`: the element's, then those of its components. */
export function handlersIn([ofElement, ...outer]: unknown[]): EventHandler[] {
  return entriesOf(ofElement).flatMap(([name, value]) => {
    const passed = outer.map((props) => hasProperties(props) && props[name]);
    return /^on[A-Z]/.test(name) && value ? { name, functions: [value, ...passed].flat() } : [];
  });
}

function textOf(value: unknown): string {
  if (typeof value === 'function') return `[function${value.name && ` ${value.name}`}]`;
  if (value instanceof Promise) return '[Promise]';
  // A framework's elements and an app's services refer to the whole app, so they are only named.
  if ([value].flat().some((each) => hasProperties(each) && (each.$$typeof || each.__v_isVNode))) return '[elements]';
  const kind = hasProperties(value) && !Array.isArray(value) && Object.getPrototypeOf(value)?.constructor?.name;
  const text = describeValue(value, VALUE_CHARS);
  const isService = kind && kind !== 'Object' && text.startsWith('{') && /\[function|\[circular/.test(text);
  return isService ? `[${kind}]` : text;
}

export function describeValues(values: RawValues = []): [string, string][] {
  return values.slice(0, MAX_VALUES).map(([name, value]) => [name, textOf(value)]);
}
