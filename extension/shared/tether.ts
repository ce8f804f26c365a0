// What the worker, the tether in each document, and the tracker have in common.

export const TETHER_PORT = 'tabwire-tether';

/** `aside`: another extension's frame has been taken out. `input`: a key or button was really pressed. */
export type TetherMessage = 'aside' | 'input';
