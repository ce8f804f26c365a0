// The names and shapes that the worker and Tabwire's scripts in a page agree on. What those scripts say to each other
// is in `content/world-channel.ts`.

/** What stacks call the tracker. */
export const TRACKER_SCRIPT_URL = 'tabwire-tracker.js';

/** The tracker sends a request through a function of one of these names, which the worker then finds in its stack. */
export const REQUEST_MARKS = { unrelated: 'tabwireUnrelated', beacon: 'tabwireBeacon' } as const;

/** The key of a symbol on `window`, which tells the tracker that the page is in an identity or a forward. */
export const SITE_ALIAS_FLAG = 'tabwire.siteAlias';

/** The name of the port between the worker and each document of a tab that the debugger is on. */
export const DOCUMENT_PORT = 'tabwire-document';
/** `aside`: another extension's frame has been taken out. `input`: a key or button was really pressed. */
export type DocumentPortMessage = 'aside' | 'input';

/** An element that listens for one of these reacts to the pointer. */
export const POINTER_EVENTS = [
  'click',
  'dblclick',
  'contextmenu',
  'dragover',
  'drop',
  ...['down', 'up', 'enter', 'over'].flatMap((phase) => [`mouse${phase}`, `pointer${phase}`]),
];

/** React's root listens for every event on behalf of the elements inside. It can be known by this rare one. */
export const ROOT_EVENT = 'compositionupdate';

/** The answer to `find-listeners` of a tracker that was there before the page's scripts. */
export const SAW_ALL = 'all';

/** What is copied, by MIME type. */
export type Clipboard = Record<string, string>;

/** A call of the page's to `navigator.clipboard` or `document.execCommand`. */
export interface ClipboardCall {
  use: 'read' | 'write' | 'copy' | 'cut';
  data?: Clipboard;
}

/** The debugger's binding by which the page script tells the worker what was copied. */
export const COPIED_BINDING = 'tabwireCopied';

/** The permissions that a page can make Chrome prompt for, named as the Permissions API names them. */
export const PERMISSIONS = ['geolocation', 'notifications', 'camera', 'microphone', 'clipboard-read', 'midi'] as const;
/** Prompts that Chrome shows every time, whatever the user answered before. */
const CHOOSERS = ['screen', 'device', 'share', 'passkey'] as const;
export const PROMPTS = ['print', ...PERMISSIONS, ...CHOOSERS] as const;

export type Permission = (typeof PERMISSIONS)[number];
export type Prompt = (typeof PROMPTS)[number];

/** The debugger's binding by which a document reports a prompt, the start or end of printing, or a download. */
export const PROMPT_BINDING = 'tabwirePrompt';
export type PromptReport = Prompt | 'beforeprint' | 'afterprint' | 'download';
