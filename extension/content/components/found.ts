// What the readers of each framework give. They run in the page's world, on what its dev build records.
import { describeValue } from '../../shared/describe-value.ts';

export type Fields = Record<string, unknown>;
export type Values = [name: string, value: unknown][];

export interface Component {
  name: string;
  /** Where the framework names the file, or the line too, itself. */
  file?: string;
  line?: number;
  /** Else, the stack of the place where this component rendered the element, or the component below it. */
  stack?: string;
  /** Its function. */
  definition?: unknown;
  props?: Values;
  state?: Values;
}

export interface Handler {
  /** Such as `onClick`. */
  name: string;
  /** The one that is called, then those that a library's component may be passing the event on to. */
  functions: unknown[];
}

export interface Found {
  framework: 'React' | 'Vue' | 'Svelte' | 'Angular';
  /** Innermost first. */
  components: Component[];
  handlers: Handler[];
  /** Functions whose closure may be that `of` the innermost component, where only the debugger can find its values. */
  closures?: { of: string; functions: unknown[] };
}

export const MAX_COMPONENTS = 12;
const MAX_VALUES = 40;
/** More than is shown, so that a secret is masked before it is cut. */
const VALUE_CHARS = 1000;

export const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;

/** The value of the own property whose key is a symbol with this description. */
export function bySymbol(object: object, description: string): unknown {
  const key = Object.getOwnPropertySymbols(object).find((symbol) => symbol.description === description);
  return key && Reflect.get(object, key);
}

/** A getter that throws costs only its own entry. */
export function entriesOf(fields: unknown, read: (value: unknown) => unknown = (value) => value): Values {
  return Object.keys(isFields(fields) ? fields : {}).flatMap((name): Values => {
    try {
      return [[name, read((fields as Fields)[name])]];
    } catch {
      return [];
    }
  });
}

/** For frameworks whose handlers are props, named like `onClick`: the element's, then those of its components. */
export function handlersIn([own, ...outer]: unknown[]): Handler[] {
  return entriesOf(own).flatMap(([name, value]) => {
    const passed = outer.map((props) => isFields(props) && props[name]);
    return /^on[A-Z]/.test(name) && value ? { name, functions: [value, ...passed].flat() } : [];
  });
}

function textOf(value: unknown): string {
  if (typeof value === 'function') return `[function${value.name && ` ${value.name}`}]`;
  if (value instanceof Promise) return '[Promise]';
  // A framework's elements, and an app's services, lead to everything else.
  if ([value].flat().some((each) => isFields(each) && (each.$$typeof || each.__v_isVNode))) return '[elements]';
  const kind = isFields(value) && !Array.isArray(value) && Object.getPrototypeOf(value)?.constructor?.name;
  const text = describeValue(value, VALUE_CHARS);
  const isService = kind && kind !== 'Object' && text.startsWith('{') && /\[function|\[circular/.test(text);
  return isService ? `[${kind}]` : text;
}

export function written(values: Values = []): [string, string][] {
  return values.slice(0, MAX_VALUES).map(([name, value]) => [name, textOf(value)]);
}
