// Writes a logged value much as DevTools shows it. Nobody asked the page for it, so none of the page's code may run.
import {
  builtIn,
  chainOf,
  hasStackHook,
  isNative,
  isObject,
  mayBeProxy,
  ownProperty,
  peek,
  propertyOf,
} from './inert.ts';
import { elementLabel, ValueWriter } from './value-writer.ts';

/** What only the debugger can read. Without an answer, it is left out. */
export interface DebuggerLookups {
  targetOf(proxy: object): object | undefined;
  framesOf(error: object): string | undefined;
}

const MAX_DEPTH = 6;
/** More entries than this never fit in a message. */
const MAX_ENTRIES = 1500;
const LABEL_NODES = 50;
const LABEL_CHARS = 400;
const GETTER = '(getter)';
const FRAMES = /\n +at [\s\S]*/;

const { apply } = Reflect;
const { keys: ownKeys } = Object;
const { isArray } = Array;
const { isError } = Error as unknown as { isError(value: unknown): boolean };
const errorPrototype = Object.getPrototypeOf(TypeError.prototype);
const stackGetter = ownProperty(new TypeError(), 'stack')?.get;

// A worker has no DOM.
const [nodes, elements] = [globalThis.Node?.prototype, globalThis.Element?.prototype];
const [nodeName, nodeValue] = [builtIn(nodes, 'nodeName'), builtIn(nodes, 'nodeValue')];
const [firstChild, nextSibling] = [builtIn(nodes, 'firstChild'), builtIn(nodes, 'nextSibling')];
const [mapSize, setSize] = [builtIn(Map.prototype, 'size'), builtIn(Set.prototype, 'size')];
const [localName, attributeOf] = [builtIn(elements, 'localName'), builtIn(elements, 'getAttribute')];
const dateText = builtIn(Date.prototype, 'toISOString');
const patternOf = builtIn(RegExp.prototype, 'source');
const FLAGS = {
  d: 'hasIndices',
  g: 'global',
  i: 'ignoreCase',
  m: 'multiline',
  s: 'dotAll',
  u: 'unicode',
  v: 'unicodeSets',
  y: 'sticky',
};

type Each = (self: unknown, visit: (value: unknown, key: unknown) => void) => void;
/** By `Symbol.toStringTag`. */
const TEXTS = {
  __proto__: null,
  URL: builtIn(URL.prototype, 'href'),
  URLSearchParams: builtIn(URLSearchParams.prototype, 'toString'),
} as unknown as Record<string, ((self: unknown) => string | undefined) | undefined>;
const COLLECTIONS = {
  __proto__: null,
  Map: builtIn(Map.prototype, 'forEach'),
  Set: builtIn(Set.prototype, 'forEach'),
  Headers: builtIn(Headers.prototype, 'forEach'),
  FormData: builtIn(FormData.prototype, 'forEach'),
} as unknown as Record<string, Each | undefined>;

function textAt(object: unknown, key: PropertyKey): string | undefined {
  const value = peek(object, key);
  return typeof value === 'string' ? value : undefined;
}

const classOf = (object: object): string => textAt(peek(object, 'constructor'), 'name') ?? '';

/** The start of its text. `textContent` would read all of it, which for `<body>` is the whole page. */
function leadingText(element: object): string {
  let [text, left] = ['', LABEL_NODES];
  const read = (parent: object) => {
    for (let node = firstChild(parent); node && left-- > 0; node = nextSibling(node)) {
      if (nodeName(node) === '#text') text += nodeValue(node)?.slice(0, LABEL_CHARS);
      else read(node);
    }
  };
  read(element);
  return text;
}

/** The first keys of each huge object, and how many it had. */
const hugeObjects = new WeakMap<object, { keys: string[]; count: number }>();

