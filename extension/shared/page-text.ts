// Text that came from a page or its server, with what masking needs to know about it.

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
