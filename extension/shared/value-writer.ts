// Text of a bounded length, for writing out a page's values. It runs in the page's world, where any built-in
// may have been replaced, so it leans on syntax rather than methods.

export const UNREADABLE = '[unreadable]';

export class ValueWriter {
  readonly #maxChars: number;
  readonly #separator: string;
  readonly #ancestors: unknown[] = [];
  #out = '';
  #unwritten = 0;
  #stopped = false;

  constructor(maxChars: number, separator: string) {
    this.#maxChars = maxChars;
    this.#separator = separator;
  }

  get text(): string {
    return this.#unwritten ? `${this.#out}… (${this.#unwritten} more characters)` : this.#out;
  }

  write(text: string): void {
    this.#out += text;
  }

  writeString(text: string): void {
    let index = 0;
    this.write('"');
    for (; index < text.length && this.#out.length < this.#maxChars; index++) {
      const char = text[index] as string;
      if (char === '"' || char === '\\') this.write(`\\${char}`);
      else if (char >= ' ') this.write(char);
      else if (char === '\n') this.write('\\n');
      else if (char === '\t') this.write('\\t');
      else this.write(`\\u00${char < '\x10' ? 0 : 1}${'0123456789abcdef'[char.charCodeAt(0) % 16]}`);
    }
    this.#unwritten += text.length - index;
    if (index === text.length) this.write('"');
  }

  writeAll(open: string, close: string, count: number, writeOne: (index: number) => void): void {
    this.write(open);
    for (let index = 0; index < count; index++) {
      if (this.#out.length >= this.#maxChars) {
        if (!this.#stopped) this.write(`… (${count - index} more entries)`);
        this.#stopped = true;
        return;
      }
      if (index > 0) this.write(this.#separator);
      writeOne(index);
    }
    if (!this.#stopped && !this.#unwritten) this.write(close);
  }

  /** Has `writeIt` write an object. If that cannot be done, this gives the label to write instead. */
  enter(object: object, writeIt: () => void): string | undefined {
    const ancestors = this.#ancestors;
    for (let index = 0; index < ancestors.length; index++) if (ancestors[index] === object) return '[circular]';
    ancestors[ancestors.length] = object;
    try {
      writeIt();
      return undefined;
    } catch {
      return UNREADABLE;
    } finally {
      ancestors.length--;
    }
  }
}

/** An element as `<button id='buy'>Buy`. */
export function elementLabel(name: string, attribute: (name: string) => unknown, text: string): string {
  const shown = (key: string) => (attribute(key) ? ` ${key}='${attribute(key)}'` : '');
  return `<${name}${shown('id')}${shown('class')}>${text.slice(0, 400).replace(/\s+/g, ' ').trim().slice(0, 80)}`;
}