/** The language can only list all keys at once, so a huge object is listed again only when its first keys change. */
function leadingKeys(object: object): { keys: string[]; count: number } {
  const known = hugeObjects.get(object);
  if (known?.keys.every((key) => ownProperty(object, key))) return known;
  const keys = ownKeys(object);
  if (keys.length <= MAX_ENTRIES) return { keys, count: keys.length };
  const leading = { keys: keys.slice(0, MAX_ENTRIES), count: keys.length };
  hugeObjects.set(object, leading);
  return leading;
}

function nodeLabel(node: object): string | undefined {
  const name = localName(node);
  return name
    ? elementLabel(name, (key) => attributeOf(node, key)?.slice(0, LABEL_CHARS), leadingText(node))
    : nodeName(node);
}

function patternLabel(pattern: object): string | undefined {
  const source = patternOf(pattern);
  const flags = ownKeys(FLAGS).filter((flag) => peek(pattern, FLAGS[flag as keyof typeof FLAGS]) === true);
  return source && `/${source}/${flags.join('')}`;
}

/** Some versions of V8 note the message as the error is made, and others ask for it when they write the stack. */
function stackAsksForMessage(): boolean {
  let asked = false;
  const get = () => {
    asked = true;
  };
  const { stack } = Object.defineProperty(new TypeError(), 'message', { get });
  return asked || !stack;
}

/**
 * Undefined if the stack cannot be had. V8 formats it on the first read, and for that reads the error's name and calls
 * the page's `prepareStackTrace`.
 */
function ownFrames(error: object): string | undefined {
  const stack = ownProperty(error, 'stack');
  if (stack?.get) {
    // An error from another frame is written by that frame's hook.
    const isOurs = stack.get === stackGetter || (isNative(stack.get) && chainOf(error).includes(errorPrototype));
    if (!isOurs || hasStackHook() || textAt(error, 'name') === undefined) return undefined;
    if (textAt(error, 'message') === undefined && stackAsksForMessage()) return undefined;
  }
  const text: unknown = stack?.get ? apply(stack.get, error, []) : stack?.value;
  return (typeof text === 'string' && FRAMES.exec(text)?.[0]) || '';
}

/** The fields of a platform object are the browser's getters on its prototypes. */
function platformKeys(object: object): string[] {
  // Skips a prototype, on which a getter such as `ready` would cause an unhandled rejection.
  if (ownProperty(object, 'constructor')) return [];
  const isField = (key: string) => !ownProperty(object, key) && isNative(propertyOf(object, key)?.get);
  return chainOf(object).flatMap((link) => leadingKeys(link).keys.filter(isField));
}

