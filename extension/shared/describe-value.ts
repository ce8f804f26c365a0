// Writes any value of a page as text. It runs in the page's world, where any built-in may have been replaced,
// so it leans on syntax rather than methods.

export const UNREADABLE = '[unreadable]';

/** `json` is for `evaluate`, and runs getters and toJSON. Without it the result reads as in DevTools. */
export function describeValue(root: unknown, maxChars: number, json: boolean): string {
  const maxDepth = json ? 40 : 6;
  const ancestors: unknown[] = [];
  let out = '';
  let unwritten = 0;
  let stopped = false;

  const write = (text: string) => {
    out += text;
  };
  const writeString = (text: string) => {
    let index = 0;
    write('"');
    for (; index < text.length && out.length < maxChars; index++) {
      const char = text[index] as string;
      if (char === '"' || char === '\\') write(`\\${char}`);
      else if (char >= ' ') write(char);
      else if (char === '\n') write('\\n');
      else write(char === '\t' ? '\\t' : `\\u00${char < '\x10' ? 0 : 1}${'0123456789abcdef'[char.charCodeAt(0) % 16]}`);
    }
    unwritten += text.length - index;
    if (index === text.length) write('"');
  };
  const writeLabel = (text: string) => (json ? writeString(text) : write(text));
  const writeAll = (open: string, close: string, count: number, writeOne: (index: number) => void) => {
    write(open);
    for (let index = 0; index < count; index++) {
      if (out.length >= maxChars) {
        if (!stopped) write(`… (${count - index} more entries)`);
        stopped = true;
        return;
      }
      if (index > 0) write(json ? ',' : ', ');
      writeOne(index);
    }
    if (!stopped && !unwritten) write(close);
  };
  const nodeLabel = (node: Element): string => {
    if (node.nodeType !== 1) return node.nodeName;
    const attribute = (name: string) => (node.getAttribute(name) ? ` ${name}='${node.getAttribute(name)}'` : '');
    const text = (node.textContent ?? '').slice(0, 400).replace(/\s+/g, ' ').trim().slice(0, 80);
    return `<${node.localName}${attribute('id')}${attribute('class')}>${text}`;
  };
  const writeError = (error: Error, depth: number) => {
    const head = `${error.name}: ${error.message}`;
    const frames =
      typeof error.stack === 'string' && depth === 0 && !json ? /\n +at [\s\S]*/.exec(error.stack)?.[0] : '';
    writeLabel(head);
    if (json) return;
    const extras = Object.keys(error).filter((key) => !/^(?:name|message|stack|cause)$/.test(key));
    if (extras.length > 0) writeFields(error, extras, ' ', depth + 1);
    const causes = [
      ...('cause' in error ? [error.cause] : []),
      ...(error instanceof AggregateError ? error.errors : []),
    ];
    write(frames ?? '');
    for (const cause of causes) {
      write(depth === 0 ? '\ncaused by ' : ', caused by ');
      visit(cause, cause instanceof Error ? depth : depth + 1);
    }
  };
  const writeFields = (value: object, keys: string[], prefix: string, depth: number) =>
    writeAll(`${prefix}{`, '}', keys.length, (index) => {
      const key = keys[index] as string;
      if (json || !/^[\w$]+$/.test(key)) writeString(key);
      else write(key);
      write(json ? ':' : ': ');
      if (!json && Object.getOwnPropertyDescriptor(value, key)?.get) write('(getter)');
      else visit((value as Record<string, unknown>)[key], depth + 1);
    });
  const writeObject = (value: Record<PropertyKey, unknown>, depth: number): void => {
    const tag = typeof value[Symbol.toStringTag] === 'string' ? `${value[Symbol.toStringTag]}` : '';
    if (value instanceof Node) return writeLabel(nodeLabel(value as unknown as Element));
    if (tag === 'Window' || tag === 'Promise') return writeLabel(`[${tag}]`);
    if (value instanceof Error) return writeError(value, depth);
    if (value instanceof RegExp || tag === 'URL' || tag === 'URLSearchParams') return writeLabel(`${value}`);
    if (typeof value.toJSON === 'function' && (json || value instanceof Date)) return visit(value.toJSON(), depth + 1);
    if (depth >= maxDepth) return writeLabel('{…}');
    const listed = Array.isArray(value) || (tag && typeof value.length === 'number' && tag !== 'Storage');
    if (listed || /^(?:Map|Set|Headers|FormData)$/.test(tag)) {
      const items = (listed ? value : [...(value as unknown as Iterable<unknown>)]) as unknown[];
      return writeAll(json || !tag ? '[' : `${tag} [`, ']', items.length, (index) => visit(items[index], depth + 1));
    }
    // The fields of a platform object are getters of its prototype, and safe to read.
    const fields: Record<string, unknown> = {};
    if (tag)
      for (const key in value) if (typeof value[key] !== 'function' && !/^[A-Z_]+$/.test(key)) fields[key] = value[key];
    const name = json ? '' : tag || Object.getPrototypeOf(value)?.constructor?.name;
    const source = tag ? fields : value;
    const keys = Object.keys(source).filter((key) => !json || source[key] !== undefined);
    writeFields(source, keys, name && name !== 'Object' ? `${name} ` : '', depth);
  };
  const visit = (value: unknown, depth: number): void => {
    if (typeof value === 'string') return writeString(value);
    if (typeof value === 'function') return writeLabel(`[function ${value.name}]`);
    if (typeof value === 'symbol') return writeLabel(`Symbol(${value.description ?? ''})`);
    if (typeof value === 'bigint') return writeLabel(`${value}n`);
    if (value === undefined) return write(json && depth > 0 ? 'null' : 'undefined');
    if (typeof value === 'number' && depth > 0 && value - value !== 0) return writeLabel(`${value}`);
    if (typeof value !== 'object' || value === null) return write(`${value}`);
    for (let index = 0; index < ancestors.length; index++)
      if (ancestors[index] === value) return writeLabel('[circular]');
    ancestors[ancestors.length] = value;
    try {
      writeObject(value as Record<string, unknown>, depth);
    } catch {
      writeLabel(UNREADABLE);
    }
    ancestors.length--;
  };

  visit(root, 0);
  return unwritten ? `${out}… (${unwritten} more characters)` : out;
}
