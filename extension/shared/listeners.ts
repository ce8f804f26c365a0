// What the worker, the page script and the tracker agree on about listeners.

export const POINTER_EVENTS = [
  'click',
  'dblclick',
  'contextmenu',
  'dragover',
  'drop',
  ...['down', 'up', 'enter', 'over'].flatMap((phase) => [`mouse${phase}`, `pointer${phase}`]),
];

/** A framework listens for everything on its root, on behalf of the elements inside. Nobody else listens for this. */
export const ROOT_EVENT = 'compositionupdate';

/** The page script asks. The tracker raises `found` on each element that has begun to listen, and then answers. */
export const LISTENER_EVENTS = {
  ask: 'tabwire-listeners',
  askAll: 'tabwire-all-listeners',
  found: 'tabwire-listener',
  answer: 'tabwire-listeners-told',
};

/** The answer of a tracker that was there before the page's scripts. A later one gives a name of its own. */
export const SAW_ALL = 'all';
