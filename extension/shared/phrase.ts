// What a reply says, with Tabwire's own words kept apart from text that came from pages.
// The worker's renderer masks, cuts and quotes the latter, and never touches the former.
import { counted } from './text.ts';

/**
 * - `prose`: what a person reads, such as a page's text, a label, an error message or a source file.
 * - `url`: one address, or its path and query.
 * - `data`: JSON, a form body, a stream's message, a console message or a script's result.
 * - `html`: markup.
 * - `header`: the value of the header called `name`.
 * - `secret`: all of it is secret, like the value of a password field.
 */
export type TextForm = 'prose' | 'url' | 'data' | 'html' | 'header' | 'secret';

/** Text that came from a page or its server, with what masking needs to know about it. */
export interface PageText {
  text: string;
  form: TextForm;
  /** The name that it is the value of: a header's, or a field's. */
  name?: string;
  /**
   * The origin whose pages could read it. A mask from this text is turned back into its secret only for that origin.
   */
  site?: string;
}

/** The site of text that the browser shows to no page. */
export const NO_SITE = '';

interface Words {
  kind: 'words';
  parts: (string | Phrase)[];
  /** The origin of all page text inside that names none itself. */
  site?: string;
}

/** A heading over indented entries. */
interface Block {
  kind: 'block';
  heading: Phrase;
  entries: Phrase[];
}

export interface Excerpt extends PageText {
  kind: 'page';
  /** `bare` text is quoted all the same on a line that is not indented. A `word` has its white space escaped. */
  style: 'quoted' | 'bare' | 'word' | 'json';
  /** An address whose query is made readable, once it is masked. */
  decoded?: boolean;
  /** Where to cut it once it is masked. With `counting`, the reply says how much is missing. */
  max?: number;
  counting?: boolean;
  /** With `counting`: keeps the most telling lines rather than the start. */
  gist?: boolean;
  /** How many characters were left out before it got here, and where to get them. */
  unread?: number;
  advice?: string;
}

/** `false`, `undefined` and the empty string are written as nothing, so that `condition && phrase` is a phrase. */
export type Phrase = Words | Block | Excerpt | false | undefined | '';

type Insert = Phrase | string | number;
/** Makes a plain `string` a type error. It must be wrapped as page text (`quoted`, `bare`, `address`) or in `own`. */
type Declared<Parts> = Parts & { [Index in keyof Parts]: string extends Parts[Index] ? never : Parts[Index] };
type ExcerptOptions = Partial<Omit<Excerpt, 'kind' | 'text' | 'style'>>;

const asPhrasePart = (part: Insert): string | Phrase => (typeof part === 'number' ? `${part}` : part);

/** A template tag for Tabwire's own words, with other phrases inserted. */
export function say<const Parts extends Insert[]>(words: TemplateStringsArray, ...inserts: Declared<Parts>): Phrase {
  const parts: Words['parts'] = [];
  for (let index = 0; index < words.length; index++) parts.push(words[index], asPhrasePart(inserts[index]));
  return { kind: 'words', parts };
}

/** The parts that say something, with a separator between them. */
export function joined<const Parts extends Insert[]>(separator: string, ...parts: Declared<Parts>): Phrase {
  const separated: Words['parts'] = [];
  for (const part of parts as Insert[]) if (part) separated.push(separated.length > 0 && separator, asPhrasePart(part));
  return separated.length > 0 && { kind: 'words', parts: separated };
}

/** Marks a string as Tabwire's own words, which are never masked or quoted. No page may have had a hand in it. */
export function own(text: string | undefined): Phrase {
  return text && { kind: 'words', parts: [text] };
}

export function count(number: number, noun: string): Phrase {
  return own(counted(number, noun));
}

/** A heading over indented entries. Without entries it is nothing. */
export function block(heading: Phrase, entries: Phrase[]): Phrase {
  const given = entries.filter(Boolean);
  return given.length > 0 ? { kind: 'block', heading, entries: given } : undefined;
}

/** Sets the origin of all page text in a phrase that names none itself. */
export function fromSite(site: string | undefined, phrase: Phrase): Phrase {
  return phrase && { kind: 'words', parts: [phrase], site };
}

function excerpt(style: Excerpt['style'], form: TextForm): (text: string, options?: ExcerptOptions) => Excerpt {
  return (text, options) => ({ kind: 'page', style, form, text, ...options });
}

/** Page text in double quotes. */
export const quoted = excerpt('quoted', 'prose');
/** Page text without quotes, where it cannot be taken for a line of Tabwire's. */
export const bare = excerpt('bare', 'prose');
/** A URL, or other page text that is written as one word. */
export const address = excerpt('word', 'url');
/** Text that is known to be JSON, whose strings are quoted already. */
export const json = excerpt('json', 'data');
