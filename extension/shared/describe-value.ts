// Writes the result of `evaluate` as JSON. The agent asked for the value, so getters and toJSON run.
import { elementLabel, ValueWriter } from './value-writer.ts';

const MAX_DEPTH = 40;

function nodeLabel(node: Element): string {
  if (node.nodeType !== 1) return node.nodeName;
  return elementLabel(node.localName, (name) => node.getAttribute(name), node.textContent ?? '');
}

export function describeValue(root: unknown, maxChars: number): string {
  const out = new ValueWriter(maxChars, ',');

  const writeObject = (value: Record<PropertyKey, unknown>, depth: number): void => {
    const tag = typeof value[Symbol.toStringTag] === 'string' ? `${value[Symbol.toStringTag]}` : '';
    // A worker has no DOM.
    if (globalThis.Node && value instanceof Node) return out.writeString(nodeLabel(value as unknown as Element));
    if (tag === 'Window' || tag === 'Promise') return out.writeString(`[${tag}]`);
    if (value instanceof Error) return out.writeString(`${value.name}: ${value.message}`);
    if (value instanceof RegExp || tag === 'URL' || tag === 'URLSearchParams') return out.writeString(`${value}`);
    if (typeof value.toJSON === 'function') return visit(value.toJSON(), depth + 1);
    if (depth >= MAX_DEPTH) return out.writeString('{…}');
    const listed = Array.isArray(value) || (tag && typeof value.length === 'number' && tag !== 'Storage');
    if (listed || /^(?:Map|Set|Headers|FormData)$/.test(tag)) {
      const items = (listed ? value : [...(value as unknown as Iterable<unknown>)]) as unknown[];
      return out.writeAll('[', ']', items.length, (index) => visit(items[index], depth + 1));
    }
    // The fields of a platform object are getters of its prototype.
    const fields: Record<string, unknown> = {};
    if (tag)
      for (const key in value) if (typeof value[key] !== 'function' && !/^[A-Z_]+$/.test(key)) fields[key] = value[key];
    const source = tag ? fields : value;
    const keys = Object.keys(source).filter((key) => source[key] !== undefined);
    out.writeAll('{', '}', keys.length, (index) => {
      const key = keys[index] as string;
      out.writeString(key);
      out.write(':');
      visit(source[key], depth + 1);
    });
  };
  const visit = (value: unknown, depth: number): void => {
    if (typeof value === 'string') return out.writeString(value);
    if (typeof value === 'function') return out.writeString(`[function ${value.name}]`);
    if (typeof value === 'symbol') return out.writeString(`Symbol(${value.description ?? ''})`);
    if (typeof value === 'bigint') return out.writeString(`${value}n`);
    if (value === undefined) return out.write(depth > 0 ? 'null' : 'undefined');
    if (typeof value === 'number' && depth > 0 && value - value !== 0) return out.writeString(`${value}`);
    if (typeof value !== 'object' || value === null) return out.write(`${value}`);
    const label = out.enter(value, () => writeObject(value as Record<string, unknown>, depth));
    if (label) out.writeString(label);
  };

  visit(root, 0);
  return out.text;
}
