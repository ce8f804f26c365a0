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

export interface PageText {
  text: string;
  form: TextForm;
  /** The name that it is the value of: a header's, or a field's. */
  name?: string;
  /** The origin whose pages could read it. Only they get a secret in it back for its mask. */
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
  /** Where to cut it once it is masked. With `counting`, how much is missing is said. */
  max?: number;
  counting?: boolean;
  /** With `counting`: the lines that say most are kept, in place of the start. */
  gist?: boolean;
  /** How many characters were left out before it got here, and where to get them. */
  unread?: number;
  advice?: string;
}

/** The empty ones say nothing, so that `condition && phrase` is a phrase. */
export type Phrase = Words | Block | Excerpt | false | undefined | '';

type Insert = Phrase | string | number;
/** Refuses a string that could be anything: it must be declared as page text, or as `own`. */
type Declared<Parts> = Parts & { [Index in keyof Parts]: string extends Parts[Index] ? never : Parts[Index] };
type ExcerptOptions = Partial<Omit<Excerpt, 'kind' | 'text' | 'style'>>;

const asPhrasePart = (part: Insert): string | Phrase => (typeof part === 'number' ? `${part}` : part);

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

/** For a string that Tabwire or Chrome made, and that no page can have had a hand in. */
export function own(text: string | undefined): Phrase {
  return text && { kind: 'words', parts: [text] };
}

export function count(number: number, noun: string): Phrase {
  return own(counted(number, noun));
}

export function block(heading: Phrase, entries: Phrase[]): Phrase {
  const given = entries.filter(Boolean);
  return given.length > 0 ? { kind: 'block', heading, entries: given } : undefined;
}

export function fromSite(site: string | undefined, phrase: Phrase): Phrase {
  return phrase && { kind: 'words', parts: [phrase], site };
}

function excerpt(style: Excerpt['style'], form: TextForm): (text: string, options?: ExcerptOptions) => Excerpt {
  return (text, options) => ({ kind: 'page', style, form, text, ...options });
}

export const quoted = excerpt('quoted', 'prose');
export const bare = excerpt('bare', 'prose');
export const address = excerpt('word', 'url');
/** Text that is known to be JSON, whose strings are quoted already. */
export const json = excerpt('json', 'data');
