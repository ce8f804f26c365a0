// What the worker and a logpoint's condition have in common.

export const HIT_BINDING = 'tabwireLogpoint';
/** No value that has been written out holds it. */
export const HIT_SEPARATOR = '\n';
