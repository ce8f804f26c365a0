// The DOM events between the recorder's half in the page's world and its half in the extension's.

/** Carries a recording out of the page's world. */
export const RECORDING_EVENT = 'tabwire-recording';
/** The page's half has notes that can wait. */
export const WAITING_EVENT = 'tabwire-waiting';
/** The extension's half asks for them. */
export const COLLECT_EVENT = 'tabwire-collect';
/** The worker asks the extension's half for them. */
export const COLLECT_MESSAGE = 'collect';
