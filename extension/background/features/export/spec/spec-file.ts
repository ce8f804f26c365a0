// A spec in the making: the test's lines, its names, and what it needs above them.
import type { PageText } from '../../../../shared/phrase.ts';
import type { Mask } from '../../../render/write.ts';
import type { Helper } from './helpers.ts';
import { Literals } from './literals.ts';

export interface SpecOptions {
  title: string;
  isTyped: boolean;
  mask: Mask;
  /** The browser's, which a test's own would not have. */
  language: string;
  /** Where a test finds what the agent's tab had at this address. */
  reachable(url: string): string;
}

/** Why a step has no code. It is one of Tabwire's own sentences. */
export class NotExportable extends Error {}

export class SpecFile {
  readonly options: SpecOptions;
  readonly literals: Literals;
  readonly helpers = new Set<Helper>();
  /** For `test.use`. The values are code. */
  readonly use: Record<string, string | boolean | undefined> = {};
  /** The variable that holds each tab. */
  readonly pages = new Map<number, string>();
  /** By identity, the code of each further user's browser context. */
  readonly contexts = new Map<string | undefined, string>();
  baseUrl: string | undefined;
  readonly #names = new Map<string, number>();

  constructor(options: SpecOptions) {
    this.options = options;
    this.literals = new Literals(options.mask, options.isTyped);
  }

  /** A variable's name that is not in use yet. */
  name(stem: string): string {
    const number = (this.#names.get(stem) ?? 0) + 1;
    this.#names.set(stem, number);
    return number > 1 ? `${stem}${number}` : stem;
  }

  helper(name: Helper): string {
    this.helpers.add(name);
    return name;
  }

  /** Without the base, where it has that. */
  relative(url: string): string {
    const whole = this.options.reachable(url);
    const path = this.baseUrl && whole.startsWith(`${this.baseUrl}/`) && whole.slice(this.baseUrl.length);
    return path && !path.startsWith('//') ? path : whole;
  }

  input(text: string, form: PageText['form'] = 'prose', name?: string): string {
    return this.literals.input(text, form, name);
  }
}
