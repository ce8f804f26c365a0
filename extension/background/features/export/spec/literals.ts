// The only ways in which text gets into a spec: as a string or a regular expression, with its secrets left out.
import type { TextMatch } from '../../../../shared/export/model.ts';
import { escapePattern, steady } from '../../../../shared/export/steady-text.ts';
import type { PageText } from '../../../../shared/phrase.ts';
import type { Mask } from '../../../render/write.ts';

const MASK = /(\[secret-\d+\])/;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };
/** What an editor would not show, or would show in another order. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}\u00a0]/gu;
/** A shell has these set already. */
const TAKEN = /^(?:PWD|PATH|HOME|USER|USERNAME|SHELL|LANG|TERM|CI|PLAYWRIGHT_BASE_URL)$/;

function printable(text: string): string {
  const unit = (each: string) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(UNPRINTABLE, (found) => ESCAPES[found] ?? found.split('').map(unit).join(''));
}

export function string(text: string): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  return mark + printable(text.replaceAll('\\', '\\\\').replaceAll(mark, `\\${mark}`)) + mark;
}

export function pattern(source: string): string {
  return `/${printable(new RegExp(source).source)}/`;
}

export function textOrPattern({ text, isPattern }: TextMatch): string {
  return isPattern ? pattern(text) : string(text);
}

/** For a matcher that would take a string for the whole text. */
export function substringPattern({ text, isPattern }: TextMatch): string {
  return pattern(isPattern ? text : escapePattern(text));
}

/** `{ a: 1 }` of those that are given, or nothing. The values are code. */
export function object(fields: Record<string, string | number | boolean | undefined>): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== false && value !== '');
  return given.length > 0 ? `{ ${given.map(([name, value]) => `${name}: ${value}`).join(', ')} }` : '';
}

export function call(name: string, ...args: (string | number | undefined)[]): string {
  return `${name}(${args.filter((each) => each !== undefined && each !== '').join(', ')})`;
}

/** What took over two seconds may outlast Playwright's five on a slower machine. */
export function timeoutFor(ms: number): string | undefined {
  return ms > 2000 ? `${Math.max(15, Math.ceil(ms / 2000) * 5)}_000` : undefined;
}

export class Literals {
  /** The environment variables that the spec reads, by the secret that each stands for. */
  readonly variables = new Map<string, string>();
  readonly #mask: Mask;
  readonly #isTyped: boolean;

  constructor(mask: Mask, isTyped: boolean) {
    this.#mask = mask;
    this.#isTyped = isTyped;
  }

  masked(text: string, form: PageText['form'] = 'prose', name?: string): string {
    return this.#mask([{ text, form, name }])[0] ?? '';
  }

  /** Text that goes into a page. A secret in it is read from a variable that is called after `name`. */
  input(text: string, form: PageText['form'], name?: string): string {
    const parts = this.masked(text, form, name).split(MASK);
    if (parts.length === 1) return string(text);
    const read = (index: number) => {
      const key = /(\w+)["']?\s*[=:]\s*["']?$/.exec(parts[index - 1] ?? '')?.[1];
      return `process.env.${this.#variable(parts[index] ?? '', key ?? name)}`;
    };
    if (parts.length === 3 && !parts[0] && !parts[2]) return read(1) + (this.#isTyped ? '!' : '');
    const inTemplate = (part: string) => printable(part.replace(/[\\`]|\$(?=\{)/g, '\\$&'));
    return `\`${parts.map((part, index) => (index % 2 ? `\${${read(index)}}` : inTemplate(part))).join('')}\``;
  }

  /** Undefined if nothing but a secret was in it. */
  withoutSecrets(match: TextMatch): TextMatch | undefined {
    const source = this.masked(match.source);
    return source === match.source ? match : steady(source);
  }

  #variable(mask: string, label = ''): string {
    const known = this.variables.get(mask);
    if (known) return known;
    const words = this.masked(label)
      .replace(MASK, '')
      .normalize('NFKD')
      .toUpperCase()
      .match(/[A-Z]+/g) ?? ['SECRET'];
    const plain = words.slice(0, 3).join('_');
    const stem = TAKEN.test(plain) ? `TEST_${plain}` : plain;
    const used = new Set(this.variables.values());
    let name = stem;
    for (let number = 2; used.has(name); number++) name = `${stem}_${number}`;
    this.variables.set(mask, name);
    return name;
  }
}
