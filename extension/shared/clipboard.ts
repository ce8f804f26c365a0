// What is copied, as the tracker, the page script and the worker pass it on.

/** By MIME type. */
export type Clipboard = Record<string, string>;

/** A call of the page's to `navigator.clipboard` or `document.execCommand`. */
export interface ClipboardCall {
  use: 'read' | 'write' | 'copy' | 'cut';
  data?: Clipboard;
}

/** The debugger's binding by which the page script tells the worker what was copied. */
export const COPIED_BINDING = 'tabwireCopied';