export function describeLogged(root: unknown, maxChars: number, lookups: DebuggerLookups): string {
  const out = new ValueWriter(maxChars, ', ');

  const writeProperty = (object: object, key: string | number, depth: number) => {
    const found = propertyOf(object, key);
    if (!found?.get) visit(found?.value, depth);
    else if (isNative(found.get) && !ownProperty(object, key)) visit(peek(object, key), depth);
    else out.write(GETTER);
  };
  const writeFields = (object: object, keys: string[], prefix: string, depth: number, count = keys.length) =>
    out.writeAll(`${prefix}{`, '}', count, (index) => {
      const key = keys[index] as string;
      if (key.length < maxChars && /^[\w$]+$/.test(key)) out.write(key);
      else out.writeString(key);
      out.write(': ');
      writeProperty(object, key, depth + 1);
    });
  const writeError = (error: object, depth: number) => {
    const message = textAt(error, 'message') ?? (propertyOf(error, 'message')?.get ? GETTER : '');
    out.write(`${textAt(error, 'name') ?? classOf(error)}: ${message}`);
    const extras = leadingKeys(error).keys.filter((key) => !/^(?:name|message|stack|cause)$/.test(key));
    if (extras.length > 0) writeFields(error, extras, ' ', depth + 1);
    if (depth === 0) out.write(ownFrames(error) ?? lookups.framesOf(error) ?? '');
    const writeCause = (holder: object, key: string | number) => {
      const cause = peek(holder, key);
      out.write(depth === 0 ? '\ncaused by ' : ', caused by ');
      writeProperty(holder, key, isError(cause) ? depth : depth + 1);
    };
    if (propertyOf(error, 'cause')) writeCause(error, 'cause');
    // An AggregateError's own list is not enumerable.
    const errors = extras.includes('errors') ? undefined : peek(error, 'errors');
    if (isObject(errors) && !mayBeProxy(errors) && isArray(errors))
      for (let index = 0; index < errors.length && out.text.length < maxChars; index++) writeCause(errors, index);
  };
  const writeCollection = (collection: object, kind: string, each: Each, depth: number) => {
    const items: unknown[] = [];
    const size = kind === 'Map' ? mapSize(collection) : kind === 'Set' ? setSize(collection) : undefined;
    let seen = 0;
    each(collection, (value, key) => {
      if (seen++ < MAX_ENTRIES) items[items.length] = kind === 'Set' ? value : [key, value];
      // The only way out of `forEach`.
      else if (size) throw undefined;
    });
    const count = size ?? seen;
    out.writeAll(`${kind} [`, ']', count, (index) => visit(items[index], depth + 1));
  };
  const writeProxy = (proxy: object, depth: number) => {
    const target = depth < MAX_DEPTH ? lookups.targetOf(proxy) : undefined;
    out.write(target ? 'Proxy ' : 'Proxy {…}');
    if (target) visit(target, depth);
  };
  const writeObject = (object: object, depth: number): void => {
    if (mayBeProxy(object)) return writeProxy(object, depth);
    if (typeof object === 'function') return out.write(`[function ${textAt(object, 'name') ?? ''}]`);
    const chain = chainOf(object);
    if (isError(object) || chain.includes(errorPrototype)) return writeError(object, depth);
    const tag = textAt(object, Symbol.toStringTag) ?? '';
    if (tag === 'Window' || tag === 'Promise') return out.write(`[${tag}]`);
    const name = tag || classOf(object);
    if (name === 'Date' || chain.includes(Date.prototype)) return visit(dateText(object) ?? null, depth);
    const label = tag
      ? (TEXTS[tag]?.(object) ?? (propertyOf(object, 'nodeType') && nodeLabel(object)))
      : name === 'RegExp'
        ? patternLabel(object)
        : undefined;
    if (label !== undefined) return out.write(label);
    if (depth >= MAX_DEPTH) return out.write('{…}');
    const each = COLLECTIONS[tag];
    if (each) return writeCollection(object, tag, each, depth);
    const length = isArray(object) || (tag && tag !== 'Storage') ? peek(object, 'length') : undefined;
    if (typeof length === 'number')
      return out.writeAll(tag ? `${tag} [` : '[', ']', length, (index) => writeProperty(object, index, depth + 1));
    const own = leadingKeys(object);
    const keys = tag ? own.keys.concat(platformKeys(object)) : own.keys;
    // An error that is no `Error`, such as a failed HTTP response, may have its message behind much else.
    const isFailure = keys.includes('message') && /Error|Exception/.test(textAt(object, 'name') ?? name);
    const ordered = isFailure ? ['message', ...keys.filter((key) => key !== 'message')] : keys;
    writeFields(
      object,
      ordered,
      name && name !== 'Object' ? `${name} ` : '',
      depth,
      keys.length + own.count - own.keys.length,
    );
  };
  const visit = (value: unknown, depth: number): void => {
    if (typeof value === 'string') out.writeString(value);
    else if (typeof value === 'symbol') out.write(`Symbol(${value.description ?? ''})`);
    else if (typeof value === 'bigint') out.write(`${value}n`);
    else if (isObject(value)) out.write(out.enter(value, () => writeObject(value, depth)) ?? '');
    else out.write(value === undefined ? 'undefined' : `${value}`);
  };

  visit(root, 0);
  return out.text;
}
