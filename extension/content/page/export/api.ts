// What the worker may ask of a page for the sake of an exported test.
export { whatWasFound } from './found.ts';
export { chooseOutcomes, stableNumbers } from './outcomes.ts';
export { frameLocator, placeOf, scrollTopOf } from './targets.ts';
