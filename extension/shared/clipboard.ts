// How the page's own world, the page script and the worker pass on what is copied.

/** By MIME type. */
export type Clipboard = Record<string, string>;

/** The page script cancels a request that it takes on, and answers a `read` with an event. Both hold JSON. */
export const CLIPBOARD_REQUEST = 'tabwire-clipboard-request';
export const CLIPBOARD_ANSWER = 'tabwire-clipboard-answer';
export const COPIED_BINDING = 'tabwireCopied';

export interface ClipboardRequest {
  use: 'read' | 'write' | 'copy' | 'cut';
  data?: Clipboard;
}
