/** The DOM event that carries a recording from the page's world to the extension's. */
export const RECORDING_EVENT = 'tabwire-recording';
